"""`detect`: pose the problem, let a method solve it, and report the answer in the user's terms."""

import logging
import time
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from graphcomm.detection.fingerprint import Fingerprint, partition_digest
from graphcomm.detection.posing import Layout, checked_constraints, pose
from graphcomm.detection.reporting import assemble
from graphcomm.engine import memory
from graphcomm.engine.constraints import honour
from graphcomm.engine.runtime import n_threads, run_all, serial_libraries, threads
from graphcomm.methods import GRAPH_METHODS, load_method
from graphcomm.methods.problem import Problem, Solution
from graphcomm.model.graph import MultiViewGraph, require_graph
from graphcomm.model.lasting import EarlierIds, carry_ids
from graphcomm.model.result import Communities
from graphcomm.options import DetectOptions

logger = logging.getLogger(__name__)


def detect(
    graph: MultiViewGraph,
    method: str = "comlsc",
    n_communities: int | Mapping[str, int] | None = None,
    resolution: float | str = "auto",
    view_weights: Mapping[str, float] | str = "auto",
    min_size: int = 1,
    must_link: Iterable[tuple[Any, Any]] = (),
    cannot_link: Iterable[tuple[Any, Any]] = (),
    previous: Any = None,
    seed: int = 0,
    n_jobs: int = -1,
    *,
    warm_start: bool = True,
    **method_options: Any,
) -> Communities:
    """Find the communities of a graph: a consensus over its views, and a partition of each view.

    The same ids, weights and options give the same labels, in any order and on any number of threads.

    Args:
        graph: From a ``from_*`` function or `read`.
        method: "comlsc", "leiden" (the consensus only, and the fastest), "spectral", "cecwoc", "fwnmf"
            or "tensor_ap".
        n_communities: Exactly this many, besides the nodes that have no edge. "comlsc" also takes
            ``{view: count}``.
        resolution: Higher gives smaller communities, and 1 is plain modularity. "auto" learns it.
        view_weights: "auto" learns how far to trust each view, whatever its unit. "equal" adds the views
            as they are. ``{view: factor}`` multiplies their weights, by 1 where a view is not named.
        min_size: The nodes of smaller communities are labelled -1.
        must_link, cannot_link: Pairs of nodes that must, or must not, share a community.
        previous: An earlier result, or a mapping of node to id. Its ids are carried over.
        warm_start: Whether the search also starts from `previous`, which keeps more nodes where they were.
        seed: Decides every random choice.
        n_jobs: The number of threads; -1 for all cores.
        **method_options: The method's own, such as ``borrow=False`` for co-MLSC's plain loop.

    >>> from graphcomm.synthetic import planted_views
    >>> result = detect(planted_views(2000, mixing=[0.2, 0.3, 1.0]).graph)
    >>> round(result.view_weights["v2"], 2)  # the view that is noise
    0.0
    """
    began = time.perf_counter()
    require_graph(graph)
    options = DetectOptions.parse(
        method_options
        | {
            "method": method,
            "n_communities": n_communities,
            "resolution": resolution,
            "view_weights": view_weights,
            "min_size": min_size,
            "must_link": must_link,
            "cannot_link": cannot_link,
            "warm_start": warm_start,
            "seed": seed,
            "n_jobs": n_jobs,
        }
    )
    earlier = None if previous is None else EarlierIds.of(previous, graph.nodes)
    memory.require(
        memory.working(len(graph.nodes), graph.n_edges, method), f"method {method!r} on this graph"
    )
    logger.info(
        "Finding communities among %s nodes and %s edges", f"{len(graph.nodes):,}", f"{graph.n_edges:,}"
    )
    with threads(options.n_jobs):
        layout, constraints = Layout.of(graph), checked_constraints(graph, options)
        problem = pose(layout, options, constraints)
        fingerprint = Fingerprint.of(problem, options.settings())
        if earlier is not None and options.warm_start:
            problem = _warmed(problem, layout, earlier, fingerprint)
        solution = _solve(problem, method)
        result = assemble(layout, problem, solution, options, constraints)
        fingerprint = fingerprint.after(result.labels[layout.linked], solution.calibration)
    result = replace(result, fingerprint=str(fingerprint))
    if earlier is not None:
        result = carry_ids(result, earlier)
    return replace(result, seconds=time.perf_counter() - began)


def sweep(
    graph: MultiViewGraph, settings: Iterable[Mapping[str, Any]], *, n_jobs: int = -1
) -> list[Communities]:
    """Run `detect` once for each mapping of options, side by side on threads or on a Dask cluster.

    >>> results = sweep(graph, [{"resolution": r} for r in (0.5, 1, 2)])  # doctest: +SKIP
    """
    require_graph(graph)
    with threads(DetectOptions.parse({"n_jobs": n_jobs}).n_jobs):
        results = run_all(partial(_detect_apart, graph), settings)
    return [replace(result, nodes=graph.nodes, graph=graph) for result in results]


def _detect_apart(graph: MultiViewGraph, options: Mapping[str, Any]) -> Communities:
    """A result without its graph, which a cluster need not send back."""
    return replace(detect(graph, **{"n_jobs": n_threads(), **options}), graph=None)


def _warmed(problem: Problem, layout: Layout, earlier: EarlierIds, now: Fingerprint) -> Problem:
    """`problem`, starting from the earlier ids and with what their run learned."""
    start = earlier.start()[layout.linked]
    if not (start >= 0).any():
        return problem
    view_starts = {name: earlier.view_start(name, layout.positions(name)) for name in layout.views}
    then = Fingerprint.parse(earlier.fingerprint)
    if then is not None and then.settings == now.settings:
        settled = (then.graph, then.partition) == (now.graph, partition_digest(start))
        problem = replace(problem, calibration=then.calibration, settled=settled)
    return replace(problem, start=start, view_starts={n: s for n, s in view_starts.items() if s is not None})


def _solve(problem: Problem, method: str) -> Solution:
    if not problem.n_nodes:
        return Solution(labels=np.empty(0, np.int32), view_weights=np.empty(0), confidence=np.empty(0))
    solve = load_method(method).solve
    with nullcontext() if method in GRAPH_METHODS else serial_libraries():
        solution = solve(problem)
    if problem.constraints.hold(solution.labels):
        return solution
    network = solution.network or problem.stack.mix(solution.view_weights)
    labels = honour(problem.constraints, network, solution.labels, problem.n_communities, seed=problem.seed)
    return replace(solution, labels=labels, network=network)
