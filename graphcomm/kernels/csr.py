"""A sparse matrix in the one form that kernels are compiled for."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp


class Csr(NamedTuple):
    """Row i holds ``columns[starts[i]:starts[i + 1]]``, with as many ``values``."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, matrix: Any) -> "Csr":
        rows = matrix if isinstance(matrix, sp.csr_array) else sp.csr_array(matrix)
        return cls(
            np.asarray(rows.indptr, np.int32),
            np.asarray(rows.indices, np.int32),
            np.asarray(rows.data, np.float64),
        )
