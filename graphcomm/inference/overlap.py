"""The further communities that a node is in, given its own.

The planted-partition model, with each node's ties divided among its communities. A tie of node i ends at j

    Σ_c π_ic · (1 - r_c + r_c · π_jc / s_c)

times likelier than by chance, where π_ic is the share of i's ties that it has as a member of c, s_c is the
share of all ties that c has, and r_c its assortativity. With one community each, that is the model of
`posterior`. A node joins a further community if that is likelier than not, given how many nodes have one.

Some communities are close, and all their members have many ties to each other. That is no overlap, so for a
node's own community 1 - r_c gives way to a rate that is learned for each pair of communities.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.ids import ranked
from graphcomm.inference.posterior import PRIOR_EDGES
from graphcomm.inference.prediction import edge_unit
from graphcomm.kernels.network import Network, offsets, row_numbers
from graphcomm.kernels.quality import Fit
from graphcomm.kernels.runtime import kernel, run_blocks
from graphcomm.kernels.sampling import sampled_pairs
from graphcomm.kernels.stack import Stack

MOST_MEMBERSHIPS = 8
# The shares that a further community may take of a node's ties, in all views or in one. All are as likely.
SHARES = (0.1, 0.3, 0.5, 0.7, 0.9)
# Rounds end once they change the number of memberships of fewer nodes than this share.
SETTLED, MAX_ROUNDS = 0.002, 12


class _Cover(NamedTuple):
    """Nodes × `MOST_MEMBERSHIPS`: a node's own community, its further ones, and then -1.

    `followed` is the part of each share that follows the community, and not chance. `stray` is, per tie,
    the weight that only the rate between its ends' own communities explains.
    """

    communities: np.ndarray
    shares: np.ndarray
    followed: np.ndarray
    stray: np.ndarray

    @classmethod
    def of(cls, network: Network, labels: np.ndarray) -> "_Cover":
        shape = len(labels), MOST_MEMBERSHIPS
        shares, followed = np.zeros((2, *shape), np.float32)
        cover = cls(np.full(shape, -1, np.int32), shares, followed, network.weights.copy())
        cover.communities[:, 0], cover.shares[:, 0] = labels, 1
        return cover


class _Model(NamedTuple):
    """Per tie, its rate between the two ends' own communities. Per community 1 - r_c, r_c / s_c, and the log
    odds against a node's being in it too."""

    between: np.ndarray
    chance: np.ndarray
    lift: np.ndarray
    cost: np.ndarray


def find_overlap(stack: Stack, weights: np.ndarray, labels: np.ndarray, is_open: np.ndarray) -> csr_array:
    """Nodes × communities, the shares of each node. A row starts with the node's own community.

    `labels` run from 0 without gaps. Only communities that are `is_open` take further members.
    """
    network, entry_view = _ties(stack, weights)
    sizes, cover = np.bincount(labels), _Cover.of(network, labels)
    fit = Fit.of(network, labels)
    usual = float(np.clip(fit.assortativity, 0, 1))
    followed = usual * np.bincount(labels, network.strength)
    counts, n_further = np.ones(len(labels), np.int64), len(labels) / 10
    source, target = np.repeat(labels, np.diff(network.indptr)).astype(np.int64), labels[network.indices]
    pairs, pair = ranked(source * len(sizes) + target)
    source, target = np.divmod(pairs, len(sizes))
    reached = np.bincount(labels, network.strength)[target] / (network.strength.sum() or 1)
    for done in range(MAX_ROUNDS if usual else 0):
        strength = _by_community(cover, cover.shares, network.strength)
        # One imagined tie by chance keeps a single stray tie from being proof.
        assortativity = (followed + PRIOR_EDGES * usual) / (strength + PRIOR_EDGES + 1)
        cost = np.where(is_open, -np.log((n_further + 1) * sizes / len(labels) ** 2), np.inf)
        lift = assortativity * strength.sum() / np.maximum(strength, 1e-30)
        chance, expected = (
            1 - assortativity,
            np.bincount(labels, cover.shares[:, 0] * network.strength)[source] * reached,
        )
        between = (np.bincount(pair, cover.stray) + PRIOR_EDGES) / (expected + PRIOR_EDGES / chance[source])
        between = np.where(source == target, chance[source], between).astype(np.float32)[pair]
        cover = _next_cover(network, entry_view, _Model(between, chance, lift, cost), cover)
        followed = _by_community(cover, cover.followed, network.strength)
        before, counts = counts, (cover.communities >= 0).sum(axis=1)
        usual, n_further = followed.sum() / strength.sum(), counts.sum() - len(labels)
        if done and np.mean(counts != before) < SETTLED:
            break
    held = cover.communities >= 0
    return csr_array(
        (cover.shares[held], cover.communities[held], offsets(counts)), (len(labels), len(sizes))
    )


def _ties(stack: Stack, weights: np.ndarray) -> tuple[Network, np.ndarray]:
    """The weighted views as pairs that count as one tie each, and the view of each. Rows go view by view."""
    network, entry_view = stack.mix(weights), stack.entry_view
    if network.has_groups:
        sampled, node = sampled_pairs(stack.apart[0].groups.matrix()).tocoo(), stack.layer_node
        view = stack.layer_view[sampled.row]
        rows = np.append(row_numbers(network.indptr), node[sampled.row])
        entry_view = np.append(entry_view, view).astype(entry_view.dtype)
        order = np.lexsort((entry_view, rows))
        entries = np.append(network.weights, sampled.data * weights[view])[order]
        columns = np.append(network.indices, node[sampled.col])[order]
        indptr = offsets(np.bincount(rows, minlength=network.n_nodes))
        network = Network.of(csr_array((entries, columns, indptr), (network.n_nodes,) * 2), network.strength)
        entry_view = entry_view[order]
    unit = edge_unit(network)
    return network._replace(weights=network.weights / unit, strength=network.strength / unit), entry_view


