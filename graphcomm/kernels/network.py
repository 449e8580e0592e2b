"""The weighted graph that kernels work on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import block_diag, csr_array

from graphcomm.kernels.intrinsics import prefetch
from graphcomm.kernels.runtime import kernel

# A group up to this size is listed as pairs. That is faster, and costs at most this many entries a member.
LARGEST_LISTED_GROUP = 16
# From this many nodes, a label per node no longer fits in a core's own cache.
BEYOND_CACHE = 500_000


class Groups(NamedTuple):
    """Large groups, in which two members of weights y and z are linked by y·z. Indexed from both sides."""

    node_ptr: np.ndarray
    node_groups: np.ndarray
    node_weights: np.ndarray
    member_ptr: np.ndarray
    members: np.ndarray

    @classmethod
    def of(cls, matrix: csr_array) -> "Groups":
        """From a groups × nodes matrix."""
        by_node = matrix.tocsc()
        return cls(
            by_node.indptr.astype(np.int64),
            by_node.indices.astype(np.int32),
            by_node.data.astype(np.float64),
            matrix.indptr.astype(np.int64),
            matrix.indices.astype(np.int32),
        )

    @classmethod
    def none(cls, n_nodes: int) -> "Groups":
        empty = np.empty(0, np.int32)
        return cls(np.zeros(n_nodes + 1, np.int64), empty, np.empty(0), np.zeros(1, np.int64), empty)

    def matrix(self) -> csr_array:
        """As a groups × nodes matrix."""
        shape = (len(self.node_ptr) - 1, len(self.member_ptr) - 1)
        return csr_array((self.node_weights, self.node_groups, self.node_ptr), shape=shape).T.tocsr()


class Network(NamedTuple):
    """Symmetric CSR rows without a diagonal, plus large groups.

    A pair may be listed more than once, and its entries add up. `strength` also counts self-loops,
    which is all that modularity's gains need of them.
    """

    indptr: np.ndarray  # int64
    indices: np.ndarray  # int32
    weights: np.ndarray  # float32
    strength: np.ndarray  # float64
    groups: Groups

    @classmethod
    def of(
        cls, pairs: csr_array, strength: np.ndarray | None = None, groups: Groups | None = None
    ) -> "Network":
        """From a symmetric matrix without a diagonal. `strength` defaults to its row sums."""
        return cls(
            pairs.indptr.astype(np.int64, copy=False),
            pairs.indices.astype(np.int32, copy=False),
            pairs.data.astype(np.float32, copy=False),
            pairs.sum(axis=1, dtype=np.float64) if strength is None else strength,
            Groups.none(pairs.shape[0]) if groups is None else groups,
        )

    @property
    def n_nodes(self) -> int:
        return len(self.strength)

    @property
    def has_groups(self) -> bool:
        return len(self.groups.members) > 0

    @property
    def size(self) -> int:
        """The work of one pass over it."""
        return len(self.indices) + 8 * len(self.groups.members) + self.n_nodes

    def pairs(self) -> csr_array:
        """The listed pairs as a matrix, which shares this network's arrays: do not change it in place."""
        return csr_array(
            (self.weights, self.indices, self.indptr.astype(np.int32)), shape=(self.n_nodes,) * 2
        )

    def plus(self, pairs: csr_array) -> "Network":
        """With further pairs, which do not count toward `strength`."""
        return Network.of(self.pairs() + pairs, self.strength, self.groups)

    def restricted(self, nodes: np.ndarray) -> "Network":
        """The network among `nodes`, which keep their whole strength."""
        groups = Groups.of(self.groups.matrix()[:, nodes]) if self.has_groups else None
        return Network.of(self.pairs()[nodes][:, nodes], self.strength[nodes], groups)


def side_by_side(networks: Sequence[Network]) -> Network:
    """One network that holds these, in order, with no link between them."""
    if len(networks) == 1:
        return networks[0]
    first = offsets(np.array([network.n_nodes for network in networks])).tolist()
    groups = Groups.none(first[-1])
    if any(network.has_groups for network in networks):
        groups = Groups.of(block_diag([network.groups.matrix() for network in networks], format="csr"))
    return Network(
        offsets(np.concatenate([np.diff(network.indptr) for network in networks])),
        np.concatenate([network.indices + shift for network, shift in zip(networks, first, strict=False)]),
        np.concatenate([network.weights for network in networks]),
        np.concatenate([network.strength for network in networks]),
        groups,
    )


