"""Leiden's third phase: a network whose nodes are another's communities."""

import numpy as np

from graphcomm.engine.intrinsics import prefetch
from graphcomm.engine.network import Groups, Members, Network, indicator, list_small_groups, offsets
from graphcomm.engine.runtime import kernel, run_blocks


def aggregate(network: Network, labels: np.ndarray) -> Network:
    """Join the nodes of each community. `labels` are int32 and run from 0 without gaps."""
    members = Members.of(labels)
    n_labels = len(members.ptr) - 1
    work = members.work(network.indptr)
    degrees = np.empty(n_labels, np.int64)

    def join(first: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        room = min(work[stop] - work[first], (stop - first) * n_labels) + 1
        indices, weights = np.empty(room, np.int32), np.empty(room, np.float32)
        link, last_row = np.zeros(n_labels), np.full(n_labels, -1, np.int32)
        used = _join_rows(network, labels, members, first, stop, link, last_row, indices, weights, degrees)
        return indices[:used], weights[:used]

    indices, weights = map(np.concatenate, zip(*run_blocks(join, work), strict=True))
    strength = np.bincount(labels, network.strength, n_labels)
    coarse = Network(offsets(degrees), indices, weights, strength, Groups.none(n_labels))
    if not network.has_groups:
        return coarse
    pairs, large = list_small_groups(network.groups.matrix() @ indicator(labels))
    return coarse._replace(groups=Groups.of(large)).plus(pairs)


@kernel
def _join_rows(
    network: Network,
    labels: np.ndarray,
    members: Members,
    first: int,
    stop: int,
    link: np.ndarray,
    last_row: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    degrees: np.ndarray,
) -> int:
    """Write the rows of communities `first` to `stop` back to back. Returns the number of entries."""
    indptr, nodes, used = network.indptr, members.nodes, 0
    for community in range(first, stop):
        row = used
        last_row[community] = community  # So that the community is never listed as its own neighbour.
        for place in range(members.ptr[community], members.ptr[community + 1]):
            if place + 8 < len(nodes):
                prefetch(indptr, nodes[place + 8])
                for line in (0, 16):
                    prefetch(network.indices, indptr[nodes[place + 4]] + line)
                    prefetch(network.weights, indptr[nodes[place + 4]] + line)
            for entry in range(np.uint64(indptr[nodes[place]]), np.uint64(indptr[nodes[place] + 1])):
                other = np.uint32(labels[np.uint32(network.indices[entry])])
                link[other] += network.weights[entry]
                # Always written and only kept if new, since a branch here cannot be predicted.
                indices[np.uint64(used)] = other
                used += last_row[other] != community
                last_row[other] = community
        link[community] = 0.0
        for entry in range(np.uint64(row), np.uint64(used)):
            weights[entry] = link[np.uint32(indices[entry])]
            link[np.uint32(indices[entry])] = 0.0
        degrees[community] = used - row
    return used
