"""The selected nodes: their keys, their properties, and the internal ids that stand for them while reading.

Relationships are read as pairs of internal ids, which costs the server a fraction of reading two keys each.
Neo4j gives a deleted node's id to a later one, so ids are matched to keys before the relationships are read
and again after. An id that has the same key both times had it in between.
"""

from array import array
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import UTC
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar

import numpy as np
from neo4j.time import DateTime

from graphcomm.data.ids import canonical_order, has_gap, is_gap
from graphcomm.errors import InputError
from graphcomm.neo4j.catalog import any_of
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.keys import check_key_is_set, key_of
from graphcomm.neo4j.pages import Page, Pager, by_count, sliced, thread_pool
from graphcomm.neo4j.queries import Cypher, condition, query, quote
from graphcomm.neo4j.selection import Selection

T = TypeVar("T")

# A collected node takes the server's memory of about this many values.
_NODE_WIDTH = 2
# Keeps all threads busy on a graph that would fit in one page.
_MAX_SEEKS = 25_000


@dataclass(frozen=True)
class Nodes:
    """The `keys` in canonical order, each node's internal id, and the sum of the labels' sizes."""

    selection: Selection
    keys: list[Hashable]
    ids: np.ndarray
    labelled: int

    @cached_property
    def by_id(self) -> np.ndarray:
        return np.argsort(self.ids)

    @cached_property
    def stored_order(self) -> np.ndarray:
        """The ids, ascending: the order in which the server reads them fastest."""
        return self.ids[self.by_id]

    def positions(self, ids: np.ndarray) -> np.ndarray:
        """The position in `keys` of each internal id, or -1 where it is not selected."""
        if self._table is not None:
            return self._table.take(ids - (self.stored_order[0] - 1), mode="clip")
        found = self.by_id.take(np.searchsorted(self.stored_order, ids), mode="clip")
        return np.where(self.ids[found] == ids, found, -1).astype(np.int32)

    @cached_property
    def _table(self) -> np.ndarray | None:
        """Positions by id with a -1 at each end, unless the ids are so sparse that searching is better."""
        offsets = self.ids - (self.stored_order[0] - 1)
        if offsets.max() > 32 * len(self.ids):
            return None
        table = np.full(offsets.max() + 2, -1, np.int32)
        table[offsets] = np.arange(len(self.ids))
        return table


def select_nodes(pager: Pager, selection: Selection, labelled: int) -> Nodes:
    """Read the ids and keys of the selected nodes, of the `labelled` that there are."""
    where, parameters = selection.where, selection.parameters
    ids, columns = scan_nodes(pager, selection.labels, labelled, _identity(selection), where, parameters)
    _restore_offsets(pager, selection, ids, columns[0])
    keys = _keys(selection, columns)
    if has_gap(columns[0]):
        for place, (label, key) in enumerate(selection.key_by_label.items()):
            own = [condition(where), *(f"NOT n:{quote(earlier)}" for earlier in selection.labels[:place])]
            check_key_is_set(pager.connection, label, key, " AND ".join(own), parameters)
        # The server knows of no such node, so these were deleted under the scan.
        usable = np.array([not is_gap(value) for value in columns[0]])
        ids, keys = ids[usable], objects(keys)[usable].tolist()
    if len(set(keys)) < len(keys):
        _refuse_lookalikes(pager, selection, ids, keys)
        # Keys were checked to be unique, so a node was deleted and made again under the scan.
        latest = dict(zip(keys, ids.tolist(), strict=True))
        ids, keys = integers(list(latest.values())), list(latest)
    order = canonical_order(keys)
    return Nodes(selection, objects(keys)[order].tolist(), ids[order], labelled)


def _identity(selection: Selection) -> list[str]:
    """The expressions of ``n`` that `_keys` takes: the key and, for a list of labels, the label's place."""
    keys = [key_of(key) for key in selection.key_by_label.values()]
    if not selection.has_label_list:
        return [keys[0]]

    def by_label(values: Sequence[object]) -> str:
        cases = zip(selection.labels, values, strict=True)
        return f"CASE {' '.join(f'WHEN n:{quote(label)} THEN {value}' for label, value in cases)} END"

    return [by_label(keys), by_label(range(len(keys)))]


