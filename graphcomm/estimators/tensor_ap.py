"""Tensor affinity propagation as an estimator."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags

from graphcomm.data.ids import number_by_size
from graphcomm.estimators.base import Clusterer, is_named
from graphcomm.inference.points import Block
from graphcomm.inputs.matrices import by_view
from graphcomm.methods.tensor_ap import Parameters, cluster_points, most_typical, tensor_points


class TensorAffinityPropagation(Clusterer):
    """Affinity propagation under tensor distance, which treats nearby cells of a tensor as related.

    Each cluster has an exemplar, its most typical member. Beyond 700 samples, messages pass
    between neighbours only, so that time and memory per iteration are linear.

    Args:
        n_clusters: Merge the clusters along the nearest-neighbour graph until this many remain. None
            keeps those that affinity propagation finds, which are usually many.
        sigma: How far the blur reaches along a mode, in cells: one width, one per mode, or a dictionary
            by modality. 0 is plain affinity propagation. The default blurs only matrices and higher
            tensors, and not along modes of 4 cells or fewer.
        preference: What an exemplar costs, as a negative squared distance. Lower gives fewer
            clusters. By default the median similarity.
        merge: Without `n_clusters`, also merge, to a count chosen from the data.
        damping: From 0.5 to below 1. Higher settles more surely and more slowly.
        stable_iter: Stop when the exemplars have stayed the same for this many iterations.
        max_iter: The most iterations.
        random_state: As in scikit-learn. It only breaks ties and draws samples.
        n_jobs: Threads; -1 for all cores.

    Attributes:
        labels_: Clusters, numbered by falling size.
        cluster_centers_indices_: The row of each cluster's exemplar.
        cluster_centers_: The exemplars themselves, in a dictionary if the input was one.
        n_iter_: The number of iterations.
        converged_: False if `max_iter` ended the run.

    >>> images = np.concatenate([np.zeros((3, 8, 8)), np.ones((2, 8, 8))])
    >>> TensorAffinityPropagation(n_clusters=2).fit_predict(images)
    array([0, 0, 0, 1, 1])
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        sigma: Any = None,
        preference: float | None = None,
        merge: bool = False,
        damping: float = 0.8,
        stable_iter: int = 25,
        max_iter: int = 1000,
        random_state: Any = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_clusters = n_clusters
        self.sigma = sigma
        self.preference = preference
        self.merge = merge
        self.damping = damping
        self.stable_iter = stable_iter
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: None = None) -> Self:
        """Cluster an array of shape (n, d1, d2, ...), or a dictionary of such arrays, one per modality."""
        options = self._options(Parameters)
        views = self._checked(by_view(X) if is_named(X) else {"X": X}, allow_nd=True)
        n = next(iter(views.values())).shape[0]
        with self._running():
            points = tensor_points(
                {name: Block(np.arange(n), rows) for name, rows in views.items()}, n, options
            )
            found = cluster_points(points, self._count(n), options, self._seed())
        self.labels_ = number_by_size(found.labels)
        self.cluster_centers_indices_ = most_typical(points, self.labels_)
        centres = {name: rows[self.cluster_centers_indices_] for name, rows in views.items()}
        self.cluster_centers_ = centres if is_named(X) else centres["X"]
        self.n_iter_, self.converged_ = found.n_iter, found.converged
        if not found.converged:
            warnings.warn(
                "Affinity propagation did not settle; raise damping or max_iter", ConvergenceWarning, 2
            )
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags
