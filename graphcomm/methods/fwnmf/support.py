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
                _sample_sparse(first, stop, result, terms, other, np.full(self.shape[1], -1, np.int32))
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
    return (
        sp.csr_array(product) if sp.issparse(product) and product.shape[0] > _DENSE_RANK else dense(product)
    )


def strongest(scores: sp.csr_array, width: int) -> sp.csr_array:
    """The ``width`` largest entries of each row."""
    scores = sp.csr_array(scores).sorted_indices()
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
def _sample_sparse(first: int, stop: int, result: Csr, left: Csr, right: Csr, entry_of: np.ndarray) -> None:
    """The same for a sparse ``right``. ``entry_of`` is scratch space: a -1 per column."""
    for row in range(first, stop):
        for entry in range(result.starts[row], result.starts[row + 1]):
            entry_of[result.columns[entry]] = entry
        for term in range(left.starts[row], left.starts[row + 1]):
            middle = left.columns[term]
            for other in range(right.starts[middle], right.starts[middle + 1]):
                entry = entry_of[right.columns[other]]
                if entry >= result.starts[row]:
                    result.values[entry] += left.values[term] * right.values[other]
