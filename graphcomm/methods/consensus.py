"""One partition of the weighted sum of the views, with whatever the user left open learned first."""

from dataclasses import dataclass, replace

import numpy as np

from graphcomm.engine.constraints import honour
from graphcomm.engine.count import partition_into, to_count
from graphcomm.engine.learning.resolution import learn_resolution
from graphcomm.engine.learning.weights import learn_weights, tempered
from graphcomm.engine.leiden import leiden, split_disconnected
from graphcomm.engine.network import Network
from graphcomm.engine.posterior import likeliest_labels
from graphcomm.engine.quality import Fit
from graphcomm.methods.problem import Calibration, Problem, Solution
from graphcomm.model.ids import as_partition

# From a warm start, a node or part of a community moves only to gain this share of its strength.
INERTIA = 0.05
# An earlier calibration holds while the graph's size stays within this factor of what it was, and its
# modularity above this share.
SAME_SIZE, SAME_FIT = 1.25, 0.95
# A warm start is given up if a search from scratch finds this much more modularity.
LAG = 0.01


@dataclass(frozen=True, eq=False)
class Weighted:
    """The views' weights for `Stack.mix`, the network that they give, and the scale to partition it at."""

    weights: np.ndarray
    network: Network
    resolution: float
    on_plateau: bool = False
    hint: np.ndarray | None = None  # A partition that was found on the way.
    kept: Calibration | None = None  # The earlier calibration, if it still holds.


def find_consensus(problem: Problem) -> Solution:
    """Leiden on the weighted views, honouring the count, the constraints and the start."""
    rng = np.random.default_rng(problem.seed)
    return partition(problem, weigh(problem, rng), rng)


def weigh(problem: Problem, rng: np.random.Generator) -> Weighted:
    """Settle the view weights and the resolution: as given, as last time, or by learning them."""
    stack, resolution = problem.stack, problem.resolution
    if problem.view_weights is not None:
        weights, hint = stack.from_input_scale(problem.view_weights), None
        if resolution is not None:
            return Weighted(weights, stack.mix(weights), resolution)
    if kept := _as_last_time(problem):
        return kept
    if problem.view_weights is None:
        weights, hint = learn_weights(stack, rng)
    network = stack.mix(weights)
    scale = learn_resolution(network, hint, rng)
    if problem.view_weights is None and not scale.on_plateau:
        weights = tempered(weights)
        network = stack.mix(weights)
    if resolution is not None:
        return Weighted(weights, network, resolution, hint=hint)
    return Weighted(weights, network, scale.resolution, scale.on_plateau, scale.labels)


def _as_last_time(problem: Problem) -> Weighted | None:
    earlier, stack = problem.calibration, problem.stack
    if earlier is None or problem.start is None:
        return None
    is_known = np.array([name in earlier.weights for name in problem.names])
    if (
        not 1 / SAME_SIZE < problem.n_edges / earlier.n_edges < SAME_SIZE
        or stack.totals[~is_known].sum() > (1 - SAME_FIT) * stack.totals.sum()
    ):
        return None
    if problem.view_weights is None:
        usual = float(np.median(list(earlier.weights.values())))
        weights = np.array([earlier.weights.get(name, usual) for name in problem.names])
    else:
        weights = stack.from_input_scale(problem.view_weights)
    network = stack.mix(weights)
    if (
        not problem.settled
        and _modularity(network, as_partition(problem.start)) < SAME_FIT * earlier.modularity
    ):
        return None
    return Weighted(weights, network, earlier.resolution, earlier.on_plateau, kept=earlier)


def partition(problem: Problem, weighted: Weighted, rng: np.random.Generator) -> Solution:
    """The consensus at these weights, and the calibration that a later run can go on with."""
    network, count, resolution = weighted.network, problem.n_communities, weighted.resolution
    if problem.settled and problem.start is not None:
        labels = as_partition(problem.start)
    else:
        labels, resolution = _search(problem, weighted, rng)
        labels = honour(problem.constraints, network, labels, count, resolution=resolution, seed=rng)
    calibration = weighted.kept
    if calibration is None and (problem.view_weights is None or problem.resolution is None):
        weights = dict(zip(problem.names, weighted.weights.tolist(), strict=True))
        fit = _modularity(network, labels)
        calibration = Calibration(weights, resolution, weighted.on_plateau, fit, problem.n_edges)
    return Solution(
        labels=labels,
        view_weights=weighted.weights,
        resolution=resolution,
        calibration=calibration,
        network=network,
    )


def _search(problem: Problem, weighted: Weighted, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    if problem.start is None:
        return _from_scratch(problem, weighted, rng)
    if weighted.kept:
        return _from_start(problem, weighted, problem.start, rng), weighted.resolution
    # Nothing vouches for this start, so it has to keep up with a search from scratch.
    fresh, resolution = _from_scratch(problem, weighted, rng)
    warm = _from_start(problem, replace(weighted, resolution=resolution), problem.start, rng)
    lag = _modularity(weighted.network, fresh, resolution) - _modularity(weighted.network, warm, resolution)
    return (warm if lag < LAG else fresh), resolution


def _from_scratch(problem: Problem, weighted: Weighted, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    network = weighted.network
    if problem.n_communities is not None:
        hints = [] if weighted.hint is None else [weighted.hint]
        return partition_into(network, problem.n_communities, rng, hints=hints)
    labels = weighted.hint
    # On a plateau the search that found it has already settled the communities. A large graph saves a run.
    if labels is None or not weighted.on_plateau or network.is_small:
        labels = leiden(network, weighted.resolution, start=labels, seed=rng)
    return _finished(weighted, labels), weighted.resolution


def _from_start(
    problem: Problem, weighted: Weighted, start: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    network, resolution = weighted.network, weighted.resolution
    if problem.n_communities is not None:
        return to_count(network, start, problem.n_communities, rng, resolution=resolution, inertia=INERTIA)
    labels = leiden(network, resolution, start=start, seed=rng, inertia=INERTIA)
    return _finished(weighted, labels)


def _finished(weighted: Weighted, labels: np.ndarray) -> np.ndarray:
    """Where the planted-partition model fits, it places single nodes better than modularity does."""
    if not weighted.on_plateau:
        return labels
    return split_disconnected(weighted.network, likeliest_labels(weighted.network, labels))


def _modularity(network: Network, labels: np.ndarray, resolution: float = 1.0) -> float:
    return float(Fit.of(network, labels).modularity(resolution))
