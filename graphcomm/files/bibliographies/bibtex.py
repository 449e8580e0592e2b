"""BibTeX and BibLaTeX."""

import logging
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import bibtexparser
from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names
from bibtexparser.model import Entry, ParsingFailedBlock, String
from pylatexenc.latex2text import LatexNodes2Text

from graphcomm.errors import InputError
from graphcomm.files.bibliographies.records import read_records
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Rows
from graphcomm.files.streams import FREE_BYTES, open_text

# What these would print is an error here, or does no harm.
for library in ("bibtexparser", "pylatexenc"):
    logging.getLogger(library).addHandler(logging.NullHandler())

_VENUES = ("journal", "journaltitle", "booktitle")
_LATEX = LatexNodes2Text()


def read_bibtex(path: Path, options: ReadOptions) -> Rows:
    with open_text(path, options.encoding) as text:
        content = text.whole()
    strings: dict[str, str] = {}
    entries: list[tuple[str, dict[str, str]]] = []
    expanded = 0

    def expand(value: str) -> str:
        """Strings that are made of each other can double at each step."""
        nonlocal expanded
        parts = [p[1:-1] if p.startswith(("{", '"')) else strings.get(p.lower(), p) for p in _parts(value)]
        if (expanded := expanded + sum(map(len, parts))) > FREE_BYTES + 10 * len(content):
            raise InputError(f"{path}: its @string entries expand to over 10 times its size; write them out")
        return "".join(parts)

    for block in bibtexparser.parse_string(content, parse_stack=[]).blocks:
        block = getattr(block, "ignore_error_block", None) or block  # Exports repeat keys such as Wang2020.
        if isinstance(block, String):
            strings[block.key.lower()] = expand(block.value)
        elif isinstance(block, Entry):
            entries.append((block.key, {f.key.lower(): expand(f.value) for f in block.fields[::-1]}))
        elif isinstance(block, ParsingFailedBlock):
            entries.append(("", _whole_lines(path, block)))
    parents = dict(entries)
    wanted = {
        "year",
        "date",
        *_VENUES,
        *(str(name).lower() for name in (options.view, options.members, options.group)),
    }
    records: list[dict[str, Any]] = []
    for _, fields in entries:
        parent = parents.get(fields.get("crossref", "\0"), {})
        inherited = {"booktitle": parent.get("title", "")} | {
            f: parent[f] for f in ("year", "date", *_VENUES) if f in parent
        }
        fields = (inherited if parent else {}) | fields
        records.append({name: _plain(value) if name in wanted else value for name, value in fields.items()})
        for people in {"author", "editor"} & fields.keys():
            records[-1][people] = list(
                map(_name, split_multiple_persons_names(" ".join(fields[people].split())))
            )
    return read_records(
        path, list(dict.fromkeys(name for record in records for name in record)), records, options
    )


def _whole_lines(path: Path, block: ParsingFailedBlock) -> dict[str, str]:
    """Scopus leaves stray braces in abstracts. It also gives each field a line, so the others can be read."""
    fields = {
        name.lower(): value for name, value in re.findall(r"(?m)^[ \t]*(\w+) ?= ?\{(.*)\},$", block.raw or "")
    }
    if "author" not in fields or not ("year" in fields and fields.keys() & _VENUES):
        raise InputError(
            f"{path}, line {(block.start_line or 0) + 1}: this entry is not valid; check its braces"
        )
    return fields


def _parts(value: str) -> list[str]:
    """What ``#`` joins in a value such as ``name # " B" # {C}``."""
    parts, depth, quoted, start = [], 0, False, 0
    for mark in re.finditer(r'(?<!\\)[{}"#]', value) if "#" in value else ():
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        quoted ^= mark[0] == '"' and not depth
        if mark[0] == "#" and not depth and not quoted:
            parts.append(value[start : mark.start()].strip())
            start = mark.end()
    return [*parts, value[start:].strip()]


@lru_cache(1 << 16)
def _plain(latex: str) -> str:
    if "\\" not in latex:
        return re.sub("[{}]", "", latex).replace("~", " ")
    try:
        return _LATEX.latex_to_text(re.sub(r"(?<!\\)([&%])", r"\\\1", latex))
    except Exception:  # A macro without its arguments fails in many ways, and can stay as it is written.
        return latex


@lru_cache(1 << 16)
def _name(written: str) -> str:
    """``van Roe, Ann`` for that and for ``Ann van Roe``."""
    name = parse_single_name_into_parts(written, strict=False)
    parts = (" ".join(words) for words in (name.von + name.last, name.jr, name.first))
    return _plain(", ".join(filter(None, parts)))
