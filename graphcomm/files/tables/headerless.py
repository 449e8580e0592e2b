"""Tables that start with their data."""

import re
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
from graphcomm.files.tables.readings import sure_roles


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
    # R's names for columns that had none, after any row names
    unnamed = re.fullmatch(r",?([VX])1,\1[2](,\1\d)+", ",".join(rows[0]))
    if unnamed and options.header is not False and not options.ids and not starts_with_data(rows):
        below = [[name and cell for name, cell in zip(rows[0], row, strict=False)] for row in rows[1:]]
        return Layout(list(rows[0]), sure_roles(below, width, options, layers), first + 1)
    if len(set(map(filled, rows))) > 1 and not options.ids and _are_neighbours(rows):
        return Layout(names, {}, first, False, "neighbours")
    if options.header or options.members or (options.header is None and not starts_with_data(rows)):
        raise not_understood(rows[likely_header(rows)], options)
    if not options.ids:
        if options.header is None and _are_sizes(rows):
            raise InputError(
                f"its first row, {columns.listed(rows[0])}, could count the nodes and edges; "
                "delete it if it does, or pass --no-header if it is an edge"
            )
        roles = sure_roles(rows, width, options, layers)
        is_guess = not layers and ("time" in roles or ("view" in roles and not options.view))
        return Layout(names, roles, first, has_header=False, is_guess=is_guess)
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


def _are_neighbours(rows: Sample) -> bool:
    """In an adjacency list, each node heads one row."""
    heads = {row[0].strip().removesuffix(":") for row in rows}
    return len(heads) == len(rows) and all(cell.strip() in heads for row in rows for cell in row[1:] if cell)


def _are_sizes(rows: Sample) -> bool:
    """Whether the first row gives the numbers of nodes and edges in the others."""
    first, *others = rows
    nodes = columns.values_of(others, 0) | columns.values_of(others, 1)
    return len(others) > 3 and (first[0].strip(), first[-1].strip()) == (str(len(nodes)), str(len(others)))
