"""One set of labels for all steps."""

import numpy as np

from graphcomm.data.ids import ranked
from graphcomm.data.lasting import heirs
from graphcomm.methods.comlsc.steps.layers import Layers

# A community takes no label that fewer than this share of its members had before.
LEAST_SHARE = 0.25
# Votes for the label that a community had at its last step: so many, and so many for each member. A few
# movers in a sparse step then cannot rename it, and a community that a merger hid returns under its label.
OWN_VOTES, OWN_SHARE = 2.5, 0.5


def lined_up(layers: Layers, labels: np.ndarray) -> np.ndarray:
    """Step by step, each community takes the label that most of its members last had, one to one."""
    labels, bound = ranked(labels)[1], 2**31
    name, lined, count = np.full(labels.max() + 1, -1), np.empty_like(labels), 0
    for span in layers.spans():
        communities, own = ranked(labels[span])
        is_known, sizes = layers.before[span] >= 0, np.bincount(own)
        named = np.flatnonzero(name[communities] >= 0)
        voter = np.append(own[is_known], named).astype(np.int64)
        choice = np.append(lined[layers.before[span][is_known]], name[communities[named]])
        pairs, pair = np.unique(voter * bound + choice, return_inverse=True)
        votes = np.bincount(pair, np.append(np.ones(is_known.sum()), OWN_VOTES + OWN_SHARE * sizes[named]))
        new, old = np.divmod(pairs, bound)
        order = np.argsort(-votes, kind="stable")
        order = order[(votes > LEAST_SHARE * np.bincount(own, is_known)[new])[order]]
        order = order[heirs(ranked(old[order])[1], new[order])]
        given = np.full(len(communities), -1)
        given[new[order]] = old[order]
        born = np.flatnonzero(given < 0)
        given[born], count = count + np.arange(len(born)), count + len(born)
        name[communities], lined[span] = given, given[own]
    return lined
