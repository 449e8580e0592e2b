"""What a detection finds, as plain data."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from graphcomm.data.changes import Changes
from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.memberships import Memberships
from graphcomm.data.tree import Tree
from graphcomm.errors import InputError, unknown

VIEWS_IN_SUMMARY = 20


class ViewPart(NamedTuple):
    """A view's partition: the positions of the nodes that are in the view, and their labels."""

    nodes: np.ndarray
    labels: np.ndarray


class ViewLabels(Mapping[str, np.ndarray]):
    """View name -> a label for every node, -1 outside the view.

    Only `parts` is stored, so 500 small views do not cost 500 arrays as long as the graph.
    """

    def __init__(self, n_nodes: int, parts: dict[str, ViewPart]) -> None:
        self.n_nodes = n_nodes
        self.parts = parts

    def __getitem__(self, name: str) -> np.ndarray:
        part = self.parts[name]
        labels = np.full(self.n_nodes, -1, np.int64)
        labels[part.nodes] = part.labels
        return labels

    def __iter__(self) -> Iterator[str]:
        return iter(self.parts)

    def __len__(self) -> int:
        return len(self.parts)

    def __repr__(self) -> str:
        return f"<ViewLabels: {', '.join(self.parts)}>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """The consensus partition of a graph, a partition per view, and how they came about.

    Attributes:
        nodes: The node ids, as in the graph. Every per-node array follows this order.
        labels: The consensus community of each node; -1 where it is under `min_size`.
        view_labels: Each view's own partition; -1 where the node is not in the view.
        steps: The views that are steps in time, in order. They share one set of ids.
        view_weights: The weight that each view had in the consensus, the largest being 1.
        modularity: Of the consensus, on the plain sum of the input views.
        view_modularity: Of each view's own partition, on that view's input weights.
        community_modularity: Per node, its community's term of `modularity`.
        confidence: Per node, from 0 to 1, how firmly it sits in its community.
        resolution: The resolution used, whether given or learned.
        converged: False where an iterative method ran out of iterations.
        settings: The options of the run.
        n_jobs: The threads that it was allowed, which also holds for what is worked out later.
        seconds: How long the detection took.
        details: What is particular to the method, such as exemplars or feature weights.
        own_notes: What the detection altered or left out. A loaded result has its graph's notes here too.
        fingerprint: Text from which a later run learns what changed, and what this run learned.
        next_id: The lowest community id that neither this run nor an earlier one has used.
        next_view_ids: The same for each view.
        changes: What differs from `previous`, if one was given.
        graph: The graph that was partitioned. A loaded result has none.
        outline: The ever coarser partitions that `max_size` divided, of the linked nodes in canonical order.
        known_tree, known_structure: `tree` and `has_structure`, where they need not be worked out.
        known_memberships: The same for `memberships`.
        known_profile: The columns of `describe` that need the edges, in a loaded result.
    """

    nodes: list[Hashable]
    labels: np.ndarray
    view_labels: ViewLabels
    view_weights: dict[str, float]
    modularity: float
    view_modularity: dict[str, float]
    community_modularity: np.ndarray
    confidence: np.ndarray
    resolution: float
    steps: tuple[str, ...] = ()
    converged: bool = True
    settings: dict[str, Any] = field(default_factory=dict)
    n_jobs: int = -1
    seconds: float = 0.0
    details: dict[str, Any] = field(default_factory=dict)
    own_notes: tuple[str, ...] = ()
    fingerprint: str = ""
    next_id: int = 0
    next_view_ids: dict[str, int] = field(default_factory=dict)
    changes: Changes | None = None
    graph: MultiViewGraph | None = None
    outline: tuple[np.ndarray, ...] = ()
    known_tree: Tree | None = None
    known_profile: dict[str, Any] | None = None
    known_memberships: Memberships | None = None
    known_structure: bool | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        """All that was left out or altered, in building the graph and in the detection."""
        return (*(self.graph.notes if self.graph else ()), *self.own_notes)

    @property
    def sources(self) -> tuple[Path, ...]:
        """The files that the graph was read from, which no output may overwrite."""
        return self.graph.sources if self.graph else ()

    @property
    def n_communities(self) -> int:
        return len(np.unique(self.labels[self.labels != -1]))

    @property
    def cover(self) -> Memberships:
        """`memberships` as arrays."""
        if self.known_memberships is None:
            raise InputError("this result was saved without memberships; detect again with it as previous")
        return self.known_memberships

    def communities(self, view: str | None = None, *, overlap: bool = False) -> list[set[Hashable]]:
        """The consensus, or one view's partition, as sets of nodes in the order of their ids.

        Nodes labelled -1 are left out. With `overlap`, a node is also in its further communities.
        """
        if overlap and view is not None:
            raise InputError("overlap is of the consensus, and not of one view; leave out one of the two")
        if view is not None and str(view) not in self.view_labels.parts:
            raise unknown("view", view, self.view_labels)
        labels = self.labels if view is None else self.view_labels[str(view)]
        nodes, labels = self.cover[:2] if overlap else (np.arange(len(labels)), labels)
        placed = np.flatnonzero(labels != -1)
        placed = placed[np.argsort(labels[placed], kind="stable")]
        members = [self.nodes[position] for position in nodes[placed].tolist()]
        starts = np.unique(labels[placed], return_index=True)[1].tolist()
        return [set(members[a:b]) for a, b in zip(starts, [*starts[1:], len(members)], strict=False)]
