"""How well a partition fits: the weight that it cuts, and the planted-partition model behind modularity."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import rel_entr

from graphcomm.data.ids import compact
from graphcomm.data.view import View
from graphcomm.kernels.network import Network, row_numbers
from graphcomm.kernels.runtime import kernel, run_blocks


class Links(NamedTuple):
    """Per node, the weight to other nodes that have a label, and the part that goes to another community."""

    total: np.ndarray
    cut: np.ndarray


def links(graph: View | Network, labels: np.ndarray) -> Links:
    """Each node's links under int32 `labels`. A node labelled -1 is taken to be absent."""
    if isinstance(graph, View):
        edges, groups = graph.edges, graph.linking_groups
        rows = (
            edges.indptr.astype(np.int32, copy=False),
            edges.indices.astype(np.int32, copy=False),
            edges.data,
        )
    else:
        rows, groups = graph[:3], graph.groups.matrix() if graph.has_groups else None
    found = Links(np.zeros(len(labels)), np.zeros(len(labels)))
    run_blocks(lambda first, stop: _add_up(*rows, labels, first, stop, *found), rows[0])
    if groups is not None and groups.nnz:
        _add_groups(groups, labels, found)
    return found


@kernel
def _add_up(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    first: int,
    stop: int,
    total: np.ndarray,
    cut: np.ndarray,
) -> None:
    for node in range(first, stop):
        own, to_all, to_others = labels[node], 0.0, 0.0
        if own >= 0:
            for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                other = labels[np.uint32(indices[entry])]
                weight = weights[entry] * ((other >= 0) & (indices[entry] != node))
                to_all += weight
                to_others += weight * (other != own)
        total[node], cut[node] = to_all, to_others


def _add_groups(groups: csr_array, labels: np.ndarray, found: Links) -> None:
    group, label = row_numbers(groups.indptr), labels[groups.indices]
    weight = groups.data * (label >= 0)
    cell = np.unique((group.astype(np.int64) << 32) + label, return_inverse=True)[1]
    whole, fellows = np.bincount(group, weight)[group], np.bincount(cell, weight)[cell]
    found.total[:] += np.bincount(groups.indices, weight * (whole - weight), len(labels))
    found.cut[:] += np.bincount(groups.indices, weight * (whole - fellows), len(labels))


class Tally(NamedTuple):
    """Some communities, each with its strength and the weight that leaves it."""

    communities: np.ndarray
    strength: np.ndarray
    cut: np.ndarray

    @classmethod
    def sum(cls, tallies: Sequence["Tally"], n_communities: int) -> "Tally":
        """The tally of all communities on the sum of several views."""
        total = cls(np.arange(n_communities), np.zeros(n_communities), np.zeros(n_communities))
        for each in tallies:
            total.strength[each.communities] += each.strength
            total.cut[each.communities] += each.cut
        return total

    @property
    def shares(self) -> np.ndarray:
        return self.strength / (self.strength.sum() or 1)

    @property
    def terms(self) -> np.ndarray:
        """Each community's term of the modularity."""
        return self.shares * (1 - self.shares) - self.cut / (self.strength.sum() or 1)

    @property
    def modularity(self) -> float:
        return float(self.terms.sum())


def tally(view: View, labels: np.ndarray) -> Tally:
    """On the view's input weights, in double precision. `labels` are non-negative."""
    communities, local = compact(labels, int(labels.max(initial=-1)) + 1)
    return Tally(communities, np.bincount(local, view.strength), np.bincount(local, links(view, local).cut))


