"""Which column is which in a table without a header, as far as its content shows it.

The ids are the two columns that have most values in common. Each other column must then fit a role: a
weight is a number, a time only rises or is a date, and a view has few values that are no ids.
"""

from contextlib import suppress
from itertools import pairwise, product
from typing import NamedTuple

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.columns import EDGE, Roles, Sample
from graphcomm.files.options import ReadOptions
from graphcomm.files.tables.layout import NUMBER

_Ends = tuple[int, int]
_FEW = 4  # So few values may rise, or be fewer than the nodes, by chance.
_MAX_WIDTH = 4  # two ids, and two of view, weight and time


class _Column(NamedTuple):
    values: set[str]
    numeric: bool
    whole: bool
    stamps: bool  # dates, or seconds since 1970
    timely: bool  # years, or whole numbers that only rise

    @classmethod
    def of(cls, rows: Sample, at: int) -> "_Column":
        cells = [cell for row in rows if at < len(row) and (cell := row[at].strip())]
        values = set(cells)
        whole = all(value.isdecimal() and len(value) < 20 for value in values)
        rises = whole and len(values) > _FEW and all(a <= b for a, b in pairwise(map(int, cells)))
        times = columns.are_times(values)
        years = times and all(len(value) == 4 for value in values)
        numeric = 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells[:100]) >= len(cells[:100])
        return cls(values, numeric, whole, times and not years, years or rises)


def sure_roles(rows: Sample, width: int, options: ReadOptions, layers: bool | None) -> Roles:
    """The one reading that the content confirms, or else an error with those that it allows.

    `layers` is whether a layer is known to come first, or None where that is only the custom.
    """
    names = [str(number + 1) for number in range(width)]
    chosen = {role: columns.choose(names, role, options) for role in options.roles}
    asked = {role: at for role, at in chosen.items() if at is not None}
    free = [at for at in range(width) if at not in asked.values()]
    if len(free) == 2:
        return dict(zip(EDGE, free, strict=True)) | asked
    if width > _MAX_WIDTH and not asked and len(set(map(len, rows))) == 1:
        with suppress(InputError):  # Lists of contacts go on to describe the two people.
            if (first := sure_roles([row[:3] for row in rows], 3, options, layers)).get("time") == 0:
                return first
    cells = [_Column.of(rows, at) for at in range(width)] if width <= _MAX_WIDTH else []
    pairs = [
        ends
        for ends in ([(1, 2)] if layers else [(0, 1), (1, 2), (0, 2)])
        if cells and set(ends) <= set(free)
    ]
    likeness = {
        (a, b): len(cells[a].values & cells[b].values) / max(len(cells[a].values | cells[b].values), 1)
        for a, b in pairs
    }
    readings = {ends: found for ends in pairs if (found := _readings(cells, ends, asked, options, layers))}
    ranked = sorted(readings, key=likeness.__getitem__, reverse=True)
    # The start of a large file that is sorted by source shows little overlap, so only a wide lead counts.
    if (
        (0, 1) in readings
        and _is_sorted_source(cells[0], len(rows))
        and likeness[ranked[0]] < min(0.1, 10 * likeness[0, 1])
    ):
        ranked.sort(key=lambda ends: ends != (0, 1))
    possible = [roles for ends in ranked for roles in readings[ends]]
    if len(set(map(len, rows))) > 1:
        raise _ambiguous([roles for roles in possible if roles["target"] == 1], rows, width)
    if width == 3 and ranked[:1] == [(0, 1)] and not asked and _third_may_be_an_id(rows, cells):
        rivals = [{"source": 1, "target": 2, "view": 0}, {"source": 0, "target": 2, "view": 1}]
        raise _ambiguous(possible + [roles for roles in rivals if roles not in possible], rows, width)
    if (
        ranked
        and len(readings[ranked[0]]) == 1
        and (layers or _is_confirmed(cells, possible[0], likeness, customary=layers is None))
    ):
        return possible[0]
    raise _ambiguous(possible, rows, width)


def are_neighbours(rows: Sample) -> bool:
    """In an adjacency list, each node heads one row."""
    heads = {row[0].strip().removesuffix(":") for row in rows}
    return len(heads) == len(rows) and all(cell.strip() in heads for row in rows for cell in row[1:] if cell)


def _is_sorted_source(column: _Column, n_rows: int) -> bool:
    """Whether the numbers count up with few gaps, and repeat."""
    numbers = list(map(int, column.values)) if column.whole and column.timely else []
    return bool(numbers) and max(numbers) - min(numbers) < 2 * len(numbers) < n_rows


