"""Births, splits and mergers: what whole groups do, and no move of a single node can bring about.

The steps of a window are added up and partitioned. A community found there is adopted for that window if it
makes the ties likelier by more than it takes to name its members.
"""

import numpy as np
from scipy.special import entr, kl_div

from graphcomm.data.ids import intersection
from graphcomm.inference.prediction import SURE, edge_unit
from graphcomm.inference.splitting import INERTIA, split_communities
from graphcomm.kernels.leiden import aggregate, leiden
from graphcomm.kernels.quality import links
from graphcomm.methods.comlsc.steps.layers import Layers


def regroup(
    layers: Layers,
    labels: np.ndarray,
    window: np.ndarray,
    resolution: float,
    splits: bool,
    rng: np.random.Generator,
) -> np.ndarray:
    """Per node-layer, the community that is adopted for it, or -1. `window` is that of each node-layer."""
    member, present = intersection(window, layers.node), intersection(window, labels)
    pooled = aggregate(layers.network, member)
    blocks, start = _of_each(member, window), _of_each(member, present)
    found = leiden(pooled, resolution, blocks=blocks, start=start, seed=rng, inertia=INERTIA, rounds=1)
    if splits:
        found = split_communities(pooled, found, rng, blocks=blocks)
    found = found[member]
    # A tie that lasts through the window is no new evidence at each step.
    gain = _gain(layers, window, present, found) / edge_unit(pooled)
    cost = _naming_cost(window, present, found, 1 / np.bincount(member)[member])
    return np.where((gain > cost)[found], found, -1)


def retime(layers: Layers, labels: np.ndarray, neighbour: np.ndarray) -> np.ndarray:
    """The same for the communities that the nodes have at `neighbour`, a node-layer nearby or -1.

    These need no naming, since adopting one only shifts the step at which its members move.
    """
    present = intersection(layers.step, labels)
    found = intersection(layers.step, np.where(neighbour >= 0, labels[neighbour], labels))
    return np.where((_gain(layers, layers.step, present, found) > SURE**2 / 2)[found], found, -1)


def _of_each(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Per group, the value of its last item."""
    of_group = np.zeros(group.max() + 1, values.dtype)
    of_group[group] = values
    return of_group


def _gain(layers: Layers, window: np.ndarray, present: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Per `found` community, the nats gained if it alone is taken out of the `present` ones.

    Each community has a rate of its own inside, and each window one between communities.
    """
    network, step, part = layers.network, layers.step, intersection(present, found)
    by_chance = network.strength / np.bincount(step, network.strength).clip(1e-30)[step] / 2

    def inside(labels: np.ndarray) -> np.ndarray:
        """Per node-layer, its half of its ties inside its community: those seen, and those expected."""
        cell = intersection(step, labels)
        total, cut = links(network, cell)
        fellows = np.bincount(cell, network.strength)[cell] - network.strength
        return np.array([(total - cut) / 2, by_chance * fellows])

    def summed(labels: np.ndarray, ties: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(labels, row) for row in ties])

    # The higher rate of the two, since a partition with one giant community says nothing of it.
    now, then = inside(present), inside(found)
    cuts = [summed(window, network.strength / 2 - ties) for ties in (now, then)]
    between = np.max([(seen + 1) / (expected + 1) for seen, expected in cuts], axis=0).clip(max=1)[window]

    def worth(ties: np.ndarray, labels: np.ndarray) -> np.ndarray:
        seen, expected = ties[0], np.maximum(ties[1] * _of_each(labels, between), 1e-12)
        return kl_div(np.maximum(seen, expected), expected)

    whole = summed(present, now)[:, _of_each(part, present)]
    lost = worth(whole, part) - worth(whole - summed(part, 2 * now - inside(part)), part)
    return worth(summed(found, then), found) - np.bincount(_of_each(part, found), lost)


def _naming_cost(window: np.ndarray, present: np.ndarray, found: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Per `found` community, the nats to say which `present` ones it draws on, and for which members.

    `nodes` is each node-layer's share of its node.
    """
    part = intersection(present, found)
    source = _of_each(part, present)
    sizes = np.bincount(present, nodes)[source]
    share = np.clip(np.bincount(part, nodes) / sizes, 0, 1)
    choices = np.bincount(_of_each(present, window))[_of_each(part, window)]
    return np.bincount(_of_each(part, found), sizes * (entr(share) + entr(1 - share)) + np.log1p(choices))
