"""A set of nodes, and the views that relate them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from graphcomm.data.ids import canonical_order, has_gap
from graphcomm.data.view import View
from graphcomm.errors import InputError, unknown, warn

_SUGGESTED_AMONG = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class MultiViewGraph:
    """Nodes that relate in several ways at once. Build one with a ``from_*`` function or `read`.

    Attributes:
        nodes: The node ids, as they went in.
        views: Each relation, by name.
        names: Display names by node id, where the source had them.
        notes: What was left out or altered in building it, such as rows with no venue.
        sources: The files that it was read from, which no output may overwrite.
    """

    nodes: list[Hashable]
    views: dict[str, View]
    names: Mapping[Hashable, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()

    @property
    def n_edges(self) -> int:
        """Edges and memberships, over all views."""
        return sum(view.n_edges for view in self.views.values())

    @cached_property
    def order(self) -> np.ndarray:
        """The positions of the nodes in the one order that methods see them in."""
        return canonical_order(self.nodes)

    @cached_property
    def positions(self) -> dict[Hashable, int]:
        """Each node's position in `nodes`."""
        return dict(zip(self.nodes, range(len(self.nodes)), strict=True))

    def with_notes(self, notes: Iterable[str]) -> "MultiViewGraph":
        """The graph with these further notes, each of which is issued as a `GraphcommWarning`.

        Every reader and ``from_*`` function says through this call what it left out or altered.
        """
        added = tuple(notes)
        for note in added:
            warn(note)
        return replace(self, notes=self.notes + added) if added else self

    def select(
        self, views: Iterable[str] | str | None = None, nodes: Iterable[Hashable] | None = None
    ) -> "MultiViewGraph":
        """The graph of these views, or of these nodes and the edges among them, or of both.

        Choosing only views drops the nodes that only other views hold. Nodes that were in no view stay.
        """
        names = self.views if views is None else [views] if isinstance(views, str) else views
        chosen = {str(name): self.view(name) for name in names}
        kept = np.full(len(self.nodes), nodes is None)
        if nodes is None:
            for view in self.views.values():
                kept[view.nodes] = False
            for view in chosen.values():
                kept[view.nodes] = True
        else:
            kept[[self.position(node) for node in listed_ids(nodes)]] = True
            chosen = {name: view.among(kept) for name, view in chosen.items()}
        new_position = np.cumsum(kept) - 1
        return MultiViewGraph(
            [self.nodes[position] for position in np.flatnonzero(kept).tolist()],
            {name: view.moved(new_position) for name, view in chosen.items()},
            self.names,
            self.notes,
            self.sources,
        )

    def position(self, node: Hashable) -> int:
        """Where a node is in `nodes`, or an error that suggests the nearest id."""
        if not isinstance(node, Hashable) or node not in self.positions:
            raise unknown("node", node, self.nodes[:_SUGGESTED_AMONG])
        return self.positions[node]

    def view(self, name: str) -> View:
        """The view of this name, or an error that lists the views there are."""
        if str(name) not in self.views:
            raise unknown("view", name, self.views)
        return self.views[str(name)]

    def __repr__(self) -> str:
        return (
            f"<MultiViewGraph: {len(self.nodes):,} nodes, {self.n_edges:,} edges, {len(self.views):,} views>"
        )


def combine(*graphs: MultiViewGraph) -> MultiViewGraph:
    """The union of the graphs' nodes and of their views. Nodes are matched by id.

    >>> combine(from_edges(calls), from_features({"profile": X}, nodes=customers))  # doctest: +SKIP
    """
    for graph in graphs:
        require_graph(graph)
    view_names(name for graph in graphs for name in graph.views)
    nodes = list(dict.fromkeys(node for graph in graphs for node in graph.nodes))
    union = MultiViewGraph(
        nodes,
        {},
        {node: name for graph in graphs for node, name in graph.names.items()},
        tuple(note for graph in graphs for note in graph.notes),
        tuple(source for graph in graphs for source in graph.sources),
    )
    for graph in graphs:
        new_position = np.fromiter(map(union.positions.__getitem__, graph.nodes), np.int32)
        union.views.update((name, view.moved(new_position)) for name, view in graph.views.items())
    return union


def require_graph(graph: object) -> None:
    """Refuse anything but a `MultiViewGraph`, saying how to get one."""
    if not isinstance(graph, MultiViewGraph):
        raise InputError(
            f"expected a MultiViewGraph, got {type(graph).__name__}; "
            "build one with from_networkx, from_edges, from_adjacency, from_neo4j or read"
        )


def view_names(values: Iterable[object]) -> list[str]:
    """The names of views called by these values: their text, which must differ."""
    names = [str(value) for value in values]
    if len(set(names)) < len(names):
        raise InputError(f"two views are named {_repeated(names)!r}; rename one of them")
    return names


def node_ids(nodes: Iterable[Hashable] | None, n_rows: int) -> list[Hashable]:
    """The ids of a matrix's rows: `nodes`, checked, or else the row numbers."""
    if nodes is None:
        return list(range(n_rows))
    ids = listed_ids(nodes)
    if len(ids) != n_rows:
        raise InputError(f"nodes has {len(ids):,} ids for {n_rows:,} rows; give one id per row")
    if len(set(ids)) < n_rows:
        raise InputError(f"nodes lists {_repeated(ids)!r} twice; give each row its own id")
    return ids


def listed_ids(nodes: Iterable[Hashable]) -> list[Hashable]:
    """The ids that a caller passed as `nodes`, as a list of Python values."""
    try:
        ids = list(nodes.tolist() if hasattr(nodes, "tolist") else nodes)
        hash(tuple(ids))
    except TypeError as error:
        raise InputError(f"nodes must list numbers, strings or tuples of them: {error}") from None
    if has_gap(ids):
        raise InputError("nodes has a gap (None, NaN or empty text); give every node an id")
    return ids


def _repeated(values: Iterable[Hashable]) -> Hashable:
    return Counter(values).most_common(1)[0][0]
