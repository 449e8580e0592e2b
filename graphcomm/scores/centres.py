"""The error of the centres, by which the tensor affinity propagation paper scores a clustering."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from graphcomm.data.features import as_features, dense
from graphcomm.errors import InputError
from graphcomm.kernels.neighbours import group_means


def centre_error(features: Any, labels: Any, truth: Any, centres: Any = None) -> float:
    """E*: how far the centres of the clusters lie from the means of the true classes. Lower is better.

    E* = √Σ |true mean - centre|², under the one-to-one matching that makes it least.

    Args:
        features: A row or a tensor per object.
        labels: The cluster of each object.
        truth: The class of each object. There must be as many classes as clusters.
        centres: A row or tensor per cluster, such as the exemplars; by default the clusters' means.

    >>> centre_error([[0.0], [2.0], [7.0], [9.0]], [1, 1, 0, 0], ["a", "a", "b", "b"])
    0.0
    """
    rows = as_features(features, "features")

    def means(values: Any, what: str) -> np.ndarray:
        if np.shape(values) != rows.shape[:1]:
            raise InputError(
                f"{what} has shape {np.shape(values)}; give one label for each of {rows.shape[0]:,} rows"
            )
        return dense(group_means(rows, np.unique(values, return_inverse=True)[1]))

    ideal = means(truth, "truth")
    found = means(labels, "labels") if centres is None else dense(as_features(centres, "centres"))
    if found.shape != ideal.shape:
        raise InputError(
            f"E* matches centres one to one, but there are {len(found)} centres of {found.shape[1]} values "
            f"and {len(ideal)} classes of {ideal.shape[1]}; ask for {len(ideal)} clusters"
        )
    cost = cdist(ideal, found, "sqeuclidean")
    return float(np.sqrt(cost[linear_sum_assignment(cost)].sum()))
