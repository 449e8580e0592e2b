"""The key by which nodes are known outside Neo4j, and the checks that it finds each node, once and fast."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from graphcomm.errors import InputError, ServerError
from graphcomm.neo4j.catalog import Catalog, node
from graphcomm.neo4j.connection import Connection, TransactionTooLargeError, has_fallback
from graphcomm.neo4j.queries import Cypher, condition, query, quote
from graphcomm.neo4j.selection import ELEMENT_ID


def key_of(key: str, variable: str = "n") -> Cypher:
    """The Cypher for a node's key. Compared with a value, it makes the server seek."""
    return Cypher(f"elementId({variable})" if key == ELEMENT_ID else f"{variable}.{quote(key)}")


def check_key(connection: Connection, label: str, key: str) -> None:
    """Refuse an unknown label, and a key that is missing somewhere, repeated or not indexed."""
    Catalog(connection).count_nodes(label)
    check_key_is_unique(connection, label, key)
    check_key_is_set(connection, label, key)


def indexes(connection: Connection, label: str) -> dict[str, Any]:
    """By property, the ``name``, ``state`` and ``is_unique`` of each index that could serve a key."""
    return {index["property"]: index for index in connection.read(query("read/indexes"), {"label": label})}


def unique_key_statement(label: str, key: str) -> Cypher:
    return query("read/unique_key", label=label, key=key)


def check_key_is_unique(connection: Connection, label: str, key: str) -> None:
    """Refuse a key without an index, or one that two nodes of the label share, selected or not."""
    if key == ELEMENT_ID:
        return
    index = indexes(connection, label).get(key)
    if index is None:
        Catalog(connection).require_property(key, node(label))
        # Without an index the server has to sort the keys.
        with suppress(TransactionTooLargeError), has_fallback():
            _refuse_duplicates(connection, label, key)
        raise InputError(
            f"the key {key!r} of {label!r} has no index, so finding a node would scan them all; "
            f"run: {unique_key_statement(label, key)}"
        )
    if index["state"] != "ONLINE":
        raise ServerError(
            f"the key's index {index['name']!r} is {index['state']}; wait for it: CALL db.awaitIndexes()"
        )
    if not index["is_unique"]:
        _refuse_duplicates(connection, label, key, index["name"])


def check_key_is_set(
    connection: Connection,
    label: str,
    key: str,
    where: str | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> None:
    """Refuse a selection in which some node has no key."""
    if key == ELEMENT_ID:
        return
    text = query("read/null_keys", label=label, key=key, where=condition(where))
    if count := connection.read(text, parameters)[0][0]:
        value = key_of(key)
        raise InputError(
            f"{count:,} {label!r} nodes have a null, empty or NaN key {key!r}; give them one: "
            f"MATCH (n:{quote(label)}) WHERE coalesce({value}, '') = '' OR {value} <> {value} "
            f"SET {value} = randomUUID()"
        )


def _refuse_duplicates(connection: Connection, label: str, key: str, index: str | None = None) -> None:
    for value, count in connection.read(query("read/duplicate_key", label=label, key=key)):
        drop = f"DROP INDEX {quote(index)}; " if index else ""
        raise InputError(
            f"duplicate key: {count:,} {label!r} nodes have {key} = {value!r}; merge or rename them, "
            f"then run: {drop}{unique_key_statement(label, key)}"
        )
