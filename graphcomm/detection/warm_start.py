"""How a run goes on from an earlier one. This is the only place that knows that there was one.

A method sees no more than labels to start from, and a calibration that may be the earlier run's.
"""

from dataclasses import replace

import numpy as np

from graphcomm.data.ids import as_partition
from graphcomm.data.lasting import EarlierIds
from graphcomm.data.steps import sharing_ids
from graphcomm.detection.fingerprint import Fingerprint, Learned, partition_digest
from graphcomm.inference.calibration import calibrate
from graphcomm.inference.consensus import find_consensus
from graphcomm.inference.prediction import SURE, assortativity_error, is_significant
from graphcomm.inference.problem import Calibration, Problem, Solution
from graphcomm.inference.weights import fit_views
from graphcomm.kernels.leiden import leiden
from graphcomm.kernels.quality import Fit, effective_count
from graphcomm.kernels.subgraphs import inside
from graphcomm.methods import Method

# Weights are learned again once a view's assortativity moves this far, or the graph's size by this factor.
DRIFT, GROWTH = 0.05, 1.25
# At a given resolution or count, a start is given up if a fresh search finds this much more modularity.
LAG = 0.01
# Partitions whose effective numbers of communities are within this factor are of one scale.
SAME_SCALE = 1.5


def solve_from(
    earlier: EarlierIds | None, problem: Problem, method: Method, now: Fingerprint
) -> tuple[Problem, Solution, Learned | None]:
    """`problem` with the `earlier` ids as its start, its solution, and what was learned that still holds."""
    rng, then = np.random.default_rng(problem.seed), None
    if earlier is not None and method.takes_start and earlier.start()[problem.positions].max() >= 0:
        start = earlier.start()[problem.positions]
        then = Fingerprint.parse(earlier.fingerprint)
        problem = replace(problem, start=start, view_starts=_view_starts(earlier, problem, then))
    learned = then.learned if then and then.scale in (now.scale, None) else None
    if then and problem.start is not None and then.matches(now, partition_digest(problem.start)):
        calibration = learned.calibration(problem) if learned else calibrate(problem)
        solution = _as_it_was(problem, method, calibration, rng)
    elif learned and _still_holds(learned, problem):
        solution = method.solve(problem, learned.calibration(problem), rng)
    else:
        solution, learned = _learn_anew(learned, problem, method, rng), None
    return problem, solution, learned


def _view_starts(earlier: EarlierIds, problem: Problem, then: Fingerprint | None) -> dict[str, np.ndarray]:
    """Views that were partitioned without regard to time are no start for steps."""
    nodes = {
        name: problem.positions[view.nodes] for name, view in zip(problem.names, problem.views, strict=True)
    }
    starts: dict[str, np.ndarray] = {}
    for names in sharing_ids(nodes, problem.step_names):
        if names != problem.step_names or not then or then.has_steps:
            starts |= earlier.view_starts({name: nodes[name] for name in names})
    return starts


def _still_holds(learned: Learned, problem: Problem) -> bool:
    """Whether the graph is about as large as it was, and each view fits the start about as well."""
    assert problem.start is not None
    stack, start = problem.stack, problem.start
    is_new = np.array([name not in learned.weights for name in problem.names])
    if not 1 / GROWTH < problem.n_edges / learned.n_edges < GROWTH:
        return False
    if stack.totals[is_new].sum() > DRIFT * stack.totals.sum() or learned.found_no_structure:
        return False
    fit = fit_views(stack, start[stack.layer_node])
    if not learned.assortativity:  # Format 1 did not record it, so look for weight on what is now noise.
        is_weighed = learned.calibration(problem).weights > DRIFT
        return bool((fit.assortativity + SURE * assortativity_error(fit) > DRIFT)[is_weighed].all())
    before = np.array([learned.assortativity.get(name, np.nan) for name in problem.names])
    return not (abs(fit.assortativity - before) > DRIFT + SURE * assortativity_error(fit)).any()


def _as_it_was(
    problem: Problem, method: Method, calibration: Calibration, rng: np.random.Generator
) -> Solution:
    """The start is this very problem's solution. The method runs only for what was not stored."""
    assert problem.start is not None
    labels, steps = as_partition(problem.start), set(problem.step_names)
    # Steps share their labels, so the stored ones serve only all together.
    stored = {name: as_partition(start) for name, start in problem.view_starts.items() if name not in steps}
    if steps <= problem.view_starts.keys():
        stored |= {name: problem.view_starts[name] for name in steps}
    if method.is_consensus and not method.partitions_views:
        return Solution(labels, calibration)
    if method.partitions_views and len(stored) == len(problem.names):
        return Solution(labels, calibration, [stored[name] for name in problem.names])
    solution = method.solve(problem, calibration, rng)
    view_labels = solution.view_labels and [
        stored.get(name, found) for name, found in zip(problem.names, solution.view_labels, strict=True)
    ]
    return replace(solution, labels=labels, view_labels=view_labels)


def _learn_anew(
    learned: Learned | None, problem: Problem, method: Method, rng: np.random.Generator
) -> Solution:
    """With tonight's weights, go on from the start at its own scale, unless it no longer fits the graph."""
    calibration = calibrate(problem)
    if problem.start is None or not method.is_consensus:
        return method.solve(problem, calibration, rng)
    past = {name: problem.view_starts[name] for name in problem.step_names if name in problem.view_starts}
    cold, start = replace(problem, start=None, view_starts=past), as_partition(problem.start)
    fresh = find_consensus(cold, calibration, rng)
    network, resolution = calibration.network, fresh.calibration.resolution
    known = np.flatnonzero(problem.start >= 0)
    among_known = (
        network
        if len(known) == len(start)
        else inside(network, (problem.start < 0).astype(np.int32)).restricted(known)
    )
    fits = [Fit.of(among_known, as_partition(labels[known])) for labels in (start, fresh.labels)]
    if fits[0].assortativity < fits[1].assortativity / 2:
        return method.solve(cold, fresh.calibration, rng)
    if problem.objective == "cpm":
        return method.solve(problem, calibration, rng)
    if problem.resolution is not None or problem.n_communities is not None:
        warm = find_consensus(problem, fresh.calibration, rng).labels
        lag = Fit.of(network, fresh.labels).modularity(resolution) - Fit.of(network, warm).modularity(
            resolution
        )
        return method.solve(problem if lag < LAG else replace(problem, start=None), fresh.calibration, rng)
    if learned and not learned.found_no_structure:
        calibration = replace(
            calibration,
            resolution=learned.resolution,
            refines=learned.refines,
            view_resolutions=learned.view_resolutions,
        )
    elif not learned and not problem.max_size and is_significant(calibration.prediction):
        counts = [effective_count(among_known.strength, labels[known]) for labels in (start, fresh.labels)]
        if not 1 / SAME_SCALE < counts[0] / counts[1] < SAME_SCALE:
            calibration = _at_count(calibration, counts[0], rng)
    return method.solve(problem, calibration, rng)


def _at_count(calibration: Calibration, count: float, rng: np.random.Generator) -> Calibration:
    """At about the resolution at which plain Leiden gives this effective number of communities."""
    network, resolution = calibration.network, calibration.resolution
    for _ in range(4):
        resolution *= count / effective_count(network.strength, leiden(network, resolution, seed=rng))
    return replace(calibration, resolution=resolution, refines=False)
