"""Turn a method's solution into a result in the user's terms."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.ids import as_partition, compact, inverse, number_by_size, split_like
from graphcomm.data.result import Result, ViewLabels, ViewPart
from graphcomm.data.steps import step_names
from graphcomm.detection.options import DetectOptions
from graphcomm.inference.confidence import find_confidence, has_structure
from graphcomm.inference.consensus import with_replicates
from graphcomm.inference.constraints import Constraints
from graphcomm.inference.count import outside_small_components
from graphcomm.inference.problem import Calibration, Problem, Solution
from graphcomm.kernels.quality import Tally, tally
from graphcomm.kernels.runtime import run_threads
from graphcomm.methods import METHODS

_NOBODY = np.empty(0, np.int32)


def without_edges(
    graph: MultiViewGraph,
    options: DetectOptions,
    constraints: Constraints,
    linked: np.ndarray = _NOBODY,
    found: np.ndarray = _NOBODY,
) -> Result:
    """The result as far as no edge bears on it, given the labels `found` for the `linked` nodes.

    A node with no edge is alone, unless a must-link says otherwise.
    """
    n_nodes = len(graph.nodes)
    bundles = constraints.bundles(n_nodes) if len(constraints.must_link) else np.arange(n_nodes)
    of_bundle = np.arange(n_nodes) + found.max(initial=-1) + 1
    of_bundle[bundles[linked]] = found
    labels = number_by_size(of_bundle[bundles[graph.order]], options.min_size)[inverse(graph.order)]
    return Result(
        nodes=graph.nodes,
        labels=labels,
        view_labels=ViewLabels(n_nodes, dict.fromkeys(graph.views, ViewPart(_NOBODY, labels[:0]))),
        steps=step_names(graph.views, options.steps),
        view_weights=dict.fromkeys(graph.views, 0.0),
        modularity=0.0,
        view_modularity=dict.fromkeys(graph.views, 0.0),
        community_modularity=np.zeros(n_nodes),
        confidence=(labels != -1).astype(float),
        resolution=1.0,
        settings=options.settings(),
        n_jobs=options.n_jobs,
        next_id=int(labels.max(initial=-1)) + 1,
        next_view_ids=dict.fromkeys(graph.views, 0),
        graph=graph,
    )


def assemble(
    graph: MultiViewGraph,
    problem: Problem,
    solution: Solution,
    options: DetectOptions,
    constraints: Constraints,
) -> Result:
    result = without_edges(graph, options, constraints, problem.positions, solution.labels)
    partition = as_partition(result.labels)
    linked = partition[problem.positions]

    of_steps = _numbered_steps(problem, solution, options.min_size)

    def describe(index: int) -> tuple[ViewPart, Tally, float]:
        view = problem.views[index]
        positions, consensus = problem.positions[view.nodes], tally(view, linked[view.nodes])
        own, modularity = result.labels[positions], consensus.modularity
        if solution.view_labels is not None:
            own = of_steps.get(index, solution.view_labels[index])
            own = own if index in of_steps else number_by_size(own, options.min_size)
            modularity = tally(view, as_partition(own)).modularity
        nodes = graph.views[problem.names[index]].nodes
        in_order = own if np.array_equal(positions, nodes) else own[np.argsort(positions)]
        return ViewPart(nodes, in_order), consensus, modularity

    own_parts, tallies, modularities = zip(*run_threads(describe, range(len(problem.views))), strict=True)
    parts = result.view_labels.parts | dict(zip(problem.names, own_parts, strict=True))
    terms = Tally.sum(tallies, int(partition.max()) + 1).terms
    weights = solution.calibration.weights if problem.view_weights is None else problem.view_weights
    weights = (weights / weights.max()).tolist()
    calibration, notes = solution.calibration, list(problem.notes)
    if solution.confidence is None:
        is_searched = METHODS[options.method].is_consensus and calibration.refines
        searched = with_replicates(calibration, problem.seed) if is_searched else calibration
        confidence = find_confidence(searched, compact(linked, len(partition))[1])
    else:
        confidence = solution.confidence(solution.labels)
    for is_adrift, why in _adrift(problem, calibration):
        confidence[is_adrift] = 0
        notes += [f"{is_adrift.sum():,} nodes {why}; their confidence is 0"] * bool(is_adrift.any())
    result.confidence[problem.positions] *= confidence
    counters = {name: int(part.labels.max(initial=-1)) + 1 for name, part in parts.items()}
    counters |= dict.fromkeys(result.steps, max(map(counters.__getitem__, result.steps), default=0))
    return replace(
        result,
        view_labels=ViewLabels(len(graph.nodes), parts),
        view_weights=result.view_weights | dict(zip(problem.names, weights, strict=True)),
        modularity=float(terms.sum()),
        view_modularity=result.view_modularity | dict(zip(problem.names, modularities, strict=True)),
        community_modularity=terms[partition],
        resolution=float(calibration.resolution * problem.density_unit),
        converged=solution.converged and calibration.converged,
        known_structure=has_structure(calibration, linked) if calibration.prediction.n_edges else None,
        own_notes=tuple(notes),
        details=solution.details | _exemplars(result, problem, solution),
        next_view_ids=counters,
    )


def _numbered_steps(problem: Problem, solution: Solution, min_size: int) -> dict[int, np.ndarray]:
    """The steps' labels by view, numbered together by falling size. `min_size` holds in each step."""
    if not problem.steps or solution.view_labels is None:
        return {}
    found = [solution.view_labels[view] for view in problem.steps]
    is_kept = np.concatenate([number_by_size(as_partition(labels), min_size) >= 0 for labels in found])
    labels = np.full(len(is_kept), -1)
    labels[is_kept] = number_by_size(as_partition(np.concatenate(found)[is_kept]))
    return dict(zip(problem.steps, split_like(labels, found), strict=True))


def _adrift(problem: Problem, calibration: Calibration) -> Iterator[tuple[np.ndarray, str]]:
    """The nodes that no trusted edge ties to their community, and why."""
    network = calibration.network
    if problem.view_weights is None and not calibration.weights.all():
        is_unheld = (network.strength == 0) & (problem.stack.network.strength > 0)
        yield is_unheld, "are only in views that were found to be noise, so no edge placed them"
    if (count := problem.n_communities) and count > 1:
        is_apart = network.strength > 0
        is_apart[outside_small_components(network, count)] = False
        yield (
            is_apart,
            f"are in components too small to be one of {count:,} communities, and were added to one",
        )


def _exemplars(result: Result, problem: Problem, solution: Solution) -> dict[str, list]:
    """As node ids, in the order of their communities."""
    if solution.exemplars is None:
        return {}
    positions = problem.positions[solution.exemplars(solution.labels)]
    positions = positions[result.labels[positions] != -1]
    return {"exemplars": [result.nodes[at] for at in positions[np.argsort(result.labels[positions])]]}
