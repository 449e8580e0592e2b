"""What the kernels that move nodes work on.

Quality is Σ_c (weight inside c) - (mass of c)²/2, where a network's `strength` holds the masses.
"""

from typing import NamedTuple

import numpy as np

from graphcomm.kernels.runtime import kernel

STAY, ALONE = -1, -2  # Choices that are not a node to join.

COMMUNITY = np.dtype([("mass", np.float64), ("size", np.int32), ("parent", np.int32)], align=True)
# `anchor` is a node in the chosen community, STAY or ALONE. `link_gain` counts listed pairs only.
CHOICE = np.dtype([("anchor", np.int32), ("target", np.int32), ("link_gain", np.float64)], align=True)


class Partition(NamedTuple):
    """Labels with their totals. Community ids are below the number of nodes."""

    labels: np.ndarray
    communities: np.ndarray  # Of COMMUNITY. When refining, `parent` is the community that a part lies in.
    unused: np.ndarray  # A stack of empty communities, with its height in the last place.
    shares: np.ndarray


class Rules(NamedTuple):
    """Which moves may be made, and when to stop."""

    refining: bool  # Only a node that is alone moves, and only within its parent.
    keep_count: bool  # No community begins or ends.
    inertia: np.ndarray  # Per node, what a move must gain to be made; or empty.
    tolerance: float  # The last sweep is one that gains no more than this,
    haste: float  # or than this share of all the gain so far.
    salt: int


class Scratch(NamedTuple):
    """One thread's own memory."""

    link: np.ndarray  # Per community, the weight from the node in hand; 0 between nodes.
    seen: np.ndarray  # The communities that it may join: one per neighbour, then one per nominee.
    nominees: np.ndarray
    last_place: np.ndarray  # Per community, where in `seen` it is.


@kernel(inline=True)
def tally(partition: Partition, masses: np.ndarray) -> None:
    """Work out the totals from the labels."""
    labels, communities, unused, _ = partition
    for community in range(len(labels)):
        communities[community].mass, communities[community].size = 0.0, 0
    for node in range(len(labels)):
        communities[np.uint32(labels[node])].mass += masses[node]
        communities[np.uint32(labels[node])].size += 1
    height = 0
    for community in range(len(labels) - 1, -1, -1):
        unused[height] = community
        height += communities[community].size == 0
    unused[-1] = height