def _third_may_be_an_id(rows: Sample, cells: list[_Column]) -> bool:
    """Weights that are all ids too: each node has two neighbours, or pairs recur and whole rows never do."""
    ids = cells[0].values | cells[1].values
    if len(rows) <= _FEW or len(cells[2].values - ids) > len(cells[2].values) / 10:
        return False
    recur = 1.5 * len({tuple(row[:2]) for row in rows}) < len(set(map(tuple, rows))) == len(rows)
    return recur or (are_neighbours(rows) and 2 * len(cells[2].values) > len(rows))


def _readings(
    cells: list[_Column], ends: _Ends, asked: Roles, options: ReadOptions, layers: bool | None
) -> list[Roles]:
    """Each way to give the other columns a role, with the ids in these two."""
    source, target = (cells[at] for at in ends)
    if not layers and (source.stamps != target.stamps or (ends != (0, 1) and not _alike(source, target))):
        return []
    others = [at for at in range(len(cells)) if at not in (*ends, *asked.values()) and cells[at].values]
    is_layer = ends == (1, 2) and (layers or (layers is None and len(cells) == 4))
    choices = [["view"] if at == 0 and is_layer else _possible(cells, at, ends) for at in others]
    found = []
    for roles in product(*choices):
        chosen = {
            r: at
            for r, at in zip(roles, others, strict=True)
            if getattr(options, r, None) in (None, "weight")
        }
        if len(set(roles)) == len(roles):
            found.append(dict(zip(EDGE, ends, strict=True)) | chosen | asked)
    # Where a flag has switched the weight off, a time and no role at all are the same reading.
    return [
        roles
        for roles in found
        if not any(roles.items() < other.items() and options.weight == "" for other in found)
    ]


def _alike(source: _Column, target: _Column) -> bool:
    """Ids are no fractions, and the targets are not just a handful of weights."""
    sorts = all(end.whole or not end.numeric for end in (source, target))
    return sorts and (_FEW * len(target.values) >= len(source.values) or not target.numeric)


def _possible(cells: list[_Column], at: int, ends: _Ends) -> list[str]:
    column, source, target = cells[at], cells[ends[0]].values, cells[ends[1]].values
    if column.stamps:
        return ["time"]
    if column.numeric and at > ends[1]:
        return ["weight"] + ["time"] * column.timely
    if column.numeric:
        fewer = column.whole and len(column.values) < len(target)
        # Layers are often sorted too, but seldom outnumber the sources.
        is_view = fewer and not (column.timely and len(column.values) > len(source))
        return ["time"] * (column.timely and at == 0) + ["view"] * is_view
    bound = len(target) if source & target else min(len(target), max(len(source), _FEW))
    return ["view"] * (len(column.values) <= bound and column.values.isdisjoint(source | target))


def _is_confirmed(cells: list[_Column], roles: Roles, likeness: dict[_Ends, float], customary: bool) -> bool:
    """Ids that do not come first must share values, as no other two columns do."""
    ends = roles["source"], roles["target"]
    if ends == (0, 1):
        return True
    between = cells[1 if ends == (0, 2) else 0]
    rival = max((value for pair, value in likeness.items() if pair != ends), default=0)
    if between.stamps or not between.numeric or (customary and len(cells) == 4):
        return likeness[ends] > rival
    return "time" in roles and likeness[ends] > max(0.5, 10 * rival)


def _ambiguous(readings: list[Roles], rows: Sample, width: int) -> InputError:
    choices = []
    for roles in readings:
        by_column = {at: role for role, at in roles.items()}
        flags = " ".join(f"--{role} {at + 1}" for role, at in roles.items() if role != "time")
        choices.append(f"For {', '.join(by_column.get(at, 'other') for at in range(width))}, pass {flags}.")
    ragged = len(set(map(len, rows))) > 1
    if len({row[0] for row in rows}) == len(rows) and (ragged or not readings or are_neighbours(rows)):
        choices.append("For a node and then its neighbours, pass --format adjlist.")
    if ragged:
        choices.append("If ids hold spaces, put them in quotes, or tabs between them.")
    elif not readings:
        choices.append(
            "Give the numbers of its columns to --source and --target, and any to --view and --weight."
        )
    if width > _MAX_WIDTH and not ragged:
        choices.append("For a matrix, pass --source rows --target columns, or --node rows --group columns.")
    cause = "rows of different lengths" if ragged else f"{width} columns"
    return InputError(
        f"it has {cause} and no header, and its content does not show which is which. {' '.join(choices)}"
    )
