"""Nested partitions above and below a given one."""

from collections.abc import Iterator

import numpy as np

from graphcomm.kernels.leiden import aggregate, leiden
from graphcomm.kernels.network import Groups, Network, row_numbers
from graphcomm.kernels.quality import Fit

# Levels are sought at resolutions this factor apart, and at most this many are kept each way.
STEP, MAX_LEVELS, MAX_STEPS = 3.0, 2, 8


def finer(network: Network, labels: np.ndarray, resolution: float, seed: int) -> Iterator[np.ndarray]:
    """Ever finer partitions, each of which splits the one before, short of single nodes."""
    found = 0
    for _ in range(MAX_STEPS if network.strength.any() else 0):
        # Where the model asks for more than a step, the resolutions in between would split little.
        resolution = max(resolution * STEP, float(Fit.of(network, labels).resolution))
        parts = leiden(_inside(network, labels), resolution, seed=seed)
        if parts.max() + 1 == len(parts) or found == MAX_LEVELS:
            return
        if parts.max() > labels.max():
            labels, found = parts, found + 1
            yield labels


def coarser(network: Network, labels: np.ndarray, resolution: float, seed: int) -> Iterator[np.ndarray]:
    """Ever coarser partitions, each of which merges the one before, short of a single community.

    Above resolution 1, the first is that of plain modularity.
    """
    found, network = 0, aggregate(network, labels)
    for _ in range(MAX_STEPS):
        resolution = 1.0 if resolution > 1.25 else resolution / np.sqrt(STEP)
        merged = leiden(network, resolution, seed=seed)
        if not merged.max() or found == MAX_LEVELS:
            return
        if merged.max() + 1 < len(merged):
            labels, network, found = merged[labels], aggregate(network, merged), found + 1
            yield labels


def _inside(network: Network, labels: np.ndarray) -> Network:
    """The network without the links between communities. Nodes keep their strength."""
    weights = network.weights * (labels[row_numbers(network.indptr)] == labels[network.indices])
    if not network.has_groups:
        return network._replace(weights=weights)
    groups = network.groups.matrix().tocoo()
    cells, cell = np.unique((groups.row.astype(np.int64) << 32) | labels[groups.col], return_inverse=True)
    cut = type(groups)((groups.data, (cell, groups.col)), shape=(len(cells), network.n_nodes))
    return network._replace(weights=weights, groups=Groups.of(cut.tocsr()))
