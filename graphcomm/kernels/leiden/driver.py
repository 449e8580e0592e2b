"""The level loop: move, refine, aggregate, and on the way back down move again."""

import numpy as np

from graphcomm.data.ids import as_partition
from graphcomm.kernels.leiden.aggregation import aggregate, renumber
from graphcomm.kernels.leiden.components import split_disconnected
from graphcomm.kernels.leiden.moving import NO_INERTIA, Level, Mover
from graphcomm.kernels.network import Network

# Moving stops once a sweep adds less than this to modularity.
TOLERANCE = 2e-4
# From scratch, it also stops at this share of the level's gain so far. Later passes do the rest for less.
HASTE, FIRST_HASTE = 0.05, 0.3
# Communities are fragments while chance explains less than this share of what they gained.
FRAGMENTS = 0.1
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
    mover, level = _prepare(network, resolution, seed, inertia)
    if rounds is None:
        rounds = min(max(SPARE_WORK // network.size, 1), MAX_ROUNDS)
    for done in range(rounds):
        if start is None and not done:
            _first_round(mover, level, labels)
        elif not _round(mover, level, labels):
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
    mover, level = _prepare(network, resolution, seed, inertia)
    mover.move(level, labels, keep_count=keep_count)
    renumber(labels)
    return labels


def _first_round(mover: Mover, level: Level, labels: np.ndarray) -> None:
    """A round from scratch, which starts with a few quick sweeps.

    In a large sparse graph these leave fragments of communities, which serve as parts without refinement.
    In a dense one, or through large groups, they already shape the final communities, and a mistake
    there would last.
    """
    gain = mover.move(level, labels, haste=FIRST_HASTE)
    count = renumber(labels)
    masses = np.bincount(labels, level.network.strength)
    if (masses * masses).sum() / 2 < FRAGMENTS * gain and not level.network.has_groups:
        _climb(mover, level, labels, labels.copy(), np.arange(count, dtype=np.int32), HASTE)
    else:
        _round(mover, level, labels, HASTE, gain)


def _round(mover: Mover, level: Level, labels: np.ndarray, haste: float = 0.0, gain: float = 0.0) -> float:
    """Improve `labels`, in place, on this level and on all above it. Returns `gain` plus what that adds."""
    n_nodes = len(labels)
    gain = mover.move(level, labels, haste=haste, gain=gain)
    if (count := renumber(labels)) == n_nodes:
        return gain
    parts = mover.refine(level, labels)
    n_parts = renumber(parts)
    if n_nodes - n_parts < LEAST_PROGRESS * (n_nodes - count):
        parts, n_parts = labels.copy(), count
    coarse_labels = np.empty(n_parts, np.int32)
    coarse_labels[parts] = labels
    return gain + _climb(mover, level, labels, parts, coarse_labels, haste)


def _climb(
    mover: Mover, level: Level, labels: np.ndarray, parts: np.ndarray, coarse_labels: np.ndarray, haste: float
) -> float:
    """Run a round on the network of `parts`, then bring its labels down and move single nodes again."""
    inertia = np.bincount(parts, level.inertia) if len(level.inertia) else NO_INERTIA
    gain = _round(mover, mover.level(aggregate(level.network, parts), inertia), coarse_labels, haste)
    coarse_labels.take(parts, out=labels, mode="clip")
    if haste or gain > mover.tolerance:
        gain += mover.move(level, labels)
        renumber(labels)
    return gain


def _prepare(
    network: Network, resolution: float | np.ndarray, seed: Seed, inertia: float
) -> tuple[Mover, Level]:
    total = network.strength.sum()
    # Masses are such that the product of two is the weight expected between their nodes.
    masses = network.strength * np.sqrt(resolution / total)
    mover = Mover(network, np.random.default_rng(seed), float(TOLERANCE * total / 2))
    resistance = inertia * network.strength if inertia else NO_INERTIA
    return mover, mover.level(network._replace(strength=masses), resistance)
