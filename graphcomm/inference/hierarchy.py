"""Nested partitions above and below a given one, found afresh or by following an earlier tree."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.ids import as_partition, intersection
from graphcomm.inference.resolution import LOWEST, STEP
from graphcomm.kernels.leiden import aggregate, leiden, polish, split_disconnected
from graphcomm.kernels.network import Network
from graphcomm.kernels.quality import effective_count
from graphcomm.kernels.subgraphs import inside

# Each community is split as a graph of its own at these resolutions, one after the other.
FINER = (1 / STEP, 1.0)
# At most this many coarser levels are spread evenly, and differ by at least this factor in their counts.
MAX_COARSER, LEAST_RATIO = 5, 1.15
# Off the main level, a part of the tree leaves its earlier place only to gain this share of its strength.
FIRM = 0.5


def finer(
    network: Network, labels: np.ndarray, rng: np.random.Generator, earlier: Sequence[np.ndarray] = ()
) -> Iterator[np.ndarray]:
    """Ever finer partitions, each of which splits the one before. They follow any `earlier` ones."""
    for depth, resolution in enumerate(FINER):
        network, start = inside(network, labels), None
        if earlier:
            start = intersection(labels, as_partition(earlier[min(depth, len(earlier) - 1)]))
            start = with_newcomers(network, start, earlier[0] < 0)
        parts = leiden(
            network, resolution, blocks=labels, start=start, seed=rng, inertia=FIRM * bool(earlier)
        )
        if labels.max() < parts.max() < len(parts) - 1:
            labels = parts
            yield labels


def coarser(
    network: Network,
    labels: np.ndarray,
    rng: np.random.Generator,
    given: Sequence[np.ndarray] = (),
    follow: bool = False,
) -> Iterator[np.ndarray]:
    """Ever coarser partitions, each of which merges the one before, short of one that holds nearly all.

    The first are as near to the `given` ones as nesting allows. With `follow`, those are an earlier tree's,
    and are brought up to date.
    """
    ratio = max((effective_count(network.strength, labels) / 2) ** (1 / MAX_COARSER), LEAST_RATIO)
    network = aggregate(network, labels)
    for level in given:
        known = np.flatnonzero(level >= 0)
        votes = csr_array(
            (np.ones(len(known)), (labels[known], level[known])), (network.n_nodes, level.max() + 2)
        )
        merged = np.where(np.diff(votes.indptr) > 0, votes.argmax(axis=1), -1)
        merged = (
            followed(network, merged, rng) if follow else split_disconnected(network, as_partition(merged))
        )
        if merged.max() + 1 < len(merged):
            labels, network = merged[labels], aggregate(network, merged)
            yield labels
    last = resolution = effective_count(network.strength, np.arange(network.n_nodes))
    if follow and given:  # A new top would change the path of every node.
        return
    while (resolution := resolution / STEP) > LOWEST and len(network.indices) + len(network.groups.members):
        merged = leiden(network, resolution, seed=rng)
        if (count := effective_count(network.strength, merged)) < LEAST_RATIO:
            return
        if count * ratio <= last:
            labels, network, last = merged[labels], aggregate(network, merged), count
            yield labels


def followed(network: Network, earlier: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A partition of any scale, after the moves that the edges plainly ask for. -1 marks a new node."""
    if not network.strength.any():
        return as_partition(earlier)
    labels = with_newcomers(network, as_partition(earlier), earlier < 0)
    return split_disconnected(network, polish(network, 1.0, labels, seed=rng, inertia=FIRM))


def with_newcomers(network: Network, labels: np.ndarray, is_new: np.ndarray) -> np.ndarray:
    """New nodes join the community that they have most weight to, however little that gains."""
    new, known = np.flatnonzero(is_new), np.flatnonzero(~is_new)
    members = csr_array((np.ones(len(known)), (known, labels[known])), (len(labels), labels.max() + 1))
    pull, labels = network.pairs()[new] @ members, labels.copy()
    labels[new] = np.where(np.diff(pull.indptr) > 0, pull.argmax(axis=1), labels[new]) if len(new) else []
    return as_partition(labels)
