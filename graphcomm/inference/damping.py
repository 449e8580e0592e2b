"""Keep a few enormous weights from deciding the partition. All other weights are left as they are."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.view import View

# An outlier is this many times heavier than the next weight down, and few nodes have one.
GAP, FEW = 10.0, 0.05
# A tail is heavy if the nodes' heaviest edges count for fewer equal ones than this share of the nodes.
HEAVY = 0.25


def damped(view: View) -> tuple[View, list[str]]:
    """`view` with outliers lowered, a heavy tail on a logarithmic scale and no self-loops; and what changed.

    Weights are judged by each node's heaviest edge. Counts of calls or mentions have a heavy tail there.
    Similarities do not, however widely they range.
    """
    changes: list[str] = []
    edges, groups = _without_outliers(view.links, 2, changes), _without_outliers(view.groups, 1, changes)
    if edges.nnz and edges.data.max() > GAP * edges.data.min():
        heaviest = _heaviest(edges)
        if heaviest.mean() ** 2 < HEAVY * np.square(heaviest).mean():
            edges = _with_weights(edges, np.log1p(edges.data / np.median(edges.data)))
            changes.append("its weights have a heavy tail, so their logarithms were used")
    is_same = edges is view.edges and groups is view.groups
    return view if is_same else replace(view, edges=edges, groups=groups), changes


def _without_outliers(matrix: csr_array, entries_per_weight: int, changes: list[str]) -> csr_array:
    if not matrix.nnz or matrix.data.max() < GAP * matrix.data.min():
        return matrix
    n_few = min(int(FEW * matrix.shape[1]) + entries_per_weight, matrix.nnz // 2)
    top = np.sort(np.partition(matrix.data, -n_few - 1)[-n_few - 1 :])
    if not len(gaps := np.flatnonzero(top[1:] >= GAP * top[:-1])):
        return matrix
    is_outlier, usual = matrix.data > top[gaps[0]], np.median(matrix.data)
    count = np.count_nonzero(is_outlier) // entries_per_weight
    changes.append(
        f"the weights above {top[gaps[0]]:g} are outliers ({count:,} of them), and counted as {usual:g}"
    )
    return _with_weights(matrix, np.where(is_outlier, usual, matrix.data))


def _heaviest(edges: csr_array) -> np.ndarray:
    return np.maximum.reduceat(edges.data, edges.indptr[:-1][np.diff(edges.indptr) > 0])


def _with_weights(matrix: csr_array, weights: np.ndarray) -> csr_array:
    return csr_array((weights, matrix.indices, matrix.indptr), shape=matrix.shape)
