"""CECWOC as an estimator."""

from typing import Any, Self

import numpy as np

from graphcomm.data.features import as_features
from graphcomm.data.ids import number_by_size
from graphcomm.errors import InputError
from graphcomm.estimators.base import Clusterer, input_errors
from graphcomm.inference.points import Block
from graphcomm.methods.cecwoc import Parameters, combine, feature_pool, vote_shares


class CECWOC(Clusterer):
    """An ensemble that combines a varied pool of clusterings by average linkage on connected triples.

    The pool holds k-means, Gaussian mixtures and communities of the nearest-neighbour graph, all on the
    decorrelated features. No samples × samples matrix is formed.

    Args:
        n_clusters: None chooses the count.
        n_partitions: The size of the pool. More is steadier and slower.
        pool: "varied", or "kmeans" for the k-means pools of the ensemble literature.
        standardise: Give each column of a dense matrix unit variance first.
        weighting: "cecwoc", or the related "woce", "eac" and "lwea".
        n_groups: Combine this many groups of similar partitions first. The paper uses 5.
        weighted_vote: Let each group vote with its partitions' weight, and not equally as in the paper.
        decay: The most that two different clusters of one partition can be alike, from 0 to 1.
        reassign: Keep outliers from using up the count, and end with a vote on each sample.
        random_state: As in scikit-learn. The default gives the same labels every time.
        n_jobs: Threads; -1 for all cores.

    Attributes:
        labels_: Clusters, numbered by falling size.
        confidence_: Per sample, the weighted share of its cluster mates in the pool that have its label.
        partitions_: The pool, partitions × samples.
        partition_weights_: The weight of each: its mean agreement with the others.

    >>> CECWOC(n_clusters=2).fit_predict([[0.0, 0.1], [0.1, 0.0], [5.0, 5.1], [5.1, 5.0]])
    array([0, 0, 1, 1])
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_partitions: int = 20,
        pool: str = "varied",
        standardise: bool = True,
        weighting: str = "cecwoc",
        n_groups: int = 1,
        weighted_vote: bool = True,
        decay: float = 0.8,
        reassign: bool = True,
        random_state: Any = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_partitions = n_partitions
        self.pool = pool
        self.standardise = standardise
        self.weighting = weighting
        self.n_groups = n_groups
        self.weighted_vote = weighted_vote
        self.decay = decay
        self.reassign = reassign
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: None = None, must_link: Any = (), cannot_link: Any = ()) -> Self:
        """Cluster the rows of one matrix.

        ``must_link`` and ``cannot_link`` are pairs of row numbers. Given both, they choose the directions
        in which the pool looks, as in the paper. To have them honoured exactly, use `detect`.
        """
        options, seed = self._options(Parameters), self._seed()
        rows = as_features(self._checked({"X": X})["X"], "X")
        n = rows.shape[0]
        pairs = _row_pairs(must_link, "must_link", n), _row_pairs(cannot_link, "cannot_link", n)
        with self._running():
            self.partitions_, count = feature_pool(
                [Block(np.arange(n), rows)], n, self._count(n), pairs, options, seed
            )
            found = combine(self.partitions_, count, options, seed)
        self.labels_ = number_by_size(found.labels)
        self.confidence_ = vote_shares(self.partitions_, self.labels_, found.weights)
        self.partition_weights_ = found.weights
        return self


def _row_pairs(pairs: Any, what: str, n_rows: int) -> np.ndarray:
    with input_errors(what):
        array = np.array(list(pairs))
    if array.size and (
        array.shape[1:] != (2,) or array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= n_rows
    ):
        raise InputError(f"{what} must be pairs of row numbers from 0 to {n_rows - 1}")
    return array.reshape(-1, 2).astype(np.int64)
