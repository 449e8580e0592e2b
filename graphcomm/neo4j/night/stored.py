"""What the nodes hold before a run writes."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from graphcomm.data.ids import NO_ID
from graphcomm.data.lasting import EarlierIds, held_ids
from graphcomm.data.properties import Column, PropertyNames
from graphcomm.neo4j.night.handover import Handover
from graphcomm.neo4j.night.updates import NOWHERE, distinct_nodes

NO_NODE = -1


class Found(NamedTuple):
    """Nodes in no order: their keys, Neo4j's internal ids, and their properties by position in those."""

    keys: list[Hashable]
    ids: np.ndarray
    columns: Mapping[str, Column]

    @classmethod
    def of(cls, keys: list[Hashable], ids: np.ndarray, values: Mapping[str, list[Any]]) -> "Found":
        """From a list per property, with None where a node lacks it."""
        return cls(keys, ids, {name: Column.of(held) for name, held in values.items()})

    @property
    def holders(self) -> np.ndarray:
        """The positions of the nodes that have any of the properties."""
        return distinct_nodes(column.nodes for column in self.columns.values())

    @property
    def keyless(self) -> np.ndarray:
        """The positions of the nodes that no key finds. NaN equals nothing, itself included."""
        if set(map(type, self.keys)) <= {int, str}:
            return NOWHERE.nodes
        return np.flatnonzero([key is None or key != key for key in self.keys])


NOTHING = Found([], NOWHERE.nodes, {})


@dataclass(frozen=True)
class Stored:
    """Our properties, on all nodes of the label that have a key.

    Attributes:
        keys: The run's own nodes, and after them the label's other nodes.
        ids: Their internal ids, ``NO_NODE`` where they were not found.
        n_selected: How many of `keys` are the run's own.
        columns: Each property, by position in `keys`.
        missing: Per node of the run, whether the database lacks it.
    """

    keys: Sequence[Hashable]
    ids: np.ndarray
    n_selected: int
    columns: dict[str, Column]
    missing: np.ndarray

    @classmethod
    def lined_up(cls, nodes: Sequence[Hashable], found: Found, just_read: bool = False) -> "Stored":
        """Line up what was `found` with the run's `nodes`. If they were `just_read`, none is missing."""
        if found.keys is nodes:
            return cls(nodes, found.ids, len(nodes), dict(found.columns), np.zeros(len(nodes), np.bool_))
        index = dict(zip(nodes, range(len(nodes)), strict=True))
        rows = np.array([index.setdefault(node, len(index)) for node in found.keys], np.int64)
        keys, ids = np.fromiter(index, object, len(index)), np.full(len(index), NO_NODE)
        # Python takes some keys for equal that Neo4j does not, so each is kept as the database gave it.
        keys[rows], ids[rows] = np.fromiter(found.keys, object, len(rows)), found.ids
        rows[found.keyless] = NO_NODE
        columns = {}
        for name, (held, values) in found.columns.items():
            order = np.argsort(rows[held])[np.count_nonzero(rows[held] == NO_NODE) :]
            columns[name] = Column(rows[held[order]], values[order])
        missing = (ids[: len(nodes)] == NO_NODE) & (not just_read)
        keys[np.flatnonzero(missing)] = None  # They need not even be values that Neo4j can hold.
        return cls(keys.tolist(), ids, len(nodes), columns, missing)

    def earlier_ids(self, names: PropertyNames, last: Handover) -> EarlierIds:
        """The stored ids and counters, in the form that `detect` and `carry_ids` take."""
        ids = np.full(len(self.keys), NO_ID, np.int64)
        nodes, values = self.columns.get(names.community, NOWHERE).of_kind(int)
        ids[nodes] = values
        by_view = {
            view: column.of_kind(int)
            for name, column in self.columns.items()
            if (view := names.view_of(name)) is not None
        }
        return EarlierIds(
            ids[: self.n_selected],
            views={
                view: held_ids(np.where(nodes < self.n_selected, nodes, -1), values)
                for view, (nodes, values) in by_view.items()
            },
            next_id=last.next_id,
            next_view_ids=dict(zip(last.counted_views, last.next_view_ids, strict=False)),
            fingerprint=last.fingerprint,
            departed=ids[self.n_selected :],
        )
