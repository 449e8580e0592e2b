"""Leiden's third phase: a network whose nodes are another's communities."""

from itertools import pairwise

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
    degrees = np.empty(n_labels, np.int64)

    # Room for the worst case. What is never written to costs no memory.
    room = offsets(np.minimum(np.diff(work), n_labels) + 1)
    indices, weights = np.empty(room[-1], np.int32), np.empty(room[-1], np.float32)

    def join(first: int, stop: int) -> slice:
        link, last_row = np.zeros(n_labels), np.full(n_labels, -1, np.int32)
        rows = indices[room[first] :], weights[room[first] :], degrees
        return slice(
            room[first],
            room[first] + _join_rows(network, labels, members, first, stop, link, last_row, *rows),
        )

    blocks = run_blocks(join, work)
    places = offsets(np.array([block.stop - block.start for block in blocks]))

    def close_gaps(entries: np.ndarray) -> np.ndarray:
        for block, (start, stop) in zip(blocks, pairwise(places), strict=True):
            entries[start:stop] = entries[block]
        return entries[: places[-1]]

    indices, weights = map(close_gaps, (indices, weights))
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
            load_ahead(network, labels, nodes, place)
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
