"""Average linkage on the similarity H B Hᵀ, which is never formed.

The mean similarity of two sets of objects is h_P B h_Q, where h is a set's mean row of H. The
nearest-neighbour chain needs one such row at a time, and finds it through the clusters' member lists.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from graphcomm.kernels.csr import Csr
from graphcomm.kernels.runtime import checkpoint, kernel


class Dendrogram(NamedTuple):
    """Merges from the most to the least similar. Each side of a merge is named by one of its leaves.

    Sets with no similarity at all are never merged, so this may be a forest.
    """

    n_leaves: int
    pairs: np.ndarray  # merges × 2
    sizes: np.ndarray  # merges × 2: objects on each side
    similarity: np.ndarray

    def cut(self, n_merges: int) -> np.ndarray:
        """A label per leaf, after the first ``n_merges`` merges."""
        return components(self.pairs[:n_merges], self.n_leaves)


def components(pairs: np.ndarray, n_items: int) -> np.ndarray:
    """A label per item, shared by those that the pairs connect."""
    joined = sp.coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(n_items, n_items))
    return connected_components(joined, directed=False)[1]


def average_linkage(membership: sp.csr_array, sizes: np.ndarray, similarity: sp.csr_array) -> Dendrogram:
    """Merge leaves, which are the rows of H and stand for ``sizes`` objects each, until none are similar."""
    n, size = len(sizes), sizes.astype(np.float64)
    weighted = sp.diags_array(size) @ membership
    steps = Csr.of(weighted), Csr.of(similarity), Csr.of(weighted.T)
    scratch = np.zeros((2, max(membership.shape))), np.zeros((2, max(membership.shape)), np.int32)
    owner = np.arange(n, dtype=np.int32)
    leaves = {leaf: owner[leaf : leaf + 1].copy() for leaf in range(n)}
    merges: list[tuple[float, ...]] = []
    chain: list[int] = []
    last = n - 1
    while leaves:
        checkpoint()
        while last not in leaves:  # Asking the dict for its last key would scan all the deleted ones.
            last -= 1
        chain = chain or [last]
        tip, before = chain[-1], chain[-2] if len(chain) > 1 else -1
        other, link = _most_similar(leaves[tip], before, *steps, owner, size, *scratch)
        if other < 0:
            del leaves[chain.pop()]
        elif other not in chain:
            chain.append(other)
        else:
            # `other` is `before`, or an earlier link when rounding has made a tie into a cycle.
            del chain[chain.index(other) :]
            merges.append((tip, other, size[tip], size[other], link))
            kept, gone = (tip, other) if len(leaves[tip]) >= len(leaves[other]) else (other, tip)
            owner[leaves[gone]] = kept
            size[kept] += size[gone]
            leaves[kept] = np.concatenate([leaves[kept], leaves.pop(gone)])
    table = np.array(merges).reshape(-1, 5)
    # Rounded, so that equal heights stay in the order of merging, with a set before its superset.
    table = table[np.argsort(-table[:, 4].round(12), kind="stable")]
    return Dendrogram(n, table[:, :2].astype(np.int32), table[:, 2:4], table[:, 4])


@kernel
def _most_similar(
    leaves: np.ndarray,
    before: int,
    clusters_of: Csr,
    similar_to: Csr,
    leaves_of: Csr,
    owner: np.ndarray,
    size: np.ndarray,
    sums: np.ndarray,
    touched: np.ndarray,
) -> tuple[int, float]:
    """The set most similar to the one made of ``leaves``, or -1. A tie goes to ``before``.

    ``sums`` and ``touched`` hold two sparse vectors. ``sums`` is zero on entry and on return.
    """
    tip = owner[leaves[0]]
    count = len(leaves)
    for position in range(count):
        touched[0, position] = leaves[position]
        sums[0, leaves[position]] = 1 / size[tip]
    count = _multiply(clusters_of, sums[0], touched[0], count, sums[1], touched[1])
    count = _multiply(similar_to, sums[1], touched[1], count, sums[0], touched[0])
    count = _multiply(leaves_of, sums[0], touched[0], count, sums[1], touched[1])
    for position in range(count):
        leaf = touched[1, position]
        sums[0, owner[leaf]] += sums[1, leaf]
        sums[1, leaf] = 0
    best, best_link = -1, 0.0
    for position in range(count):
        other = owner[touched[1, position]]
        link = sums[0, other] / size[other]
        sums[0, other] = 0
        if other != tip and link > 0 and (link > best_link or (link == best_link and other == before)):
            best, best_link = other, link
    return best, best_link


@kernel
def _multiply(
    matrix: Csr, vector: np.ndarray, entries: np.ndarray, count: int, result: np.ndarray, filled: np.ndarray
) -> int:
    """Move a sparse vector through a positive matrix, clear the vector, and count the result's entries."""
    n_filled = 0
    for position in range(count):
        row = entries[position]
        value = vector[row]
        vector[row] = 0
        for entry in range(matrix.starts[row], matrix.starts[row + 1]):
            column = matrix.columns[entry]
            if result[column] == 0:
                filled[n_filled] = column
                n_filled += 1
            result[column] += value * matrix.values[entry]
    return n_filled
