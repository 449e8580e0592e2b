"""Partitions into a given number of communities.

No one route wins everywhere. A search over the resolution does best on sparse graphs and spectral
clustering on dense ones, so both are tried, and the likelier partition is kept.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import triu

from graphcomm.data.ids import as_partition, compact, number_by_size
from graphcomm.kernels.leiden import Seed, aggregate, leiden, polish, split_disconnected
from graphcomm.kernels.network import Network
from graphcomm.kernels.quality import Fit, effective_count, likelihood
from graphcomm.kernels.spectral import MAX_DIMENSIONS, spectral_clustering

# What has less than this share of an average community's nodes and strength is no community of its own.
SMALL_SHARE = 0.1
# Searches are repeated while they take less work than this, in entries.
SPARE_WORK, MAX_SEARCHES = 4_000_000, 6
BISECTIONS = 6
# Of the spectral candidate: between the usual 1, which blurs large groups, and 0, which follows small chains.
REGULARISATION = 0.5


def partition_into(
    network: Network,
    count: int,
    seed: Seed,
    *,
    hints: Sequence[np.ndarray] = (),
    thorough: bool = True,
    resolution: float | None = None,
) -> tuple[np.ndarray, float]:
    """Labels for exactly `count` communities, and the resolution at which to move their nodes.

    `hints` are partitions of any count that are worth a try. Unless `thorough`, one search is all.
    `resolution` is what `resolution_for` gave, if it was asked.
    """
    if count == 1 or count >= network.n_nodes or not network.strength.any():
        return np.minimum(np.arange(network.n_nodes, dtype=np.int32), count - 1), 1.0
    rng = np.random.default_rng(seed)
    main = outside_small_components(network, count)
    core = network if len(main) == network.n_nodes else network.restricted(main)
    if resolution is None:
        resolution, found = _search(core, count, rng)
    else:
        resolution *= core.strength.sum() / network.strength.sum()
        found = leiden(core, resolution, seed=rng)
    candidates = [found, *(hint[main] for hint in hints)]
    if thorough:
        searches = min(SPARE_WORK // core.size, MAX_SEARCHES)
        candidates += [leiden(core, resolution, seed=rng) for _ in range(searches - 1)]
        if count <= MAX_DIMENSIONS:
            candidates.append(spectral_clustering(core, count, int(rng.integers(2**31)), REGULARISATION))
    finished = [to_count(core, labels, count, rng, resolution=resolution) for labels in candidates]
    best = max(finished, key=lambda labels: likelihood(core, labels))
    if thorough:
        # The resolution that forms this many communities also pushes nodes toward the small ones, so the
        # last moves are made at half of it.
        resolution /= 2
        best = polish(core, resolution, best, seed=rng, keep_count=True)
    return with_small_components(best, main, network.n_nodes), resolution


def resolution_for(network: Network, count: int, rng: np.random.Generator) -> float:
    """About the lowest resolution that gives `count` communities, not counting the small components."""
    if count == 1 or count >= network.n_nodes or not network.strength.any():
        return 1.0
    core = network.restricted(outside_small_components(network, count))
    return _search(core, count, rng)[0] * network.strength.sum() / (core.strength.sum() or 1)


def outside_small_components(network: Network, count: int) -> np.ndarray:
    """The nodes outside the small components, which must not use up the count."""
    component = split_disconnected(network, np.zeros(network.n_nodes, np.int32))
    shares = _shares(network, component)
    main = np.flatnonzero((shares >= SMALL_SHARE * min(1 / count, shares.max()))[component])
    return main if len(main) >= 2 * count else np.arange(network.n_nodes)


def with_small_components(labels: np.ndarray, main: np.ndarray, n_nodes: int) -> np.ndarray:
    """Labels for all nodes. Small components have no link to follow, and join the smallest community."""
    every = np.full(n_nodes, np.bincount(labels).argmin(), np.int32)
    every[main] = labels
    return every


def sizeable(network: Network, labels: np.ndarray) -> np.ndarray:
    """Per community, whether it is of some size beside the effective number of communities."""
    shares = _shares(network, labels)
    return shares >= SMALL_SHARE * (shares * shares).sum() / shares.sum()


def _shares(network: Network, labels: np.ndarray) -> np.ndarray:
    """Each community's share of the nodes or of the strength, whichever is larger."""
    by_strength = np.bincount(labels, network.strength) / (network.strength.sum() or 1)
    return np.maximum(np.bincount(labels) / len(labels), by_strength)


