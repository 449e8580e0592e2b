"""The base partitions of a graph: several weightings of the views, resolutions, seeds and algorithms."""

from dataclasses import replace
from functools import partial

import numpy as np

from graphcomm.inference.consensus import refined
from graphcomm.inference.count import outside_small_components, partition_into, sizeable
from graphcomm.inference.problem import Calibration, Problem
from graphcomm.kernels.leiden import leiden
from graphcomm.kernels.runtime import run_all
from graphcomm.kernels.spectral import MAX_DIMENSIONS, spectral_clustering

# A member multiplies each view's weight and the resolution by up to these factors, or divides by them.
_WEIGHT_RANGE, _RESOLUTION_RANGE = 2.0, 1.4
# Every so many members one is spectral, unless the count is too large for an exact embedding.
_SPECTRAL_EVERY = 5


def graph_pool(problem: Problem, calibration: Calibration) -> np.ndarray:
    """Partitions × nodes labels. They follow from the graph, the weights and the seed, never from a start."""
    member = partial(_member, problem, calibration)
    return np.array(run_all(member, range(problem.parameters.n_partitions)))


def _member(problem: Problem, calibration: Calibration, number: int) -> np.ndarray:
    rng = np.random.default_rng([problem.seed, number])
    weights = calibration.weights * _WEIGHT_RANGE ** rng.uniform(-1, 1, len(calibration.weights))
    weights *= (calibration.weights @ problem.stack.totals or 1) / (weights @ problem.stack.totals or 1)
    resolution = calibration.resolution * _RESOLUTION_RANGE ** rng.uniform(-1, 1)
    # Above 1, a group of all the nodes falls into singletons. Go there only as far as the graph asked to.
    resolution = min(resolution, max(1.0, calibration.resolution**2))
    network, count = problem.stack.mix(weights), problem.n_communities
    if count:
        labels = partition_into(network, count, rng, thorough=False)[0]
    else:
        labels = refined(replace(calibration, network=network), leiden(network, resolution, seed=rng), rng)
    if number % _SPECTRAL_EVERY == _SPECTRAL_EVERY - 1:
        count = count or int(sizeable(network, labels).sum())
        if 1 < count <= MAX_DIMENSIONS:
            # Small components would each take an eigenvector, so this member casts no vote on them.
            main, labels = outside_small_components(network, count), np.full_like(labels, -1)
            labels[main] = spectral_clustering(network.restricted(main), count, int(rng.integers(2**31)))
    return labels
