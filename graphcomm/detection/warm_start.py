"""How a run goes on from an earlier one. This is the only place that knows that there was one.

A method sees no more than labels to start from, and a calibration that may be the earlier run's.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from graphcomm.data.ids import as_partition
from graphcomm.data.lasting import EarlierIds
from graphcomm.detection.fingerprint import Fingerprint, partition_digest
from graphcomm.inference.consensus import calibrate, find_consensus
from graphcomm.inference.problem import Calibration, Problem, Solution
from graphcomm.kernels.quality import Fit
from graphcomm.methods import Method

# An earlier calibration holds while the graph's size stays within this factor of what it was, and its
# modularity above this share.
SAME_SIZE, SAME_FIT = 1.25, 0.95
# A start is given up if a search from scratch finds this much more modularity.
LAG = 0.01
_CARRIED = ("resolution", "on_plateau", "view_resolutions", "trust")

Stored = dict[str, Any]


def solve_from(
    earlier: EarlierIds | None, problem: Problem, method: Method, now: Fingerprint
) -> tuple[Solution, Stored | None]:
    """Solve `problem`, from the `earlier` ids if there are any. Also returns what the next run needs."""
    rng, calibration, stored, is_unchanged = np.random.default_rng(problem.seed), None, None, False
    if (
        earlier is not None
        and method.takes_start
        and (start := earlier.start()[problem.positions]).max() >= 0
    ):
        problem = replace(problem, start=start, view_starts=_view_starts(earlier, problem))
        then = Fingerprint.parse(earlier.fingerprint)
        if then is not None and then.settings == now.settings:
            is_unchanged = (then.graph, then.partition) == (now.graph, partition_digest(start))
            calibration = _if_it_holds(then.calibration, problem, is_unchanged)
            stored = then.calibration if calibration else None
    calibration = calibration or calibrate(problem, rng)
    if is_unchanged:
        solution = _as_it_was(problem, method, calibration, rng)
    elif problem.start is not None and not stored and method.is_consensus:
        solution = _unless_it_lags(problem, method, calibration, rng)
    else:
        solution = method.solve(problem, calibration, rng)
    if not method.takes_start or (problem.view_weights is not None and problem.resolution is not None):
        return solution, None
    carried = {name: getattr(solution.calibration, name) for name in _CARRIED}
    return solution, (stored or _state(problem, solution)) | carried


def _view_starts(earlier: EarlierIds, problem: Problem) -> dict[str, np.ndarray]:
    starts = {
        name: earlier.view_start(name, problem.positions[view.nodes])
        for name, view in zip(problem.names, problem.views, strict=True)
    }
    return {name: start for name, start in starts.items() if start is not None}


def _state(problem: Problem, solution: Solution) -> Stored:
    """The weights by name, and what tells a later run whether they still hold."""
    return {
        "weights": dict(zip(problem.names, solution.calibration.weights.tolist(), strict=True)),
        "modularity": _modularity(solution.calibration, solution.labels),
        "n_edges": problem.n_edges,
    }


def _if_it_holds(stored: Stored | None, problem: Problem, is_unchanged: bool) -> Calibration | None:
    if stored is None or problem.start is None:
        return None
    stack, known = problem.stack, stored["weights"]
    is_new = np.array([name not in known for name in problem.names])
    if (
        not 1 / SAME_SIZE < problem.n_edges / stored["n_edges"] < SAME_SIZE
        or stack.totals[is_new].sum() > (1 - SAME_FIT) * stack.totals.sum()
    ):
        return None
    if problem.view_weights is None:
        usual = float(np.median(list(known.values())))
        weights = np.array([known.get(name, usual) for name in problem.names])
    else:
        weights = stack.from_input_scale(problem.view_weights)
    calibration = Calibration(weights, stack.mix(weights), **{name: stored[name] for name in _CARRIED})
    fits = is_unchanged or _modularity(calibration, problem.start) >= SAME_FIT * stored["modularity"]
    return calibration if fits else None


def _as_it_was(
    problem: Problem, method: Method, calibration: Calibration, rng: np.random.Generator
) -> Solution:
    """The start is this very problem's solution. The method runs only for what was not stored."""
    assert problem.start is not None
    labels, stored = as_partition(problem.start), problem.view_starts
    if method.is_consensus and not method.partitions_views:
        return Solution(labels, calibration)
    if method.partitions_views and len(stored) == len(problem.names):
        return Solution(labels, calibration, [as_partition(stored[name]) for name in problem.names])
    solution = method.solve(problem, calibration, rng)
    view_labels = solution.view_labels and [
        as_partition(stored.get(name, found))
        for name, found in zip(problem.names, solution.view_labels, strict=True)
    ]
    return replace(solution, labels=labels, view_labels=view_labels)


def _unless_it_lags(
    problem: Problem, method: Method, calibration: Calibration, rng: np.random.Generator
) -> Solution:
    """Nothing vouches for this start, so it has to keep up with a search from scratch."""
    fresh = method.solve(replace(problem, start=None), calibration, rng)
    learned = fresh.calibration
    warm = find_consensus(problem, learned, rng).labels
    lag = _modularity(learned, fresh.labels, learned.resolution) - _modularity(
        learned, warm, learned.resolution
    )
    return replace(fresh, labels=warm) if lag < LAG else fresh


def _modularity(calibration: Calibration, labels: np.ndarray, resolution: float = 1.0) -> float:
    return float(Fit.of(calibration.network, as_partition(labels)).modularity(resolution))