def _by_community(cover: _Cover, shares: np.ndarray, strength: np.ndarray) -> np.ndarray:
    node, place = np.nonzero(cover.communities >= 0)
    return np.bincount(cover.communities[node, place], shares[node, place] * strength[node])


def _next_cover(network: Network, entry_view: np.ndarray, model: _Model, cover: _Cover) -> _Cover:
    found = _Cover.of(network, cover.communities[:, 0])

    def join(first: int, stop: int) -> None:
        room = int(np.diff(network.indptr[first : stop + 1]).max())
        scratch = np.empty((MOST_MEMBERSHIPS, room)), np.empty(room), np.zeros(len(model.cost))
        _join(network, entry_view, model, cover, first, stop, *scratch, found)

    run_blocks(join, network.indptr)
    return found


@kernel
def _join(
    network: Network,
    entry_view: np.ndarray,
    model: _Model,
    cover: _Cover,
    first: int,
    stop: int,
    rates: np.ndarray,
    mixed: np.ndarray,
    pull: np.ndarray,
    found: _Cover,
) -> None:
    """Let each node join communities, the most promising first, until one is not borne out.

    `rates` has a row per community of the node in hand, with how much likelier than chance that makes each
    tie. `mixed` is their mean by the node's shares.
    """
    for node in range(first, stop):
        row = slice(network.indptr[node], network.indptr[node + 1])
        others, weights, views = network.indices[row], network.weights[row], entry_view[row]
        between = model.between[row]
        joined, shares = found.communities[node], found.shares[node]
        candidate = joined[0] if weights.sum() > 0 else -1
        for count in range(MOST_MEMBERSHIPS):
            if candidate < 0:
                break
            for tie, other in enumerate(others):
                rates[count, tie] = model.chance[candidate] if count else between[tie]
                for place in range(MOST_MEMBERSHIPS):
                    if cover.communities[other, place] == candidate:
                        rates[count, tie] += model.lift[candidate] * cover.shares[other, place]
            if count and _evidence(weights, views, rates[count], mixed) <= model.cost[candidate]:
                break
            joined[count] = candidate
            chance = model.chance[joined[: count + 1]]
            _divide(weights, rates, between, chance, shares, found.followed[node], mixed)
            found.stray[row] = weights * shares[0] * between / mixed[: len(weights)]
            candidate = _most_promising(others, weights, mixed, model, cover, joined, pull)


@kernel
def _most_promising(
    others: np.ndarray,
    weights: np.ndarray,
    mixed: np.ndarray,
    model: _Model,
    cover: _Cover,
    joined: np.ndarray,
    pull: np.ndarray,
) -> int:
    """The community that could gain the most over its cost, or -1. `pull` is 0 before and after."""
    for tie, other in enumerate(others):
        for place, community in enumerate(cover.communities[other]):
            if community < 0:
                break
            rate = model.chance[community] + model.lift[community] * cover.shares[other, place]
            if rate > mixed[tie]:
                pull[community] += weights[tie] * np.log(rate / mixed[tie])
    for community in joined:
        if community >= 0:
            pull[community] = 0.0
    best, most = -1, 0.0
    for other in others:
        for community in cover.communities[other]:
            if community < 0:
                break
            if pull[community] > 0 and pull[community] - model.cost[community] > most:
                best, most = community, pull[community] - model.cost[community]
            pull[community] = 0.0
    return best


@kernel
def _evidence(weights: np.ndarray, views: np.ndarray, rates: np.ndarray, mixed: np.ndarray) -> float:
    """The log Bayes factor for a share of the ties following `rates`: in all views, or else in just one."""
    in_all, in_one, n_views = -np.inf, -np.inf, 0
    for share in SHARES:
        total, in_view, n_views = 0.0, 0.0, 0
        for tie in range(len(weights)):
            in_view += weights[tie] * np.log(1 - share + share * rates[tie] / mixed[tie])
            if tie + 1 == len(weights) or views[tie + 1] != views[tie]:
                if weights[tie] > 0:
                    in_one, n_views = np.logaddexp(in_one, in_view), n_views + 1
                total, in_view = total + in_view, 0.0
        in_all = np.logaddexp(in_all, total)
    return np.logaddexp(in_all, in_one - np.log(max(n_views, 1))) - np.log(2 * len(SHARES))


@kernel
def _divide(
    weights: np.ndarray,
    rates: np.ndarray,
    between: np.ndarray,
    chance: np.ndarray,
    shares: np.ndarray,
    followed: np.ndarray,
    mixed: np.ndarray,
) -> None:
    """Overwrite a node's `shares` with the likeliest, by EM, and `followed` and `mixed` to match."""
    count, strength = len(chance), weights.sum()
    shares[:count] = 1 / count
    for _ in range(1 if count == 1 else 5):
        for tie in range(len(weights)):
            mixed[tie] = 0.0
            for place in range(count):
                mixed[tie] += shares[place] * rates[place, tie]
        for place in range(count):
            held = by_chance = 0.0
            for tie in range(len(weights)):
                part = weights[tie] * shares[place] / mixed[tie]
                held += part * rates[place, tie]
                by_chance += part * (chance[place] if place else between[tie])
            shares[place], followed[place] = held / strength, (held - by_chance) / strength
