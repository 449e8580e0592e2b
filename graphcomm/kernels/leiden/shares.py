"""How much of each large group lies in each community.

A group of s members owns 3s cells of one open-addressed table. That is room for the s communities that
it can start a sweep with and the s that it can gain, so a table is filled anew for each sweep.
"""

from typing import NamedTuple

import numpy as np

from graphcomm.kernels.network import Groups
from graphcomm.kernels.runtime import kernel

CELLS_PER_MEMBER = 3


class Shares(NamedTuple):
    community: np.ndarray  # -1 in a free cell
    weight: np.ndarray

    @classmethod
    def of(cls, groups: Groups, labels: np.ndarray) -> "Shares":
        n_cells = CELLS_PER_MEMBER * len(groups.members)
        shares = cls(np.full(n_cells, -1, np.int32), np.zeros(n_cells))
        if n_cells:
            _fill(groups, shares, labels)
        return shares


@kernel(inline=True)
def _cell(member_ptr: np.ndarray, communities: np.ndarray, group: int, community: int) -> int:
    """The cell that holds `community` in `group`, or else the free one where it belongs."""
    first, stop = CELLS_PER_MEMBER * member_ptr[group], CELLS_PER_MEMBER * member_ptr[group + 1]
    cell = first + ((((community * 2654435761) & 0x7FFFFFFF) * (stop - first)) >> 31)
    while communities[cell] != community and communities[cell] >= 0:
        cell = cell + 1 if cell + 1 < stop else first
    return cell


@kernel(inline=True)
def link_through_groups(groups: Groups, shares: Shares, node: int, community: int, is_own: bool) -> float:
    """The weight with which large groups link `node` to the other members of `community`."""
    link = 0.0
    for membership in range(groups.node_ptr[node], groups.node_ptr[node + 1]):
        weight = groups.node_weights[membership]
        cell = _cell(groups.member_ptr, shares.community, groups.node_groups[membership], community)
        link += weight * (shares.weight[cell] - is_own * weight)
    return link


@kernel(inline=True)
def shift(groups: Groups, shares: Shares, node: int, community: int, sign: float) -> None:
    """Add `node`'s memberships to `community`, or with `sign` -1 take them out."""
    for membership in range(groups.node_ptr[node], groups.node_ptr[node + 1]):
        cell = _cell(groups.member_ptr, shares.community, groups.node_groups[membership], community)
        shares.community[cell] = community
        shares.weight[cell] += sign * groups.node_weights[membership]


@kernel
def _fill(groups: Groups, shares: Shares, labels: np.ndarray) -> None:
    for node in range(len(labels)):
        shift(groups, shares, node, labels[node], 1.0)
