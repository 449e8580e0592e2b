"""The base partitions of a graph: several weightings of the views, resolutions, seeds and algorithms."""

from dataclasses import replace
from functools import partial

import numpy as np

from graphcomm.engine.constraints import Constraints
from graphcomm.engine.count import partition_into, sizeable, without_crumbs
from graphcomm.engine.runtime import run_all
from graphcomm.engine.spectral import MAX_DIMENSIONS, spectral_clustering
from graphcomm.methods.consensus import partition
from graphcomm.methods.task import Task

# A member multiplies each view's weight and the resolution by up to these factors, or divides by them.
_WEIGHT_RANGE, _RESOLUTION_RANGE = 2.0, 1.4
# Every so many members one is spectral, unless the count is too large for an exact embedding.
_SPECTRAL_EVERY = 5


def graph_pool(task: Task) -> np.ndarray:
    """Partitions × nodes labels. They follow from the graph, the weights and the seed, never from a start."""
    problem = replace(task.problem, start=None, settled=False, constraints=Constraints())
    vars(problem)["stack"] = task.problem.stack
    cold = Task(problem, replace(task.weighted, hint=None))
    return np.array(run_all(partial(_member, cold), range(problem.parameters.n_partitions)))


def _member(task: Task, number: int) -> np.ndarray:
    problem, weighted = task.problem, task.weighted
    rng = np.random.default_rng([problem.seed, number])
    weights = weighted.weights * _WEIGHT_RANGE ** rng.uniform(-1, 1, len(weighted.weights))
    weights *= (weighted.weights @ problem.stack.totals or 1) / (weights @ problem.stack.totals or 1)
    resolution = weighted.resolution * _RESOLUTION_RANGE ** rng.uniform(-1, 1)
    # Above 1, a group of all the nodes falls into singletons. Go there only as far as the graph asked to.
    resolution = min(resolution, max(1.0, weighted.resolution**2))
    network, count = problem.stack.mix(weights), problem.n_communities
    if count:
        labels = partition_into(network, count, rng, thorough=False)[0]
    else:
        labels = partition(problem, replace(weighted, network=network, resolution=resolution), rng).labels
    if number % _SPECTRAL_EVERY == _SPECTRAL_EVERY - 1:
        count = count or int(sizeable(network, labels).sum())
        if 1 < count <= MAX_DIMENSIONS:
            # Small components would each take an eigenvector, so this member casts no vote on them.
            main, labels = without_crumbs(network, count), np.full_like(labels, -1)
            labels[main] = spectral_clustering(network.restricted(main), count, int(rng.integers(2**31)))
    return labels
