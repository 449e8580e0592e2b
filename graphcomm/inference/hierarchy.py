"""Nested partitions above and below a given one."""

from collections.abc import Iterator

import numpy as np

from graphcomm.inference.resolution import LOWEST, STEP
from graphcomm.kernels.leiden import aggregate, leiden
from graphcomm.kernels.network import Network
from graphcomm.kernels.quality import effective_count
from graphcomm.kernels.subgraphs import inside

# Each community is split as a graph of its own at these resolutions, one after the other.
FINER = (1 / STEP, 1.0)
# At most this many coarser levels are spread evenly, and differ by at least this factor in their counts.
MAX_COARSER, LEAST_RATIO = 5, 1.15


def finer(network: Network, labels: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Ever finer partitions, each of which splits the one before."""
    for resolution in FINER:
        network = inside(network, labels)
        parts = leiden(network, resolution, blocks=labels, seed=rng)
        if labels.max() < parts.max() < len(parts) - 1:
            labels = parts
            yield labels


def coarser(network: Network, labels: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Ever coarser partitions, each of which merges the one before, short of one that holds nearly all."""
    last = resolution = effective_count(network.strength, labels)
    ratio = max((last / 2) ** (1 / MAX_COARSER), LEAST_RATIO)
    network = aggregate(network, labels)
    while (resolution := resolution / STEP) > LOWEST and len(network.indices) + len(network.groups.members):
        merged = leiden(network, resolution, seed=rng)
        if (count := effective_count(network.strength, merged)) < LEAST_RATIO:
            return
        if count * ratio <= last:
            labels, network, last = merged[labels], aggregate(network, merged), count
            yield labels
