"""FWNMF-MC as an estimator."""

from typing import Any, Self

import numpy as np

from graphcomm.data.features import as_features
from graphcomm.data.ids import number_by_size
from graphcomm.errors import InputError
from graphcomm.estimators.base import Clusterer, is_named
from graphcomm.inference.points import Block
from graphcomm.inputs.matrices import by_view
from graphcomm.methods.fwnmf import Parameters, factorise_features, per_column


class FWNMF(Clusterer):
    """Multi-view clustering by non-negative matrix factorisation, with a learned weight for each feature.

    Each view is factorised as X ≈ V Uᵀ. The views' V are pulled toward one consensus, which is kept
    smooth over the nearest-neighbour graph. A sweep costs O(entries × n_clusters).

    Args:
        n_clusters: None chooses the count.
        weighting: "bounded"; "paper", whose weights collapse onto one feature; or "none", for MultiNMF.
        alpha: Below 1. Nearer to 1, the weights differ more.
        delta: Bounds the weights. Smaller lets them differ more.
        coupling: How hard the views are pulled toward the consensus.
        balance: Scale each view's error so that `coupling` means the same for any number of features.
        smoothing: How much more a sample's consensus follows its neighbours' than its views; by default 30.
        init: Start from a clustering of the joined views, or at "random" as the paper does.
        scale: Scale dense views to 0..1 by column, and sparse rows to unit length. Without it,
            negative values are an error.
        max_iter: The most sweeps.
        tol: Stop when a sweep lowers the objective by less than this share.
        random_state: As in scikit-learn. The default gives the same labels every time.
        n_jobs: Threads; -1 for all cores.

    Attributes:
        labels_: Clusters, numbered by falling size.
        feature_weights_: An array per view, in a dictionary if the views were. About 1 is usual.
        embedding_: The consensus coefficients, samples × clusters; sparse beyond 48 clusters.
        loss_curve_: The objective after each sweep.
        n_iter_: The number of sweeps.
        converged_: False if `max_iter` ended the run.

    >>> near = [[0.0, 0.1], [0.1, 0.0], [5.0, 5.1], [5.1, 5.0]]
    >>> FWNMF(n_clusters=2).fit_predict([near, np.negative(near)])
    array([0, 0, 1, 1])
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        weighting: str = "bounded",
        alpha: float = 0.7,
        delta: float = 1.0,
        coupling: float = 1.0,
        balance: bool = True,
        smoothing: float | None = None,
        init: str = "clusters",
        scale: bool = True,
        max_iter: int = 500,
        tol: float = 1e-3,
        random_state: Any = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_clusters = n_clusters
        self.weighting = weighting
        self.alpha = alpha
        self.delta = delta
        self.coupling = coupling
        self.balance = balance
        self.smoothing = smoothing
        self.init = init
        self.scale = scale
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: None = None, present: Any = None) -> Self:
        """Cluster a list or dictionary of matrices with a row per sample, or a single matrix.

        ``present``, samples × views, is False where a view lacks a sample. Those rows may hold NaN.
        """
        options = self._options(Parameters)
        views = self._checked(by_view(X), ensure_all_finite=present is None)
        shape = next(iter(views.values())).shape[0], len(views)
        held = np.ones(shape, np.bool_) if present is None else np.asarray(present, np.bool_)
        if held.shape != shape or not (held.any(axis=0).all() and held.any(axis=1).all()):
            raise InputError(f"present must have shape {shape}, with a True for every sample and every view")
        blocks = {}
        for (name, matrix), nodes in zip(views.items(), map(np.flatnonzero, held.T), strict=True):
            blocks[name] = Block(nodes, as_features(matrix[nodes], f"view {name!r}"))
        with self._running():
            found = factorise_features(blocks, shape[0], self._count(shape[0]), options, self._seed())
        self.labels_ = number_by_size(found.labels)
        self.embedding_ = found.consensus[:, found.labels[np.unique(self.labels_, return_index=True)[1]]]
        weights = per_column(found, blocks)
        self.feature_weights_ = weights if is_named(X) else list(weights.values())
        self.loss_curve_, self.n_iter_, self.converged_ = found.losses, len(found.losses), found.converged
        return self
