"""Text tables: CSV, TSV, edge lists with spaces, APOC exports.

Arrow parses the file block by block. A block that is not a plain grid, with a line per row, goes to the
slower ``csv`` module, which copes with more and knows the line of a fault.
"""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from graphcomm.errors import InputError
from graphcomm.files.errors import naming
from graphcomm.files.networks.edgelist import is_edgelist, read_edgelist
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Rows
from graphcomm.files.streams import MAX_LINE, Text, open_text
from graphcomm.files.tables.cells import Batch, Table
from graphcomm.files.tables.layout import (
    HEAD_ROWS,
    Head,
    Layout,
    filled,
    find_header,
    is_comment,
    without_header,
)

# The comma comes late because it is also a decimal mark, and the space last because titles have spaces.
DELIMITERS = "\t;|, "


def read_delimited(path: Path, options: ReadOptions, *, layered: bool = False) -> Rows:
    with open_text(path, options.encoding) as text:
        lines = text.block(1 << 18).split("\n")[:-1][:HEAD_ROWS]
    if is_edgelist(lines):
        return read_edgelist(path, options)
    with naming(path):
        delimiter, head, ends, layout = _survey(lines, options, layered)
    table = Table(path, head, layout)
    with open_text(path, options.encoding) as text:
        for _ in islice(text, ends[layout.first_row]):
            pass
        batches = _batches(text, table, delimiter)
        return table.read(batches, options.decimal, point_is_usual=delimiter != ";")


def split(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Any:
    """A ``csv`` reader. The delimiter " " stands for any run of spaces and tabs."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _survey(lines: list[str], options: ReadOptions, layered: bool) -> tuple[str, Head, list[int], Layout]:
    """The delimiter; the first rows; how many lines come before each; and the layout."""
    if any("\0" in line for line in lines[:2]):
        raise InputError("this is not a text table; name its --format, or its --encoding, such as utf-16")
    if lines and lines[0].startswith("%%MatrixMarket"):  # Its line of sizes would pass for an edge.
        raise InputError("this is a Matrix Market file; use scipy.io.mmread and from_adjacency")
    heads = {}
    for delimiter in options.delimiter or DELIMITERS:
        head, ends = heads[delimiter] = _head(lines, delimiter)
        layout = find_header(head, options)
        if layout and (delimiter != " " or _fits(head, layout)):
            return delimiter, head, ends, layout
    delimiter = max(heads, key=lambda each: _share_divided(heads[each][0]) > 0.5)
    head, ends = heads[delimiter]
    return delimiter, head, ends, without_header(head, options, layered=layered)


def _head(lines: list[str], delimiter: str) -> tuple[Head, list[int]]:
    reader = split(lines, delimiter)
    head, ends = [], [0]
    with suppress(csv.Error):  # Reading proper reports it, with its line.
        for row in reader:
            # In "# source target" the mark is not a column.
            head.append(
                [row[0] + row[1], *row[2:]] if delimiter == " " and row[1:] and row[0] in "#%" else row
            )
            ends.append(reader.line_num)
    return head, ends


def _fits(head: Head, layout: Layout) -> bool:
    """Whether the header is as wide as the data, which "Calls from May to June" is unlikely to be."""
    below = [len(row) for row in head[layout.first_row :] if row and not is_comment(row)]
    return not below or len(layout.names) in below


def _share_divided(head: Head) -> float:
    rows = [row for row in head if filled(row) and not is_comment(row)]
    return sum(len(row) > 1 for row in rows) / max(len(rows), 1)


def _batches(text: Text, table: Table, delimiter: str) -> Iterator[Batch]:
    while True:
        before = text.line
        if not (block := text.block()):
            return
        lines = range(before + 1, text.line + 1)
        cells = _grid(block, len(lines), delimiter, table.width, table.wanted)
        if cells is None:
            yield from table.batches(_rows(block, lines, text, table, delimiter))
        else:
            yield lines, cells


def _grid(block: str, n_lines: int, delimiter: str, width: int, wanted: list[int]) -> list[pa.Array] | None:
    """The wanted columns of a block, or None unless each line is plainly one row of `width` cells."""
    if delimiter == " " and any(gap in f"\n{block}" for gap in ("\t", "  ", "\n ", " \n")):
        return None
    if '"' in block and (block.count('"') % 2 or (delimiter != " " and f'{delimiter} "' in block)):
        return None
    data = block.encode()
    names = [str(position) for position in range(width)]
    used = sorted({names[position] for position in [0, *wanted]})
    try:
        grid = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(used, pa.string()), include_columns=used, check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    if len(grid) != n_lines or any(pc.any(pc.starts_with(grid["0"], mark)).as_py() for mark in "#%"):
        return None
    return [grid[names[position]].combine_chunks() for position in wanted]


def _rows(
    block: str, lines: range, text: Text, table: Table, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """A block's rows with their lines. A quoted cell may run on past the block, into `text`."""
    taken: list[str] = []

    def source() -> Iterator[str]:
        for line in chain(io.StringIO(block), text):
            taken.append(line)
            yield line

    reader = split(source(), delimiter)
    width = table.width
    while reader.line_num < len(lines):
        line = lines[reader.line_num]
        taken.clear()
        try:
            row = next(reader)
            if len(taken) > 1 or taken[0].count('"') % 2:  # A stray quote must not swallow the rows below.
                next(split(taken, delimiter, strict=True))
        except csv.Error:
            raise text.error(
                'a quote is never closed; close it, or write a literal one as ""', line
            ) from None
        if is_comment(row) and _is_remark(row, width):
            table.left_out += 1
            continue
        if filled(row[width:]):
            raise text.error(
                f"{len(row)} cells, where the table has {width} columns; put quotes round cells "
                f"that hold {delimiter!r}, or name another --delimiter",
                line,
            )
        yield line, row


def _is_remark(row: list[str], width: int) -> bool:
    """``#python,#rust`` is an edge between hashtags, and ``# exported on Monday, by hand`` is not."""
    return not row[0].lstrip("#%")[:1].strip() or not 2 <= len(row) <= width
