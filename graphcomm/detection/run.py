"""The steps of a detection: pose the problem, let a method solve it, and assemble the result."""

import logging
import time
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.ids import as_partition
from graphcomm.data.lasting import EarlierIds, carry_ids
from graphcomm.data.result import Result
from graphcomm.detection.assembly import assemble, without_edges
from graphcomm.detection.canonical import checked_constraints, pose
from graphcomm.detection.fingerprint import Fingerprint
from graphcomm.detection.options import DetectOptions
from graphcomm.detection.warm_start import solve_from
from graphcomm.errors import warn
from graphcomm.guards import memory
from graphcomm.inference.constraints import honour
from graphcomm.kernels.runtime import serial_libraries, threads
from graphcomm.methods import METHODS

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
        solution, learned = solve_from(earlier, problem, method, fingerprint)
        labels = honour(
            problem.constraints,
            solution.calibration.network,
            solution.labels,
            problem.n_communities,
            resolution=solution.calibration.resolution if method.takes_resolution else None,
            seed=problem.seed,
        )
        result = assemble(
            graph, problem, replace(solution, labels=as_partition(labels)), options, constraints
        )
    return replace(result, fingerprint=fingerprint.after(result.labels[problem.positions], learned))
