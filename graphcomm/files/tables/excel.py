"""Excel workbooks: .xlsx and .xlsm."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from graphcomm.errors import InputError, unknown
from graphcomm.files.columns import Sample, listed
from graphcomm.files.errors import naming
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Rows
from graphcomm.files.streams import check_expansion, open_bytes
from graphcomm.files.tables.cells import Table
from graphcomm.files.tables.headerless import without_header
from graphcomm.files.tables.layout import HEAD_ROWS, Layout, filled
from graphcomm.files.tables.shapes import named_layout, other_layout, read_shape
from graphcomm.files.tables.xlsx import inspect_sheet


class _Cells:
    """A sheet's cells as text. A cell that is merged down a column holds its value in each of the rows."""

    def __init__(self, book: CalamineWorkbook, name: str) -> None:
        self._sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        self._merges: dict[int, dict[int, int]] = {}  # first row -> column -> last row
        for (top, column), (bottom, _) in self._sheet.merged_cell_ranges or ():
            self._merges.setdefault(top, {})[column] = bottom

    def rows(self, weight_column: int | None = None) -> Iterator[list[str]]:
        if self._sheet.start is None:
            return
        left = self._sheet.start[1]  # Empty rows above the table are given, but not empty columns beside it.
        carried: dict[int, tuple[int, str]] = {}
        for index, values in enumerate(self._sheet.iter_rows()):
            row = [""] * left + [_text(cell, at == weight_column) for at, cell in enumerate(values, left)]
            for column, (bottom, text) in carried.items():
                if index <= bottom:
                    row[column] = text
            if index in self._merges:
                carried |= {at: (end, row[at]) for at, end in self._merges[index].items() if at < len(row)}
            yield row


class _Sheet(NamedTuple):
    name: str
    cells: _Cells
    head: Sample
    layout: Layout | None
    faults: dict[int, int]


def read_excel(path: Path, options: ReadOptions) -> list[Rows]:
    """The sheet that `options` names, or else the one with a network and any that lists its nodes."""
    with open_bytes(path) as stream, _undamaged(path):
        sheets = list(_sheets(path, stream.read(), options))
        networks = [sheet for sheet in sheets if sheet.layout] or sheets
        if len(networks) != 1:
            choice = (
                f"choose among {listed([sheet.name for sheet in networks])} with --sheet, once for each view"
            )
            raise InputError(f"{path} has several sheets; {choice}" if networks else f"{path} is empty")
        found = [_read_sheet(path, networks[0], options)]
        for sheet in sheets:
            if sheet is not networks[0] and re.fullmatch("nodes|vertices", sheet.name, re.IGNORECASE):
                layout = other_layout(sheet.head, options.for_part(None, among_others=True), sheet.name)
                if layout and layout.shape == "nodes":
                    found.append(_read_sheet(path, sheet._replace(layout=layout), options))
        return found


@contextmanager
def _undamaged(path: Path) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic of the reader, which is written in Rust, is no Exception and has no class to import.
        damaged = (
            CalamineError,
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            RuntimeError,
            OverflowError,
            ValueError,
        )
        if isinstance(error, InputError) or not (
            isinstance(error, damaged) or type(error).__name__ == "PanicException"
        ):
            raise
        raise InputError(f"{path} is not a workbook that can be read ({error}); save it as .xlsx") from None


def _read_sheet(path: Path, sheet: _Sheet, options: ReadOptions) -> Rows:
    with naming(f"{path}, sheet {sheet.name!r}"):
        layout = (
            sheet.layout
            or other_layout(sheet.head, options, sheet.name)
            or without_header(sheet.head, options)
        )
    used = {column: role for role, column in layout.roles.items()}
    if layout.shape in ("matrix", "neighbours"):
        used = dict.fromkeys(sheet.faults, "cell")
    for column, role in used.items():
        if sheet.faults.get(column, 0) > layout.first_row:
            raise InputError(
                f"{path}, sheet {sheet.name!r}, row {sheet.faults[column]}: the {role} is an error such as "
                "#DIV/0!, or a formula without a value; mend it and save the workbook again"
            )
    data = islice(enumerate(sheet.cells.rows(layout.roles.get("weight")), 1), layout.first_row, None)
    if layout.shape != "links":
        return read_shape(path, layout, data, options)
    table = Table(path, sheet.head, layout, unit=f"sheet {sheet.name!r}, row")
    return table.read(table.batches(data), options, point_is_usual=False)


def _sheets(path: Path, content: bytes, options: ReadOptions) -> Iterator[_Sheet]:
    """The sheets that have something on them."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_expansion(path, len(content), sum(member.file_size for member in archive.infolist()))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    n_cells = 0
    for name in options.sheet or names:
        if name not in names:
            raise InputError(f"{path}: {unknown('sheet', name, names)}")
        with naming(f"{path}, sheet {name!r}"):
            faults, n_cells = inspect_sheet(archive, name, n_cells)
            cells = _Cells(book, name)
            head = list(islice(cells.rows(), HEAD_ROWS))
            layout = named_layout(head, options, name)
        if any(map(filled, head)):
            yield _Sheet(name, cells, head, layout, faults)


def _text(cell: object, is_weight: bool) -> str:
    if not isinstance(cell, float):
        return str(cell)
    if abs(cell) >= 1e15 and not is_weight:  # Excel keeps 15 digits. Spelt so, it is refused as an id.
        return f"{cell:.5E}"
    if cell.is_integer():  # Every number is a float here, and the id 7 must not become "7.0".
        return str(int(cell))
    if is_weight and cell > 0:  # Without a decimal mark, 1.234 cannot be mistaken for text with thousands.
        _, digits, exponent = Decimal(repr(cell)).as_tuple()
        return f"{''.join(map(str, digits))}e{exponent}"
    return str(cell)
