"""Which column is which in a table without a header: the one usual layout that its content confirms."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.columns import EDGE, Roles, Sample
from graphcomm.files.options import ReadOptions
from graphcomm.files.tables.layout import NUMBER

_LAYOUTS = [
    *[(*EDGE, *rest) for rest in (["weight"], ["view"], ["time"], ["weight", "time"], ["time", "weight"])],
    *[(*EDGE, *rest) for rest in (["view", "weight"], ["weight", "view"], ["view", "time"])],
    *[(first, *EDGE, *rest) for first in ("view", "time") for rest in ([], ["weight"])],
    *[("source", "view", "target", *rest) for rest in ([], ["weight"], ["time"])],
]
_FEW = 4  # So few values may rise, or be fewer than the nodes, by chance.


class _Column(NamedTuple):
    values: set[str]
    numeric: bool
    whole: bool
    stamps: bool  # dates, or seconds since 1970
    timely: bool  # those, years, or whole numbers that only rise

    @classmethod
    def of(cls, rows: Sample, at: int) -> "_Column":
        cells = [cell for row in rows if at < len(row) and (cell := row[at].strip().removesuffix(".0"))]
        values = set(cells)
        whole = all(value.isdecimal() and len(value) < 20 for value in values)
        rises = whole and len(values) > _FEW and all(a <= b for a, b in pairwise(map(int, cells)))
        times = columns.are_times(values)
        numeric = 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells[:100]) >= len(cells[:100])
        return cls(values, numeric, whole, times and max(map(len, values)) > 4, times or rises)

    def allows(self, role: str) -> bool:
        return {"weight": self.numeric, "time": self.timely}.get(role, self.whole or not self.numeric)

    def likeness(self, other: "_Column") -> float:
        return len(self.values & other.values) / len(self.values | other.values)


def sure_roles(rows: Sample, width: int, options: ReadOptions, layers: bool | None) -> Roles:
    """The one reading that the content confirms, or else an error with those that it allows.

    `layers` is whether a layer is known to come first, or None where that is only the custom.
    """
    names = [str(number + 1) for number in range(width)]
    chosen = {role: columns.choose(names, role, options) for role in options.roles}
    asked = {role: at for role, at in chosen.items() if at is not None}
    used = [at for at in range(width) if any(row[at:] and row[at].strip() for row in rows)]
    if len(free := [at for at in used if at not in asked.values()]) == 2:
        return dict(zip(EDGE, free, strict=True)) | asked
    readings = [dict(zip(layout, used, strict=True)) for layout in _LAYOUTS if len(layout) == len(used)]
    readings = [roles for roles in readings if asked.items() <= roles.items()]
    cells = {at: _Column.of(rows, at) for at in used} if readings else {}
    if len(set(map(len, rows))) > 1:
        sure = []
    elif layers:
        sure = [roles for roles in readings if roles.get("view") == 0]
    else:
        sure = [roles for roles in readings if _is_confirmed(roles, cells, rows, options, layers is None)]
    if len(sure) != 1:
        raise _ambiguous(
            [x for x in readings if all(cells[at].allows(r) for r, at in x.items())], rows, width
        )
    return {role: sure[0][role] for role in (*EDGE, *sure[0]) if getattr(options, role, None) != ""}


def _is_confirmed(
    roles: Roles, cells: dict[int, _Column], rows: Sample, options: ReadOptions, may_be_layered: bool
) -> bool:
    """Ids come first, or share more values than any other two columns. The rest must show their roles."""
    source, target = (cells[roles[end]] for end in EDGE)
    first, second, third, *_ = cells.values()
    shared = source.likeness(target)
    for role, at in roles.items():
        column = cells[at]
        if role == "weight":
            fits = column.numeric and not column.stamps and (not column.timely or options.weight == "")
        elif role == "time":
            is_log = len(column.values) > len(source.values | target.values) and _recur(rows, roles)
            fits = column.stamps or (column.timely and (at == 3 or (at == 2 and is_log)))
        elif role == "view" and column.numeric:
            fits = may_be_layered and (at, len(cells)) == (0, 4) and len(column.values) < len(target.values)
        elif role == "view":
            most = (max if shared else min)(len(source.values), len(target.values))
            is_apart = column.values.isdisjoint(source.values | target.values)
            (_, on_top), *below = Counter(row[at] for row in rows).items()
            is_headed = on_top == 1 and min((count for _, count in below), default=1) > 1  # as by "Remarks"
            fits = is_apart and len(column.values) <= most and not column.stamps and not is_headed
        else:
            fits = shared > 0 or source.stamps == target.stamps
        if not fits and getattr(options, role, None) in (None, "", "weight"):
            return False
    if target is second:
        return roles.get("weight") != list(cells)[2] or not _third_may_be_an_id(first, second, third, rows)
    rivals = (first.likeness(second), (first if source is second else second).likeness(third))
    return shared > max(rivals) or first.stamps > source.stamps


def _third_may_be_an_id(first: _Column, second: _Column, third: _Column, rows: Sample) -> bool:
    """Whether a numbered layer, a time or a row's number could stand among the first two columns."""
    shared, recur = first.likeness(second), _recur(rows, {"source": 0, "target": 1})
    if not third.whole or (shared >= 0.5 and len(first.values) < len(rows) and not recur):
        return False
    return (recur and len({tuple(row[:3]) for row in rows}) == len(rows)) or any(
        end.whole
        and end.likeness(third) > shared - 0.01
        and (_FEW * len(third.values) >= len(end.values) or not _FEW < len(other.values) <= len(rows) / 2)
        and (len(other.values) < len(third.values) or other.timely)
        for end, other in ((first, second), (second, first))
    )


def _recur(rows: Sample, roles: Roles) -> bool:
    """Whether many rows repeat a pair, as those of a log do and those of a weighted list do not."""
    return 1.5 * len({(row[roles["source"]], row[roles["target"]]) for row in rows}) < len(rows)


def _ambiguous(readings: list[Roles], rows: Sample, width: int) -> InputError:
    ragged = len(set(map(len, rows))) > 1
    flags = (" ".join(f"--{r} {at + 1}" for r, at in roles.items() if r != "time") for roles in readings)
    choices = [f"For {', '.join(roles)}, pass {each}." for roles, each in zip(readings, flags, strict=True)]
    choices.append("To choose freely, give columns' numbers to --source, --target, --view and --weight.")
    if len({row[0] for row in rows}) == len(rows):
        choices.append("For a node and then its neighbours, pass --format adjlist.")
    if ragged:
        choices.append("If ids hold spaces, put them in quotes, or tabs between them.")
    elif not readings:
        choices.append("For a matrix, pass --source rows --target columns, or --node rows --group columns.")
    cause = "rows of different lengths" if ragged else f"{width} columns"
    return InputError(
        f"it has {cause} and no header, and its content does not show which is which. {' '.join(choices)}"
    )
