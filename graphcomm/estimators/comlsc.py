"""co-MLSC as an estimator."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from graphcomm.api.detect import detect
from graphcomm.errors import InputError
from graphcomm.estimators.base import Clusterer, is_named
from graphcomm.inputs.matrices import adjacency_by_view, from_adjacency


class CoMLSC(Clusterer):
    """co-MLSC on similarity matrices: a partition per view, each improved by the others, and their consensus.

    Args:
        n_clusters: One count, a list with one for each view, or None to learn them.
        borrow: Let a view borrow the edges of the views that it trusts. False is the paper's plain loop.
        resolution: As in `detect`.
        view_weights: As in `detect`, or a list with one for each view.
        random_state: As in scikit-learn. The default gives the same labels every time.
        n_jobs: Threads; -1 for all cores.

    Attributes:
        labels_: The consensus. A node that is in no view is a cluster of its own, outside `n_clusters`.
        view_labels_: An array per view, in a dictionary if the views were; -1 where the node is absent.
        view_weights_: The weight of each view, in the same form.
        result_: The whole result of `detect`.

    >>> pairs = [[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]]
    >>> CoMLSC(n_clusters=2).fit_predict([pairs, pairs])
    array([0, 0, 1, 1])
    """

    def __init__(
        self,
        n_clusters: Any = None,
        *,
        borrow: bool = True,
        resolution: float | str = "auto",
        view_weights: Any = "auto",
        random_state: Any = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_clusters = n_clusters
        self.borrow = borrow
        self.resolution = resolution
        self.view_weights = view_weights
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: None = None) -> Self:
        """Cluster a list or dictionary of square similarity matrices. A row of zeros is an absent node."""
        views = self._checked(adjacency_by_view(X), ensure_non_negative=True)
        graph = from_adjacency(views)
        self.n_features_in_ = len(graph.nodes)
        count = _per_view(self.n_clusters, list(views), "n_clusters")
        self.result_ = detect(
            graph,
            n_communities=count if isinstance(count, Mapping) else self._count(len(graph.nodes)),
            borrow=self.borrow,
            resolution=self.resolution,
            view_weights=_per_view(self.view_weights, list(views), "view_weights"),
            seed=self._seed(),
            n_jobs=self.n_jobs or 1,
        )
        self.labels_ = self.result_.labels
        self.view_labels_, self.view_weights_ = (
            dict(zip(X, map(found.get, views), strict=True)) if is_named(X) else list(map(found.get, views))
            for found in (self.result_.view_labels, self.result_.view_weights)
        )
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = True
        return tags


def _per_view(value: Any, names: list[str], what: str) -> Any:
    if not isinstance(value, list | tuple | np.ndarray):
        return value
    if len(value) != len(names):
        raise InputError(f"{what} has {len(value)} items for {len(names)} views; give one for each view")
    return dict(zip(names, value, strict=True))
