"""What the nodes hold before a run writes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from graphcomm.data.lasting import NO_ID, EarlierIds, held_ids
from graphcomm.data.properties import Column, PropertyNames
from graphcomm.neo4j.night.handover import Handover


class Found(NamedTuple):
    """Properties as the database gives them: by position in `keys`, which are in no order."""

    keys: list[Hashable]
    columns: dict[str, Column]

    @classmethod
    def of(cls, keys: list[Hashable], values: dict[str, list[Any]], names: PropertyNames) -> "Found":
        """From a list per property. A value of the wrong type becomes ``NO_ID`` or NaN."""
        scores = (names.modularity, names.confidence)
        return cls(
            keys, {name: _column(held, float if name in scores else int) for name, held in values.items()}
        )


@dataclass(frozen=True)
class Stored:
    """Our properties, on all nodes of the label.

    Attributes:
        keys: The run's own nodes, and after them the label's other nodes.
        n_selected: How many of `keys` are the run's own.
        columns: Each property, by position in `keys`.
        missing: Per node of the run, whether the database lacks it.
    """

    keys: Sequence[Hashable]
    n_selected: int
    columns: dict[str, Column]
    missing: np.ndarray

    @classmethod
    def lined_up(cls, nodes: Sequence[Hashable], found: Found, just_read: bool) -> "Stored":
        """Line up what was `found` with the run's `nodes`. If they were `just_read`, none is missing."""
        missing = np.full(len(nodes), not just_read)
        if not found.keys:
            return cls(nodes, len(nodes), {}, missing)
        index = dict(zip(nodes, range(len(nodes)), strict=True))
        rows = np.array([index.setdefault(node, len(index)) for node in found.keys], np.int64)
        missing[rows[rows < len(nodes)]] = False
        columns = {}
        for name, (held, values) in found.columns.items():
            order = np.argsort(rows[held])
            columns[name] = Column(rows[held[order]], values[order])
        return cls(list(index), len(nodes), columns, missing)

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


def _column(values: list[Any], kind: type) -> Column:
    kinds, rows = set(map(type, values)), np.arange(len(values))
    if kinds != {kind}:
        rows = np.flatnonzero([value is not None for value in values])
        values = [value for value in values if value is not None]
    if not kinds <= {kind, type(None)}:
        unusable = NO_ID if kind is int else np.nan
        values = [value if type(value) is kind else unusable for value in values]
    return Column(rows, np.array(values, np.int64 if kind is int else np.float64))
