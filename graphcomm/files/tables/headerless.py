"""Tables that start with their data."""

from itertools import takewhile

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.columns import Sample
from graphcomm.files.options import ReadOptions
from graphcomm.files.tables.layout import (
    MAX_COLUMNS,
    Layout,
    filled,
    is_comment,
    is_marked,
    likely_header,
    not_understood,
    starts_with_data,
)
from graphcomm.files.tables.readings import are_neighbours, sure_roles


def without_header(head: Sample, options: ReadOptions, layers: bool | None = False) -> Layout:
    """The layout of a table that starts with its data, or the error for a header that is not understood."""
    first, rows = data_rows(head)
    width = max(len(row) - next(i for i, cell in enumerate(row[::-1]) if cell.strip()) for row in rows)
    if width > MAX_COLUMNS:
        raise InputError(f"it has {width:,} columns, and the limit is {MAX_COLUMNS:,}; give each edge a row")
    names = [str(number + 1) for number in range(width)]
    if options.members and options.header is False:
        return Layout(names, {}, first, False, "members")
    if width < 2:
        raise InputError(
            f"it has one column, {columns.listed(rows[0])}, and a network needs two; "
            "name the character between them with --delimiter"
        )
    skipped = int(rows[0][0] == "")  # R's row names, and then its names for columns that had none
    unnamed = any(
        list(rows[0][skipped:]) == [letter + name for name in names[: width - skipped]] for letter in "VX"
    )
    if unnamed and options.header is not False and not options.ids and not starts_with_data(rows):
        roles = sure_roles([row[skipped:] for row in rows[1:]], width - skipped, options, layers)
        return Layout(list(rows[0]), {role: at + skipped for role, at in roles.items()}, first + 1)
    if len(set(map(filled, rows))) > 1 and not options.ids and are_neighbours(rows):
        return Layout(names, {}, first, False, "neighbours")
    if options.header or options.members or (options.header is None and not starts_with_data(rows)):
        raise not_understood(rows[likely_header(rows)], options)
    if not options.ids:
        if options.header is None and _are_sizes(rows):
            raise InputError(
                f"its first row, {columns.listed(rows[0])}, could count the nodes and edges; "
                "delete it if it does, or pass --no-header if it is an edge"
            )
        return Layout(names, sure_roles(rows, width, options, layers), first, has_header=False)
    if (asked := columns.recognise(names, options, ())) is None:
        raise InputError(f"it has no header, so name both columns of ids by number, from 1 to {width}")
    return Layout(names, asked, first, has_header=False)


def data_rows(head: Sample) -> tuple[int, Sample]:
    """Where the data starts, and its rows. Above numbers or other comments, ``#nodes 34`` is a comment."""
    plain = [row for row in head if row and not is_marked(row) and any(map(str.strip, row))]
    width = max(map(len, plain or head), default=0)
    numbered = bool(plain) and all(row[0].strip().isdecimal() for row in plain)
    top = list(takewhile(lambda row: is_marked(row) or not filled(row), head))
    preamble = max((index for index, row in enumerate(top) if is_comment(row, width)), default=-1)
    kept = [
        (index, row)
        for index, row in enumerate(head)
        if index > preamble
        and any(map(str.strip, row))
        and not (is_marked(row) and (numbered or is_comment(row, width)))
    ]
    if not kept:
        raise InputError("it has no rows")
    return kept[0][0], [row for _, row in kept]


def _are_sizes(rows: Sample) -> bool:
    """Whether the first row gives the numbers of nodes and edges in the others."""
    first, *others = rows
    nodes = columns.values_of(others, 0) | columns.values_of(others, 1)
    return len(others) > 3 and (first[0].strip(), first[-1].strip()) == (str(len(nodes)), str(len(others)))
