"""What the nodes hold before a run writes."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphcomm.adapters.neo4j.connection import Connection
from graphcomm.adapters.neo4j.queries import query
from graphcomm.adapters.neo4j.write.records import Handover
from graphcomm.model.lasting import NO_ID, EarlierIds, held_ids
from graphcomm.model.properties import Column, PropertyNames


@dataclass(frozen=True)
class Stored:
    """Our properties, on all nodes of the label.

    Attributes:
        keys: The run's own nodes, and after them the label's other nodes.
        n_selected: How many of `keys` are the run's own.
        columns: Each property, by position in `keys`. A value of the wrong type is ``NO_ID`` or NaN.
        missing: Per node of the run, whether the database lacks it.
    """

    keys: Sequence[Hashable]
    n_selected: int
    columns: dict[str, Column]
    missing: np.ndarray

    @classmethod
    def lined_up(
        cls,
        nodes: Sequence[Hashable],
        found: Sequence[Hashable],
        values: Mapping[str, list[Any]],
        names: PropertyNames,
    ) -> "Stored":
        """Line up `values`, lists beside the keys `found` in the database, with the run's `nodes`."""
        if found == nodes:
            keys, rows = nodes, np.arange(len(nodes))
        else:
            index = dict(zip(nodes, range(len(nodes)), strict=True))
            rows = np.array([index.setdefault(node, len(index)) for node in found], np.int64)
            keys = list(index)
        scores = (names.modularity, names.confidence)
        columns = {
            name: _column(rows, held, float if name in scores else int) for name, held in values.items()
        }
        return cls(keys, len(nodes), columns, np.bincount(rows, minlength=len(nodes))[: len(nodes)] == 0)

    def earlier_ids(self, names: PropertyNames, last: Handover) -> EarlierIds:
        """The stored ids and counters, in the form that `detect` and `carry_ids` take."""
        ids = np.full(len(self.keys), NO_ID, np.int64)
        if names.community in self.columns:
            ids[self.columns[names.community].nodes] = self.columns[names.community].values
        return EarlierIds(
            ids[: self.n_selected],
            views={
                view: held_ids(np.where(nodes < self.n_selected, nodes, -1), values)
                for name, (nodes, values) in self.columns.items()
                if (view := names.view_of(name)) is not None
            },
            next_id=last.next_id,
            next_view_ids=dict(zip(last.counted_views, last.next_view_ids, strict=False)),
            fingerprint=last.fingerprint,
            departed=ids[self.n_selected :],
        )


def names_in_use(connection: Connection, label: str, names: list[str]) -> list[str]:
    """Those of the property names that some node of the label has."""
    for statement in (query("write/known_names"), query("write/names_in_use", label=label)):
        names = names and [record[0] for record in connection.read(statement, {"names": names})]
    return names


def _column(rows: np.ndarray, values: list[Any], kind: type) -> Column:
    kinds = set(map(type, values))
    if kinds != {kind}:
        held = [row for row, value in enumerate(values) if value is not None]
        rows, values = rows[held], [values[row] for row in held]
    if not kinds <= {kind, type(None)}:
        unusable = NO_ID if kind is int else np.nan
        values = [value if type(value) is kind else unusable for value in values]
    order = np.argsort(rows, kind="stable")
    return Column(rows[order], np.array(values, np.int64 if kind is int else np.float64)[order])
