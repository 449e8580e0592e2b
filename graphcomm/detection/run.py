"""The steps of a detection: pose the problem, let a method solve it, and assemble the result."""

import logging
import time
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.ids import as_partition
from graphcomm.data.lasting import EarlierIds, carry_ids
from graphcomm.data.result import Result
from graphcomm.detection.assembly import assemble, without_edges
from graphcomm.detection.canonical import checked_constraints, pose
from graphcomm.detection.fingerprint import Fingerprint, Learned
from graphcomm.detection.levels import find_tree, tree_after
from graphcomm.detection.options import DetectOptions
from graphcomm.detection.warm_start import solve_from
from graphcomm.errors import warn
from graphcomm.guards import memory
from graphcomm.inference.constraints import honour
from graphcomm.inference.problem import Problem, Solution
from graphcomm.inference.size_limit import limited
from graphcomm.kernels.runtime import serial_libraries, threads
from graphcomm.methods import METHODS, Method

logger = logging.getLogger(__name__)


def run_detection(graph: MultiViewGraph, options: DetectOptions, previous: Any = None) -> Result:
    """See `graphcomm.detect`."""
    began, n_nodes = time.perf_counter(), len(graph.nodes)
    earlier = None if previous is None else EarlierIds.of(previous, graph.nodes)
    needed = METHODS[options.method].memory.bytes(n_nodes, graph.n_edges)
    memory.require(needed, f"method {options.method!r} on this graph")
    logger.info("Finding communities among %s nodes and %s edges", f"{n_nodes:,}", f"{graph.n_edges:,}")
    with threads(options.n_jobs):
        result = _find(graph, options, earlier if options.warm_start else None)
    for note in result.own_notes:
        warn(note)
    if earlier is not None:
        if earlier.tree is not None:
            result = replace(
                result, known_tree=tree_after(earlier, result) if options.warm_start else find_tree(result)
            )
        result = carry_ids(result, earlier)
    return replace(result, seconds=time.perf_counter() - began)


def _find(graph: MultiViewGraph, options: DetectOptions, earlier: EarlierIds | None) -> Result:
    method, constraints = METHODS[options.method], checked_constraints(graph, options)
    problem = pose(graph, options, constraints)
    if problem is None:
        return without_edges(graph, options, constraints)
    fingerprint = Fingerprint.of(problem, options.settings())
    # The consensus mostly needs no linear algebra, so is spared the time that it takes to limit its threads.
    with nullcontext() if method.is_consensus else serial_libraries():
        problem, solution, inherited = solve_from(earlier, problem, method, fingerprint)
        solution, outline = _within_limits(problem, method, solution)
        result = assemble(graph, problem, solution, options, constraints)
    has_learned = method.takes_start and (problem.view_weights is None or problem.resolution is None)
    learned = Learned.of(problem, solution, inherited) if has_learned else None
    return replace(
        result,
        fingerprint=fingerprint.after(result.labels[problem.positions], learned),
        outline=tuple(outline),
    )


def _within_limits(problem: Problem, method: Method, solution: Solution) -> tuple[Solution, list[np.ndarray]]:
    """With the constraints and the size limit enforced, and the communities that were divided for it."""
    network, resolution = solution.calibration.network, solution.calibration.resolution
    is_modularity = method.takes_resolution and problem.objective == "modularity"
    given: dict[str, Any] = {"resolution": resolution if is_modularity else None, "seed": problem.seed}
    levels = [
        as_partition(honour(problem.constraints, network, solution.labels, problem.n_communities, **given))
    ]
    if problem.max_size:
        rng = np.random.default_rng(problem.seed)
        levels = limited(network, levels[0], problem.max_size, problem.constraints, problem.start, rng)
    return replace(solution, labels=levels[0]), levels[1:]
