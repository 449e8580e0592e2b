"""Where a table starts in a text file or a sheet, and what shape it has."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.bibliographies.records import lists_members
from graphcomm.files.columns import Roles, Sample
from graphcomm.files.options import ReadOptions

HEAD_ROWS = 1000
MAX_COLUMNS = 20_000
# Past this many rows of several cells, "from, to" is more likely to be data than a header.
_ROWS_ABOVE_HEADER = 20
NODE_FILE = re.compile(r"(nodes?|vertex|vertices)([\W_]?(list|table))?(\.|$)", re.IGNORECASE)
NUMBER = re.compile(r"\s*[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?\s*")


class Layout(NamedTuple):
    names: list[str]  # of the columns; their numbers if there is no header
    roles: Roles
    first_row: int  # of data, as a position in the head
    has_header: bool = True
    # A row is an edge or membership, a group with its members, or a node with its name, neighbours or weights
    shape: Literal["links", "members", "nodes", "neighbours", "matrix"] = "links"
    is_guess: bool = (
        False  # Only the content shows the roles, and they are not those of a plain list of edges.
    )


def is_marked(row: Sequence[str]) -> bool:
    """Whether the row starts as a comment does, and as a hashtag does too."""
    return bool(row) and row[0].lstrip().startswith(("#", "%", "```"))


def is_comment(row: Sequence[str], width: int | None) -> bool:
    """``#python,#rust`` is an edge between hashtags, and ``# exported on Monday, by hand`` is not."""
    if not is_marked(row):
        return False
    if row[0].strip() in "#%" and filled(row) == width:
        return False
    return not row[0].lstrip().lstrip("#%")[:1].strip() or not 2 <= filled(row) <= (width or len(row))


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def find_header(head: Sample, options: ReadOptions, pairs: bool) -> Layout | None:
    """The first row that names the columns of ids. Titles and empty rows may stand above it, but no data."""
    if options.header is False:
        return None
    by_number = any(map(str.isdecimal, [*options.ids.values(), options.members or ""]))
    above: list[Sequence[str]] = []
    for index, row in enumerate(head):
        if len(row) > MAX_COLUMNS or (filled(row) < 2 and list(row[:1]) != [options.members]):
            continue
        if not by_number or columns.has_usual_name(row) or (options.header and not is_marked(row)):
            sample = [below for below in head[index + 1 : index + 100] if below != row]
            layout = header_layout([name.strip() for name in row], options, sample, pairs)
            if layout and not _are_data(above, row, sample):
                return layout._replace(first_row=index + 1)
        above += [row] * (not is_marked(row))
        if len(above) > _ROWS_ABOVE_HEADER:
            break
    return None


def header_layout(
    names: list[str], options: ReadOptions, sample: Sample, pairs: bool = True
) -> Layout | None:
    """The layout of a table with these columns, if they name its ids."""
    lists = lists_members(names, options, sample)
    if not options.members and (roles := columns.recognise(names, options, sample, pairs and not lists)):
        return Layout(names, roles, 0)
    return Layout(names, {}, 0, shape="members") if lists else None


def _are_data(above: Sample, header: Sequence[str], below: Sample) -> bool:
    """A title is narrower than its table, or has none of its values and is alone in being as wide."""
    full = [row for row in above if filled(row) >= filled(header)]
    values = {cell.strip() for row in (header, *below) for cell in row if not NUMBER.fullmatch(cell)} - {""}
    shared = any(cell.strip() in values for row in full for cell in row)
    return shared or (bool(full) and not columns.has_usual_name(header)) or any(map(_has_two_numbers, full))


def _has_two_numbers(row: Sequence[str]) -> bool:
    return bool(row[0].strip()) and sum(bool(NUMBER.fullmatch(cell)) for cell in row[:3]) >= 2


def starts_with_data(rows: Sample) -> bool:
    """A header is not two numbers, and its words do not turn up again as ids."""
    first, second, third, *_ = [*map(str.strip, rows[0]), "", ""]
    below = [columns.values_of([row for row in rows if row != rows[0]], column) for column in range(3)]
    recurs = any({first, second} & values for values in below) or third in below[0] | below[1]
    return _has_two_numbers(rows[0]) or (bool(first and second) and recurs)


def likely_header(rows: Sample) -> int:
    """The position of the first full row. The cell above the row names of pandas and R is empty."""
    top = [[] if is_comment(row, len(row)) else row for row in rows[:_ROWS_ABOVE_HEADER]]
    fullest = max(map(filled, top), default=0)
    return next((at for at, row in enumerate(top) if filled(row) >= max(fullest - 1, min(fullest, 2))), 0)


def node_table(names: Sequence[str], file_name: str) -> Layout | None:
    """A row per node, as Gephi and ``neo4j-admin import`` keep them. Many tables of edges have an id too."""
    at = {columns.folded(name): i for i, name in enumerate(names)}
    marked = [i for i, name in enumerate(names) if columns.id_space(name, "ID") is not None]
    shown = [at[name] for name in columns.DISPLAY if name in at and names[at[name]].upper() != ":LABEL"]
    ids = marked + [at[name] for name in ("id", "nodeid", "node", "vertex", "key") if name in at] + shown
    if ids and (marked or shown or len(at) == 1 or NODE_FILE.search(file_name)):
        roles = {"node": ids[0]} | (
            {"name": others[0]} if (others := [i for i in shown if i != ids[0]]) else {}
        )
        return Layout([name.strip() for name in names], roles, 0, shape="nodes")
    return None


def not_understood(names: Sequence[str], options: ReadOptions) -> InputError:
    wanted = options.ids | ({"members": options.members} if options.members else {})
    asked = " and ".join(f"--{role} {column!r}" for role, column in wanted.items())
    fault = f"{asked} do not single out the" if asked else "none is a usual name for the"
    return InputError(
        f"its columns are {columns.listed([name.strip() for name in names])}, and {fault} columns of ids; "
        "name them with --source and --target (edges), --node and --group (memberships) or --members (all of "
        "a group in one cell). For a matrix, pass --node rows --group columns. "
        "If that row is data, pass --no-header; to choose columns by number below a header, --header"
    )