def _keys(selection: Selection, columns: list[list[Any]]) -> list[Any]:
    """The nodes' ids in the graph, from the columns of `_identity`."""
    keys = columns[0] if set(map(type, columns[0])) <= {int, str} else list(map(hashable, columns[0]))
    if not selection.has_label_list:
        return keys
    return list(zip(map(dict(enumerate(selection.labels)).get, columns[1]), keys, strict=True))


def _restore_offsets(pager: Pager, selection: Selection, ids: np.ndarray, keys: list[Any]) -> None:
    """The driver reads the offset Z as the zone UTC. Sent back so, such a key would find no node."""
    if DateTime not in set(map(type, keys)):
        return

    def restore(positions: np.ndarray, columns: list[list[Any]]) -> None:
        for position, text in zip(positions.tolist(), columns[0], strict=True):
            if isinstance(keys[position], DateTime) and (text or "").endswith("Z"):
                keys[position] = keys[position].replace(tzinfo=UTC)

    seek_nodes(
        pager,
        Nodes(selection, keys, ids, len(ids)),
        [f"toStringOrNull({_identity(selection)[0]})"],
        restore,
        1,
    )


def _refuse_lookalikes(pager: Pager, selection: Selection, ids: np.ndarray, keys: list[Any]) -> None:
    """Refuse keys that only Neo4j tells apart: true and 1, or one instant in two time zones."""
    uses = Counter(key for key in keys if not is_gap(key))
    repeated = np.array([uses[key] > 1 for key in keys], np.bool_)
    if not repeated.any():
        return
    # A node that was made again under the scan is also there twice, but not at a second look.
    suspects = Nodes(selection, [], ids[repeated], len(ids))
    expressions = [
        *(identity := _identity(selection)),
        f"coalesce(toStringOrNull({identity[0]}), valueType({identity[0]}))",
    ]
    seen: dict[Hashable, str] = {}
    for columns in seek_nodes(pager, suspects, expressions, lambda _, columns: columns, len(expressions)):
        for key, text in zip(_keys(selection, columns), columns[-1], strict=True):
            if seen.get(key, text) != text:
                label = key[0] if selection.has_label_list else selection.labels[0]
                value = key_of(selection.key_by_label[label])
                raise InputError(
                    f"the {label!r} keys {' and '.join(sorted([seen[key], text], reverse=True))} "
                    f"are one id in Python; make text of them, or run: MATCH (n:{quote(label)}) "
                    f"WHERE {value} IS :: BOOLEAN | ZONED DATETIME | ZONED TIME "
                    f"SET {value} = toString({value})"
                )
            seen[key] = text


def reread_nodes(pager: Pager, nodes: Nodes, display: str | None) -> tuple[np.ndarray, dict[Hashable, str]]:
    """Which nodes are still there under the same key; and their names, by an expression of ``n``."""
    same, known = np.zeros(len(nodes.keys), np.bool_), objects(nodes.keys)
    names: dict[Hashable, str] = {}

    def compare(positions: np.ndarray, columns: list[list[Any]]) -> None:
        before, after = known[positions].tolist(), _keys(nodes.selection, columns)
        same[positions] = before == after or [a == b for a, b in zip(before, after, strict=True)]
        if display:
            named = zip(before, columns[-1], same[positions].tolist(), strict=True)
            names.update({key: str(name) for key, name, kept in named if kept and name is not None})

    expressions = [*_identity(nodes.selection), *([display] if display else [])]
    if nodes.selection.where:
        seek_nodes(pager, nodes, expressions, compare, len(expressions))
    else:  # A scan costs half as much a node.
        ids, columns = scan_nodes(pager, nodes.selection.labels, nodes.labelled, expressions)
        known_before = (positions := nodes.positions(ids)) >= 0
        if not known_before.all():
            columns = [list(compress(column, known_before)) for column in columns]
        compare(positions[known_before], columns)
    return same, names


