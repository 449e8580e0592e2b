"""Leiden's third phase: a network whose nodes are another's communities."""

import numpy as np

from graphcomm.kernels.network import (
    Groups,
    Members,
    Network,
    indicator,
    list_small_groups,
    load_ahead,
    offsets,
)
from graphcomm.kernels.runtime import kernel, run_blocks


def aggregate(network: Network, labels: np.ndarray) -> Network:
    """Join the nodes of each community. `labels` are int32 and run from 0 without gaps."""
    members = Members.of(labels)
    n_labels = len(members.ptr) - 1
    work = members.work(network.indptr)
    # Room for the worst case. What is never written to costs no memory.
    room = offsets(np.minimum(work[1:] - work[:-1], n_labels) + 1)
    indices, weights = np.empty(room[-1], np.int32), np.empty(room[-1], np.float32)
    degrees, strength = np.empty(n_labels, np.int64), np.zeros(n_labels)

    def join(first: int, stop: int) -> tuple[int, int]:
        link, last_row, start = np.zeros(n_labels), np.full(n_labels, -1, np.int32), int(room[first])
        rows = indices[start:], weights[start:], degrees, strength
        return start, _join_rows(network, labels, members, first, stop, link, last_row, *rows)

    used = 0
    for start, size in run_blocks(join, work, by_thread=True):
        if start > used:
            for entries in (indices, weights):
                entries[used : used + size] = entries[start : start + size]
        used += size
    coarse = Network(offsets(degrees), indices[:used], weights[:used], strength, Groups.none(n_labels))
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
    strength: np.ndarray,
) -> int:
    """Write the rows of communities `first` to `stop` back to back. Returns the number of entries."""
    indptr, nodes, used = network.indptr, members.nodes, 0
    for community in range(first, stop):
        row = used
        last_row[community] = community  # So that the community is never listed as its own neighbour.
        for place in range(members.ptr[community], members.ptr[community + 1]):
            load_ahead(network, labels, nodes, place)
            strength[community] += network.strength[np.uint32(nodes[place])]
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


def renumber(labels: np.ndarray) -> int:
    """Close the gaps in `labels`, which are below the number of nodes, in place. Returns their count."""
    return _renumber(labels, np.zeros(len(labels), np.int32))


@kernel
def _renumber(labels: np.ndarray, ranks: np.ndarray) -> int:
    for label in labels:
        ranks[np.uint32(label)] = 1
    count = 0
    for label in range(len(ranks)):
        ranks[label], count = count, count + ranks[label]
    for node in range(len(labels)):
        labels[node] = ranks[np.uint32(labels[node])]
    return count
