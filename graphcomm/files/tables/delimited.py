"""Text tables: CSV, TSV, edge lists with spaces, APOC exports.

Arrow parses the file block by block. A block that is not a plain grid, with a line per row, goes to the
slower ``csv`` module, which copes with more and knows the line of a fault.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from graphcomm.errors import InputError
from graphcomm.files.columns import Sample
from graphcomm.files.errors import naming
from graphcomm.files.networks.edgelist import is_edgelist, read_edgelist
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Rows
from graphcomm.files.streams import MAX_LINE, Text, open_text
from graphcomm.files.tables.cells import Batch, Table
from graphcomm.files.tables.headerless import data_rows, without_header
from graphcomm.files.tables.layout import HEAD_ROWS, Layout, filled, is_comment, is_marked
from graphcomm.files.tables.shapes import named_layout, other_layout, read_shape

# The comma comes late because it is also a decimal mark, and the space last because titles have spaces.
DELIMITERS = "\t;|, "


def read_delimited(
    path: Path,
    options: ReadOptions,
    known: Callable[[Sample], Layout] | None = None,
    layers: bool | None = False,
) -> Rows:
    """`known` gives the layout of a format that fixes it. `layers` is as for `sure_roles`."""
    with open_text(path, options.encoding) as text:
        lines = text.block(1 << 18).split("\n")[:-1]
    if is_edgelist(lines):
        return read_edgelist(path, options)
    with naming(path):
        if any("\0" in line for line in lines[:2]):
            raise InputError("this is not a text table; name its --format, or its --encoding, such as utf-16")
        if known or not (found := _with_header(path, lines[:HEAD_ROWS], options)):
            head, ends = _head(lines, delimiter := options.delimiter or _delimiter(lines[:HEAD_ROWS]))
            layout = known(head) if known else other_layout(head, options, path.name)
            found = delimiter, head, ends, layout or without_header(head, options, layers)
    delimiter, head, ends, layout = found
    with open_text(path, options.encoding) as text:
        for _ in islice(text, ends[layout.first_row]):
            pass
        if layout.shape != "links":
            width = len(layout.names) if layout.shape != "neighbours" else None
            rows = (row for block in _blocks(text) for row in _rows(*block, text, delimiter, width))
            data = ((line, row) for line, row in rows if len(row) == width or not is_comment(row, width))
            return read_shape(path, layout, data, options, point_is_usual=delimiter != ";")
        table = Table(path, head, layout)
        return table.read(_batches(text, table, delimiter), options, point_is_usual=delimiter != ";")


def read_adjacency_list(path: Path, options: ReadOptions) -> Rows:
    """A node and then its neighbours, on each line."""
    return read_delimited(path, options, lambda head: Layout([], {}, data_rows(head)[0], False, "neighbours"))


def split(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Any:
    """A ``csv`` reader. The delimiter " " stands for any run of spaces and tabs."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _with_header(
    path: Path, lines: list[str], options: ReadOptions
) -> tuple[str, Sample, list[int], Layout] | None:
    """The delimiter that reveals a header; the first rows; how many lines precede each; the layout."""
    for delimiter in options.delimiter or DELIMITERS:
        head, ends = _head(lines, delimiter)
        layout = named_layout(head, options, path.name)
        if layout and (delimiter != " " or _fits(head, layout)):
            return delimiter, head, ends, layout
    return None


def _delimiter(lines: list[str]) -> str:
    """The first that divides most rows. Between plain numbers, tabs and spaces may be mixed."""
    lines = [line for line in lines if line.strip() and not is_marked([line])] or lines
    if all(re.fullmatch(r"[\d.\s]*", line) for line in lines) and any(" " in line.strip() for line in lines):
        return " "
    shares = {mark: sum(len(row) > 1 for row in _head(lines, mark)[0]) for mark in DELIMITERS}
    return next(
        (mark for mark, share in shares.items() if 2 * share > len(lines)),
        max(shares, key=shares.__getitem__),
    )


def _head(lines: list[str], delimiter: str) -> tuple[Sample, list[int]]:
    reader = split(lines, delimiter)
    head, ends = [], [0]
    with suppress(csv.Error):  # Reading proper reports it, with its line.
        for row in reader:
            head.append(_with_mark(row, delimiter))
            ends.append(reader.line_num)
    return head, ends


def _with_mark(row: list[str], delimiter: str) -> list[str]:
    """Between spaces, the mark in ``# source target`` is not a column."""
    return [f"{row[0]} {row[1]}", *row[2:]] if delimiter == " " and row[1:] and row[0] in ("#", "%") else row


def _fits(head: Sample, layout: Layout) -> bool:
    """Whether the header is as wide as the data, which "Calls from May to June" is unlikely to be."""
    below = [len(row) for row in head[layout.first_row :] if row and not is_marked(row)]
    return not below or len(layout.names) in below


def _blocks(text: Text) -> Iterator[tuple[str, range]]:
    """Each block of text, with the numbers of its lines."""
    while True:
        before = text.line
        if not (block := text.block()):
            return
        yield block, range(before + 1, text.line + 1)


def _batches(text: Text, table: Table, delimiter: str) -> Iterator[Batch]:
    for block, lines in _blocks(text):
        cells = _grid(block, len(lines), delimiter, table.width, table.wanted)
        if cells is None:
            yield from table.batches(_rows(block, lines, text, delimiter, table.width))
        else:
            yield lines, cells


def _grid(block: str, n_lines: int, delimiter: str, width: int, wanted: list[int]) -> list[pa.Array] | None:
    """The wanted columns of a block, or None unless each line is plainly one row of `width` cells."""
    if delimiter == " ":
        block = block.replace("\t", " ").replace(" \n", "\n")
        if block.startswith(" ") or any(gap in block for gap in ("  ", "\n ", " \n")):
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
    block: str, lines: range, text: Text, delimiter: str, width: int | None
) -> Iterator[tuple[int, list[str]]]:
    """A block's rows with their lines. A quoted cell may run on past the block, into `text`."""
    taken: list[str] = []

    def source() -> Iterator[str]:
        for line in chain(io.StringIO(block), text):
            taken.append(line)
            yield line

    reader = split(source(), delimiter)
    while reader.line_num < len(lines):
        line = lines[reader.line_num]
        taken.clear()
        try:
            row = _with_mark(next(reader), delimiter)
            if len(taken) > 1 or taken[0].count('"') % 2:  # A stray quote must not swallow the rows below.
                next(split(taken, delimiter, strict=True))
        except csv.Error:
            raise text.error(
                'a quote is never closed; close it, or write a literal one as ""', line
            ) from None
        if width and filled(row[width:]) and not is_comment(row, width):
            raise text.error(
                f"{len(row)} cells, where the table has {width} columns; put quotes round cells "
                f"that hold {delimiter!r}, or name another --delimiter",
                line,
            )
        yield line, row
