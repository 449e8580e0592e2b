"""A pool of partitions, held as the microclusters that none of them splits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from graphcomm.kernels.overlaps import Clusters


@dataclass(frozen=True)
class Pool:
    """Partitions of the same objects. The clusters of all partitions are numbered in one sequence.

    Objects with the same label in every partition form a microcluster. No consensus would split one,
    so all work is done on microclusters, weighted by their sizes.
    """

    microcluster: np.ndarray  # per object
    sizes: np.ndarray  # per microcluster
    membership: sp.csr_array  # microclusters × clusters, 0 or 1
    partition: np.ndarray  # per cluster, ascending
    n_partitions: int

    @classmethod
    def of(cls, partitions: np.ndarray) -> "Pool":
        """From a row of integer labels per partition. A negative label casts no vote for that object."""
        microcluster = np.zeros(partitions.shape[1], np.int64)
        for labels in partitions:
            codes = np.maximum(labels, -1).astype(np.int64) + 1
            microcluster = np.unique(microcluster * (codes.max() + 1) + codes, return_inverse=True)[1]
        first, sizes = np.unique(microcluster, return_index=True, return_counts=True)[1:]
        blocks = [labelled(labels[first]) for labels in partitions]
        partition = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        membership = sp.csr_array(sp.hstack(blocks, format="csr"))
        return cls(microcluster, sizes.astype(float), membership, partition, len(blocks))

    @property
    def clusters(self) -> Clusters:
        return Clusters(self.membership, self.sizes, self.partition, self.n_partitions)

    @cached_property
    def cluster_sizes(self) -> np.ndarray:
        return self.sizes @ self.membership

    @cached_property
    def agreement(self) -> np.ndarray:
        """The normalised mutual information of each two partitions, on the objects that both label."""
        n, joint, own = self.clusters.pair_sums(lambda size: size * np.log(size))
        whole = n * np.log(np.maximum(n, 1))
        entropies, information = 2 * whole - own - own.T, whole + joint - own - own.T
        # Two partitions of one cluster each agree fully, unless they share no object.
        trivial = (n > 0).astype(float)
        return np.divide(2 * information, entropies, out=trivial, where=entropies > 1e-12 * n).clip(0, 1)


def labelled(labels: np.ndarray) -> sp.csr_array:
    """Objects × the labels in use, with a 1 where the object has the label. Negative labels get none."""
    rows = np.flatnonzero(labels >= 0)
    used, columns = np.unique(labels[rows], return_inverse=True)
    return sp.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(labels), len(used)))
