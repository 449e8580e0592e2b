"""Principal components of dense and sparse matrices."""

import numpy as np
import scipy.sparse as sp

from graphcomm.data.features import Features, dense

# Up to this many columns the covariance matrix is decomposed exactly.
EXACT_COLUMNS = 512
_SPARE_DIRECTIONS = 10
_POWER_STEPS = 4


def principal_components(rows: Features, limit: int) -> np.ndarray:
    """The centred rows on their at most ``limit`` leading principal axes, widest first.

    With every axis kept this is a rotation, and changes no distance. A wide matrix goes through
    subspace iteration from a fixed start, and a sparse one is centred without being filled in.
    """
    if sp.issparse(rows) and rows.nnz:
        rows = rows[:, np.unique(rows.indices)]  # Hashed terms leave most of a million columns empty.
    if rows.shape[1] <= limit or not sp.issparse(rows):
        rows = dense(rows)
        rows = rows - rows.mean(axis=0)
    mean = rows.mean(axis=0)
    if rows.shape[1] > EXACT_COLUMNS or sp.issparse(rows):
        width = min(limit + _SPARE_DIRECTIONS, *rows.shape)
        basis = np.random.default_rng(0).standard_normal((rows.shape[1], width))
        for _ in range(_POWER_STEPS):
            basis = np.linalg.qr(rows.T @ (rows @ basis - mean @ basis))[0]
        rows = rows @ basis - mean @ basis
    axes = np.linalg.eigh(rows.T @ rows)[1]
    return rows @ np.ascontiguousarray(axes[:, ::-1][:, :limit])