def list_small_groups(groups: csr_array) -> tuple[csr_array, csr_array]:
    """The pairs that the small groups stand for, without a diagonal, and the groups that remain."""
    is_small = np.diff(groups.indptr) <= LARGEST_LISTED_GROUP
    small = groups[np.flatnonzero(is_small)]
    pairs = small.T.tocsr() @ small
    pairs.data[pairs.indices == row_numbers(pairs.indptr)] = 0
    pairs.eliminate_zeros()
    return pairs, groups[np.flatnonzero(~is_small)]


def row_numbers(indptr: np.ndarray) -> np.ndarray:
    """The row of each entry of a CSR matrix."""
    return np.repeat(np.arange(len(indptr) - 1, dtype=np.int32), np.diff(indptr))


def offsets(counts: np.ndarray) -> np.ndarray:
    """The indptr of rows of these lengths."""
    indptr = np.zeros(len(counts) + 1, np.int64)
    counts.cumsum(out=indptr[1:])
    return indptr


def indicator(labels: np.ndarray, n_labels: int | None = None) -> csr_array:
    """The nodes × communities matrix with a 1 where the node belongs."""
    shape = (len(labels), int(labels.max(initial=-1)) + 1 if n_labels is None else n_labels)
    return csr_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1, dtype=np.int32)), shape=shape)


class Members(NamedTuple):
    """The nodes of each community: those of c are ``nodes[ptr[c]:ptr[c + 1]]``, ascending."""

    ptr: np.ndarray
    nodes: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, n_labels: int = 0) -> "Members":
        ptr = np.zeros(max(int(labels.max(initial=-1)) + 1, n_labels) + 2, np.int64)
        nodes = np.empty(len(labels), np.int32)
        _deal(labels, ptr, nodes)
        return cls(ptr[:-1], nodes)

    def work(self, indptr: np.ndarray) -> np.ndarray:
        """The running total of the communities' entries in a CSR matrix, for `run_blocks`."""
        work = np.zeros(len(self.ptr), np.int64)
        _add_rows(indptr, *self, work)
        return work


@kernel(inline=True)
def load_ahead(network: Network, labels: np.ndarray, queue: np.ndarray, place: int) -> None:
    """Fetch the rows, and the neighbours' labels, of the nodes after `place` in `queue`.

    Each of these loads needs the one before, and in a large graph each would wait for memory.
    """
    if place + 12 < len(queue):
        prefetch(network.indptr, queue[place + 12])
        row = network.indptr[queue[place + 6]]
        for line in (0, 16):
            prefetch(network.indices, row + line)
            prefetch(network.weights, row + line)
        if len(labels) > BEYOND_CACHE:
            node = queue[place + 2]
            for entry in range(np.uint64(network.indptr[node]), np.uint64(network.indptr[node + 1])):
                prefetch(labels, network.indices[entry])


@kernel
def _deal(labels: np.ndarray, ptr: np.ndarray, nodes: np.ndarray) -> None:
    """A counting sort. Community c is counted at c + 2, so that dealing leaves its end at c + 1."""
    for label in labels:
        ptr[np.uint32(label + 2)] += 1
    for place in range(2, len(ptr)):
        ptr[place] += ptr[place - 1]
    for node in range(len(labels)):
        cursor = np.uint32(labels[node] + 1)
        nodes[np.uint64(ptr[cursor])] = node
        ptr[cursor] += 1


@kernel
def _add_rows(indptr: np.ndarray, ptr: np.ndarray, nodes: np.ndarray, work: np.ndarray) -> None:
    total = 0
    for community in range(len(ptr) - 1):
        for place in range(np.uint64(ptr[community]), np.uint64(ptr[community + 1])):
            total += indptr[np.uint32(nodes[place] + 1)] - indptr[np.uint32(nodes[place])]
        work[community + 1] = total
