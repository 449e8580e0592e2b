"""Where a table starts in a text file or a sheet, and what its columns are."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.columns import EDGE, MEMBERSHIP, Roles
from graphcomm.files.options import ReadOptions

Head = Sequence[Sequence[str]]  # a table's first rows
HEAD_ROWS = 1000
MAX_COLUMNS = 20_000
# Past this many rows of several cells, "from, to" is more likely to be data than a header.
_ROWS_ABOVE_HEADER = 20
_NUMBER = re.compile(r"\s*[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?\s*")


class Layout(NamedTuple):
    names: list[str]  # of the columns; their numbers if there is no header
    roles: Roles
    first_row: int  # of data, as a position in the head
    has_header: bool = True

    def describe(self, path: Path) -> tuple[str, ...]:
        return columns.describe(path, {role: self.names[at] for role, at in self.roles.items()}, self.names)


def is_comment(row: Sequence[str]) -> bool:
    return bool(row) and row[0].lstrip().startswith(("#", "%", "```"))


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def find_header(head: Head, options: ReadOptions) -> Layout | None:
    """The first row that names the columns of ids. Titles and empty rows may stand above it."""
    if options.header is False or _is_matrix(head):
        return None
    by_number = any((getattr(options, role) or "").isdecimal() for role in EDGE + MEMBERSHIP)
    passed = 0
    for index, row in enumerate(head):
        if len(row) > MAX_COLUMNS or filled(row) < 2:
            continue
        if not by_number or columns.has_usual_name(row) or (options.header and not is_comment(row)):
            sample = [below for below in head[index + 1 : index + 100] if below != row]
            if roles := columns.recognise(row, options, sample):
                return Layout([name.strip() for name in row], roles, index + 1)
        passed += not is_comment(row)
        if passed > _ROWS_ABOVE_HEADER:
            break
    return None


def without_header(head: Head, options: ReadOptions, *, layered: bool = False) -> Layout:
    """The layout of a table that starts with its data, or the error for a header that is not understood.

    The usual columns are source, target and a weight or view. A `layered` file has the layer in front.
    """
    numbered = [(index, row) for index, row in enumerate(head) if filled(row) and not is_comment(row)]
    if not numbered:
        raise InputError("it has no rows")
    rows = [row for _, row in numbered]
    width = max(max(i + 1 for i, cell in enumerate(row) if cell.strip()) for row in rows)
    if width > MAX_COLUMNS:
        raise InputError(f"it has {width:,} columns, and the limit is {MAX_COLUMNS:,}; give each edge a row")
    if _is_matrix(rows):
        raise InputError(
            "it is a matrix, with a row and a column for each node; give each edge a row "
            "(source, target, weight), or in Python use from_adjacency"
        )
    if width < 2:
        raise InputError(
            f"it has one column, {columns.listed(rows[0])}, and a network needs two; "
            "name the character between them with --delimiter"
        )
    if options.header or (options.header is None and not _starts_with_data(rows)):
        raise not_understood(_likely_header(rows), options)
    names = [str(number + 1) for number in range(width)]
    if any(getattr(options, role) for role in EDGE + MEMBERSHIP):
        if (roles := columns.recognise(names, options, ())) is None:
            raise InputError(f"it has no header, so name both columns of ids by number, from 1 to {width}")
    else:
        roles = _usual_roles(rows, width, layered)
        if "weight" in roles and options.weight is None and options.view != str(roles["weight"] + 1):
            _refuse_times(rows, roles["weight"])
        for role in ("view", "weight"):
            if getattr(options, role) not in (None, "weight"):
                asked = columns.choose(names, role, options)
                roles = {r: at for r, at in roles.items() if r != role and (at != asked or r in EDGE)}
                roles |= {} if asked is None else {role: asked}
    return Layout(names, roles, numbered[0][0], has_header=False)


def not_understood(names: Sequence[str], options: ReadOptions) -> InputError:
    asked = [f"--{role} {wanted!r}" for role in EDGE + MEMBERSHIP if (wanted := getattr(options, role))]
    fault = f"{' and '.join(asked)} do not single out two" if asked else "none is a usual name for two"
    return InputError(
        f"its columns are {columns.listed([name.strip() for name in names])}, and {fault} columns of ids; "
        "name them with --source and --target (edges) or --node and --group (memberships). "
        "If that row is data, pass --no-header; to choose columns by number below a header, --header"
    )


def _likely_header(rows: Head) -> Sequence[str]:
    """The first full row. The cell above the row names of pandas and R is empty."""
    top = rows[:_ROWS_ABOVE_HEADER]
    fullest = max(map(filled, top))
    return next(row for row in top if filled(row) + (not row[0].strip()) >= fullest)


def _is_matrix(head: Head) -> bool:
    """Whether the names along the top are those down the side, with only numbers between them."""
    top, *body = [row for row in head if filled(row)] or [[]]
    names = [cell.strip() for cell in top[1:]]
    return (
        2 < len(body) <= len(set(names))
        and names[: len(body)] == [row[0].strip() for row in body]
        and all(_NUMBER.fullmatch(cell) for cell in body[0][1:] if cell.strip())
    )


def _refuse_times(rows: Head, column: int) -> None:
    """Lists of events end in a time, which as a weight would pass unnoticed."""
    values = [row[column].strip() for row in rows if len(row) > column]
    if columns.are_times(values):
        raise InputError(
            f"it has no header, and column {column + 1} ({values[0]!r}) could be a time or a weight; "
            f"pass --weight '' to ignore it, or --weight {column + 1}"
        )


def _starts_with_data(rows: Head) -> bool:
    """A header is not two numbers, and its words do not turn up again as ids."""
    first = [cell.strip() for cell in rows[0][:3]]
    if sum(bool(_NUMBER.fullmatch(cell)) for cell in first) >= 2 and first[0]:
        return True
    below = {cell.strip() for row in rows[1:] if row != rows[0] for cell in row[:2]}
    return filled(first[:2]) == 2 and bool(below.intersection(first[:2]))


def _usual_roles(rows: Head, width: int, layered: bool) -> Roles:
    third = [row[2] for row in rows if len(row) > 2 and row[2].strip()]
    if width == 2:
        return {"source": 0, "target": 1}
    if width == 3 and not layered:
        return {"source": 0, "target": 1, "weight" if any(map(_NUMBER.fullmatch, third)) else "view": 2}
    # Some collections use ".edges" for "node node weight", where the first column is the more varied.
    if layered and (width == 4 or (width == 3 and len({row[0] for row in rows}) <= len(set(third)))):
        return {"source": 1, "target": 2, "view": 0} | ({"weight": 3} if width == 4 else {})
    raise InputError(
        f"it has {width} columns and no header; say which is which by number, "
        "as in --source 1 --target 2 --weight 3, or --view 1 --source 2 --target 3"
    )
