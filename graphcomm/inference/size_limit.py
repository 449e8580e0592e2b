"""Communities of at most a given size."""

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.ids import as_partition, intersection
from graphcomm.inference.constraints import Constraints
from graphcomm.inference.hierarchy import followed, with_newcomers
from graphcomm.kernels.leiden import aggregate, leiden, split_disconnected
from graphcomm.kernels.network import Network
from graphcomm.kernels.quality import Fit
from graphcomm.kernels.subgraphs import inside

# Earlier communities are kept while they hold this share of what a fresh division would.
AS_GOOD = 0.9
MAX_ROUNDS = 4


def limited(
    network: Network,
    labels: np.ndarray,
    max_size: int,
    constraints: Constraints,
    start: np.ndarray | None,
    rng: np.random.Generator,
) -> list[np.ndarray]:
    """A partition within the size limit, and then the ever coarser ones that it came from, up to `labels`."""
    if np.bincount(labels).max() <= max_size:
        return [labels]
    bundles = constraints.bundles(len(labels))
    levels = _divided(network, labels, max_size, bundles, rng)
    # So that the next run finds nothing to mend.
    levels[0] = _settled(inside(network, labels), levels[0], max_size, constraints, rng)
    if start is not None and constraints.hold(
        earlier := _settled(network, start, max_size, constraints, rng)
    ):
        kept = _divided(network, earlier, max_size, bundles, rng)[0]
        if Fit.of(network, kept).modularity() >= AS_GOOD * Fit.of(network, levels[0]).modularity():
            return [kept, *levels[1:]]
    return levels


def _settled(
    network: Network, start: np.ndarray, max_size: int, constraints: Constraints, rng: np.random.Generator
) -> np.ndarray:
    """`start` after the moves that the edges plainly ask for, where there is room. -1 is a new node."""
    labels = with_newcomers(network, as_partition(start), start < 0)
    for _ in range(MAX_ROUNDS):
        moved = followed(network, labels, rng)
        moved = csr_array((np.ones(len(labels)), (moved, labels))).argmax(axis=1)[
            moved
        ]  # In the old numbering.
        while (is_refused := (moved != labels) & (np.bincount(moved)[moved] > max_size)).any():
            moved = np.where(is_refused, labels, moved)
        if np.array_equal(moved, labels) or not constraints.hold(moved):
            break
        labels = moved
    return as_partition(labels) if constraints else split_disconnected(network, labels)


def _divided(
    network: Network, labels: np.ndarray, max_size: int, bundles: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """Each community that is too large is partitioned as a graph of its own, again and again."""
    sizes, levels = np.bincount(bundles), [labels]
    if len(sizes) < len(labels):
        network = aggregate(network, bundles)
    labels, nodes = labels[np.unique(bundles, return_index=True)[1]].astype(np.int64), np.arange(len(sizes))
    while len(again := np.flatnonzero(np.bincount(labels, sizes)[labels[nodes]] > max_size)):
        nodes, parents = nodes[again], as_partition(labels[nodes[again]])
        network = inside(network.restricted(again), parents)
        parts = leiden(network, blocks=parents, seed=rng)
        is_whole = np.bincount(parts)[parts] == np.bincount(parents)[parents]
        if is_whole.any():
            slices = _slices(parents, network.strength, sizes[nodes], max_size)
            parts = split_disconnected(network, intersection(parts, slices * is_whole))
        labels[nodes] = labels.max() + 1 + parts
        levels.append(as_partition(labels[bundles]))
    return levels[::-1]


def _slices(parents: np.ndarray, strength: np.ndarray, sizes: np.ndarray, max_size: int) -> np.ndarray:
    """A clique or a star has no parts, and is cut into even slices, its strongest nodes first."""
    order, totals = np.lexsort((-strength, parents)), np.bincount(parents, sizes)
    before = np.empty(len(order))
    before[order] = np.cumsum(sizes[order]) - sizes[order]
    before -= (np.cumsum(totals) - totals)[parents]
    slices = (before * np.ceil(totals / max_size)[parents] // totals[parents]).astype(np.int64)
    # A bundle of must-links may reach over a cut, so every community loses at least its last node.
    is_last = before + sizes == totals[parents]
    return np.where(is_last, np.maximum(slices, 1), slices)
