"""The main partition of the weighted sum of the views."""

from dataclasses import replace
from functools import reduce

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.ids import as_partition, intersection
from graphcomm.inference.count import partition_into, to_count
from graphcomm.inference.objective import optimise
from graphcomm.inference.posterior import likeliest_labels
from graphcomm.inference.problem import Calibration, Problem, Solution
from graphcomm.inference.splitting import INERTIA, split_communities
from graphcomm.kernels.leiden import aggregate, leiden, split_disconnected
from graphcomm.kernels.network import side_by_side

# A search is repeated while that takes less work than this, and at most so often.
SPARE_WORK, MAX_REPLICATES = 1_600_000, 8


def find_consensus(problem: Problem, calibration: Calibration, rng: np.random.Generator) -> Solution:
    """Leiden on the weighted views, from the problem's start if it has one, and to its count."""
    network, resolution, count = calibration.network, calibration.resolution, problem.n_communities
    start, hint = problem.start, calibration.fold_labels
    hint = None if hint is None else as_partition(hint[: network.n_nodes])
    if count is not None:
        if start is None:
            labels, resolution = partition_into(
                network,
                count,
                rng,
                hints=[] if hint is None else [hint],
                resolution=None if hint is None else resolution,
            )
        else:
            labels = to_count(network, start, count, rng, resolution=resolution, inertia=INERTIA)
        return Solution(labels, replace(calibration, resolution=resolution, refines=False))
    if start is not None:
        labels = optimise(problem.objective, network, resolution, start=start, seed=rng, inertia=INERTIA)
        labels = refined(calibration, labels, rng, start)
        is_unheld = (network.strength == 0) & (problem.stack.network.strength > 0)
        return Solution(_left_in_place(labels, as_partition(start), is_unheld), calibration)
    if calibration.refines:
        calibration = with_replicates(calibration, problem.seed)
        hint = hint if calibration.replicates is None else _on_core_groups(calibration, rng)
    labels = optimise(
        problem.objective, network, resolution, start=hint if problem.resolution is None else None, seed=rng
    )
    return Solution(refined(calibration, labels, rng), calibration)


def refined(
    calibration: Calibration, labels: np.ndarray, rng: np.random.Generator, start: np.ndarray | None = None
) -> np.ndarray:
    """Leiden's `labels` with clear groups split off, and each node in its likeliest community."""
    if not calibration.refines:
        return labels
    network = calibration.network
    labels = split_communities(network, labels, rng, start=start)
    return split_disconnected(network, likeliest_labels(network, labels))


def _left_in_place(labels: np.ndarray, start: np.ndarray, is_unheld: np.ndarray) -> np.ndarray:
    """A node that only noise holds has no reason to move, and stays with most of its earlier community."""
    if not is_unheld.any():
        return labels
    votes = csr_array((1 + len(labels) * ~is_unheld, (start, labels)))
    return as_partition(np.where(is_unheld, votes.argmax(axis=1)[start], labels))


def with_replicates(calibration: Calibration, seed: int) -> Calibration:
    """With the partitions of several independent searches, if the graph is small enough to afford them."""
    network = calibration.network
    count = min(SPARE_WORK // network.size, MAX_REPLICATES)
    if count < 2 or calibration.replicates is not None:
        return calibration
    copies, blocks = side_by_side([network] * count), np.repeat(np.arange(count), network.n_nodes)
    rng = np.random.default_rng([seed, 1])
    labels = leiden(copies, calibration.resolution, blocks=blocks, seed=rng)
    labels = split_communities(copies, labels, rng, blocks=blocks)
    return replace(calibration, replicates=np.array(list(map(as_partition, np.split(labels, count)))))


def _on_core_groups(calibration: Calibration, rng: np.random.Generator) -> np.ndarray:
    """Leiden on the sets that no replicate splits (Ovelgönne and Geyer-Schulz 2013). It varies far less."""
    assert calibration.replicates is not None
    cores = reduce(intersection, calibration.replicates)
    return leiden(aggregate(calibration.network, cores), calibration.resolution, seed=rng, rounds=3)[cores]
