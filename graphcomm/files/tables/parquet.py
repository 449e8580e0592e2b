"""Parquet tables, whose columns have types: ids that are integers stay integers."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphcomm.errors import InputError
from graphcomm.files.columns import recognise
from graphcomm.files.errors import naming
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import BATCH_ROWS, Collector, Rows
from graphcomm.files.streams import open_bytes
from graphcomm.files.tables.layout import Layout, not_understood
from graphcomm.guards import memory


@contextmanager
def open_parquet(path: Path) -> Iterator[pq.ParquetFile]:
    with open_bytes(path) as stream:
        try:
            file = pq.ParquetFile(stream if stream.seekable() else io.BytesIO(stream.read()))
            # Runs of equal values pack into nothing, so the size of the file says little.
            memory.require(2 * memory.GRAPH.per_edge * file.metadata.num_rows, f"reading {path}")
            yield file
        except pa.ArrowException as error:
            raise InputError(f"{path} is not a Parquet table that can be read: {error}") from None


def read_parquet(path: Path, options: ReadOptions) -> Rows:
    with open_parquet(path) as file:
        return _read(path, file, options)


def _read(path: Path, file: pq.ParquetFile, options: ReadOptions) -> Rows:
    schema = file.schema_arrow
    sample = [
        ["" if value is None else str(value) for value in row.values()]
        for row in next(file.iter_batches(100), pa.table({})).to_pylist()
    ]
    with naming(path):
        if (roles := recognise(schema.names, options, sample)) is None:
            raise not_understood(schema.names, options)
    fields = {role: schema.field(position) for role, position in roles.items()}
    numbered = all(_is_integer(fields[role].type) for role in ("source", "target", "node") if role in fields)
    collector = Collector(path, roles, unit="row")
    for batch in file.iter_batches(BATCH_ROWS, columns=list({field.name for field in fields.values()})):
        with naming(path):
            cells = [_typed(batch[field.name], role, numbered) for role, field in fields.items()]
        collector.extend(range(collector.count + 1, collector.count + len(batch) + 1), cells)
    return Rows(
        collector.finish(decimal=options.decimal), notes=Layout(schema.names, roles, 0).describe(path)
    )


def _is_integer(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind.value_type if pa.types.is_dictionary(kind) else kind)


def _typed(cells: pa.Array, role: str, numbered: bool) -> pa.Array:
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if role == "weight":
        if pa.types.is_floating(cells.type) or _is_integer(cells.type) or pa.types.is_boolean(cells.type):
            return cells
    elif role != "view" and numbered and _is_integer(cells.type):
        return cells
    elif pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
        # pandas turns integers into floats as soon as one is missing.
        if pc.all(pc.equal(pc.floor(cells), cells)).as_py():
            if pc.max(pc.abs(cells)).as_py() >= 2 ** (53 if cells.type == pa.float64() else 24):
                raise InputError(
                    f"the {role} is a column of floats that are too long to be exact; "
                    "export the table again with its ids as integers or text"
                )
            cells = cells.cast(pa.int64())
    text = cells.cast(pa.string())
    return pc.if_else(pc.equal(text, ""), None, text)
