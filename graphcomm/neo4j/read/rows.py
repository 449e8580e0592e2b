"""Edges and memberships as they arrive from Neo4j, and how they become views."""

from array import array
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphcomm.data.build import edge_view, group_view
from graphcomm.data.view import View
from graphcomm.neo4j.nodes import objects


@dataclass(frozen=True)
class Links:
    """Edges between two positions among the nodes or, if `grouped`, a position and a group's code.

    A position of -1 is a node outside the selection. `weight` is None where no row has one. `value` is the
    rows' value of ``split_by``. `groups` gives each value's code, unless the codes are internal ids.
    `time` has each row's timestamp, until the rows are cut into steps.
    """

    first: np.ndarray
    second: np.ndarray
    weight: np.ndarray | None
    grouped: bool
    value: Any = None
    groups: Mapping[Hashable, int] | None = None
    time: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.first)

    def take(self, rows: np.ndarray) -> "Links":
        weight = None if self.weight is None else self.weight[rows]
        if weight is not None and weight.dtype == object:  # The gaps, or the weights, may have gone.
            weight = as_weights(weight.tolist())
        time = None if self.time is None else self.time[rows]
        return replace(self, first=self.first[rows], second=self.second[rows], weight=weight, time=time)

    def selected(self) -> "Links":
        """The rows whose nodes are all in the selection."""
        inside = self.first >= 0 if self.grouped else (self.first | self.second) >= 0
        return self if inside.all() else self.take(inside)

    def among(self, kept: np.ndarray) -> "Links":
        """The rows whose nodes are all marked in `kept`."""
        return self.take(kept[self.first] if self.grouped else kept[self.first] & kept[self.second])

    def view(self, name: str, nodes: Sequence[Hashable], **sizes: Any) -> View:
        """`sizes` are `group_view`'s options about large groups."""
        if self.grouped:
            return group_view(
                name, nodes, self.first, self.second, self.weight, describe=self._group, **sizes
            )
        return edge_view(name, nodes, self.first, self.second, self.weight)

    def _group(self, code: int) -> str:
        if self.groups is None:
            return f"the node with id(n) = {code}"
        return next(repr(value) for value, known in self.groups.items() if known == code)


@dataclass(frozen=True)
class NamedView:
    """A view, the means to build it again from only the nodes marked in a mask, and its value if split."""

    name: str
    view: View
    among: Callable[[np.ndarray], View]
    value: Any = None


def joined(parts: Sequence[Links], weighted: bool) -> Links:
    """The rows of several pages. If `weighted`, a missing weight is 1."""
    weights = [np.ones(len(part)) if part.weight is None else part.weight for part in parts if weighted]
    return replace(
        parts[0],
        first=_concatenated([part.first for part in parts]),
        second=_concatenated([part.second for part in parts]),
        weight=_concatenated(weights) if weighted else None,
        time=None,
    )


def as_weights(values: Sequence[Any]) -> np.ndarray | None:
    """Floats if all are numbers, and None if there are none. Anything else is left for the view to judge."""
    if all(value is None or value == "" for value in values):
        return None
    try:
        return np.frombuffer(array("d", values))
    except TypeError:
        return objects(values)


def _concatenated(arrays: list[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
