"""Results as CSV, TSV, Parquet, JSON, GraphML or GEXF."""

import csv
import gzip
import io
import json
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import nullcontext
from functools import partial
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from graphcomm.api.communities import Communities
from graphcomm.api.frames import NAMES, SCORES
from graphcomm.errors import InputError
from graphcomm.files.results.descriptions import DESCRIBERS
from graphcomm.files.results.outputs import Output, defused
from graphcomm.files.results.xml_writing import write_gexf, write_graphml
from graphcomm.files.rows import BATCH_ROWS
from graphcomm.guards.atomic import replacing
from graphcomm.guards.destinations import check_destinations

_IDS = pa.list_(pa.int64())


def write(
    result: Communities,
    path: str | PathLike[str] | None = None,
    *,
    write_views: Iterable[str] | None = None,
    write_scores: bool = True,
    write_levels: bool = False,
    write_overlap: bool = False,
    describe: str | PathLike[str] | None = None,
    text: Mapping[Hashable, Any] | None = None,
) -> None:
    """Write a row per node: node, community, confidence, modularity, name, and community_in_<view>.

    The suffix gives the format: ``.csv``, ``.tsv``, ``.parquet``, ``.json``, or with the edges too
    ``.graphml`` and ``.gexf``; add ``.gz`` to compress. A file that exists is replaced only once the new one
    is complete. In CSV and TSV, text that a spreadsheet would run as a formula starts with a quote: ``'=A1``.

    Args:
        write_views: The views that get a column. By default all do, up to 64 views.
        write_scores: False leaves out confidence and modularity.
        write_levels: Adds ``community_level_<i>`` for each of ``result.levels``.
        write_overlap: Adds `community_also`, the node's further communities: a list, or ids between spaces.
        describe: A file for ``result.describe(text)``, a row per community, as CSV, TSV, Parquet or JSON.
        text: A mapping of node to text, for that table's keywords.
    """
    if not isinstance(result, Communities):
        raise InputError(f"write takes the result of detect and then a path, not {type(result).__name__}")
    if describe is None and text is not None:
        raise InputError("text gives keywords to the table of communities; name a file for it with describe")
    if describe is None and path is None:
        raise InputError("there is nothing to write; give a path, or describe")
    path, describe = (None if each is None else Path(each).expanduser() for each in (path, describe))
    check_destinations([path, describe], result.sources)
    writer = path and WRITERS[output_format(path)]
    if write_levels or describe:
        result = result.with_tree()
    # The nodes go last: after a failure, the next run starts from the ids that were last delivered whole.
    if describe:
        describer = DESCRIBERS[output_format(describe, DESCRIBERS)]
        _replace(describe, partial(describer, result.describe(text).reset_index()))
    if path and writer:
        _replace(
            path, partial(writer, Output(result, write_views, write_scores, write_levels, write_overlap))
        )


def _replace(path: Path, writer: Callable[[Any], None]) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        packed = path.suffix.lower() == ".gz"
        with gzip.GzipFile("", "wb", 6, file, mtime=0) if packed else nullcontext(file) as stream:
            try:
                writer(stream)
            except UnicodeEncodeError as error:
                raise InputError(
                    f"cannot write {path}: an id or a name is not valid text ({error})"
                ) from None


def output_format(path: Path, formats: Iterable[str] = ()) -> str:
    suffix = (path.with_suffix("") if path.suffix.lower() == ".gz" else path).suffix.lower()
    if suffix[1:] not in (formats := formats or WRITERS):
        raise InputError(f"cannot write {path}: end its name in one of .{', .'.join(formats)}")
    return suffix[1:]


def _table(output: Output, ids: Any, numbers: dict[str, Any], text: Callable[[str], str] = str) -> pa.Table:
    columns = [(name, pa.array(x, _IDS) if x.dtype == object else x) for name, x in numbers.items()]
    if output.names:
        names = pa.array([name and text(name) for name in output.names], pa.string())
        columns.insert(1 + len(SCORES) * output.write_scores, ("name", names))
    return pa.table({"node": ids, **dict(columns)})


def write_csv(output: Output, stream: IO[bytes], delimiter: str = ",") -> None:
    table = _table(
        output, pa.array(map(defused, output.ids), pa.string()), output.numbers_with_counter, defused
    )
    if NAMES.also in table.column_names:
        spelt = pc.binary_join(table[NAMES.also].cast(pa.list_(pa.string())), " ")
        table = table.set_column(table.column_names.index(NAMES.also), NAMES.also, spelt)
    header = io.StringIO()
    csv.writer(header, delimiter=delimiter).writerow(table.column_names)
    stream.write(f"{header.getvalue().removesuffix(csv.excel.lineterminator)}\n".encode())
    # Arrow quotes all text or none. Semicolons count, since some spreadsheets split at them.
    texts = [column for column in table.columns if column.type == pa.string()]
    plain = not any(pc.any(pc.match_substring_regex(text, '[",;\t\r\n]')).as_py() for text in texts)
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter=delimiter, quoting_style="none" if plain else "needed"
    )
    pyarrow.csv.write_csv(table, stream, options)


def write_parquet(output: Output, stream: IO[bytes]) -> None:
    from pyarrow.parquet import write_table

    nodes = output.result.nodes
    numbered = bool(nodes) and all(type(node) is int and abs(node) < 2**63 for node in nodes)
    table = _table(output, pa.array(nodes) if numbered else pa.array(output.ids, pa.string()), output.numbers)
    write_table(table.replace_schema_metadata({"graphcomm": json.dumps(output.stored_totals())}), stream)


def write_json(output: Output, stream: IO[bytes]) -> None:
    """The totals, with a record for each node, one to a line, in place of their count."""
    totals = {key: value for key, value in output.stored_totals().items() if key != "nodes"}
    stream.write(json.dumps(totals, indent=2).removesuffix("\n}").encode() + b',\n  "nodes": [')
    encode = json.JSONEncoder(default=lambda x: x.item() if hasattr(x, "item") else str(x)).encode
    nodes = iter(output.result.nodes)
    separator = "\n    "
    for batch in _table(output, pa.nulls(len(output.result.nodes)), output.numbers).to_batches(BATCH_ROWS):
        if records := [encode(row | {"node": next(nodes)}) for row in batch.to_pylist()]:
            stream.write((separator + ",\n    ".join(records)).encode())
            separator = ",\n    "
    stream.write(b"\n  ]\n}\n")


WRITERS: dict[str, Callable[[Output, IO[bytes]], None]] = {
    "csv": write_csv,
    "tsv": partial(write_csv, delimiter="\t"),
    "parquet": write_parquet,
    "json": write_json,
    "graphml": write_graphml,
    "gexf": write_gexf,
}