def _search(network: Network, count: int, rng: np.random.Generator) -> tuple[float, np.ndarray]:
    """About the lowest resolution that gives `count` sizeable communities, and its partition."""
    low, high, found, resolution, bisections = 0.0, np.inf, None, 1.0, 0
    while True:
        labels = leiden(network, resolution, seed=rng)
        n_found = int(np.count_nonzero(_shares(network, labels) >= SMALL_SHARE / count))
        is_shattered = labels.max() >= 4 * count + network.n_nodes // 4 or resolution > 1e7
        # Communities that are all too small to count are too many, not too few.
        if n_found >= count or is_shattered or effective_count(network.strength, labels) >= count:
            high, found = resolution, labels
        else:
            low = resolution
        if found is None:
            resolution *= max(2, count / max(n_found, 1) / 2)
        elif n_found == count or high < 1.2 * low or (bisections := bisections + 1) > BISECTIONS:
            return high, found
        else:
            resolution = (low * high) ** 0.5 if low else high / 2


def to_count(
    network: Network,
    labels: np.ndarray,
    count: int,
    seed: Seed = 0,
    *,
    resolution: float | None = None,
    inertia: float = 0.0,
) -> np.ndarray:
    """`labels`, merged or split to exactly `count` communities and then improved node by node.

    `resolution` defaults to the one that the planted-partition model asks for.
    """
    labels = exact_count(network, labels, count, resolution or 1.0)
    if not network.strength.any():
        return labels
    resolution = resolution or float(Fit.of(network, labels).resolution)
    return polish(network, resolution, labels, seed=seed, keep_count=True, inertia=inertia)


def exact_count(network: Network, labels: np.ndarray, count: int, resolution: float = 1.0) -> np.ndarray:
    """`labels` (-1 for a node alone) with communities merged or split until there are `count`."""
    labels = as_partition(labels)
    count = min(count, len(labels))
    while labels.max() + 1 < count:
        labels = _split_largest(network, labels, count)
    coarse = aggregate(network, labels) if labels.max() + 1 > count else network
    while labels.max() + 1 > count:
        joined = _merge_some(coarse, count, resolution)
        labels, coarse = joined[labels], aggregate(coarse, joined)
    return labels


def _split_largest(network: Network, labels: np.ndarray, count: int) -> np.ndarray:
    """Cut up the largest community, at the first resolution that does."""
    labels = number_by_size(labels).astype(np.int32)
    members = np.flatnonzero(labels == 0)
    inner = network.restricted(members)
    parts = np.arange(len(members), dtype=np.int32)
    for resolution in (1, 2, 4, 16, 256):
        if (trial := leiden(inner, resolution)).max():
            parts = trial
            break
    labels[members] = np.where(parts, parts + labels.max(), 0)
    return labels


def _merge_some(network: Network, count: int, resolution: float) -> np.ndarray:
    """Labels that join some pairs of nodes: those that cost least modularity, and none twice."""
    strength, n_nodes = network.strength, network.n_nodes
    pairs = network.pairs()
    if network.has_groups and n_nodes <= 1_000:
        groups = network.groups.matrix()
        pairs = pairs + groups.T @ groups
    linked = triu(pairs, 1, format="coo")
    # Of unlinked nodes, the weakest are cheapest to join.
    weakest = np.argsort(strength, kind="stable")[: n_nodes // 2 * 2].reshape(-1, 2)
    first, second = np.append(linked.row, weakest[:, 0]), np.append(linked.col, weakest[:, 1])
    link = np.append(linked.data, np.zeros(len(weakest)))
    gain = link - resolution * strength[first] * strength[second] / (strength.sum() or 1)
    allowed, labels, taken = -(-(n_nodes - count) // 4), np.arange(n_nodes, dtype=np.int32), set()
    best = np.argsort(-gain, kind="stable")[: 8 * allowed]
    for one, other in zip(first[best].tolist(), second[best].tolist(), strict=True):
        if strength[one] < strength[other]:
            one, other = other, one
        # A large community may take in several small ones at once, or a star would need a round per leaf.
        if labels[one] == one and other not in taken and allowed:
            labels[other] = one
            taken |= {one, other}
            allowed -= 1
    return compact(labels, n_nodes)[1]
