"""What every reader makes of its file: rows of edges or of memberships, before they become a graph."""

import logging
from bisect import bisect_right
from collections.abc import Hashable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphcomm.data.build import edge_view
from graphcomm.data.graph import MultiViewGraph
from graphcomm.errors import InputError
from graphcomm.files.weights import parse_weights
from graphcomm.guards import memory
from graphcomm.inputs.tables import from_affiliations, from_edges

logger = logging.getLogger(__name__)

UNNAMED_VIEW = "all"
BATCH_ROWS = 1 << 16
# Nodes need not be listed, so a line of text can ask for any number of them.
MAX_UNLISTED_NODES = 10_000_000
_REPORT_EVERY = 2_000_000


@dataclass(frozen=True, eq=False)
class Rows:
    """A network as a table.

    Attributes:
        table: The categorical columns source and target, or node and group; the categorical column view,
            whose categories include views that are declared but empty; weight, if the file has one; and
            time, as it is written, where the format has one.
        nodes: Nodes that the file declares. Some may be in no row.
        names: Display names by node id.
        notes: What was left out or assumed.
        id_space: What ``neo4j-admin import`` calls the set of the nodes' ids.
        only_nodes: The file is a table of nodes, which others link.
        venues: All that a file of publications mentions, with "" for none.
        is_batch: Databases export a bibliography in batches, whose venues are the same views.
    """

    table: pd.DataFrame
    nodes: Sequence[Hashable] = ()
    names: Mapping[Any, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    id_space: str | None = None
    only_nodes: bool = False
    venues: frozenset[str] = frozenset()
    is_batch: bool = False

    @property
    def kind(self) -> Literal["edges", "memberships"]:
        return "edges" if "source" in self.table else "memberships"

    @property
    def node_columns(self) -> list[str]:
        return ["source", "target"] if self.kind == "edges" else ["node"]

    @property
    def ids(self) -> set[Hashable]:
        """All nodes, whether declared or in a row."""
        return set(self.nodes).union(*(self.table[ids].cat.categories.tolist() for ids in self.node_columns))

    @property
    def views(self) -> list[str]:
        return self.table["view"].cat.categories.tolist()

    def with_views(self, renamed: Mapping[str, str]) -> "Rows":
        """The same rows under new view names. Views that get the same name merge."""
        return replace(self, table=self.table.assign(view=recoded(self.table["view"], renamed)))

    def with_nodes(self, renamed: Mapping[Any, Hashable]) -> "Rows":
        """The same rows with new ids for some of the nodes."""
        table = self.table.assign(**{ids: recoded(self.table[ids], renamed) for ids in self.node_columns})
        names = {
            renamed.get(node, node): name for node, name in self.names.items() if name != renamed.get(node)
        }
        return replace(self, table=table, nodes=[renamed.get(node, node) for node in self.nodes], names=names)

    def named(self) -> "Rows":
        """The same rows with the display names as ids, if those tell all nodes apart."""
        distinct = len(set(self.names.values())) == len(self.nodes) and len(self.nodes) == len(self.ids)
        return self.with_nodes(self.names) if distinct else self

    def graph(self, max_group_size: int | None = None) -> MultiViewGraph:
        if self.kind == "edges":
            graph = from_edges(self.table, nodes=self.nodes)
        else:
            graph = from_affiliations(self.table, nodes=self.nodes, max_group_size=max_group_size)
        nobody = np.empty(0, np.int32)
        views = {n: graph.views.get(n) or edge_view(n, (), nobody, nobody) for n in sorted(self.views)}
        return replace(graph, views=views, names=self.names).with_notes(self.notes)


def one_view(n_rows: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.zeros(n_rows, np.int8), [UNNAMED_VIEW])


def without_unused(table: pd.DataFrame) -> pd.DataFrame:
    """A table that has lost rows, without the ids and views that only they had."""
    kept = {name: table[name].cat.remove_unused_categories() for name in table.select_dtypes("category")}
    return table.assign(**kept).reset_index(drop=True) if len(table) else table


def check_unlisted(declared: int, listed: int) -> None:
    """Refuse a file that only claims a great number of nodes."""
    if declared - listed > MAX_UNLISTED_NODES:
        raise InputError(
            f"it declares {declared:,} nodes, and the limit on those not listed is {MAX_UNLISTED_NODES:,}; "
            "list them, or give the edges as a table"
        )
    memory.require(2 * memory.GRAPH.bytes(declared, 0), f"reading {declared:,} nodes")


def numbered_nodes(count: int, listed: int) -> list[str]:
    """The ids from 1 to `count`, of which the file mentions at most `listed`."""
    check_unlisted(count, listed)
    return list(map(str, range(1, count + 1)))


def recoded(column: pd.Series, renamed: Mapping[Any, Hashable]) -> pd.Categorical:
    codes, distinct = pd.Index([renamed.get(old, old) for old in column.cat.categories.tolist()]).factorize()
    return pd.Categorical.from_codes(np.append(codes, -1)[column.cat.codes], distinct)


class _Encoder:
    """Values to integer codes, a stretch at a time, so that all of a file's text is never held at once."""

    def __init__(self) -> None:
        self._distinct: list[pa.Array] = []  # one array, once there are values
        self._waiting: list[pa.Array] = []
        self._waiting_bytes = 0
        self._codes: list[np.ndarray] = []

    def add(self, values: pa.Array) -> None:
        self._waiting.append(values.cast(pa.large_string()) if values.type == pa.string() else values)
        self._waiting_bytes += values.nbytes

    @property
    def due(self) -> bool:
        """Known values are hashed again each time, so it pays to wait for more new ones than that."""
        return self._waiting_bytes > (32 << 20) + 2 * sum(known.nbytes for known in self._distinct)

    def finish(self) -> pd.Categorical:
        distinct = self._distinct[0].to_pandas() if self._distinct else pd.Index([], dtype=str)
        codes = np.concatenate([np.empty(0, np.int32), *self._codes])
        self._codes.clear()
        return pd.Categorical.from_codes(codes, distinct, validate=False)

    def encode(self) -> None:
        if any(map(len, self._waiting)):
            encoded = pa.chunked_array(self._distinct + self._waiting).dictionary_encode()
            codes = pa.chunked_array([chunk.indices for chunk in encoded.chunks])
            self._codes.append(codes[sum(map(len, self._distinct)) :].fill_null(-1).to_numpy())
            self._distinct = [encoded.chunks[-1].dictionary]
        self._waiting, self._waiting_bytes = [], 0


class Collector:
    """Gathers a file's rows, one by one or in batches, and remembers the line of each for errors.

    `roles` names the columns: two of ids, then any of view, weight and time. An absent value is None.
    """

    def __init__(self, path: Path, roles: Iterable[str], unit: str = "line") -> None:
        self._path, self._roles, self._unit = path, list(roles), unit
        self._encoders = {role: _Encoder() for role in self._roles if role not in ("weight", "time")}
        self._cells: dict[str, list[pa.Array]] = {"weight": [], "time": []}
        self._lines: list[Sequence[int] | np.ndarray] = []
        self._waiting: list[tuple[int | str | None, ...]] = []
        self.count = 0

    def add(self, line: int, *values: str | None) -> None:
        self._waiting.append((line, *values))
        if len(self._waiting) == BATCH_ROWS:
            self._flush()

    def extend(self, lines: Sequence[int] | np.ndarray, columns: Sequence[pa.Array]) -> None:
        for role, values in zip(self._roles[:2], columns, strict=False):
            if values.null_count:
                line = lines[pc.index(values.is_null(), True).as_py()]
                raise InputError(
                    f"{self._path}, {self._unit} {line}: there is no {role}; fill it in or delete the row"
                )
        for role, values in zip(self._roles, columns, strict=True):
            self._cells[role].append(values) if role in self._cells else self._encoders[role].add(values)
        if any(encoder.due for encoder in self._encoders.values()):
            self._encode()
        self._lines.append(lines)
        self.count += len(lines)
        if self.count % _REPORT_EVERY < len(lines):
            logger.info("Read %s rows of %s", f"{self.count:,}", self._path.name)
            memory.require(self.count * memory.GRAPH.per_edge, f"reading {self._path}")

    def finish(
        self, views: Iterable[str] = (), decimal: str | None = None, point_is_usual: bool = True
    ) -> pd.DataFrame:
        """The table of :class:`Rows`. `views` are those that the file declares."""
        self._flush()
        self._encode()
        table = pd.DataFrame({role: codes.finish() for role, codes in self._encoders.items()}, copy=False)
        if "view" not in table or (len(table) and table["view"].isna().all()):
            table["view"] = one_view(len(table))
        known = set(table["view"].cat.categories)
        empty = [view for view in dict.fromkeys(views) if view not in known]
        table["view"] = table["view"].cat.add_categories(empty if empty or known else [UNNAMED_VIEW])
        for role, chunks in self._cells.items():
            if any(len(cells) > cells.null_count for cells in chunks):
                cells = pa.chunked_array(chunks)
                if role == "time":
                    table[role] = pd.arrays.ArrowExtensionArray(cells)
                else:
                    table[role] = parse_weights(
                        cells, decimal, point_is_usual, lambda row: self._at(table, row)
                    )
        return table

    def _encode(self) -> None:
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(_Encoder.encode, self._encoders.values()))
        pa.default_memory_pool().release_unused()  # Arrow would keep the text's memory to itself.

    def _flush(self) -> None:
        if self._waiting:
            lines, *columns = zip(*self._waiting, strict=True)
            self._waiting = []
            self.extend(np.array(lines), [pa.array(column, pa.string()) for column in columns])

    def _at(self, table: pd.DataFrame, row: int) -> str:
        starts = list(accumulate(map(len, self._lines), initial=0))
        batch = bisect_right(starts, row) - 1
        first, second, view = table.iloc[row : row + 1, :3].to_numpy(object)[0]
        line = self._lines[batch][row - starts[batch]]
        return f"{self._path}, {self._unit} {line} ({first!r} - {second!r} in view {view!r})"
