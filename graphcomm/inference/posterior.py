"""How likely each node is to belong where it is, given where the others are.

In a planted-partition model with an inside rate of its own for each community, node i is in c with
probability proportional to

    n_c · (θ_c / θ_out) ^ w_ic · exp(-k_i · s_c · (θ_c - θ_out))

where n_c is the size of c, s_c its share of the strength, w_ic the weight from i to c, k_i the strength
of i, and θ_c and θ_out are how many times likelier than chance an edge is inside c and between communities.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from graphcomm.data.ids import compact
from graphcomm.kernels.network import Network, indicator, offsets, row_numbers
from graphcomm.kernels.quality import Fit, links
from graphcomm.kernels.runtime import kernel, run_blocks

# Of the communities that a large group reaches, only its heaviest are weighed as rivals.
RIVALS_PER_GROUP = 8
# A community's inside share is estimated as if it also had this many edges at the graph's share.
PRIOR_EDGES = 20


class Posterior(NamedTuple):
    """Per node, the probability of its own community, and its likeliest community."""

    confidence: np.ndarray
    likeliest: np.ndarray


class _Model(NamedTuple):
    """Per community ln n_c, ln(θ_c / θ_out) and s_c (θ_c - θ_out); and the last one's mean over nodes."""

    prior: np.ndarray
    reward: np.ndarray
    cost: np.ndarray
    mean_cost: float


def posterior(network: Network, labels: np.ndarray) -> Posterior:
    """For int32 `labels` from 0 without gaps, on a network whose weights behave like counts."""
    found = Posterior(np.ones(len(labels)), labels.copy())
    if not network.strength.any():
        return found
    model, own, sizes = _fitted(network, labels)
    rivals = _heaviest_communities(network, labels)
    room = int(np.diff(network.indptr + RIVALS_PER_GROUP * network.groups.node_ptr).max()) + 1

    def weigh(first: int, stop: int) -> None:
        link, seen = np.zeros(len(sizes)), np.empty(room, np.uint32)
        _weigh(network, labels, own, model, sizes, *rivals, first, stop, link, seen, found)

    run_blocks(weigh, network.indptr + network.groups.node_ptr)
    return found


def _fitted(network: Network, labels: np.ndarray) -> tuple[_Model, np.ndarray, np.ndarray]:
    """The model, each node's weight to its own community, and the communities' sizes."""
    whole = network.strength.sum()
    total, cut = links(network, labels)
    own = total - cut
    sizes, strength = np.bincount(labels), np.bincount(labels, network.strength)
    shares = np.maximum(strength / whole, 1e-300)
    fit = Fit(1 - cut.sum() / whole, (shares * shares).sum(), whole / 2)
    inside = (strength - np.bincount(labels, cut) + PRIOR_EDGES * fit.inside) / (strength + PRIOR_EDGES)
    between = fit.rates[1]
    within = np.maximum(inside / shares, between)
    cost = shares * (within - between)
    model = _Model(np.log(sizes), np.log(within / between), cost, float(np.average(cost, weights=sizes)))
    return model, own, sizes


def probabilities(network: Network, labels: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """A function from nodes, and their weights to each community, to their probabilities of each."""
    model = _fitted(network, labels)[0]
    return lambda nodes, weights: softmax(
        model.prior + weights * model.reward - network.strength[nodes, None] * model.cost, axis=1
    )


def likeliest_labels(network: Network, labels: np.ndarray) -> np.ndarray:
    """Move every node to its likeliest community, twice. Each community has a rate of its own."""
    for _ in range(2):
        labels = compact(posterior(network, labels).likeliest, len(labels))[1]
    return labels


def _heaviest_communities(network: Network, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As CSR rows, the communities that hold most of each large group, with their weight in it."""
    if not network.has_groups:
        return np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0)
    held: csr_array = network.groups.matrix() @ indicator(labels)
    group = row_numbers(held.indptr)
    order = np.lexsort((held.indices, -held.data, group))
    kept = order[np.arange(held.nnz) - held.indptr[group] < RIVALS_PER_GROUP]
    indptr = offsets(np.minimum(np.diff(held.indptr), RIVALS_PER_GROUP))
    return indptr, held.indices[kept].astype(np.int32), held.data[kept]


@kernel
def _weigh(
    network: Network,
    labels: np.ndarray,
    own_link: np.ndarray,
    model: _Model,
    sizes: np.ndarray,
    rival_ptr: np.ndarray,
    rivals: np.ndarray,
    rival_weights: np.ndarray,
    first: int,
    stop: int,
    link: np.ndarray,
    seen: np.ndarray,
    found: Posterior,
) -> None:
    groups = network.groups
    for node in range(first, stop):
        own, strength, n_seen = labels[node], network.strength[node], 0
        for entry in range(np.uint64(network.indptr[node]), np.uint64(network.indptr[node + 1])):
            community = np.uint32(labels[np.uint32(network.indices[entry])])
            seen[np.uint64(n_seen)] = community
            n_seen += community != own
            link[community] += network.weights[entry] * (community != own)
        for membership in range(groups.node_ptr[node], groups.node_ptr[node + 1]):
            group = groups.node_groups[membership]
            for entry in range(rival_ptr[group], rival_ptr[group + 1]):
                if rivals[entry] != own:
                    link[rivals[entry]] += groups.node_weights[membership] * rival_weights[entry]
                    seen[n_seen] = rivals[entry]
                    n_seen += 1
        staying = model.prior[own] + own_link[node] * model.reward[own] - strength * model.cost[own]
        odds, best, unlinked = 1.0, 0.0, len(labels) - sizes[own]
        for community in seen[:n_seen]:
            if link[community] > 0:
                score = model.prior[community] + link[community] * model.reward[community]
                score -= strength * model.cost[community] + staying
                odds += np.exp(min(score, 50.0)) if score > -20 else 0.0
                unlinked -= sizes[community]
                link[community] = 0.0
                if score > best:
                    best, found.likeliest[node] = score, community
        if n_seen or own_link[node] > 0:
            odds += unlinked * np.exp(min(-strength * model.mean_cost - staying, 50.0))
        found.confidence[node] = 1 / odds
