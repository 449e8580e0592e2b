"""Principal components of dense and sparse matrices."""

import numpy as np
import scipy.sparse as sp

from graphcomm.data.features import Features, dense

# Up to this many columns the covariance matrix is decomposed exactly.
EXACT_COLUMNS = 512
_SPARE_DIRECTIONS = 10
_POWER_STEPS = 3


def principal_components(rows: Features, limit: int) -> np.ndarray:
    """The centred rows on their at most ``limit`` leading principal axes, widest first.

    With every axis kept this is a rotation, and changes no distance.
    """
    from sklearn.decomposition import PCA
    from sklearn.utils.extmath import randomized_range_finder

    if sp.issparse(rows):
        rows = rows[:, np.unique(rows.indices)]  # Hashed terms leave most of a million columns empty.
        # PCA takes sparse rows with ARPACK only, which took 10 times as long as this on 30,000 × 20,000.
        if rows.shape[1] > limit:
            size = min(limit + _SPARE_DIRECTIONS, *rows.shape)
            rows = rows @ randomized_range_finder(rows.T, size=size, n_iter=_POWER_STEPS, random_state=0)
        rows = dense(rows)
    if not (rows != rows[0]).any():
        return np.zeros((len(rows), 1))
    rows = rows - rows.mean(axis=0)  # scikit-learn's covariance cancels badly far from the origin.
    solver = "covariance_eigh" if rows.shape[1] <= EXACT_COLUMNS else "randomized"
    model = PCA(min(limit, *rows.shape), svd_solver=solver, iterated_power=_POWER_STEPS, random_state=0)
    return rows @ model.fit(rows).components_.T
