"""The guarantee that communities are connected."""

import numpy as np
from scipy.sparse import csr_array

from graphcomm.engine.intrinsics import prefetch
from graphcomm.engine.network import Members, Network, row_numbers
from graphcomm.engine.runtime import kernel, run_blocks
from graphcomm.model.ids import compact


def split_disconnected(network: Network, labels: np.ndarray) -> np.ndarray:
    """Labels from 0 for the connected parts of each community. Splitting so never lowers modularity."""
    members = Members.of(labels)
    parts, frontier = np.full(len(labels), -1, np.int32), np.empty(len(labels), np.int32)
    run_blocks(
        lambda first, stop: _flood(network, labels, members, first, stop, frontier, parts),
        members.work(network.indptr),
    )
    if network.has_groups:
        parts = _joined_through_groups(network, labels, parts)
    return compact(parts, len(labels))[1]


@kernel
def _flood(
    network: Network,
    labels: np.ndarray,
    members: Members,
    first: int,
    stop: int,
    frontier: np.ndarray,
    parts: np.ndarray,
) -> None:
    """Give each node of communities `first` to `stop` the lowest node that it reaches inside its own."""
    for community in range(first, stop):
        head = tail = members.ptr[community]
        end = members.ptr[community + 1]
        for root in members.nodes[head:end]:
            if parts[root] >= 0:
                continue
            parts[root], frontier[tail] = root, root
            tail += 1
            while head < tail < end:  # Most communities are reached whole long before each row is read.
                node = frontier[head]
                head += 1
                for entry in range(network.indptr[node], network.indptr[node + 1]):
                    other = network.indices[entry]
                    if labels[other] == community and parts[other] < 0 and network.weights[entry] > 0:
                        parts[other], frontier[tail] = root, other
                        prefetch(network.indices, network.indptr[other])
                        tail += 1


def _joined_through_groups(network: Network, labels: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Join the parts of a community that share a large group."""
    from scipy.sparse.csgraph import connected_components

    members = network.groups.members
    cells = (row_numbers(network.groups.member_ptr).astype(np.int64) << 32) | labels[members]
    _, first, cell = np.unique(cells, return_index=True, return_inverse=True)
    links = csr_array((np.ones(len(members)), (parts[members], parts[members[first]][cell])), (len(labels),) * 2)
    return connected_components(links, directed=False)[1][parts]
