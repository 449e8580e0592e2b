"""The guarantee that communities are connected."""

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.ids import compact
from graphcomm.kernels.intrinsics import prefetch
from graphcomm.kernels.network import Members, Network, row_numbers
from graphcomm.kernels.runtime import kernel, run_blocks

# A few links per node already join nearly all of a community (Sutton, Ben-Nun and Barak 2018).
FIRST_LINKS = 2


def split_disconnected(network: Network, labels: np.ndarray) -> np.ndarray:
    """Labels from 0 for the connected parts of each community. Splitting so never lowers modularity."""
    members, parts = Members.of(labels), np.arange(len(labels), dtype=np.int32)

    # Communities share no part, so threads can work on different ones, and each one's nodes stay in cache.
    def unite(first: int, stop: int) -> None:
        _unite(network, labels, members, first, stop, parts)

    run_blocks(unite, members.work(network.indptr), by_thread=True)
    if network.has_groups:
        parts = _joined_through_groups(network, labels, parts)
    return compact(parts, len(labels))[1]


@kernel
def _unite(
    network: Network, labels: np.ndarray, members: Members, first: int, stop: int, parent: np.ndarray
) -> None:
    """Union-find within the communities `first` to `stop`. Each part ends up under its lowest node."""
    nodes = members.nodes
    for community in range(first, stop):
        start, end = members.ptr[community], members.ptr[community + 1]
        for place in range(start, end):
            _load_first_links(network, labels, nodes, place, parent)
            _link(network, labels, nodes[place], FIRST_LINKS, parent)
        # Any link that is still missing has an end outside the first node's part.
        for place in range(start, end):
            if _root(parent, nodes[place]) != nodes[start]:
                _link(network, labels, nodes[place], len(network.indices), parent)
        for place in range(start, end):
            parent[nodes[place]] = parent[parent[nodes[place]]]


@kernel(inline=True)
def _load_first_links(
    network: Network, labels: np.ndarray, nodes: np.ndarray, place: int, parent: np.ndarray
) -> None:
    """Unlike `load_ahead`, this fetches only the start of a row, since `_link` seldom reads further."""
    if place + 12 < len(nodes):
        prefetch(network.indptr, nodes[place + 12])
        prefetch(parent, nodes[place + 12])
        prefetch(labels, nodes[place + 12])
        prefetch(network.indices, network.indptr[nodes[place + 8]])
        prefetch(network.weights, network.indptr[nodes[place + 8]])
        row = network.indptr[nodes[place + 4]]
        for entry in range(row, min(row + 4, len(network.indices))):
            prefetch(labels, network.indices[entry])


@kernel(inline=True)
def _link(network: Network, labels: np.ndarray, node: int, most: int, parent: np.ndarray) -> None:
    """Join `node` to up to `most` of its neighbours in its community."""
    root = _root(parent, node)
    for entry in range(network.indptr[node], network.indptr[node + 1]):
        if labels[network.indices[entry]] == labels[node] and network.weights[entry] > 0:
            other = _root(parent, network.indices[entry])
            parent[max(root, other)] = min(root, other)
            root, most = min(root, other), most - 1
            if not most:
                break


@kernel(inline=True)
def _root(parent: np.ndarray, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


def _joined_through_groups(network: Network, labels: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Join the parts of a community that share a large group."""
    from scipy.sparse.csgraph import connected_components

    members = network.groups.members
    cells = (row_numbers(network.groups.member_ptr).astype(np.int64) << 32) | labels[members]
    _, first, cell = np.unique(cells, return_index=True, return_inverse=True)
    links = csr_array(
        (np.ones(len(members)), (parts[members], parts[members[first]][cell])), (len(labels),) * 2
    )
    return connected_components(links, directed=False)[1][parts]
