"""How much a pair of base clusters counts: the matrix B of the object similarity H B Hᵀ.

H marks the objects' clusters. CECWOC, WoCE, EAC and LWEA differ in B alone.
"""

from typing import Literal

import numpy as np
import scipy.sparse as sp

from graphcomm.methods.cecwoc.pool import Pool

Weighting = Literal["cecwoc", "woce", "eac", "lwea"]

# Weaker links between clusters are dropped. A cluster then links to at most 100 in each partition.
WEAKEST_LINK = 0.01
_LWEA_TOLERANCE = 0.4


def partition_weights(pool: Pool, weighting: Weighting) -> np.ndarray:
    """A partition's mean agreement with the others, for the weightings that judge partitions."""
    if weighting in ("eac", "lwea") or pool.n_partitions == 1:
        return np.ones(pool.n_partitions)
    others = pool.agreement.sum(axis=1) - pool.agreement.diagonal()
    return np.maximum(others / (pool.n_partitions - 1), 1e-9)


def cluster_similarity(pool: Pool, weights: np.ndarray, weighting: Weighting, decay: float) -> sp.csr_array:
    """B, with one block per partition. The blocks' diagonals add up to at most 1."""
    share = (weights / weights.sum())[pool.partition]
    if weighting == "lwea":
        share = share * _reliability(pool)
    similarity = sp.eye_array(len(share), format="csr")
    if weighting == "cecwoc":
        similarity = similarity + decay * connected_triples(pool)
    return sp.csr_array(sp.diags_array(share) @ similarity)


def connected_triples(pool: Pool) -> sp.csr_array:
    """For clusters a and b of one partition, Σ_c min(J(a, c), J(b, c)), scaled to a maximum of 1.

    J is the Jaccard overlap, and c runs over the clusters of the other partitions.
    """
    triples = sp.csr_array((len(pool.partition),) * 2)
    for shared in pool.clusters.overlaps():
        triples += _triples_around(pool, shared)
    return (triples + triples.T) / triples.max() if triples.nnz else triples


def _triples_around(pool: Pool, shared: sp.coo_array) -> sp.csr_array:
    """The terms of `connected_triples`, for a < b, of the clusters c whose overlaps these are."""
    sizes = pool.cluster_sizes
    jaccard = shared.data / (sizes[shared.row] + sizes[shared.col] - shared.data)
    strong = jaccard >= WEAKEST_LINK
    end, jaccard = shared.col[strong], jaccard[strong]
    # A run lists the clusters of one partition that touch one centre c.
    run = shared.row[strong].astype(np.int64) * pool.n_partitions + pool.partition[end]
    triples = sp.csr_array(shared.shape)
    first = np.arange(len(run))
    for gap in range(1, len(run)):
        first = first[first + gap < len(run)]
        first = first[run[first] == run[first + gap]]
        if not len(first):
            break
        weaker = np.minimum(jaccard[first], jaccard[first + gap])
        triples += sp.csr_array((weaker, (end[first], end[first + gap])), shape=shared.shape)
    return triples


def _reliability(pool: Pool) -> np.ndarray:
    """LWEA's weight of a cluster, which falls with the entropy of the pieces that others cut it into."""
    entropy = np.zeros(len(pool.partition))
    for shared in pool.clusters.overlaps():
        piece = shared.data / pool.cluster_sizes[shared.row]
        np.add.at(entropy, shared.row, -piece * np.log2(piece))
    return np.exp(-entropy / (_LWEA_TOLERANCE * pool.n_partitions))
