"""The guarantee that communities are connected."""

import numpy as np
from scipy.sparse import csr_array

from graphcomm.engine.intrinsics import prefetch
from graphcomm.engine.network import Network, row_numbers
from graphcomm.engine.runtime import checkpoint, kernel
from graphcomm.model.ids import compact

# A few links per node already join nearly all of a community (Sutton, Ben-Nun and Barak 2018).
FIRST_LINKS = 2


def split_disconnected(network: Network, labels: np.ndarray) -> np.ndarray:
    """Labels from 0 for the connected parts of each community. Splitting so never lowers modularity."""
    nodes = np.arange(len(labels), dtype=np.int32)
    parts = nodes.copy()
    _unite(network, labels, nodes, FIRST_LINKS, parts)
    checkpoint()
    # Any link that is still missing has an end outside its community's main part, whichever that is.
    main_part = np.empty(labels.max(initial=0) + 1, np.int32)
    main_part[labels[::-1]] = parts[::-1]
    if len(stragglers := nodes[parts != main_part.take(labels)]):
        _unite(network, labels, stragglers, len(network.indices), parts)
    if network.has_groups:
        parts = _joined_through_groups(network, labels, parts)
    return compact(parts, len(labels))[1]


@kernel
def _unite(network: Network, labels: np.ndarray, nodes: np.ndarray, most: int, parent: np.ndarray) -> None:
    """Union-find over up to `most` links of each of `nodes`. Each part ends up under its lowest node."""
    for place, node in enumerate(nodes):
        if place + 8 < len(nodes):
            row = network.indptr[nodes[place + 8]]
            for entry in range(row, min(row + 4, len(network.indices))):
                prefetch(labels, network.indices[entry])
                prefetch(parent, network.indices[entry])
        n_links, root = 0, _root(parent, node)
        for entry in range(network.indptr[node], network.indptr[node + 1]):
            if labels[network.indices[entry]] == labels[node] and network.weights[entry] > 0:
                other = _root(parent, network.indices[entry])
                parent[max(root, other)] = min(root, other)
                root = min(root, other)
                n_links += 1
                if n_links == most:
                    break
    for node in range(len(parent)):
        parent[node] = parent[parent[node]]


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
