"""Where a factor may be non-zero: everywhere, or in a few candidate columns of each row.

Multiplicative updates keep a zero at zero. So with thousands of communities a factor needs only the
entries that start positive, and the same updates run on them without a nodes × communities array.
"""

from typing import Any

import numpy as np
import scipy.sparse as sp

from graphcomm.data.features import Features, dense
from graphcomm.data.ids import compact
from graphcomm.kernels.csr import Csr
from graphcomm.kernels.intrinsics import prefetch
from graphcomm.kernels.network import offsets, row_numbers
from graphcomm.kernels.runtime import kernel, run_blocks

_DENSE_RANK = 2048


class Full:
    """Every entry. Values are a matrix, and `rows` and `columns` broadcast against it."""

    def __init__(self, n_rows: int, n_columns: int) -> None:
        self.shape = n_rows, n_columns
        self.rows, self.columns = np.arange(n_rows)[:, None], np.arange(n_columns)[None, :]

    def matrix(self, values: np.ndarray) -> Features:
        return values

    def product(self, left: Any, right: Features) -> np.ndarray:
        """The values of ``left @ right``."""
        return dense(left @ right)

    def take(self, rows: np.ndarray) -> tuple["Support", np.ndarray]:
        """The support of some rows, and the index that picks their values."""
        return Full(len(rows), self.shape[1]), rows

    def best(self, scores: np.ndarray) -> np.ndarray:
        """The column of each row's highest score."""
        return scores.argmax(axis=1)


class Pattern:
    """The entries of a sparse matrix. Values, `rows` and `columns` are vectors with an item per entry."""

    def __init__(self, entries: sp.csr_array) -> None:
        self.shape = entries.shape
        self.starts, self.columns = entries.indptr.astype(np.int32), entries.indices.astype(np.int32)
        self.rows = row_numbers(self.starts)

    def matrix(self, values: np.ndarray) -> Features:
        return sp.csr_array((values, self.columns, self.starts), shape=self.shape)

    def product(self, left: Any, right: Features) -> np.ndarray:
        """The values of ``left @ right`` at these entries alone."""
        result, terms = Csr(self.starts, self.columns, np.zeros(len(self.columns))), Csr.of(left)
        other = Csr.of(right) if sp.issparse(right) else np.ascontiguousarray(right)

        def sample(first: int, stop: int) -> None:
            if isinstance(other, Csr):
                _sample_sparse(first, stop, result, terms, other, np.zeros(self.shape[1]))
            else:
                _sample_dense(first, stop, result, terms, other)

        run_blocks(sample, terms.starts)
        return result.values

    def take(self, rows: np.ndarray) -> tuple["Support", np.ndarray]:
        """The support of some rows, without the columns that they leave empty, and their values' index."""
        counts = self.starts[rows + 1] - self.starts[rows]
        starts = offsets(counts)
        entries = np.repeat(self.starts[rows] - starts[:-1], counts) + np.arange(starts[-1])
        used, columns = compact(self.columns[entries], self.shape[1])
        return Pattern(sp.csr_array((entries, columns, starts), shape=(len(rows), len(used)))), entries

    def best(self, scores: np.ndarray) -> np.ndarray:
        """The column of each row's highest score. No row may be empty."""
        highest = np.flatnonzero(scores == np.maximum.reduceat(scores, self.starts[:-1])[self.rows])
        return self.columns[highest[np.searchsorted(highest, self.starts[:-1])]]


Support = Full | Pattern


def cross_product(left: Features, right: Features) -> Features:
    """leftᵀ right, communities × communities: dense, which is faster to use, unless that is too large."""
    product = left.T @ right
    if sp.issparse(product):
        return sp.csr_array(product) if product.shape[0] > _DENSE_RANK else product.toarray(order="C")
    return product


def strongest(scores: sp.csr_array, width: int, least_share: float = 0.0) -> sp.csr_array:
    """The ``width`` largest entries of each row, less those under ``least_share`` of its largest."""
    scores = sp.csr_array(scores).sorted_indices()
    scores.data[scores.data < least_share * scores.max(axis=1).toarray()[row_numbers(scores.indptr)]] = 0
    scores.eliminate_zeros()
    rows = row_numbers(scores.indptr)
    order = np.lexsort((-scores.data, rows))
    scores.data[order[np.arange(len(rows)) - scores.indptr[rows] >= width]] = 0
    scores.eliminate_zeros()
    return scores


@kernel
def _sample_dense(first: int, stop: int, result: Csr, left: Csr, right: np.ndarray) -> None:
    """Add ``left @ right`` to the entries of ``result``, in the rows from ``first`` to ``stop``."""
    for row in range(first, stop):
        for term in range(left.starts[row], left.starts[row + 1]):
            for entry in range(result.starts[row], result.starts[row + 1]):
                result.values[entry] += left.values[term] * right[left.columns[term], result.columns[entry]]


@kernel
def _sample_sparse(first: int, stop: int, result: Csr, left: Csr, right: Csr, sums: np.ndarray) -> None:
    """The same for a sparse ``right``. ``sums`` is scratch space: a number per column."""
    for row in range(first, stop):
        for entry in range(result.starts[row], result.starts[row + 1]):
            sums[result.columns[entry]] = 0
        for term in range(np.uint32(left.starts[row]), np.uint32(left.starts[row + 1])):
            if term + 16 < len(left.columns):
                prefetch(right.starts, left.columns[term + 16])
                ahead = right.starts[np.uint32(left.columns[term + 8])]
                prefetch(right.columns, ahead)
                prefetch(right.values, ahead)
            middle, value = np.uint32(left.columns[term]), left.values[term]
            for other in range(np.uint32(right.starts[middle]), np.uint32(right.starts[middle + 1])):
                sums[np.uint32(right.columns[other])] += value * right.values[other]
        for entry in range(result.starts[row], result.starts[row + 1]):
            result.values[entry] = sums[result.columns[entry]]
