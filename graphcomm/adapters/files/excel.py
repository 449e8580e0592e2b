"""Workbooks: Excel's .xlsx, .xlsm, .xlsb and .xls, and OpenDocument's .ods."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from graphcomm.adapters.files.columns import listed
from graphcomm.adapters.files.errors import naming
from graphcomm.adapters.files.layout import HEAD_ROWS, filled, find_header, without_header
from graphcomm.adapters.files.options import ReadOptions
from graphcomm.adapters.files.rows import Rows
from graphcomm.adapters.files.streams import check_expansion, open_bytes
from graphcomm.adapters.files.tabular import Table
from graphcomm.errors import InputError, unknown

# A sheet is held as the rectangle round its filled cells, at 32 bytes a cell.
MAX_CELLS = 60_000_000
_ROW = re.compile(rb'<(?:\w+:)?row r="(\d{1,9})"[^<>]*>(?=\s*<(?:\w+:)?c )')
_FAR_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{2,3})\d+"[^<>]*(?<!/)>')


def read_excel(path: Path, options: ReadOptions) -> Rows:
    """The one sheet that holds a network, or else the one that `options` names."""
    with open_bytes(path) as stream:
        content = io.BytesIO(stream.read())
        _check_size(path, content)
    try:
        book = CalamineWorkbook.from_filelike(content)
        sheets = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if options.sheet and options.sheet[0] not in sheets:
            raise InputError(f"{path}: {unknown('sheet', options.sheet[0], sheets)}")
        found, unrecognised = {}, []
        for name in options.sheet or sheets:
            rows = _rows(book, name)
            head = list(islice(rows, HEAD_ROWS))
            with naming(f"{path}, sheet {name!r}"):
                layout = find_header(head, options)
            if layout:
                found[name] = head, rows, layout
            elif any(map(filled, head)):
                unrecognised.append((name, head, rows))
    except CalamineError as error:
        raise InputError(f"{path} is not a workbook that can be read: {error}") from None
    if not found and len(unrecognised) == 1:
        name, head, rows = unrecognised[0]
        with naming(f"{path}, sheet {name!r}"):
            found[name] = head, rows, without_header(head, options)
    if len(found) != 1:
        raise InputError(
            f"{path}: {len(found) or 'none'} of its sheets {'hold' if found else 'plainly holds'} a network; "
            f"choose among {listed(list(found or sheets))} with --sheet, repeated for several views"
        )
    name, (head, rows, layout) = found.popitem()
    table = Table(path, head, layout, unit=f"sheet {name!r}, row")
    data = enumerate(chain(head[layout.first_row :], rows), layout.first_row + 1)
    return table.read(table.batches(data), options.decimal)


def _rows(book: CalamineWorkbook, name: str) -> Iterator[list[str]]:
    sheet = book.get_sheet_by_name(name)
    if sheet.start is not None:
        # Empty rows above the table are given, but not the empty columns to its left.
        margin = [""] * sheet.start[1]
        yield from (margin + [_text(cell) for cell in row] for row in sheet.iter_rows())


def _text(cell: object) -> str:
    """A workbook holds every number as a float, and the id 7 must not become ``7.0``."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _check_size(path: Path, content: io.BytesIO) -> None:
    if zipfile.is_zipfile(content):
        with zipfile.ZipFile(content) as archive:
            members = archive.infolist()
            check_expansion(path, content.getbuffer().nbytes, sum(member.file_size for member in members))
            for member in members:
                if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                    with archive.open(member) as sheet:
                        _check_cells(path, sheet)
    content.seek(0)


def _check_cells(path: Path, sheet: IO[bytes]) -> None:
    n_rows, far_columns, tail = 0, {b"A"}, b""
    while block := sheet.read(1 << 22):
        n_rows = max([n_rows, *map(int, _ROW.findall(tail + block))])
        far_columns.update(_FAR_CELL.findall(tail + block))
        tail = block[-1000:]
    last = max(far_columns, key=lambda letters: (len(letters), letters))
    if n_rows * sum(26**place * (letter - 64) for place, letter in enumerate(reversed(last))) > MAX_CELLS:
        raise InputError(
            f"{path}: a sheet reaches to column {last.decode()} and row {n_rows:,}, past the limit of "
            f"{MAX_CELLS:,} cells; clear the stray cells, or save the table as CSV"
        )
