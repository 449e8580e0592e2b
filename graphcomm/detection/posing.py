"""State a graph and its options as arrays, in an order that does not depend on how they arrived."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphcomm.engine.constraints import Constraints
from graphcomm.errors import InputError
from graphcomm.methods.problem import Problem
from graphcomm.model.graph import MultiViewGraph
from graphcomm.model.ids import inverse
from graphcomm.model.result import ViewPart
from graphcomm.model.view import View
from graphcomm.options import DetectOptions


@dataclass(frozen=True, eq=False)
class Layout:
    """How a graph maps to a problem: its linked nodes in canonical order, and its views by name.

    Attributes:
        linked: For each of the problem's nodes, its position in the graph.
        views: The views that have edges, renumbered for the problem.
    """

    graph: MultiViewGraph
    linked: np.ndarray
    views: dict[str, View]

    @classmethod
    def of(cls, graph: MultiViewGraph) -> "Layout":
        names = sorted(name for name, view in graph.views.items() if len(view.nodes))
        is_linked = np.zeros(len(graph.nodes), np.bool_)
        for name in names:
            is_linked[graph.views[name].nodes] = True
        linked = graph.order[is_linked[graph.order]]
        position = np.zeros(len(graph.nodes), np.int32)
        position[linked] = np.arange(len(linked))
        return cls(graph, linked, {name: graph.views[name].moved(position) for name in names})

    @cached_property
    def rank(self) -> np.ndarray:
        """Each of the graph's nodes' place in canonical order."""
        return inverse(self.graph.order)

    def positions(self, name: str) -> np.ndarray:
        """The graph's position of each of a view's nodes, in the problem's order."""
        return self.linked[self.views[name].nodes]

    def part(self, name: str, labels: np.ndarray) -> ViewPart:
        """Labels by a view's numbering in the problem, put in the graph's order."""
        positions, nodes = self.positions(name), self.graph.views[name].nodes
        return ViewPart(nodes, labels if np.array_equal(positions, nodes) else labels[np.argsort(positions)])


def pose(layout: Layout, options: DetectOptions, constraints: Constraints) -> Problem:
    """The problem for a search from scratch. Raises if the options do not fit the graph."""
    count = options.n_communities if isinstance(options.n_communities, int) else None
    if count is not None and count > len(layout.linked):
        raise InputError(
            f"n_communities={count} is more than the {len(layout.linked):,} nodes that have an edge; lower it"
        )
    return Problem(
        n_nodes=len(layout.linked),
        names=list(layout.views),
        views=list(layout.views.values()),
        n_communities=count,
        view_counts=_view_counts(layout, options),
        resolution=None if options.resolution == "auto" else options.resolution,
        view_weights=_given_weights(layout, options),
        constraints=constraints.among(layout.linked, len(layout.graph.nodes)),
        seed=options.seed,
        parameters=options.parameters(),
    )


def _view_counts(layout: Layout, options: DetectOptions) -> dict[str, int]:
    if not isinstance(options.n_communities, dict):
        count = options.n_communities
        return {name: min(count, len(view.nodes)) for name, view in layout.views.items()} if count else {}
    for name, count in options.n_communities.items():
        if count > (size := len(layout.graph.view(name).nodes)) > 0:
            raise InputError(
                f"n_communities: view {name!r} has {size:,} nodes, too few for {count}; lower it"
            )
    return {name: count for name, count in options.n_communities.items() if name in layout.views}


def _given_weights(layout: Layout, options: DetectOptions) -> np.ndarray | None:
    if options.view_weights == "auto":
        return None
    given = options.view_weights if isinstance(options.view_weights, dict) else {}
    for name in given:
        layout.graph.view(name)
    weights = np.array([given.get(name, 1.0) for name in layout.views])
    if len(weights) and not weights.any():
        raise InputError("view_weights: every view with edges has weight 0; give at least one a weight")
    return weights / weights.max(initial=1e-300)


def checked_constraints(graph: MultiViewGraph, options: DetectOptions) -> Constraints:
    """The constraints by position in the graph. Raises for an unknown node or a contradiction."""
    if not options.must_link and not options.cannot_link:
        return Constraints()
    constraints = Constraints(
        _positions(graph, options, "must_link"), _positions(graph, options, "cannot_link")
    )
    bundles = constraints.bundles(len(graph.nodes))[constraints.cannot_link]
    if len(joined := np.flatnonzero(bundles[:, 0] == bundles[:, 1])):
        one, other = options.cannot_link[joined[0]]
        cause = "they are the same node" if one == other else "must_link joins them"
        raise InputError(f"cannot_link parts {one!r} and {other!r}, but {cause}; drop one of the constraints")
    return constraints


def _positions(graph: MultiViewGraph, options: DetectOptions, option: str) -> np.ndarray:
    """Text that is no node stands for the node that reads so, since flags can give ids only as text."""
    positions = {str(node): at for node, at in graph.positions.items()} | graph.positions
    try:
        pairs = [[positions[node] for node in pair] for pair in getattr(options, option)]
    except (KeyError, TypeError) as error:
        raise InputError(f"{option} names {error}, which is not a node; check its spelling") from None
    return np.array(pairs, np.int32).reshape(-1, 2)
