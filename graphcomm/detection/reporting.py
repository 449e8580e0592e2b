"""Turn a method's solution into the result that users see."""

import numpy as np

from graphcomm.detection.posing import Layout
from graphcomm.engine.constraints import Constraints
from graphcomm.engine.posterior import posterior
from graphcomm.engine.quality import Tally, tally
from graphcomm.engine.runtime import run_threads
from graphcomm.methods.problem import Problem, Solution
from graphcomm.model.ids import as_partition, compact, number_by_size
from graphcomm.model.result import Communities, ViewLabels, ViewPart
from graphcomm.options import DetectOptions


def assemble(
    layout: Layout, problem: Problem, solution: Solution, options: DetectOptions, constraints: Constraints
) -> Communities:
    graph = layout.graph
    everyone = _with_unlinked(layout, solution.labels, constraints)
    labels = number_by_size(everyone[graph.order], options.min_size)[layout.rank]
    partition = as_partition(labels)
    linked = partition[layout.linked]

    def describe(index: int) -> tuple[np.ndarray, Tally, float]:
        view = problem.views[index]
        consensus = tally(view, linked[view.nodes])
        if solution.view_labels is None:
            return labels[layout.linked[view.nodes]], consensus, consensus.modularity
        own = number_by_size(solution.view_labels[index], options.min_size)
        return own, consensus, tally(view, as_partition(own)).modularity

    described = dict(zip(problem.names, run_threads(describe, range(len(problem.views))), strict=True))
    terms = Tally.sum([each[1] for each in described.values()], int(partition.max(initial=-1)) + 1).terms
    absent = ViewPart(np.empty(0, np.int32), np.empty(0, np.int64))
    parts = {
        name: layout.part(name, described[name][0]) if name in described else absent for name in graph.views
    }
    weights = solution.view_weights if problem.view_weights is None else problem.view_weights
    used = dict(zip(problem.names, (weights / weights.max(initial=1e-300)).tolist(), strict=True))
    return Communities(
        nodes=graph.nodes,
        labels=labels,
        view_labels=ViewLabels(len(graph.nodes), parts),
        view_weights={name: used.get(name, 0.0) for name in graph.views},
        modularity=float(terms.sum()),
        view_modularity={name: described[name][2] if name in described else 0.0 for name in graph.views},
        community_modularity=terms[partition],
        confidence=_confidence(layout, problem, solution, linked) * (labels != -1),
        resolution=float(solution.resolution),
        converged=solution.converged,
        settings=options.settings(),
        n_jobs=options.n_jobs,
        details=solution.details | _node_details(layout, solution, labels),
        next_id=int(labels.max(initial=-1)) + 1,
        next_view_ids={name: int(part.labels.max(initial=-1)) + 1 for name, part in parts.items()},
        graph=graph,
    )


def _with_unlinked(layout: Layout, labels: np.ndarray, constraints: Constraints) -> np.ndarray:
    """Labels for all of the graph's nodes. One with no edge is alone, unless a must-link says otherwise."""
    n_nodes = len(layout.graph.nodes)
    bundles = constraints.bundles(n_nodes) if len(constraints.must_link) else np.arange(n_nodes)
    of_bundle = np.arange(n_nodes) + labels.max(initial=-1) + 1
    of_bundle[bundles[layout.linked]] = labels
    return of_bundle[bundles]


def _confidence(layout: Layout, problem: Problem, solution: Solution, labels: np.ndarray) -> np.ndarray:
    confidence = np.ones(len(layout.graph.nodes))
    if solution.confidence is None:
        network = solution.network or problem.stack.mix(solution.view_weights)
        confidence[layout.linked] = posterior(network, compact(labels, len(confidence))[1]).confidence
    else:
        confidence[layout.linked] = solution.confidence
    return confidence


def _node_details(layout: Layout, solution: Solution, labels: np.ndarray) -> dict[str, list]:
    details = {}
    for name, nodes in solution.node_details.items():
        positions = layout.linked[nodes]
        positions = positions[labels[positions] != -1]
        details[name] = [
            layout.graph.nodes[at] for at in positions[np.argsort(labels[positions], kind="stable")]
        ]
    return details
