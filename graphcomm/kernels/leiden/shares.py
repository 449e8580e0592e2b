"""How much of each large group lies in each community.

A group of s members owns 3s cells of one open-addressed table. That is room for the s communities that
it can start a sweep with and the s that it can gain, so a table is filled anew for each sweep.
"""

import numpy as np

from graphcomm.kernels.intrinsics import prefetch
from graphcomm.kernels.network import Groups
from graphcomm.kernels.runtime import kernel

CELLS_PER_MEMBER = 3
CELL = np.dtype([("community", np.int32), ("weight", np.float64)])
FREE = -1


def share_table(groups: Groups) -> np.ndarray:
    return np.empty(CELLS_PER_MEMBER * len(groups.members), CELL)


@kernel(inline=True)
def fill(groups: Groups, shares: np.ndarray, labels: np.ndarray) -> None:
    if len(shares):
        for cell in range(len(shares)):
            shares[cell].community, shares[cell].weight = FREE, 0.0
        for node in range(len(labels)):
            shift(groups, shares, node, labels[node], 1.0)


@kernel(inline=True)
def link_through_groups(groups: Groups, shares: np.ndarray, node: int, community: int, is_own: bool) -> float:
    """The weight with which large groups link `node` to the other members of `community`."""
    _load_cells(groups, shares, node, community)
    link = 0.0
    for membership in range(np.uint64(groups.node_ptr[node]), np.uint64(groups.node_ptr[node + 1])):
        weight = groups.node_weights[membership]
        link += weight * (shares[_cell(groups, shares, membership, community)].weight - is_own * weight)
    return link


@kernel(inline=True)
def shift(groups: Groups, shares: np.ndarray, node: int, community: int, sign: float) -> None:
    """Add `node`'s memberships to `community`, or with `sign` -1 take them out."""
    _load_cells(groups, shares, node, community)
    for membership in range(np.uint64(groups.node_ptr[node]), np.uint64(groups.node_ptr[node + 1])):
        cell = _cell(groups, shares, membership, community)
        shares[cell].community = community
        shares[cell].weight += sign * groups.node_weights[membership]


@kernel(inline=True)
def _load_cells(groups: Groups, shares: np.ndarray, node: int, community: int) -> None:
    """A large table is far out of cache, and a probe would wait for one cell at a time."""
    for membership in range(np.uint64(groups.node_ptr[node]), np.uint64(groups.node_ptr[node + 1])):
        prefetch(shares, _range(groups, membership, community)[1])


@kernel(inline=True)
def _cell(groups: Groups, shares: np.ndarray, membership: int, community: int) -> np.uint64:
    """The group's cell that holds `community`, or else the free one where it belongs."""
    first, cell, stop = _range(groups, membership, community)
    while shares[np.uint64(cell)].community != community and shares[np.uint64(cell)].community != FREE:
        cell = cell + 1 if cell + 1 < stop else first
    return np.uint64(cell)


@kernel(inline=True)
def _range(groups: Groups, membership: int, community: int) -> tuple[int, int, int]:
    """The group's first cell, the one at which the search for `community` starts, and its end."""
    group = np.uint32(groups.node_groups[membership])
    first, stop = CELLS_PER_MEMBER * groups.member_ptr[group], CELLS_PER_MEMBER * groups.member_ptr[group + 1]
    return first, first + ((((community * 2654435761) & 0x7FFFFFFF) * (stop - first)) >> 31), stop
