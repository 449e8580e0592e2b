"""What a result works out only when asked, because most runs never ask."""

import numpy as np

from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.ids import NO_ID, as_partition
from graphcomm.data.lasting import held_ids
from graphcomm.data.memberships import Memberships
from graphcomm.data.result import Result, ViewPart
from graphcomm.detection.canonical import pose
from graphcomm.detection.options import DetectOptions
from graphcomm.inference.confidence import has_structure
from graphcomm.inference.constraints import Constraints
from graphcomm.inference.overlap import find_overlap
from graphcomm.inference.prediction import Folds
from graphcomm.inference.problem import Calibration, Problem
from graphcomm.inference.resolution import learn_resolution
from graphcomm.inference.splitting import split_communities
from graphcomm.kernels.leiden import leiden
from graphcomm.kernels.network import row_numbers
from graphcomm.kernels.runtime import threads


def find_structure(result: Result) -> bool:
    """Whether the graph, under the result's view weights, has communities that predict held-out edges."""
    if result.graph is None or not result.graph.n_edges:
        return result.graph is None
    problem, weights = as_solved(result, result.graph)
    with threads(result.n_jobs):
        network = problem.stack.mix(weights)
        folds, rng = Folds.of(network, problem.stack.entry_fold), np.random.default_rng(problem.seed)
        return has_structure(
            learn_resolution(Calibration(weights, network), folds, rng), result.labels[problem.positions]
        )


def find_memberships(result: Result, graph: MultiViewGraph) -> Memberships:
    """Each node's own community and any further ones, under the result's view weights."""
    nodes = np.arange(len(result.nodes))
    ids, shares = result.labels, np.ones(len(nodes))
    if graph.n_edges:
        problem, weights = as_solved(result, graph)
        own = result.labels[problem.positions]
        labels = as_partition(own)
        id_of = np.empty(labels.max() + 1, np.int64)
        id_of[labels] = own
        with threads(result.n_jobs):
            found = find_overlap(problem.stack, weights, labels, id_of != NO_ID)
        unlinked = np.delete(nodes, problem.positions)
        nodes = np.append(problem.positions[row_numbers(found.indptr)], unlinked)
        ids, shares = np.append(id_of[found.indices], ids[unlinked]), np.append(found.data, shares[unlinked])
    order = np.lexsort((-shares, ids != result.labels[nodes], nodes))
    order = order[result.labels[nodes[order]] != NO_ID]
    return Memberships(nodes[order], ids[order], (shares / np.bincount(nodes, shares)[nodes])[order])


def unborrowed_partitions(result: Result, graph: MultiViewGraph | None) -> dict[str, ViewPart]:
    """Each view's partition, by itself. Views that learned from each other would agree for that reason alone.

    Without the graph, these cannot be found again, and hold no node.
    """
    parts, settings = result.view_labels.parts, result.settings
    if (
        settings.get("method") != "comlsc"
        or settings.get("iterations") == 0
        or not any(len(x.nodes) for x in parts.values())
    ):
        return parts
    if graph is None or graph.nodes != result.nodes or graph.views.keys() != parts.keys():
        return {name: ViewPart(part.nodes[:0], part.labels[:0]) for name, part in parts.items()}
    problem = as_solved(result, graph)[0]
    stack, rng = problem.stack, np.random.default_rng(problem.seed)
    with threads(result.n_jobs):
        is_given = settings["resolution"] != "auto"
        resolution = result.resolution if is_given else min(result.resolution, 1.0)
        labels = leiden(stack.apart[0], resolution, blocks=stack.layer_view, seed=rng)
        if not is_given:
            labels = split_communities(stack.apart[0], labels, rng, blocks=stack.layer_view)
    positions = problem.positions[stack.layer_node]
    found = (stack.node_layers(view) for view in range(stack.n_views))
    return parts | {
        name: held_ids(positions[at], labels[at]) for name, at in zip(problem.names, found, strict=True)
    }


def as_solved(result: Result, graph: MultiViewGraph) -> tuple[Problem, np.ndarray]:
    """The problem that `result` solved, and the weights for its stack."""
    is_learned = result.settings.get("view_weights", "auto") == "auto"
    options = DetectOptions(
        view_weights="auto" if is_learned else "equal", seed=result.settings.get("seed", 0)
    )
    problem = pose(graph, options, Constraints())
    assert problem is not None
    weights = np.array([result.view_weights[name] for name in problem.names])
    return problem, weights if is_learned else problem.stack.from_input_scale(weights)
