"""RIS, and Web of Science's plain text and tab-delimited exports."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from string import ascii_uppercase, digits

from rispy.parser import RisParser, WokParser

from graphcomm.errors import InputError
from graphcomm.files.bibliographies.records import Record, read_records
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Rows
from graphcomm.files.streams import Text, open_text

_TAGS = ["".join(tag) for tag in product(ascii_uppercase, ascii_uppercase + digits)]
# Each line of these is one item. In RIS, so is each line of a tag that is repeated.
_LISTS = ("AU", "AF", "A1", "A2", "BA", "BF", "CA", "CR", "KW")


def read_ris(path: Path, options: ReadOptions) -> Rows:
    with open_text(path, options.encoding) as text:
        lines = [re.sub(r"^([A-Z][A-Z\d]) {1,2}[-\u2013] ?", r"\1  - ", line) for line in _lines(text)]
    return _read(path, RisParser, lines, options)


def read_wos(path: Path, options: ReadOptions) -> Rows:
    with open_text(path, options.encoding) as text:
        lines = list(filter(str.strip, _lines(text)))
    if not lines or not lines[0].startswith("PT\t"):
        return _read(path, WokParser, lines, options)
    # Titles hold stray quotes, so this is no CSV. Only a spreadsheet puts quotes round a whole cell.
    names = lines[0].split()
    rows = (
        [re.sub(r'^"(.*)"$', r"\1", cell) for cell in line.split("\t")] for line in lines if line != lines[0]
    )
    return read_records(path, names, (dict(zip(names, row, strict=False)) for row in rows), options)


def _lines(text: Text) -> Iterator[str]:
    """Exports that were joined have a byte-order mark before each."""
    return (line.lstrip("\ufeff") for line in text.whole().replace("\xa0", " ").split("\n"))


def _read(path: Path, parser: type[RisParser], lines: list[str], options: ReadOptions) -> Rows:
    mapping = dict(zip(_TAGS, _TAGS, strict=True))
    parse = parser(
        mapping=mapping, list_tags=mapping.keys(), delimiter_tags_mapping={}, skip_unknown_tags=True
    )
    entries = parse.parse_lines(iter(lines))
    tags = [parse.parse_line(line)[0] for line in lines]
    if not len(entries) == tags.count(parser.START_TAG) == tags.count(parser.END_TAG) > 0:
        raise InputError(
            f"{path}: each record must start with {parser.START_TAG} and end with ER, and there are "
            f"{tags.count(parser.START_TAG):,} and {tags.count('ER'):,} of those; "
            "export it again, or name its --format"
        )
    records: list[Record] = [
        {
            tag: value
            if tag in _LISTS or isinstance(value, str)
            else value[0]
            if parser is RisParser
            else " ".join(value)
            for tag, value in entry.items()
        }
        for entry in entries
    ]
    return read_records(
        path, list(dict.fromkeys(tag for record in records for tag in record)), records, options
    )
