"""Reading what the nodes hold."""

from collections.abc import Iterable, Sequence

import numpy as np

from graphcomm.data.properties import Column
from graphcomm.neo4j.catalog import any_of
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.keys import key_of
from graphcomm.neo4j.night.edits import Edit, still_as_written
from graphcomm.neo4j.night.stored import NO_NODE, Found
from graphcomm.neo4j.night.updates import NOWHERE
from graphcomm.neo4j.nodes import hashable, integers, read_properties
from graphcomm.neo4j.queries import Cypher, query
from graphcomm.neo4j.selection import ELEMENT_ID

# The values that one transaction fetches when it seeks nodes one by one.
_SOUGHT_VALUES = 10_000


def find(
    connection: Connection, label: str | list[str], key: str | dict[str, str], properties: list[str]
) -> Found:
    """The keys of all nodes of the labels, and these properties."""
    return Found.of(*read_properties(connection, label, key, properties))


def find_again(connection: Connection, edit: Edit) -> Found:
    """The properties that `edit` changed, as its nodes hold them now."""
    names = list(edit.updates.changed)
    if edit.label is None:
        return seek(connection, edit.ids[edit.updates.nodes], ELEMENT_ID, names)[0]
    return find(connection, edit.label, edit.key, names)


def find_strays(
    connection: Connection, found: Found, names: list[str], written: Iterable[Edit], without: list[str]
) -> Found:
    """By element id, our values on nodes that no key of the label names.

    Those are the nodes `found` without a key, and the nodes that have lost the label and hold what was
    `written` to them. Nodes with one of the labels `without` are left to the jobs on those labels.
    """
    keyless = found.ids[np.intersect1d(found.keyless, found.holders)]
    parts = [seek(connection, keyless, ELEMENT_ID, names)[0]]
    known = np.append(found.ids, NO_NODE)
    for edit in written:
        for part in edit.by_label(edit.copy.holders):
            departed = np.setdiff1d(edit.ids[part.nodes], known)
            held, element_ids = seek(connection, departed, part.key, names, without)
            as_written = still_as_written(held, edit.copy._replace(keys=list(part.keys)))
            parts.append(as_written._replace(keys=element_ids))
            known = np.append(known, held.ids[as_written.holders])
    return _joined(parts, names)


def names_in_use(
    connection: Connection, labels: list[str], names: list[str], without: Sequence[str] = ()
) -> list[str]:
    """Those of the property names that some node has, of any of `labels` and none of those `without`."""
    label = Cypher(f"({any_of(*labels)})" + (f"&!({any_of(*without)})" if without else ""))
    for statement in (query("write/known_names"), query("write/names_in_use", label=label)):
        names = names and [record[0] for record in connection.read(statement, {"names": names})]
    return names


def seek(
    connection: Connection, ids: np.ndarray, key: str, names: list[str], without: list[str] | None = None
) -> tuple[Found, list]:
    """The nodes that have these internal ids and none of the labels `without`, and their element ids."""
    statement, size = query("write/seek", key=key_of(key)), 1 + _SOUGHT_VALUES // (3 + len(names))
    rows = []
    for start in range(0, len(ids), size):
        parameters = {"ids": ids[start : start + size].tolist(), "names": names, "without": without or []}
        rows += connection.read(statement, parameters)[0]["rows"]
    element_ids, internal, keys, *values = ([row[at] for row in rows] for at in range(3 + len(names)))
    columns = dict(zip(names, values, strict=True))
    return Found.of(list(map(hashable, keys)), integers(internal), columns), element_ids


def _joined(parts: list[Found], names: list[str]) -> Found:
    starts = np.cumsum([0, *(len(part.keys) for part in parts)])
    columns = {}
    for name in names:
        held = [part.columns.get(name, NOWHERE) for part in parts]
        nodes = np.concatenate([column.nodes + start for column, start in zip(held, starts, strict=False)])
        columns[name] = Column(
            nodes, Column.of([x for column in held for x in column.values.tolist()]).values
        )
    return Found(
        [key for part in parts for key in part.keys], np.concatenate([p.ids for p in parts]), columns
    )
