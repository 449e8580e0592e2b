"""Pairs of nodes that must, or must not, share a community."""

from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.ids import as_partition, compact
from graphcomm.errors import InputError
from graphcomm.kernels.leiden import Seed, aggregate, polish, split_disconnected
from graphcomm.kernels.network import Network, indicator
from graphcomm.kernels.runtime import checkpoint

# Steps, per node with a cannot-link, after which the search for a colouring gives up.
PATIENCE, MIN_STEPS = 30, 5_000
# The share of those steps that is taken at random, to get out of a dead end.
WANDER = 0.05


def _no_pairs() -> np.ndarray:
    return np.empty((0, 2), np.int32)


@dataclass(frozen=True, eq=False)
class Constraints:
    """Rows of two node positions each. They must not contradict one another."""

    must_link: np.ndarray = field(default_factory=_no_pairs)
    cannot_link: np.ndarray = field(default_factory=_no_pairs)

    def __bool__(self) -> bool:
        return bool(len(self.must_link) or len(self.cannot_link))

    def hold(self, labels: np.ndarray) -> bool:
        together, apart = labels[self.must_link], labels[self.cannot_link]
        return bool((together[:, 0] == together[:, 1]).all() and (apart[:, 0] != apart[:, 1]).all())

    def bundles(self, n_nodes: int) -> np.ndarray:
        """Labels under which nodes are together only where a chain of must-links joins them."""
        return split_disconnected(Network.of(_linking(self.must_link, n_nodes)), np.zeros(n_nodes, np.int32))

    def among(self, nodes: np.ndarray, n_nodes: int) -> "Constraints":
        """What these constraints imply for `nodes`, in their own numbering."""
        if not self:
            return self
        bundles = self.bundles(n_nodes)
        delegate = np.full(n_nodes, -1, np.int32)
        delegate[bundles[nodes]] = np.arange(len(nodes))
        must = np.column_stack([np.arange(len(nodes)), delegate[bundles[nodes]]])
        cannot = np.sort(delegate[bundles[self.cannot_link]], axis=1)
        return Constraints(must[must[:, 0] != must[:, 1]], np.unique(cannot[cannot[:, 0] >= 0], axis=0))


def honour(
    constraints: Constraints,
    network: Network,
    labels: np.ndarray,
    count: int | None,
    *,
    resolution: float | None = None,
    seed: Seed = 0,
) -> np.ndarray:
    """`labels`, changed so that every constraint holds and, if given, there still are `count` communities.

    With a `resolution`, other nodes then follow the constrained ones where that raises modularity.
    """
    if constraints.hold(labels):
        return labels
    rng = np.random.default_rng(seed)
    bundles = constraints.bundles(network.n_nodes)
    coarse = aggregate(network, bundles)
    if count is not None and count > coarse.n_nodes:
        raise InputError(
            f"must_link leaves {coarse.n_nodes:,} separate nodes, too few for n_communities={count}"
        )
    apart = _linking(bundles[constraints.cannot_link], coarse.n_nodes)
    labels = (indicator(bundles).T @ indicator(as_partition(labels))).argmax(axis=1)
    labels = _parted(coarse, apart, as_partition(labels), count, rng)
    if resolution is not None and coarse.strength.any():
        # No gain can outweigh a link this negative.
        barred = coarse.plus(apart * (-4 * (1 + resolution) * coarse.strength.sum()))
        labels = polish(barred, resolution, labels, seed=rng, keep_count=count is not None)
        # Two nodes that move in one batch do not see each other.
        labels = _parted(coarse, apart, labels, count, rng)
        if count is None:
            labels = split_disconnected(coarse, labels)
    return labels[bundles]


def _linking(pairs: np.ndarray, n_nodes: int) -> csr_array:
    links = csr_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(n_nodes, n_nodes))
    return links + links.T


def _parted(
    network: Network, apart: csr_array, labels: np.ndarray, count: int | None, rng: np.random.Generator
) -> np.ndarray:
    """`labels` with no pair of `apart` together, and with exactly `count` communities if that is given."""
    labels = labels.copy()
    if count is None:
        pairs = apart.tocoo()
        for one, other in np.column_stack(pairs.coords)[labels[pairs.row] == labels[pairs.col]].tolist():
            if labels[one] == labels[other]:
                weaker = min(one, other, key=network.strength.__getitem__)
                labels[weaker] = len(labels) + weaker
        return as_partition(labels)
    if not _recolour(network, apart, labels, count, rng):
        raise InputError(
            f"no way was found to keep every cannot_link pair apart in {count} communities; "
            "raise n_communities or drop some pairs"
        )
    sizes = np.bincount(labels, minlength=count)
    spare = iter(np.argsort(network.strength, kind="stable"))
    for empty in np.flatnonzero(sizes == 0):
        node = next(node for node in spare if sizes[labels[node]] > 1)
        sizes[labels[node]] -= 1
        labels[node], sizes[empty] = empty, 1
    return compact(labels, count)[1]


def _recolour(
    network: Network, apart: csr_array, labels: np.ndarray, count: int, rng: np.random.Generator
) -> bool:
    """Colour the graph of cannot-links with `count` colours, in place, staying near `labels`."""
    if _min_conflicts(network, apart, labels, count, rng):
        return True
    import networkx as nx

    # Local search is slow to two-colour a long chain, which a breadth-first pass does at once.
    colours = nx.greedy_color(nx.Graph(list(zip(*apart.nonzero(), strict=True))), "connected_sequential_bfs")
    labels[list(colours)] = np.array(list(colours.values())) % count
    return _min_conflicts(network, apart, labels, count, rng)


def _min_conflicts(
    network: Network, apart: csr_array, labels: np.ndarray, count: int, rng: np.random.Generator
) -> bool:
    """Move one node in conflict after another to where it has fewest conflicts and most links."""
    first, second = apart.nonzero()
    for _ in range(max(PATIENCE * int(np.count_nonzero(np.diff(apart.indptr))), MIN_STEPS)):
        checkpoint()
        if not len(clashing := first[labels[first] == labels[second]]):
            return True
        node = rng.choice(clashing)
        row = slice(network.indptr[node], network.indptr[node + 1])
        pull = np.bincount(labels[network.indices[row]], network.weights[row], count) / (
            network.strength[node] + 1
        )
        conflicts = np.bincount(
            labels[apart.indices[apart.indptr[node] : apart.indptr[node + 1]]], minlength=count
        )
        cost = conflicts - pull
        cost[labels[node]] += 1
        labels[node] = rng.integers(count) if rng.random() < WANDER and conflicts.all() else cost.argmin()
    return False
