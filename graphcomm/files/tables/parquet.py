"""Parquet tables, whose columns have types: ids that are integers stay integers."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphcomm.errors import InputError
from graphcomm.files.errors import naming
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import BATCH_ROWS, Collector, Rows
from graphcomm.files.streams import open_bytes
from graphcomm.files.tables.cells import described
from graphcomm.files.tables.layout import header_layout, node_table, not_understood
from graphcomm.files.tables.shapes import read_shape
from graphcomm.guards import memory

_Batches = Callable[..., Iterable[pa.RecordBatch]]  # takes batch_size and columns


@contextmanager
def open_parquet(path: Path) -> Iterator[pq.ParquetFile]:
    with open_bytes(path) as stream, _undamaged(path):
        file = pq.ParquetFile(stream if stream.seekable() else io.BytesIO(stream.read()))
        _require_memory(path, file.metadata.num_rows)
        yield file


@contextmanager
def _undamaged(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
        raise InputError(f"{path} is not a Parquet table that can be read: {error}") from None


def _require_memory(path: Path, n_rows: int) -> None:
    """Runs of equal values pack into nothing, so the size of the file says little."""
    memory.require(2 * memory.GRAPH.per_edge * n_rows, f"reading {path}")


def read_parquet(path: Path, options: ReadOptions) -> Rows:
    """A file, or a folder of them as Spark writes one. A folder named ``view=calls`` is a column's value."""
    if not path.is_dir():
        with open_parquet(path) as file:
            return _read(path, file.schema_arrow, file.iter_batches, options)
    from pyarrow.dataset import dataset

    with _undamaged(path):
        folder = None
        with suppress(pa.ArrowInvalid):
            folder = dataset(path, format="parquet", partitioning="hive")
        if not (folder and folder.files):
            raise InputError(
                f"cannot read {path}: a folder must hold just Parquet files; name the files to read"
            )
        # Left to itself, Arrow takes the first file's columns for those of all.
        schemas = [part.physical_schema for part in folder.get_fragments()]
        if len({frozenset(schema.names) for schema in schemas}) > 1:
            raise InputError(f"the files in {path} have different columns; name the files to read")
        folder = folder.replace_schema(
            pa.unify_schemas([folder.schema, *schemas], promote_options="permissive")
        )
        _require_memory(path, folder.count_rows())
        return _read(path, folder.schema, folder.to_batches, options)


def _read(path: Path, schema: pa.Schema, batches: _Batches, options: ReadOptions) -> Rows:
    first = next((batch for batch in batches(batch_size=100) if len(batch)), None)
    sample = [list(map(str, row)) for row in _cells(first)] if first else []
    with naming(path):
        layout = header_layout(schema.names, options, sample)
        if not (layout := layout or (node_table(schema.names, path.name) if options.among_others else None)):
            raise not_understood(schema.names, options)
    if layout.shape != "links":
        rows = (row for batch in batches(batch_size=BATCH_ROWS) for row in _cells(batch))
        return read_shape(path, layout, enumerate(rows, 1), options)
    roles = layout.roles
    fields = {role: schema.field(position) for role, position in roles.items()}
    numbered = all(_is_integer(fields[role].type) for role in ("source", "target", "node") if role in fields)
    collector = Collector(path, roles, unit="row")
    for batch in batches(batch_size=BATCH_ROWS, columns=list({field.name for field in fields.values()})):
        with naming(path):
            cells = [_typed(batch[field.name], role, numbered) for role, field in fields.items()]
        collector.extend(range(collector.count + 1, collector.count + len(batch) + 1), cells)
    return described(path, collector.finish(decimal=options.decimal), layout, options)


def _cells(batch: pa.RecordBatch) -> Iterator[tuple[str, ...]]:
    """The rows as text. Arrow spells it, since Python's dates end in the year 9999."""

    def spelt(cells: pa.Array) -> list[Any]:
        try:
            if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):
                return [str(members or "") for members in cells.cast(pa.list_(pa.string())).to_pylist()]
            return _as_text(cells).fill_null("").to_pylist()
        except pa.ArrowException:  # Structures and images are no ids.
            return [""] * len(cells)

    return zip(*map(spelt, batch.columns), strict=True)


def _as_text(cells: pa.Array) -> pa.Array:
    cells = cells.storage if isinstance(cells, pa.ExtensionArray) else cells
    if cells.type != pa.binary(16):
        return cells.cast(pa.string())
    encoded = cells.dictionary_encode()
    return pa.array([str(UUID(bytes=raw)) for raw in encoded.dictionary.to_pylist()], pa.string()).take(
        encoded.indices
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
    text = _as_text(cells)
    return pc.if_else(pc.equal(text, ""), None, text)
