"""One file or several, in any format, as one graph."""

import logging
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa

from graphcomm.data.graph import MultiViewGraph, combine
from graphcomm.errors import InputError
from graphcomm.files.bibliographies.venues import check_venues
from graphcomm.files.formats import FORMATS, format_of
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Rows
from graphcomm.files.several import Part, in_steps, joined, together
from graphcomm.files.streams import open_bytes, unpacked_name
from graphcomm.guards.validation import validated

logger = logging.getLogger(__name__)

File = str | PathLike[str]
Files = File | Iterable[File] | Mapping[str, File]


def read(path: Files, *more: File, **options: Any) -> MultiViewGraph:
    """A graph from a file, or from several files as several views.

    The suffix, or how the file begins, gives the format: tables of edges or memberships and matrices (CSV,
    TSV, Parquet, Excel), network files (GraphML, GEXF, GML, JSON, Pajek, Matrix Market and others) and
    bibliographies (DBLP, Scopus, Web of Science, OpenAlex, BibTeX, RIS), each also as ``.gz``, ``.bz2``,
    ``.xz`` or ``.zip``. Ids are text, so ``007`` is not ``7``; only Parquet has integer ids.
    Whatever was guessed or left out is in the graph's `notes`.

    >>> read("edges.csv")  # doctest: +SKIP
    >>> read({"calls": "calls.csv", "mail": "mail.xlsx"}, source="from_id", target="to_id")  # doctest: +SKIP
    >>> read("dblp.xml.gz", venues=["VLDB", "KDD"], years=range(2000, 2010))  # doctest: +SKIP

    Args:
        path, more: A file, several, or a mapping of view name to file.
        source, target: The columns of an edge's ends, by name or number from 1. Usual names are found.
        node, group: Instead, the columns of a table of memberships. For a matrix, "rows" and "columns".
        members, separator: Instead, the column with all of a group's members, and what stands between them.
        view, weight: The column or edge attribute of each. ``""`` reads none.
        time, every: Make a view for each step of time instead: the column or edge attribute of timestamps,
            unless it has a usual name or the format has one, and a pandas period such as "1D", or a number.
        format: A name such as csv, pajek, adjlist or wos, where the file does not say.
        header: Whether a table's first row names its columns, where that is unclear.
        delimiter, decimal: The character between cells, and the decimal mark, where they are unclear.
        encoding: Of a text file that is not UTF-8, such as ``"cp1252"``.
        sheet: The sheet of a workbook, or several as several views.
        venues, years: The publications of a bibliography to keep.
        max_group_size: In files of memberships, leave out groups of more members.
    """
    files = [*_listed(path), *_listed(more)]
    graphs = [
        rows.graph(validated(ReadOptions, options).max_group_size) for rows in _read_all(files, options)
    ]
    graph = graphs[0] if len(graphs) == 1 else combine(*graphs)
    return replace(graph, sources=tuple(file.absolute() for _, file in files))


def read_rows(paths: Files, **options: Any) -> Rows:
    """What :func:`read` would build its graph from, as one table."""
    parts = _read_all(_listed(paths), options)
    return parts[0] if len(parts) == 1 else joined(parts)


def _listed(paths: Files) -> list[tuple[str | None, Path]]:
    """Each file, with the name that the caller gave its view."""
    try:
        if hasattr(paths, "columns") or hasattr(paths, "read"):  # These iterate, but not over paths.
            raise TypeError
        if isinstance(paths, Mapping):
            return [(str(name), Path(path).expanduser()) for name, path in paths.items()]
        return [
            (None, Path(p).expanduser()) for p in ([paths] if isinstance(paths, str | PathLike) else paths)
        ]
    except TypeError:
        raise InputError(
            f"expected the path of a file, or several, and got {type(paths).__name__}; "
            "for a table in memory use from_edges or from_affiliations"
        ) from None


def _read_all(files: list[tuple[str | None, Path]], given: dict[str, Any]) -> list[Rows]:
    options = validated(ReadOptions, given)
    if not files:
        raise InputError("there is no file to read")
    parts = []
    with ExitStack() as stack:
        readable = [stack.enter_context(_rereadable(path)) for _, path in files]
        formats = [format_of(path, options.format, options.encoding) for path in readable]
        _check_options(options, formats)
        for (name, path), copy, format in zip(files, readable, formats, strict=True):
            logger.info("Reading %s", path)
            sheets = options.sheet if format == "excel" and options.sheet else [None]
            for sheet in sheets:
                found = FORMATS[format].load()(copy, options.for_part(sheet, len(files) + len(sheets) > 2))
                for rows in found if isinstance(found, list) else [found]:
                    if not len(rows.table) and not rows.nodes and not rows.venues:
                        raise InputError(
                            f"{path} has no {rows.kind}{' in those years' * bool(options.years)}"
                        )
                    parts.append(Part(path, name, sheet if len(sheets) > 1 else None, rows))
    if options.max_group_size is not None and all(part.rows.kind == "edges" for part in parts):
        raise InputError("max_group_size applies to memberships, and these are edges; leave it out")
    pa.default_memory_pool().release_unused()
    if "dblp" not in formats:  # It has checked them while it streamed.
        _check_filters(options, parts)
    return in_steps(together(parts), options) if options.is_timed else together(parts)


def _check_filters(options: ReadOptions, parts: list[Part]) -> None:
    """One export among several need not have each venue and year."""
    lists = [part for part in parts if part.rows.venues]
    for option in ("members", "separator", "venues", "years"):
        if getattr(options, option) is not None and not lists:
            raise InputError(
                f"{option} applies only to bibliographies and to members that share a cell; leave it out"
            )
    if lists:
        path = lists[0].path
        check_venues(path, options.venues or (), (venue for part in lists for venue in part.rows.venues))
        if not any(len(part.rows.table) for part in lists):
            raise InputError(f"{path} has no memberships{' in those years' * bool(options.years)}")


def _check_options(options: ReadOptions, formats: list[str]) -> None:
    taken = {"format", "view", "weight", "decimal", "max_group_size", "time", "every"}.union(
        *(FORMATS[format].options for format in formats)
    )
    for option, value in options:
        if value is not None and option not in taken:
            raise InputError(
                f"{option} does not apply to {' or '.join(sorted(set(formats)))} files; leave it out"
            )
    if (options.source or options.target) and (options.node or options.group):
        raise InputError("give source and target for edges, or node and group for memberships, not both")
    if options.members and options.ids.keys() - {"group"}:
        raise InputError("members stands in place of source, target and node; leave those out")


@contextmanager
def _rereadable(path: Path) -> Iterator[Path]:
    """Readers look at the start of a file first, which a pipe such as /dev/stdin gives only once."""
    if not path.is_fifo():
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, unpacked_name(path).name)
        with open_bytes(path) as stream, copy.open("wb") as kept:
            shutil.copyfileobj(stream, kept)
        yield copy