def read_properties(
    connection: Connection,
    label: str | list[str],
    key: str | dict[str, str],
    properties: Sequence[str],
) -> tuple[list[Hashable], np.ndarray, dict[str, list[Any]]]:
    """The keys and ids of the labels' nodes, and a list per property, with None where one is absent."""
    selection = Selection(label=label, key=key)
    expressions = [*(identity := _identity(selection)), *map(property_of, properties)]
    labelled = count_labelled(connection, selection.labels)
    with thread_pool() as pool:
        ids, columns = scan_nodes(pager := Pager(connection, pool), selection.labels, labelled, expressions)
        _restore_offsets(pager, selection, ids, columns[0])
        keys = _keys(selection, columns)
        if selection.has_label_list and has_gap(columns[0]):
            keys = [None if key is None or key != key else (label, key) for label, key in keys]
        if len(set(keys)) < len(keys):
            _refuse_lookalikes(pager, selection, ids, keys)
    return keys, ids, dict(zip(properties, columns[len(identity) :], strict=True))


def count_labelled(connection: Connection, labels: Sequence[str]) -> int:
    """The sum of the labels' sizes, which may be 0."""
    return sum(connection.read(query("read/count_nodes", label=label))[0][0] for label in labels)


def scan_nodes(
    pager: Pager,
    labels: Sequence[str],
    labelled: int,
    expressions: Sequence[str] = (),
    where: str | None = None,
    parameters: dict[str, Any] | None = None,
) -> tuple[np.ndarray, list[list[Any]]]:
    """The ids of the nodes of the labels for which `where` holds, and a list per expression of ``n``."""

    def read(page: Page) -> Any:
        places = {"slice": page.holds("n"), "where": condition(where), "columns": _columns(expressions)}
        text = query("read/scan_nodes", label=any_of(*labels), **places)
        return pager.connection.read(text, (parameters or {}) | page.parameters)[0]

    width = _NODE_WIDTH + len(expressions)
    first, *others = pager.map(read, lambda rows: sliced(labelled, rows), width)
    for record in others:
        for column, more in zip(first, record, strict=True):
            column.extend(more)
    return integers(first[0]), list(first[1:])


def seek_nodes(
    pager: Pager,
    nodes: Nodes,
    expressions: Sequence[str],
    take: Callable[[np.ndarray, list[list[Any]]], T],
    width: int,
    where: str | None = None,
    parameters: dict[str, Any] | None = None,
) -> list[T]:
    """Call `take` on each page's positions and columns, which hold `width` values a node."""
    labels = any_of(*nodes.selection.labels)
    text = query("read/seek_nodes", label=labels, where=condition(where), columns=_columns(expressions))

    def read(page: Page) -> T:
        ids, *columns = pager.connection.read(text, (parameters or {}) | page.parameters)[0]
        return take(nodes.positions(integers(ids)), columns)

    return pager.map(
        read, lambda rows: by_count(nodes.stored_order, min(rows, _MAX_SEEKS)), _NODE_WIDTH + width
    )


def property_of(name: str, variable: str = "n") -> Cypher:
    return Cypher(f"{variable}.{quote(name)}")


def integers(values: list[int]) -> np.ndarray:
    return np.frombuffer(array("q", values), np.int64)


def objects(values: Sequence[Any]) -> np.ndarray:
    """An array of the values as they are: lists stay lists, and 1 beside "1" stays a number."""
    return np.fromiter(values, object, len(values))


def hashable(value: Any) -> Any:
    return tuple(map(hashable, value)) if isinstance(value, list) else value


def _columns(expressions: Sequence[str]) -> Cypher:
    return Cypher(
        "".join(f", [n IN nodes | {expression}] AS column{i}" for i, expression in enumerate(expressions))
    )
