"""What a result works out only when asked, because most runs never ask."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from graphcomm.detection.posing import Layout
from graphcomm.engine.hierarchy import coarser, finer
from graphcomm.engine.learning.structure import has_structure
from graphcomm.engine.runtime import threads
from graphcomm.methods.problem import Problem
from graphcomm.model.graph import MultiViewGraph
from graphcomm.model.ids import as_partition, number_by_size
from graphcomm.model.result import Communities


def find_levels(result: Communities, graph: MultiViewGraph) -> list[np.ndarray]:
    """`result.labels`, with the partitions that split it before and those that merge it after."""
    layout = Layout.of(graph)
    if not layout.views:
        return [result.labels]
    partition = as_partition(result.labels)

    def for_all_nodes(levels: Iterator[np.ndarray], keep_partition: bool) -> Iterator[np.ndarray]:
        for level in levels:
            # A node without edges goes where its community does or, if that is split, stays as it was.
            of_community = np.arange(len(partition)) + len(partition)
            if not keep_partition:
                of_community[partition[layout.linked]] = level
            everyone = of_community[partition]
            everyone[layout.linked] = level
            placed = graph.order[result.labels[graph.order] != -1]
            labels = np.full(len(partition), -1)
            labels[placed] = number_by_size(everyone[placed])
            yield labels

    with threads(result.n_jobs):
        problem, weights = _weighted(result, layout)
        given = (
            problem.stack.mix(weights),
            as_partition(partition[layout.linked]),
            result.resolution,
            problem.seed,
        )
        fine, coarse = list(for_all_nodes(finer(*given), True)), list(for_all_nodes(coarser(*given), False))
    # Two levels may differ only in nodes that are labelled -1.
    by_count = {len(np.unique(level)): level for level in (*fine, *coarse, result.labels)}
    return [by_count[count] for count in sorted(by_count, reverse=True)]


def find_structure(result: Communities, graph: MultiViewGraph) -> bool:
    """Whether the graph, under the result's view weights, has communities that predict held-out edges."""
    layout = Layout.of(graph)
    if not layout.views:
        return False
    with threads(result.n_jobs):
        problem, weights = _weighted(result, layout)
        return has_structure(problem.n_nodes, problem.stack.views, weights, problem.seed)


def _weighted(result: Communities, layout: Layout) -> tuple[Problem, np.ndarray]:
    """The problem that `result` solved, and the weights for its stack."""
    weights = np.array([result.view_weights[name] for name in layout.views])
    problem = Problem(len(layout.linked), list(layout.views), list(layout.views.values()))
    problem = replace(problem, seed=result.settings.get("seed", 0))
    if result.settings.get("view_weights", "auto") == "auto":
        return problem, weights
    problem = replace(problem, view_weights=weights)
    return problem, problem.stack.from_input_scale(weights)
