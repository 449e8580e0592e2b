"""State a graph and its options as arrays, in an order that does not depend on how they arrived."""

import numpy as np

from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.steps import step_names
from graphcomm.detection.options import DetectOptions
from graphcomm.errors import InputError
from graphcomm.inference.constraints import Constraints
from graphcomm.inference.damping import damped
from graphcomm.inference.problem import Problem
from graphcomm.kernels.stack import Stack


def pose(graph: MultiViewGraph, options: DetectOptions, constraints: Constraints) -> Problem | None:
    """The problem for a search from scratch; None without edges. Raises if the options do not fit."""
    names = sorted(name for name, view in graph.views.items() if len(view.nodes))
    is_linked = np.zeros(len(graph.nodes), np.bool_)
    for name in names:
        is_linked[graph.views[name].nodes] = True
    linked = graph.order[is_linked[graph.order]]
    count = options.n_communities if isinstance(options.n_communities, int) else None
    if count is not None and count > len(linked):
        raise InputError(
            f"n_communities={count} is more than the {len(linked):,} nodes that have an edge; lower it"
        )
    view_counts, weights = _view_counts(graph, names, options), _given_weights(graph, names, options)
    index = {name: view for view, name in enumerate(names)}
    steps = tuple(index[name] for name in step_names(graph.views, options.steps) if name in index)
    if not names:
        return None
    place = np.zeros(len(graph.nodes), np.int32)
    place[linked] = np.arange(len(linked))
    views = [graph.views[name].moved(place) for name in names]
    seen = list(map(damped, views)) if weights is None else [(view, []) for view in views]
    stack = Stack.of(len(linked), [view for view, _ in seen])
    # Learned weights put several views on a common scale. Else a density is in the input's own unit.
    is_input_scale = options.objective == "cpm" and (weights is not None or len(views) == 1)
    unit = float(np.max(stack.units * (1 if weights is None else weights))) if is_input_scale else 1.0
    return Problem(
        positions=linked,
        names=names,
        views=views,
        stack=stack,
        notes=tuple(
            f"In view {name!r}, {x}" for name, (_, changes) in zip(names, seen, strict=True) for x in changes
        ),
        n_communities=count,
        view_counts=view_counts,
        resolution=None if options.resolution == "auto" else options.resolution / unit,
        density_unit=unit,
        objective=options.objective,
        max_size=options.max_size,
        view_weights=weights,
        constraints=constraints.among(linked, len(graph.nodes)),
        steps=steps,
        seed=options.seed,
        parameters=options.parameters(),
    )


def _view_counts(graph: MultiViewGraph, names: list[str], options: DetectOptions) -> dict[str, int]:
    if not isinstance(options.n_communities, dict):
        count = options.n_communities
        return {name: min(count, len(graph.views[name].nodes)) for name in names} if count else {}
    for name, count in options.n_communities.items():
        if count > (size := len(graph.view(name).nodes)) > 0:
            raise InputError(
                f"n_communities: view {name!r} has {size:,} nodes, too few for {count}; lower it"
            )
    return {name: count for name, count in options.n_communities.items() if name in names}


def _given_weights(graph: MultiViewGraph, names: list[str], options: DetectOptions) -> np.ndarray | None:
    if options.view_weights == "auto":
        return None
    given = options.view_weights if isinstance(options.view_weights, dict) else {}
    for name in given:
        graph.view(name)
    weights = np.array([given.get(name, 1.0) for name in names])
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
    bundles = constraints.bundles(len(graph.nodes))
    if options.max_size and (sizes := np.bincount(bundles)).max() > options.max_size:
        raise InputError(
            f"must_link joins {graph.nodes[(bundles == sizes.argmax()).argmax()]!r} and "
            f"{sizes.max() - 1:,} more nodes, which is past max_size={options.max_size}; "
            "raise it, or drop some pairs"
        )
    bundles = bundles[constraints.cannot_link]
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
