"""Which views the feature methods use, and how much each counts."""

import numpy as np

from graphcomm.data.features import as_features
from graphcomm.inference.points import Block
from graphcomm.inference.problem import Calibration, Problem

# A view of weight 0 keeps this much where it is the only one to hold some nodes.
_LEAST_WEIGHT = 1e-4


def counted_views(problem: Problem, calibration: Calibration) -> dict[str, float]:
    """The weights of the views that count, by name."""
    held = np.zeros(problem.n_nodes, np.bool_)
    for view, weight in zip(problem.views, calibration.weights, strict=True):
        held[view.nodes] |= weight > 0
    return {
        name: max(float(weight), _LEAST_WEIGHT)
        for name, view, weight in zip(problem.names, problem.views, calibration.weights, strict=True)
        if weight > 0 or not held[view.nodes].all()
    }


def feature_blocks(problem: Problem, calibration: Calibration, flat: bool = True) -> dict[str, Block]:
    """The views that count and were made from features. Unless ``flat``, tensors keep their shape."""
    weights = counted_views(problem, calibration)
    return {
        name: Block(view.nodes, as_features(view.features, name) if flat else view.features, weights[name])
        for name, view in zip(problem.names, problem.views, strict=True)
        if name in weights and view.features is not None
    }


def only_features(problem: Problem, calibration: Calibration) -> bool:
    """Whether the nodes can be treated as points. A resolution has a meaning on the graph alone."""
    n_blocks = len(feature_blocks(problem, calibration, flat=False))
    return problem.resolution is None and n_blocks == len(counted_views(problem, calibration))
