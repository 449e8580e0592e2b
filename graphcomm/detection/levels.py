"""What a result works out only when asked, because most runs never ask."""

from collections.abc import Iterator

import numpy as np

from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.ids import as_partition, number_by_size
from graphcomm.data.result import Result
from graphcomm.detection.canonical import pose
from graphcomm.detection.options import DetectOptions
from graphcomm.inference.constraints import Constraints
from graphcomm.inference.hierarchy import coarser, finer
from graphcomm.inference.problem import Problem
from graphcomm.inference.structure import has_structure
from graphcomm.kernels.runtime import threads


def find_levels(result: Result) -> list[np.ndarray]:
    """`result.labels`, with the partitions that split it before and those that merge it after."""
    graph = result.graph
    if graph is None or not graph.n_edges:
        return [result.labels]
    problem, weights = _as_solved(result, graph)
    partition = as_partition(result.labels)

    def for_all_nodes(levels: Iterator[np.ndarray], keep_partition: bool) -> Iterator[np.ndarray]:
        for level in levels:
            # A node without edges goes where its community does or, if that is split, stays as it was.
            of_community = np.arange(len(partition)) + len(partition)
            if not keep_partition:
                of_community[partition[problem.positions]] = level
            everyone = of_community[partition]
            everyone[problem.positions] = level
            placed = graph.order[result.labels[graph.order] != -1]
            labels = np.full(len(partition), -1)
            labels[placed] = number_by_size(everyone[placed])
            yield labels

    with threads(result.n_jobs):
        given = (
            problem.stack.mix(weights),
            as_partition(partition[problem.positions]),
            result.resolution,
            problem.seed,
        )
        fine, coarse = list(for_all_nodes(finer(*given), True)), list(for_all_nodes(coarser(*given), False))
    # Two levels may differ only in nodes that are labelled -1.
    by_count = {len(np.unique(level)): level for level in (*fine, *coarse, result.labels)}
    return [by_count[count] for count in sorted(by_count, reverse=True)]


def find_structure(result: Result) -> bool:
    """Whether the graph, under the result's view weights, has communities that predict held-out edges."""
    if result.graph is None or not result.graph.n_edges:
        return result.graph is None
    problem, weights = _as_solved(result, result.graph)
    with threads(result.n_jobs):
        return has_structure(problem.n_nodes, problem.stack.views, weights, problem.seed)


def _as_solved(result: Result, graph: MultiViewGraph) -> tuple[Problem, np.ndarray]:
    """The problem that `result` solved, and the weights for its stack."""
    is_learned = result.settings.get("view_weights", "auto") == "auto"
    options = DetectOptions(
        view_weights="auto" if is_learned else "equal", seed=result.settings.get("seed", 0)
    )
    problem = pose(graph, options, Constraints())
    assert problem is not None
    weights = np.array([result.view_weights[name] for name in problem.names])
    return problem, weights if is_learned else problem.stack.from_input_scale(weights)