class Fit(NamedTuple):
    """A partition as a planted-partition model (Newman 2016). Fields are numbers, or arrays of them.

    Attributes:
        inside: f, the share of the weight that lies inside communities.
        chance: e, the share that would in a random graph with the same strengths.
        n_edges: How many edges f was measured on.
    """

    inside: np.ndarray
    chance: np.ndarray
    n_edges: np.ndarray

    @classmethod
    def of(cls, graph: View | Network, labels: np.ndarray) -> "Fit":
        """For a graph whose weights behave like counts."""
        if not (total := graph.strength.sum()):
            return cls(*np.zeros(3))
        shares = np.bincount(labels, graph.strength) / total
        return cls(1 - links(graph, labels).cut.sum() / total, (shares * shares).sum(), total / 2)

    @classmethod
    def by_block(cls, found: Links, strength: np.ndarray, labels: np.ndarray, blocks: np.ndarray) -> "Fit":
        """For separate graphs side by side, from their nodes' links. No community may span two of them.

        By chance, an edge would end at any other node of its graph, in proportion to `strength`.
        """
        others = np.bincount(blocks, strength)[blocks] - strength
        chance = (np.bincount(labels, strength)[labels] - strength) / np.maximum(others, 1e-300)
        total, cut, expected = (np.bincount(blocks, x) for x in (*found, found.total * chance.clip(0, 1)))
        divisor = np.where(total > 0, total, 1)
        return cls((total - cut) / divisor, expected / divisor, total / 2)

    def pooled(self, n_blocks: int = 1) -> "Fit":
        """The blocks taken together: block b with b + n_blocks, b + 2 n_blocks and so on."""
        inside, chance, n_edges = np.reshape(self, (3, -1, n_blocks))
        shares = n_edges / np.maximum(n_edges.sum(axis=0), 1e-300)
        return Fit((inside * shares).sum(axis=0), (chance * shares).sum(axis=0), n_edges.sum(axis=0))

    @property
    def assortativity(self) -> np.ndarray:
        """r = (f - e)/(1 - e): the share of the edges that follow the communities and not chance."""
        return (self.inside - self.chance) / np.maximum(1 - self.chance, 1e-9)

    @property
    def information(self) -> np.ndarray:
        """The gain in log-likelihood per edge over the random graph, in nats. It is 0 where f < e."""
        inside, chance = np.clip(self.inside, 0, 1), np.clip(self.chance, 1e-12, 1 - 1e-12)
        return (rel_entr(inside, chance) + rel_entr(1 - inside, 1 - chance)) * (inside > chance)

    def modularity(self, resolution: float | np.ndarray = 1.0) -> np.ndarray:
        return self.inside - resolution * self.chance

    @property
    def rates(self) -> tuple[np.ndarray, np.ndarray]:
        """θ_in and θ_out: how many times likelier than chance an edge is inside and between communities.

        One imagined edge, placed by chance, keeps both finite.
        """
        chance = np.clip(self.chance, 1e-12, 1 - 1e-12)
        inside = (np.clip(self.inside, 0, 1) * self.n_edges + chance) / (self.n_edges + 1)
        return inside / chance, np.maximum(1 - inside, 1e-16) / (1 - chance)

    @property
    def log_odds(self) -> np.ndarray:
        """ln θ_in - ln θ_out: the evidence that one edge gives for its ends being together."""
        inside, between = self.rates
        return np.log(inside / between)

    @property
    def resolution(self) -> np.ndarray:
        """The resolution at which maximising modularity maximises this model's likelihood."""
        inside, between = self.rates
        distinct = self.log_odds > 1e-6
        return np.where(distinct, (inside - between) / np.where(distinct, self.log_odds, 1), 1.0)


def likelihood(network: Network, labels: np.ndarray) -> float:
    """The gain in log-likelihood per edge, over the random graph, of an inside rate for each community."""
    whole = network.strength.sum()
    shares = np.bincount(labels, network.strength) / whole
    cuts = np.bincount(labels, links(network, labels).cut) / whole
    observed = np.append(shares - cuts, cuts.sum())
    expected = np.append(shares * shares, 1 - (shares * shares).sum())
    seen = (observed > 0) & (expected > 0)
    return float((observed[seen] * np.log(observed[seen] / expected[seen])).sum())


def effective_count(strength: np.ndarray, labels: np.ndarray) -> float:
    """How many communities of equal strength would put as few edges inside by chance."""
    totals = np.bincount(labels, strength)
    return float(totals.sum() ** 2 / (totals @ totals)) if totals.any() else 1.0
