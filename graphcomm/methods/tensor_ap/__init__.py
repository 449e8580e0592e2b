"""Affinity propagation under tensor distance (Xuan and Zhou 2016)."""

from functools import partial

import numpy as np

from graphcomm.errors import InputError, warn
from graphcomm.inference.feature_views import feature_blocks, only_features
from graphcomm.inference.problem import Calibration, Problem, Solution
from graphcomm.methods.tensor_ap.graphs import cluster_graph
from graphcomm.methods.tensor_ap.model import Parameters, cluster_points, most_typical, tensor_points

__all__ = ["Parameters", "cluster_points", "most_typical", "solve", "tensor_points"]


def solve(problem: Problem, calibration: Calibration, rng: np.random.Generator) -> Solution:
    options, features = problem.parameters, feature_blocks(problem, calibration, flat=False)
    if options.sigma and not features:
        raise InputError("sigma blurs feature views, and this graph has none; drop it")
    if not options.merge and problem.resolution is not None:
        raise InputError("method 'tensor_ap' with merge=False has no resolution; give n_communities instead")
    if only_features(problem, calibration):
        points = tensor_points(features, problem.n_nodes, options)
        found = cluster_points(points, problem.n_communities, options, problem.seed)
    else:
        points, found = cluster_graph(problem, calibration)
    if not found.converged:
        warn(f"Affinity propagation did not settle in {found.n_iter} iterations; raise damping or max_iter")
    exemplars = partial(most_typical, points)
    return Solution(found.labels, calibration, converged=found.converged, exemplars=exemplars)
