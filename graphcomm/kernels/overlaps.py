"""The contingency tables of all pairs of many partitions at once.

A call to scikit-learn for each pair takes 0.5 ms at least, or over a minute for 500 views.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from graphcomm.kernels.network import offsets
from graphcomm.kernels.runtime import checkpoint

# The cells held at once. All of them may be partitions² × objects.
_CELLS = 1_000_000


class Clusters(NamedTuple):
    """The clusters of several partitions, numbered in one sequence. A partition may leave objects out."""

    membership: sp.csr_array  # objects × clusters, 0 or 1
    sizes: np.ndarray  # per object, how many it stands for
    partition: np.ndarray  # per cluster, ascending
    n_partitions: int

    def overlaps(self) -> Iterator[sp.coo_array]:
        """How many objects each two clusters share, in row order and a few whole rows at a time."""
        members = sp.csr_array(self.membership.T @ sp.diags_array(self.sizes))
        n = len(self.partition)
        cells = offsets(np.minimum(np.diff(self.membership.indptr) @ self.membership, n).astype(np.int64))
        # Each product also takes time in proportion to its columns.
        bounds = np.unique(np.searchsorted(cells, np.arange(0, cells[-1], max(_CELLS, n // 4))))
        for first, stop in zip(bounds, [*bounds[1:], n], strict=False):
            checkpoint()
            block = (members[first:stop] @ self.membership).sorted_indices().tocoo()
            yield sp.coo_array((block.data, (block.row + first, block.col)), shape=(n, n))

    def pair_sums(self, term: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Three partitions × partitions tables, each over the objects that both partitions label.

        They hold the number of those objects, Σ term(size) over the cells of the two partitions' table,
        and the same over the clusters of the first.
        """
        t = self.n_partitions
        sums = np.zeros((3, t * t))
        for shared in self.overlaps():
            theirs = self.partition[shared.col]
            pair = self.partition[shared.row] * t + theirs
            runs = np.flatnonzero(np.diff(shared.row.astype(np.int64) * t + theirs, prepend=-1))
            margins = np.add.reduceat(shared.data, runs)
            np.add.at(sums[0], pair[runs], margins)
            np.add.at(sums[1], pair, term(shared.data))
            np.add.at(sums[2], pair[runs], term(margins))
        return sums.reshape(3, t, t)
