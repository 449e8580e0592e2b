"""The least that must be written to turn the stored properties into a result's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from graphcomm.data.ids import ranked
from graphcomm.data.properties import Column, PropertyNames

TOLERANCE = 0.02
# Confidence may drift by 0.05 where a modularity term may drift by 2%.
CONFIDENCE_PER_TOLERANCE = 2.5
# A property that changes on this share of the written nodes travels as a list, others in a map per node.
DENSE_SHARE = 0.2

NOWHERE = Column(np.empty(0, np.int64), np.empty(0, np.int64))


def distinct_nodes(positions: Iterable[np.ndarray]) -> np.ndarray:
    """The ascending union of these arrays of positions."""
    return np.flatnonzero(np.bincount(np.concatenate([NOWHERE.nodes, *positions])))


@dataclass(frozen=True)
class Updates:
    """What each property should be, and the ascending positions of the nodes on which it is not so yet."""

    wanted: Mapping[str, Column]
    changed: Mapping[str, np.ndarray]
    dense_share: float = DENSE_SHARE

    @classmethod
    def between(cls, stored: Mapping[str, Column], wanted: Mapping[str, Column]) -> "Updates":
        """A stored property that is not wanted, on one node or on all, is to be removed."""
        wanted = dict.fromkeys(stored, NOWHERE) | dict(wanted)
        changed = {}
        for name, new in wanted.items():
            old = stored.get(name, NOWHERE)
            differ = new.nodes[~old.agrees(new, new.nodes)]
            dropped = old.nodes[~new.at(old.nodes)[0]]
            if len(differ) or len(dropped):
                changed[name] = np.sort(np.concatenate([differ, dropped]), kind="stable")
        return cls(wanted, changed)

    @cached_property
    def nodes(self) -> np.ndarray:
        """The nodes that need a write."""
        return distinct_nodes(self.changed.values())

    @cached_property
    def dense(self) -> list[str]:
        least = self.dense_share * len(self.nodes)
        return [name for name, nodes in self.changed.items() if len(nodes) >= least]

    @cached_property
    def sparse(self) -> list[str]:
        return [name for name in self.changed if name not in self.dense]

    def lists(self, nodes: np.ndarray) -> list[list[Any]]:
        """For each dense property, its values on `nodes`."""
        return [self._values(name, nodes) for name in self.dense]

    def maps(self, nodes: np.ndarray) -> list[dict[str, Any]]:
        """For each of `nodes`, the sparse properties that change there."""
        owners, cells = self._sparse_cells
        starts, stops = np.searchsorted(owners, [nodes, nodes + 1]).tolist()
        return [dict(cells[start:stop]) for start, stop in zip(starts, stops, strict=True)]

    @cached_property
    def _sparse_cells(self) -> tuple[np.ndarray, list[tuple[str, Any]]]:
        """The sparse changes in the order of their nodes: each one's node, and its name and value."""
        owners = np.concatenate([NOWHERE.nodes, *(self.changed[name] for name in self.sparse)])
        cells = [(name, value) for name in self.sparse for value in self._values(name, self.changed[name])]
        order = np.argsort(owners, kind="stable")
        return owners[order], [cells[cell] for cell in order.tolist()]

    def _values(self, name: str, nodes: np.ndarray) -> list[Any]:
        found, values = self.wanted[name].at(nodes)
        return (values if found.all() else np.where(found, values.astype(object), None)).tolist()  # type: ignore[call-overload]


def within_tolerance(
    exact: Mapping[str, Column], stored: Mapping[str, Column], names: PropertyNames, tolerance: float
) -> dict[str, Column]:
    """`exact`, but with the stored modularity and confidence wherever those are still close enough.

    A community's term is kept or replaced as a whole: a node that joins it takes the term that the others
    have. Members that disagree, after a write that was cut short, all get the exact one.
    """
    wanted = dict(exact)
    if names.confidence not in exact:
        return wanted
    nodes, ids = exact[names.community]
    found, stored_ids = stored.get(names.community, NOWHERE).of_kind(int).at(nodes)
    stayed = found & (stored_ids == ids)
    if not stayed.any():
        return wanted

    def stored_values(name: str) -> np.ndarray:
        found, values = stored.get(name, NOWHERE).of_kind(float).at(nodes)
        return np.where(found & stayed, values, np.nan)

    confidence, kept = exact[names.confidence].values, stored_values(names.confidence)
    close = abs(kept - confidence) <= CONFIDENCE_PER_TOLERANCE * tolerance
    wanted[names.confidence] = Column(nodes, np.where(close, kept, confidence))

    terms, kept = exact[names.modularity].values, stored_values(names.modularity)
    distinct, community = ranked(ids)
    low, high = np.full((2, len(distinct)), np.nan)
    np.fmin.at(low, community, kept)
    np.fmax.at(high, community, kept)
    kept = np.where(low == high, low, np.nan)[community]
    wanted[names.modularity] = Column(
        nodes, np.where(abs(kept - terms) <= tolerance * abs(terms), kept, terms)
    )
    return wanted
