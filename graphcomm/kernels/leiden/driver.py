"""The level loop: move, refine, aggregate, and on the way back down move again."""

import numpy as np

from graphcomm.data.ids import as_partition, compact
from graphcomm.kernels.leiden.aggregation import aggregate
from graphcomm.kernels.leiden.components import split_disconnected
from graphcomm.kernels.leiden.moving import NO_INERTIA, Mover
from graphcomm.kernels.network import Network

# Moving stops once a sweep adds less than this to modularity. From scratch it starts out coarse, since
# the next level does the remaining work for less, and tightens tenfold per level.
FIRST_TOLERANCE, TOLERANCE = 0.1, 2e-4
# Where refinement goes less than this share of the way from nodes to communities, the level is skipped.
LEAST_PROGRESS = 0.2
# Rounds are repeated while they take less work than this, in entries: on a small graph they cost nothing.
SPARE_WORK, MAX_ROUNDS = 200_000, 3

Seed = int | np.random.Generator


def leiden(
    network: Network,
    resolution: float | np.ndarray = 1.0,
    *,
    blocks: np.ndarray | None = None,
    start: np.ndarray | None = None,
    seed: Seed = 0,
    rounds: int | None = None,
    inertia: float = 0.0,
) -> np.ndarray:
    """Connected communities of high modularity, as int32 labels from 0.

    Refinement is greedy and does not test how well a part is connected, so of the published
    guarantees only connectedness is kept. Each round takes time linear in the edges.

    Args:
        network: The graph.
        resolution: Higher gives smaller communities. With `blocks`, there may be one for each.
        blocks: For separate graphs side by side, the graph of each node. Each has its own null model.
        start: Labels to start from, with -1 for a node that starts alone.
        seed: Decides the order in which nodes are visited.
        rounds: How often to run, each time from the last result; by default more on small graphs.
        inertia: The share of its strength that a node, or a part of a community, must gain to move.
    """
    labels = np.arange(network.n_nodes, dtype=np.int32) if start is None else as_partition(start)
    weight = network.strength.sum() / 2
    if not weight:
        return split_disconnected(network, labels)
    if blocks is not None:
        totals = np.bincount(blocks, network.strength)
        resolution = (resolution * 2 * weight / np.where(totals > 0, totals, 1))[blocks]
    mover = _mover(network, resolution, seed, inertia)
    if rounds is None:
        rounds = min(max(SPARE_WORK // (mover.work_per_node * network.n_nodes), 1), MAX_ROUNDS)
    for done in range(rounds):
        first_tolerance = FIRST_TOLERANCE if start is None and not done else TOLERANCE
        labels, gain = _round(mover, labels, first_tolerance * weight, TOLERANCE * weight)
        if not gain:
            break
    return split_disconnected(network, labels)


def polish(
    network: Network,
    resolution: float,
    labels: np.ndarray,
    *,
    seed: Seed = 0,
    keep_count: bool = False,
    inertia: float = 0.0,
) -> np.ndarray:
    """`labels` after moving single nodes only. With `keep_count`, no community begins or ends."""
    labels = as_partition(labels)
    tolerance = TOLERANCE * network.strength.sum() / 2
    _mover(network, resolution, seed, inertia).move(labels, tolerance, settled=True, keep_count=keep_count)
    return compact(labels, len(labels))[1]


def _round(
    mover: Mover, labels: np.ndarray, tolerance: float, last_tolerance: float
) -> tuple[np.ndarray, float]:
    """Improve `labels` on this level and on all above it. Returns them, and the gain."""
    n_nodes = len(labels)
    gain = mover.move(labels, tolerance, settled=labels.max() < n_nodes // 2)
    communities, labels = compact(labels, n_nodes)
    if len(communities) == n_nodes:
        return labels, gain
    founders, parts = compact(mover.refine(labels), n_nodes)
    if n_nodes - len(founders) >= LEAST_PROGRESS * (n_nodes - len(communities)):
        coarse_labels = labels[founders]
    else:
        parts, coarse_labels = labels, np.arange(len(communities), dtype=np.int32)
    inertia = np.bincount(parts, mover.inertia) if len(mover.inertia) else NO_INERTIA
    coarse = Mover(aggregate(mover.network, parts), mover.rng, inertia)
    coarse_labels, coarse_gain = _round(
        coarse, coarse_labels, max(tolerance / 10, last_tolerance), last_tolerance
    )
    labels = coarse_labels.take(parts)
    if tolerance > last_tolerance or coarse_gain > last_tolerance:
        gain += mover.move(labels, last_tolerance, settled=True)
    return compact(labels, n_nodes)[1], gain + coarse_gain


def _mover(network: Network, resolution: float | np.ndarray, seed: Seed, inertia: float) -> Mover:
    # Masses are such that the product of two is the weight expected between their nodes.
    masses = network.strength * np.sqrt(resolution / network.strength.sum())
    return Mover(
        network._replace(strength=masses),
        np.random.default_rng(seed),
        inertia * network.strength if inertia else NO_INERTIA,
    )
