"""Feature matrices: a row per node, checked once and kept in one of two forms."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp

from graphcomm.errors import InputError

# A dense array or a csr_array. They share most of their interface, but no type.
Features: TypeAlias = Any

# Up to this share of non-zero entries a matrix is read as counts or tags, not as coordinates.
SPARSE_SHARE = 0.25
# Squared distances between larger values would overflow, and those under its inverse vanish.
LARGEST_VALUE = 1e100


def as_features(matrix: Any, what: str, describe: Callable[[int], str] = "row {}".format) -> Features:
    """Check a matrix, and return it as float64: CSR if it is mostly zeros, else dense.

    The form follows the values and not the container, so a matrix gives the same labels stored either
    way. Tensors are flattened to a row each. The input is never changed. In errors, ``what`` names
    the matrix and ``describe`` a row.
    """
    if sp.issparse(matrix) and matrix.ndim == 2:
        rows = sp.csr_array(matrix, copy=True)
        rows.data = as_numbers(rows.data, what)
        rows.sum_duplicates()
        rows.eliminate_zeros()
    else:
        rows = as_numbers(matrix, what)
    if rows.ndim < 2 or 0 in rows.shape:
        raise InputError(
            f"{what} has shape {rows.shape}; it needs a row per node and at least one column "
            "(for a single feature, use .reshape(-1, 1))"
        )
    if not sp.issparse(rows):
        rows = rows.reshape(len(rows), -1)
    _refuse_unusable_values(rows, what, describe)
    filled = rows.nnz if sp.issparse(rows) else np.count_nonzero(rows)
    if filled <= SPARSE_SHARE * rows.shape[0] * rows.shape[1]:
        return sp.csr_array(rows)
    return np.ascontiguousarray(dense(rows))


def as_numbers(values: Any, what: str) -> np.ndarray:
    """Any nesting of real numbers as a float64 array."""
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            array = np.asarray(array.tolist())  # A table's column of embeddings holds an array per row.
        if array.dtype.kind not in "biufO":
            raise TypeError(f"found values of type {array.dtype}")
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must hold real numbers, in rows of one shape ({error})") from None


def _refuse_unusable_values(rows: Features, what: str, describe: Callable[[int], str]) -> None:
    values = rows.data if sp.issparse(rows) else rows.ravel()
    largest = np.maximum(values.max(initial=0.0), -values.min(initial=0.0))
    if 0 < largest < 1 / LARGEST_VALUE:
        raise InputError(f"{what} has only values within ±{1 / LARGEST_VALUE:g}; multiply them by a factor")
    if largest <= LARGEST_VALUE:
        return
    bad = np.flatnonzero(~(np.abs(values) <= LARGEST_VALUE))
    if sp.issparse(rows):
        row, column = np.searchsorted(rows.indptr, bad[0], side="right") - 1, rows.indices[bad[0]]
    else:
        row, column = divmod(bad[0], rows.shape[1])
    raise InputError(
        f"{what} has {len(bad)} values that are NaN, infinite or beyond ±{LARGEST_VALUE:g} "
        f"(first: {describe(row)}, column {column}, {values[bad[0]]}); fill them in, or leave those rows out"
    )


def dense(rows: Features) -> np.ndarray:
    return rows.toarray() if sp.issparse(rows) else rows


def squared_lengths(rows: Features) -> np.ndarray:
    """The sum of squares of each row."""
    return (rows * rows).sum(axis=1) if sp.issparse(rows) else np.einsum("ij,ij->i", rows, rows)


def scale_rows(rows: Features, factors: np.ndarray) -> Features:
    return sp.csr_array(sp.diags_array(factors) @ rows) if sp.issparse(rows) else rows * factors[:, None]


def unit_rows(rows: Features) -> Features:
    """Scale each row to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(squared_lengths(rows))
    return scale_rows(rows, 1 / np.where(lengths > 0, lengths, 1))
