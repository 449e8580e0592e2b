"""Normalised spectral clustering (Ng, Jordan and Weiss 2002) of sparse networks."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from graphcomm.kernels.network import Network
from graphcomm.kernels.runtime import run_blocks, serial_libraries

# With more communities than this, the embedding is a random slice of their eigenspace.
MAX_DIMENSIONS = 96
SPARE_DIMENSIONS = 8
FILTER_DEGREE, MAX_ITERATIONS, RESIDUAL = 10, 12, 2e-3
# k-means restarts are made while they take less work than this, in multiplications an iteration.
SPARE_WORK = 5_000_000


def spectral_clustering(network: Network, count: int, seed: int, regularisation: float = 1.0) -> np.ndarray:
    """At most `count` clusters, by k-means on the unit-length rows of `spectral_embedding`."""
    return cluster_directions(spectral_embedding(network, count, seed, regularisation), count, seed)


def cluster_directions(rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    """At most `count` clusters, by k-means on `rows` scaled to unit length."""
    from sklearn.cluster import KMeans, kmeans_plusplus

    rows = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
    sample = rows[np.random.default_rng(seed).permutation(len(rows))[: max(10 * count, 5_000)]]
    count = min(count, len(np.unique(sample.round(4), axis=0)))

    def first_centres(_: np.ndarray, count: int, random_state: np.random.RandomState) -> np.ndarray:
        return kmeans_plusplus(sample - rows.mean(axis=0), count, random_state=random_state)[0]

    restarts = min(max(SPARE_WORK // (rows.size * count), 1), 10)
    with serial_libraries():
        means = KMeans(count, init=first_centres, n_init=restarts, max_iter=30, random_state=seed % 2**32)
        return means.fit_predict(rows).astype(np.int32)


def spectral_embedding(network: Network, count: int, seed: int, regularisation: float = 1.0) -> np.ndarray:
    """The leading eigenvectors of D^-½ A D^-½, a row per node, by Chebyshev-filtered subspace iteration.

    D holds the strengths plus `regularisation` times their mean (Qin and Rohe 2013). Without that, each
    small component or dangling chain of a sparse graph takes an eigenvector for itself. A block method
    also finds eigenvalues that repeat, as those of like components do.
    """
    multiply = normalised_operator(network, regularisation)
    wanted = min(count, MAX_DIMENSIONS, network.n_nodes)
    shape = network.n_nodes, min(wanted + SPARE_DIMENSIONS, network.n_nodes)
    basis = np.random.default_rng(seed).standard_normal(shape, np.float32)
    with serial_libraries():
        for iteration in range(MAX_ITERATIONS if wanted == count else 4):
            basis = np.linalg.qr(basis)[0]
            image = multiply(basis)
            values, rotation = np.linalg.eigh(basis.T @ image)
            basis, image = basis @ rotation, image @ rotation
            vectors = basis[:, : -wanted - 1 : -1]
            if np.linalg.norm((image - basis * values)[:, -wanted:], axis=0).max() < RESIDUAL:
                break
            basis = _filtered(multiply, basis, image, max(values[0], 0.0) if iteration else 0.0)
    return np.ascontiguousarray(vectors)


def _filtered(
    multiply: Callable[[np.ndarray], np.ndarray], basis: np.ndarray, image: np.ndarray, cutoff: float
) -> np.ndarray:
    """`basis` under the Chebyshev polynomial that is small on eigenvalues from -1 to `cutoff`."""
    centre, radius = np.float32((cutoff - 1) / 2), np.float32((cutoff + 1) / 2)
    # Beyond a gain of about e^10, single precision would lose the weaker directions.
    degree = int(min(10 / np.arccosh(max(float((1 - centre) / radius), 1.0001)), FILTER_DEGREE))
    before, current = basis, (image - centre * basis) / radius
    for _ in range(degree - 1):
        before, current = current, (multiply(current) - centre * current) * (2 / radius) - before
    return current


def normalised_operator(network: Network, regularisation: float) -> Callable[[np.ndarray], np.ndarray]:
    """Multiplication of a dense block by D^-½ A D^-½."""
    degrees = network.strength + max(regularisation, 1e-9) * (network.strength.mean() or 1)
    scale = (degrees**-0.5).astype(np.float32)[:, None]
    multiply = adjacency_operator(network)
    return lambda block: multiply(block * scale) * scale


def adjacency_operator(network: Network) -> Callable[[np.ndarray], np.ndarray]:
    """Multiplication of a dense block by the network's adjacency matrix, large groups included."""
    groups = network.groups.matrix().astype(np.float32)
    to_itself = groups.power(2).sum(axis=0)[:, None]

    def multiply(block: np.ndarray) -> np.ndarray:
        product = np.empty_like(block)

        def rows(first: int, stop: int) -> None:
            start, end = network.indptr[first], network.indptr[stop]
            indptr = (network.indptr[first : stop + 1] - start).astype(np.int32)
            part = (network.weights[start:end], network.indices[start:end], indptr)
            product[first:stop] = csr_array(part, shape=(stop - first, len(block))) @ block

        run_blocks(rows, network.indptr * max(block.shape[1] // 8, 1))
        if network.has_groups:
            product += groups.T @ (groups @ block) - to_itself * block
        return product

    return multiply
