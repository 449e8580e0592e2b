"""The DBLP bibliography, ``dblp.xml`` or ``dblp.xml.gz``, as a stream of publications."""

import logging
from collections.abc import Container, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.bibliographies.venues import check_venues
from graphcomm.files.errors import naming
from graphcomm.files.networks import markup
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import UNNAMED_VIEW, Collector, Rows

logger = logging.getLogger(__name__)

PUBLICATIONS = ("article", "inproceedings", "incollection", "book", "phdthesis", "mastersthesis", "data")
# A `www` record lists one person's aliases as its authors, and proceedings have only editors.
OTHER_RECORDS = ("www", "person", "proceedings")


class Publication(NamedTuple):
    key: str
    title: str
    year: int | None
    venue: str | None  # the conference or journal; theses and most books have none
    authors: tuple[str, ...]  # a suffix tells namesakes apart: "Wei Wang 0001"


def publications(
    path: str | PathLike[str], venues: Iterable[str] | None = None, years: Container[int] | None = None
) -> Iterator[Publication]:
    """Each publication that has an author, in bounded memory. No DTD need lie beside the file.

    `venues` keeps those conferences and journals, named as DBLP names them, in any case. One that the file
    never mentions is an error, raised once the file has been read. `years` keeps, say, ``range(2000, 2010)``.
    """
    path = Path(path)
    _check_root(path)
    wanted = {v.casefold(): v for v in ([venues] if isinstance(venues, str) else venues or ())}
    seen: set[str] = set()
    for count, record in enumerate(markup.elements(path, PUBLICATIONS + OTHER_RECORDS), 1):
        if record.tag in PUBLICATIONS:
            venue = _text(next(record.iterchildren("booktitle", "journal"), None))
            seen.add(venue)
            if not wanted or venue.casefold() in wanted:
                publication = _publication(path, record, venue)
                if publication.authors and (years is None or (publication.year or 0) in years):
                    yield publication
        markup.discard(record)
        if count % 250_000 == 0:
            logger.info("Read %s records of %s", f"{count:,}", path.name)
    check_venues(path, wanted.values(), seen)


def read_dblp(path: Path, options: ReadOptions) -> Rows:
    """Authors as members of their publications, with a view per venue or per year."""
    fields = ["venue", "year"]
    with naming(path):
        columns.choose([], "weight", options)
        by = columns.choose(fields, "view", options)
    collector = Collector(path, ("node", "group", "view", "time"))
    for publication in publications(path, options.venues, options.years):
        view = UNNAMED_VIEW if by is None else getattr(publication, fields[by])
        year = str(publication.year) if publication.year else None
        for author in publication.authors:
            collector.add(0, author, publication.key, view and str(view), year)
    return Rows(collector.finish())


def _check_root(path: Path) -> None:
    root = markup.root_name(path)
    if root != "dblp":
        raise InputError(
            f"{path} has no <dblp> root element, and starts with <{root}>; put the line "
            '<!DOCTYPE dblp SYSTEM "dblp.dtd"> first, and the records between <dblp> and </dblp>'
        )


def _publication(path: Path, record: markup.Element, venue: str) -> Publication:
    key = record.get("key")
    if not key:
        raise InputError(f"{path}, line {record.sourceline}: this <{record.tag}> has no key")
    year = _text(next(record.iterchildren("year"), None))
    return Publication(
        key=key,
        title=_text(next(record.iterchildren("title"), None)),
        year=int(year) if year.isdecimal() and len(year) <= 4 else None,
        venue=venue or None,
        authors=tuple(dict.fromkeys(filter(None, map(_text, record.iterchildren("author"))))),
    )


def _text(element: markup.Element | None) -> str:
    """The text without its markup, such as the <i> and <sub> in titles."""
    if element is None:
        return ""
    return " ".join(("".join(element.itertext()) if len(element) else element.text or "").split())
