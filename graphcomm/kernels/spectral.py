"""Normalised spectral clustering (Ng, Jordan and Weiss 2002) of sparse networks."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from graphcomm.kernels.intrinsics import prefetch
from graphcomm.kernels.kmeans import fit_kmeans
from graphcomm.kernels.neighbours import group_means
from graphcomm.kernels.network import Network, row_numbers
from graphcomm.kernels.runtime import kernel, run_blocks, serial_libraries

# With more communities than this, the embedding is a random slice of their eigenspace.
MAX_DIMENSIONS, SLICE_ITERATIONS = 96, 4
SPARE_DIMENSIONS = 8
FILTER_DEGREE, MAX_ITERATIONS, RESIDUAL = 10, 12, 2e-3
# k-means restarts are made while they take less work than this, in multiplications an iteration.
SPARE_WORK = 5_000_000
HINTED_STEPS = 2
_ROWS_AHEAD = 6


def spectral_clustering(
    network: Network, count: int, seed: int, regularisation: float = 1.0, hint: np.ndarray | None = None
) -> np.ndarray:
    """At most `count` clusters, by k-means on the unit-length rows of `spectral_embedding`.

    Above `MAX_DIMENSIONS` clusters, random starts put two centres in some and none in others, so k-means
    starts from the means of `hint`, if given: labels from 0 for `count` communities.
    """
    rows = spectral_embedding(network, count, seed, regularisation)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
    if hint is not None and count > MAX_DIMENSIONS:
        return fit_kmeans(rows, group_means(rows, hint).astype(np.float32), steps=HINTED_STEPS).labels_
    restarts = min(max(SPARE_WORK // (rows.size * count), 1), 10)
    return fit_kmeans(rows, count, seed, restarts=restarts).labels_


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
    last = MAX_ITERATIONS if wanted == count else SLICE_ITERATIONS
    with serial_libraries():
        for iteration in range(1, last + 1):
            basis = _orthonormal(basis)
            image = multiply(basis)
            values, rotation = np.linalg.eigh(basis.T @ image)
            basis, image = basis @ rotation, image @ rotation
            if (
                iteration == last
                or np.linalg.norm((image - basis * values)[:, -wanted:], axis=0).max() < RESIDUAL
            ):
                break
            basis = _filtered(multiply, basis, image, max(values[0], 0.0) if iteration > 1 else 0.0)
    return np.ascontiguousarray(basis[:, : -wanted - 1 : -1])


def _orthonormal(block: np.ndarray) -> np.ndarray:
    """A basis of the columns, from their Gram matrix if its rank allows: that is 4 times faster than QR."""
    precise = block.astype(np.float64)
    lengths, axes = np.linalg.eigh(precise.T @ precise)
    if lengths[0] < 1e-11 * lengths[-1]:
        return np.ascontiguousarray(np.linalg.qr(block)[0])
    return (precise @ (axes / np.sqrt(lengths))).astype(np.float32)


def _filtered(
    multiply: Callable[..., np.ndarray], basis: np.ndarray, image: np.ndarray, cutoff: float
) -> np.ndarray:
    """`basis` under the Chebyshev polynomial that is small on eigenvalues from -1 to `cutoff`."""
    centre, radius = np.float32((cutoff - 1) / 2), np.float32((cutoff + 1) / 2)
    # Beyond a gain of about e^10, single precision would lose the weaker directions.
    degree = int(min(10 / np.arccosh(max(float((1 - centre) / radius), 1.0001)), FILTER_DEGREE))
    before, current = basis, (image - centre * basis) / radius
    for _ in range(degree - 1):
        before, current = current, multiply(current, centre, 2 / radius, before)
    return current


def normalised_operator(network: Network, regularisation: float) -> Callable[..., np.ndarray]:
    """Multiplication of a float32 block by M = D^-½ A D^-½, large groups included.

    With all its arguments, the function replaces `less` by ``factor · (M - shift) @ block - less``.
    """
    degrees = network.strength + max(regularisation, 1e-9) * (network.strength.mean() or 1)
    scale = (degrees**-0.5).astype(np.float32)
    weights = network.weights * scale[row_numbers(network.indptr)] * scale[network.indices]
    pairs = network.indptr, network.indices, weights
    groups = csr_array(network.groups.matrix().astype(np.float32) * scale)
    to_itself = groups.power(2).sum(axis=0)[:, None]

    def multiply(
        block: np.ndarray, shift: float = 0, factor: float = 1, less: np.ndarray | None = None
    ) -> np.ndarray:
        result = np.zeros_like(block) if less is None else less
        step = partial(_multiply, *pairs, block, np.float32(shift), np.float32(factor), result)
        run_blocks(step, network.indptr * max(block.shape[1] // 8, 1))
        if network.has_groups:
            result += factor * (groups.T @ (groups @ block) - to_itself * block)
        return result

    return multiply


@kernel
def _multiply(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    block: np.ndarray,
    shift: float,
    factor: float,
    result: np.ndarray,
    first: int,
    stop: int,
) -> None:
    """scipy's product takes 3 times as long on a large graph, since it waits for each neighbour's row."""
    width, cells = block.shape[1], block.reshape(-1)
    total = np.empty(width, np.float32)
    for node in range(first, stop):
        for column in range(width):
            total[column] = -shift * block[node, column]
        for entry in range(indptr[node], indptr[node + 1]):
            ahead = np.int64(indices[min(entry + _ROWS_AHEAD, len(indices) - 1)]) * width
            for column in range(0, width + 15, 16):
                prefetch(cells, ahead + column)
            other, weight = np.uint32(indices[entry]), weights[entry]
            for column in range(width):
                total[column] += weight * block[other, column]
        for column in range(width):
            result[node, column] = factor * total[column] - result[node, column]
