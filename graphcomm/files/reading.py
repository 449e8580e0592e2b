"""One file or several, in any format, as one graph."""

import logging
import shutil
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
from pandas.api.types import is_integer_dtype, union_categoricals

from graphcomm.data.graph import MultiViewGraph, combine, view_names
from graphcomm.errors import InputError
from graphcomm.files.columns import EDGE, MEMBERSHIP
from graphcomm.files.formats import FORMATS, format_of
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import UNNAMED_VIEW, Rows
from graphcomm.files.streams import open_bytes, unpacked_name
from graphcomm.guards.validation import validated

logger = logging.getLogger(__name__)

File = str | PathLike[str]
Files = File | Iterable[File] | Mapping[str, File]


class _Part(NamedTuple):
    """A file, a sheet, or one network of a Pajek project."""

    name: str
    rows: Rows


def read(path: Files, *more: File, **options: Any) -> MultiViewGraph:
    """A graph from a file, or from several files as several views.

    The suffix gives the format: tables of edges or of memberships (CSV, TSV, Parquet, Excel, APOC exports),
    GraphML, GEXF, Pajek, multinet ``.mpx``, layer-node-node ``.edges`` and DBLP XML, each also as ``.gz``,
    ``.bz2``, ``.xz`` or ``.zip``. Ids are text, so ``007`` is not ``7``; only Parquet has integer ids.
    Whatever was guessed or left out is in the graph's `notes`.

    >>> read("edges.csv")  # doctest: +SKIP
    >>> read({"calls": "calls.csv", "mail": "mail.xlsx"}, source="from_id", target="to_id")  # doctest: +SKIP
    >>> read("dblp.xml.gz", venues=["VLDB", "KDD"], years=range(2000, 2010))  # doctest: +SKIP

    Args:
        path, more: A file, several, or a mapping of view name to file.
        source, target: The columns of an edge's ends, by name or number from 1. Usual names are found.
        node, group: Instead, the columns of a table of memberships.
        view, weight: The column or edge attribute of each. ``""`` reads none.
        format: csv, excel, parquet, graphml, gexf, pajek, mpx, edges or dblp, where the suffix does not say.
        header: Whether a table's first row names its columns, where that is unclear.
        delimiter, decimal: The character between cells, and the decimal mark, where they are unclear.
        encoding: Of a text file that is not UTF-8, such as ``"cp1252"``.
        sheet: The sheet of a workbook, or several as several views.
        venues, years: The publications of a DBLP file to keep.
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
    if len(parts) == 1:
        return parts[0]
    if len({rows.kind for rows in parts}) > 1:
        raise InputError("some of the files hold edges and some memberships; give each kind on its own")
    tables = [rows.table for rows in parts]
    ids = (*(EDGE if parts[0].kind == "edges" else MEMBERSHIP), "view")
    table = pd.DataFrame({column: _joined([each[column] for each in tables]) for column in ids})
    if any("weight" in each for each in tables):
        weights = [each.get("weight", pd.Series(1.0, each.index)) for each in tables]
        table["weight"] = pd.concat(weights, ignore_index=True)
    return Rows(
        table,
        list(dict.fromkeys(node for rows in parts for node in rows.nodes)),
        {node: name for rows in parts for node, name in rows.names.items()},
        tuple(note for rows in parts for note in rows.notes),
    )


def _joined(columns: list[pd.Series]) -> pd.Categorical:
    return union_categoricals([c.cat.rename_categories(c.cat.categories.astype(object)) for c in columns])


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
    formats = [format_of(path, options.format) for _, path in files]
    _check_options(options, formats)
    stems = _distinct_stems([path for _, path in files])
    parts = []
    for (name, path), stem, format in zip(files, stems, formats, strict=True):
        logger.info("Reading %s", path)
        sheets = options.sheet if format == "excel" and options.sheet else [None]
        for sheet in sheets:
            with _rereadable(path) as readable:
                found = FORMATS[format].load()(
                    readable, options.model_copy(update={"sheet": sheet and [sheet]})
                )
            labels = [name or stem] * (len(files) > 1 or bool(name)) + [str(sheet)] * (len(sheets) > 1)
            for rows in found if isinstance(found, list) else [found]:
                if not len(rows.table) and not rows.nodes:
                    raise InputError(f"{path} has no {rows.kind}{' in those years' * bool(options.years)}")
                parts.append(_Part(":".join(labels), rows))
    if options.max_group_size is not None and all(part.rows.kind == "edges" for part in parts):
        raise InputError("max_group_size applies to memberships, and these are edges; leave it out")
    pa.default_memory_pool().release_unused()
    return _with_matching_ids(_with_distinct_views(parts))


def _check_options(options: ReadOptions, formats: list[str]) -> None:
    taken = {"format", "view", "weight", "decimal", "max_group_size"}.union(
        *(FORMATS[format].options for format in formats)
    )
    for option, value in options:
        if value is not None and option not in taken:
            raise InputError(
                f"{option} does not apply to {' or '.join(sorted(set(formats)))} files; leave it out"
            )
    if (options.source or options.target) and (options.node or options.group):
        raise InputError("give source and target for edges, or node and group for memberships, not both")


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


def _distinct_stems(paths: list[Path]) -> list[str]:
    """The shortest names that tell the files apart: ``calls``, ``calls.csv`` or ``2024/calls``."""
    stems = [unpacked_name(path.absolute()) for path in paths]
    choices = [
        [stem.stem for stem in stems],
        [f"{stem.parent.name}/{stem.stem}" for stem in stems],
        [path.name for path in paths],
    ]
    return next((names for names in choices if len(set(names)) == len(names)), list(map(str, paths)))


def _with_distinct_views(parts: list[_Part]) -> list[Rows]:
    """A file's only view takes the file's name. Where named views clash, each gets it as a prefix."""
    uses = Counter(name if view == UNNAMED_VIEW else view for name, rows in parts for view in rows.views)
    clash = any(count > 1 for count in uses.values())
    renamed = []
    for name, rows in parts:
        views = {view: f"{name}:{view}" if clash else view for view in rows.views} | {UNNAMED_VIEW: name}
        renamed.append(rows.with_views(views) if name else rows)
    view_names(view for rows in renamed for view in rows.views)
    return renamed


def _with_matching_ids(parts: list[Rows]) -> list[Rows]:
    """Make one id mean one node in all the files."""
    numbered = [is_integer_dtype(rows.table[rows.node_columns[0]].cat.categories) for rows in parts]
    if not all(numbered):
        parts = [_with_text_ids(rows) if own else rows for rows, own in zip(parts, numbered, strict=True)]
    # igraph and Pajek number the nodes of each file afresh: n3 in one may be n7 in the next.
    names: dict[Hashable, str] = {}
    known: set[str] = set()
    for rows in parts:
        for node, name in rows.names.items():
            if names.get(node, name) != name and name in known:
                return _matched_by_name(
                    parts, f"{node!r} is {names[node]!r} in one file and {name!r} in another"
                )
        names.update(rows.names)
        known.update(rows.names.values())
    return parts


def _with_text_ids(rows: Rows) -> Rows:
    return rows.with_nodes(
        {n: str(n) for ids in rows.node_columns for n in rows.table[ids].cat.categories.tolist()}
    )


def _matched_by_name(parts: list[Rows], conflict: str) -> list[Rows]:
    if any(len(set(rows.names.values())) < len(rows.names) for rows in parts):
        raise InputError(
            f"the node {conflict}, and names are not unique either; give a node one id in all files"
        )
    parts = [rows.with_nodes(rows.names) for rows in parts]
    return [
        replace(parts[0], notes=(*parts[0].notes, f"Nodes are matched by name, since {conflict}")),
        *parts[1:],
    ]
