"""Each node's path through the communities, given where the others are: a hidden Markov model.

From one step to the next a node stays, or with a probability that is learned for that pair of steps moves to
a random node's community. In a step, each tie into community c makes c likelier by 1 + r / ((1 - r) · s_c),
where r is the step's assortativity and s_c the share of its ties that c has.
"""

from typing import NamedTuple

import numpy as np

from graphcomm.data.ids import ranked
from graphcomm.inference.posterior import PRIOR_EDGES
from graphcomm.kernels.quality import Fit, links
from graphcomm.kernels.runtime import in_steps, kernel
from graphcomm.methods.comlsc.steps.layers import Layers

# The communities that are kept in mind for a node from step to step, and the least probability of one.
BEAM, NEGLIGIBLE = 6, 1e-6
# Sweeps end once one changes fewer node-layers than this share.
SETTLED, MAX_SWEEPS = 0.002, 10
# The rate of moves that is assumed before any was seen, and for how many nodes that assumption counts.
FIRST_RATE, PRIOR_NODES = 0.1, 10
# The nats that it takes to change what an earlier run decided.
INERTIA = 1.5


class _Model(NamedTuple):
    """A cell is a community in one step. The spare last cell serves a community that is not in that step.

    Attributes:
        keys: Ascending, ``step * n_communities + community`` of each cell.
        cell: That of each node-layer.
        lift, prior: Per cell, r / ((1 - r) · s_c), and its share of the step's nodes.
        stay: Per node-layer, the probability that the node has not moved since its last.
        first, last: Per community, the steps between which it exists.
    """

    keys: np.ndarray
    cell: np.ndarray
    lift: np.ndarray
    prior: np.ndarray
    stay: np.ndarray
    first: np.ndarray
    last: np.ndarray


class _Beliefs(NamedTuple):
    """Rows of probabilities: `mass` on a few communities, which end at -1, and `rest` on all by `prior`."""

    communities: np.ndarray
    mass: np.ndarray
    prior: np.ndarray
    rest: np.ndarray


def follow_nodes(
    layers: Layers, labels: np.ndarray, is_held: np.ndarray, is_guessed: np.ndarray | bool = False
) -> np.ndarray:
    """`labels` with each node-layer in its likeliest community. Those that are `is_held` have inertia.

    A label that `is_guessed` from other steps shows no move yet, and so says nothing of the rate of moves.
    """
    labels, n_nodes, certainty = ranked(labels)[1], len(layers.of_node.ptr) - 1, np.ones(len(labels))
    is_stale, rows = np.ones(n_nodes, np.bool_), int(np.diff(layers.of_node.ptr).max()) + 2
    shape = rows, BEAM + 1
    beliefs = _Beliefs(np.empty(shape, np.int32), np.empty(shape), np.empty(shape), np.empty(rows))
    scratch = (
        np.zeros((3, labels.max() + 1)),
        np.empty(np.diff(layers.network.indptr).max() + BEAM + 2, np.int32),
    )
    for done in range(MAX_SWEEPS):
        model, before = _fitted(layers, labels), labels.copy()
        if not done:
            np.minimum(model.stay, 1 - FIRST_RATE, out=model.stay, where=is_guessed)
        is_stale |= done < 2  # The model changes most at first.
        for first, stop in in_steps(n_nodes, 4 * layers.network.size):
            _sweep(layers, model, is_held, first, stop, beliefs, *scratch, is_stale, labels, certainty)
        if np.mean(labels != before) < SETTLED:
            break
    return labels


def _fitted(layers: Layers, labels: np.ndarray) -> _Model:
    network, step, count = layers.network, layers.step, int(labels.max()) + 1
    keys, cell = ranked(step.astype(np.int64) * count + labels)
    cell_step, community = np.divmod(keys, count)
    fit = Fit.by_block(links(network, cell), network.strength, cell, step)
    followed = fit.n_edges * fit.assortativity + PRIOR_EDGES * fit.pooled().assortativity
    assortativity = np.clip(followed / (fit.n_edges + PRIOR_EDGES + 1), 0, 1 - 1e-9)[cell_step]
    shares = np.bincount(cell, network.strength) / np.bincount(step, network.strength).clip(1e-30)[cell_step]
    lift = assortativity / (1 - assortativity) / np.maximum(shares, 1e-30)
    prior = np.bincount(cell) / np.diff(layers.ptr)[cell_step]
    first, last = np.full(count, layers.n_steps), np.zeros(count, np.int64)
    np.minimum.at(first, community, cell_step)
    np.maximum.at(last, community, cell_step)
    stay = _staying(layers, labels, cell)
    return _Model(keys, cell, np.append(lift, 0.0), np.append(prior, prior.min()), stay, first, last)


