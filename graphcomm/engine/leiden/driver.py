"""The level loop: move, refine, aggregate, and on the way back down move again."""

import numpy as np

from graphcomm.engine.leiden.aggregation import aggregate
from graphcomm.engine.leiden.components import split_disconnected
from graphcomm.engine.leiden.moving import Mover
from graphcomm.engine.network import Network
from graphcomm.model.ids import as_partition, compact

import os
T1=float(os.environ.get("T1",1e-2)); T2=float(os.environ.get("T2",1e-4)); PL=int(os.environ.get("PL",1))
SMALL_NETWORK = 50_000


def leiden(
    network: Network,
    resolution: float | np.ndarray = 1.0,
    *,
    start: np.ndarray | None = None,
    seed: int | np.random.Generator = 0,
    rounds: int = 1,
    inertia: float = 0.0,
) -> np.ndarray:
    """Connected communities of high modularity, as int32 labels from 0."""
    rng = np.random.default_rng(seed)
    labels = np.arange(network.n_nodes, dtype=np.int32) if start is None else as_partition(start)
    weight = network.strength.sum() / 2
    if not weight:
        return labels
    mover = Mover(_with_masses(network, resolution), rng)
    for _ in range(rounds):
        labels = _descend(mover, labels, weight, inertia, T1 if start is None else T2)
    return split_disconnected(network, labels)


def polish(network, resolution, labels, *, seed=0, inertia=0.0):
    labels = labels.copy()
    Mover(_with_masses(network, resolution), np.random.default_rng(seed)).move(labels, T2 * network.strength.sum() / 2, inertia, settled=True)
    return compact(labels, len(labels))[1]


def _descend(mover: Mover, labels: np.ndarray, weight: float, inertia: float, tol) -> np.ndarray:
    n_nodes = len(labels)
    mover.move(labels, tol * weight, inertia)
    communities, labels = compact(labels, n_nodes)
    if len(communities) == n_nodes:
        return labels
    founders, parts = compact(mover.refine(labels), n_nodes)
    if len(founders) > 0.8 * n_nodes:
        parts, coarse_labels = labels, np.arange(len(communities), dtype=np.int32)
    else:
        coarse_labels = labels[founders]
    coarse = Mover(aggregate(mover.network, parts), mover.rng)
    labels = _descend(coarse, coarse_labels, weight, inertia, max(tol / 10, T2))[parts]
    if PL: mover.move(labels, T2 * weight, inertia, settled=True)
    return compact(labels, n_nodes)[1]


def _with_masses(network: Network, resolution: float | np.ndarray) -> Network:
    """Scale strengths so that the product of two is the weight expected between their nodes."""
    return network._replace(strength=network.strength * np.sqrt(resolution / network.strength.sum()))
