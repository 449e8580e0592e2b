"""What the workbook reader does not tell: that a sheet is too large to hold, and which cells are errors."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO

from lxml import etree

from graphcomm.errors import InputError

# A sheet is held as the rectangle round its filled cells, at 32 bytes a cell.
MAX_CELLS = 60_000_000
_ROW = re.compile(rb'row r="(\d{1,9})"[^<>]*>(?=\s*<)')
_FAR_CELL = re.compile(rb'c r="([A-Z]{2,3})\d{1,9}"[^<>]*(?<!/)>')
# #DIV/0! and its kin, or a formula that has never been worked out. Both would pass for an empty cell.
_FAULTY_CELL = re.compile(
    rb'c r="([A-Z]{1,3})(\d{1,9})"'
    rb'(?:[^<>]* t="e"|(?![^<>]* t="str")[^<>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>)'
)


def inspect_sheet(archive: zipfile.ZipFile, name: str, n_cells: int) -> tuple[dict[int, int], int]:
    """The first row with a faulty cell, by column from 0, and `n_cells` with this sheet's added."""
    n_rows, n_columns = 0, 1
    faults: dict[int, int] = {}
    for block in _blocks(archive, name):
        n_rows = max([n_rows, *map(int, _ROW.findall(block))])
        n_columns = max([n_columns, *map(_column_number, set(_FAR_CELL.findall(block)))])
        if b't="e"' in block or b"<f>" in block:
            for letters, row in _FAULTY_CELL.findall(block):
                faults.setdefault(_column_number(letters) - 1, int(row))
    if (n_cells := n_cells + n_rows * n_columns) > MAX_CELLS:
        raise InputError(
            f"it spans {n_rows:,} rows and {n_columns:,} columns, which takes the workbook past the limit of "
            f"{MAX_CELLS:,} cells; clear the stray cells, or save the table as CSV"
        )
    return faults, n_cells


def _column_number(letters: bytes) -> int:
    return sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(reversed(letters)))


def _blocks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """The sheet's XML, in pieces that overlap by more than a cell's tag."""
    with _open_sheet(archive, name) as sheet:
        tail = b""
        while block := sheet.read(1 << 22):
            yield tail + block
            tail = block[-1000:]


def _open_sheet(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    try:
        book, links = (
            etree.fromstring(archive.read(f"xl/{part}"), etree.XMLParser(resolve_entities=False))
            for part in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        link = book.xpath("string(//*[local-name()='sheet'][@name=$name]/@*[local-name()='id'])", name=name)
        target = links.xpath("string(*[@Id=$link]/@Target)", link=link)
        return archive.open(str(PurePosixPath("/xl", target))[1:])
    except (KeyError, etree.XMLSyntaxError) as error:
        raise InputError(f"the workbook is damaged ({error}); save it as .xlsx") from None