def _staying(layers: Layers, labels: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """Per node-layer, the strength of its link to the node's last one."""
    later = np.flatnonzero(layers.before >= 0)
    earlier, stay = layers.before[later], np.zeros(len(labels))
    has_moved, ends = labels[earlier] != labels[later], (layers.step[earlier], layers.step[later])

    def across(values: np.ndarray | None) -> np.ndarray:
        """Per pair of successive steps, the sum over the links that span it."""
        begun, ended = (np.bincount(end, values, layers.n_steps) for end in ends)
        return np.cumsum(begun - ended)[:-1]

    def moving(hazard: np.ndarray) -> np.ndarray:
        total = np.append(0, np.cumsum(hazard))
        return -np.expm1(total[ends[0]] - total[ends[1]])

    # A node that returns in another community moved at any of the steps between, so this is EM.
    usual = (has_moved.sum() + PRIOR_NODES * FIRST_RATE) / ((ends[1] - ends[0]).sum() + PRIOR_NODES)
    hazard, spanning = np.full(layers.n_steps - 1, usual), across(None)
    for _ in range(4):
        moves = hazard * across(has_moved / moving(hazard)).clip(0)
        hazard = (moves + PRIOR_NODES * usual) / (spanning + PRIOR_NODES)
    rate = shared = moving(hazard)
    # Where a community breaks up or forms, the moves of its members come as no surprise.
    for own in (cell[earlier], cell[later]):
        moved, size = np.bincount(own, has_moved)[own], np.bincount(own)[own]
        rate = np.maximum(rate, (moved - has_moved + PRIOR_NODES * shared) / (size - 1 + PRIOR_NODES))
    stay[later] = 1 - rate
    return stay


@kernel
def _sweep(
    layers: Layers,
    model: _Model,
    is_held: np.ndarray,
    first: int,
    stop: int,
    beliefs: _Beliefs,
    scratch: np.ndarray,
    seen: np.ndarray,
    is_stale: np.ndarray,
    labels: np.ndarray,
    certainty: np.ndarray,
) -> None:
    """Forward and backward for each stale node, which overwrites `labels`, `certainty` and `model.cell`.

    Row t + 1 of `beliefs` is what the steps up to the node's t-th say, and row 0 what the later ones say.
    """
    network = layers.network
    for node in range(first, stop):
        if not is_stale[node]:
            continue
        is_stale[node] = False
        own = layers.of_node.nodes[layers.of_node.ptr[node] : layers.of_node.ptr[node + 1]]
        beliefs.communities[0, 0], beliefs.rest[0] = -1, 1.0
        for turn in range(2 * len(own)):
            is_forward = turn < len(own)
            at = turn if is_forward else 2 * len(own) - 1 - turn
            layer, source, target = own[at], at * is_forward, (at + 1) * is_forward
            stay = model.stay[layer] if is_forward else model.stay[own[at + 1]] if turn > len(own) else 0.0
            best = labels[layer]
            if not is_forward:
                best, certainty[layer] = _likeliest(beliefs, at + 1, stay, model, layers.step[layer], best)
            _advance(
                layers, model, is_held, labels, certainty, layer, stay, beliefs, source, target, scratch, seen
            )
            if best != labels[layer]:
                labels[layer], key = best, np.int64(layers.step[layer]) * len(model.first) + best
                cell = np.searchsorted(model.keys, key)
                model.cell[layer] = (
                    cell if cell < len(model.keys) and model.keys[cell] == key else len(model.keys)
                )
                for entry in range(network.indptr[layer], network.indptr[layer + 1]):
                    is_stale[layers.node[network.indices[entry]]] = True


@kernel(inline=True)
def _advance(
    layers: Layers,
    model: _Model,
    is_held: np.ndarray,
    labels: np.ndarray,
    certainty: np.ndarray,
    layer: int,
    stay: float,
    beliefs: _Beliefs,
    source: int,
    target: int,
    scratch: np.ndarray,
    seen: np.ndarray,
) -> None:
    """Carry row `source` of `beliefs` over a link, weigh it by the ties of `layer`, and write row `target`.

    Per community, `scratch` holds the mass carried over, the prior, and the nats of evidence. It is left 0.
    """
    network, step, n_seen = layers.network, layers.step[layer], 0
    for place in range(BEAM):
        community = beliefs.communities[source, place]
        if community < 0:
            break
        if _exists(model, community, step):
            scratch[0, community] = stay * beliefs.mass[source, place]
            scratch[1, community] = beliefs.prior[source, place]
            seen[n_seen], n_seen = community, n_seen + 1
    most, stop = 0.0, network.indptr[layer + 1]
    for entry in range(network.indptr[layer], stop + is_held[layer]):
        other = network.indices[entry] if entry < stop else layer
        community, cell = labels[other], model.cell[other]
        if scratch[1, community] == 0:
            seen[n_seen], n_seen = community, n_seen + 1
        scratch[1, community] = model.prior[cell]
        if entry < stop:
            scratch[2, community] += network.weights[entry] * np.log(1 + certainty[other] * model.lift[cell])
        else:
            scratch[2, community] += INERTIA
        most = max(most, scratch[2, community])
    rest, unlinked = stay * beliefs.rest[source] + 1 - stay, np.exp(-most)
    total = rest * unlinked + 1e-300
    for index in range(n_seen):
        community = seen[index]
        likelihood = np.exp(scratch[2, community] - most) if scratch[2, community] else unlinked
        scratch[0, community] *= likelihood
        scratch[0, community] += rest * scratch[1, community] * (likelihood - unlinked)
        total += scratch[0, community]
    beliefs.rest[target], kept = rest * unlinked / total, 0
    for index in range(n_seen):
        community = seen[index]
        mass = scratch[0, community] / total
        if mass > NEGLIGIBLE:
            place, kept = kept, min(kept + 1, BEAM)
            while place and beliefs.mass[target, place - 1] < mass:
                beliefs.communities[target, place] = beliefs.communities[target, place - 1]
                beliefs.mass[target, place] = beliefs.mass[target, place - 1]
                beliefs.prior[target, place] = beliefs.prior[target, place - 1]
                place -= 1
            beliefs.communities[target, place], beliefs.mass[target, place] = community, mass
            beliefs.prior[target, place] = scratch[1, community]
        scratch[0, community] = scratch[1, community] = scratch[2, community] = 0.0
    beliefs.communities[target, kept] = -1


@kernel(inline=True)
def _likeliest(
    beliefs: _Beliefs, past: int, stay: float, model: _Model, step: int, best: int
) -> tuple[int, float]:
    """The likeliest community, else `best`, and its probability: by row `past` and, over a link, row 0."""
    rest = stay * beliefs.rest[0] + 1 - stay
    most, total = 0.0, beliefs.rest[past] * rest + 1e-300
    for row in (past, 0):
        for place in range(BEAM):
            community = beliefs.communities[row, place]
            if community < 0:
                break
            so_far, prior = _mass(beliefs, past, community), beliefs.prior[row, place]
            if (row > 0 or so_far == 0) and _exists(model, community, step):
                odds = (so_far + beliefs.rest[past] * prior) * (
                    stay * _mass(beliefs, 0, community) / prior + rest
                )
                total += odds
                if odds > most:
                    best, most = community, odds
    return best, most / total


@kernel(inline=True)
def _mass(beliefs: _Beliefs, row: int, community: int) -> float:
    for place in range(BEAM):
        if beliefs.communities[row, place] == community:
            return beliefs.mass[row, place]
        if beliefs.communities[row, place] < 0:
            break
    return 0.0


@kernel(inline=True)
def _exists(model: _Model, community: int, step: int) -> bool:
    return (model.first[community] <= step) & (step <= model.last[community])
