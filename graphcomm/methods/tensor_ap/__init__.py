"""Affinity propagation under tensor distance (Xuan and Zhou 2016)."""

from graphcomm.errors import InputError
from graphcomm.methods.problem import Problem, Solution
from graphcomm.methods.task import Task
from graphcomm.methods.tensor_ap.graphs import cluster_graph
from graphcomm.methods.tensor_ap.model import Parameters, cluster_points, most_typical, tensor_points

__all__ = ["Parameters", "cluster_points", "most_typical", "solve", "tensor_points"]


def solve(problem: Problem) -> Solution:
    task, options = Task.of(problem), problem.parameters
    features = task.feature_blocks(flat=False)
    if options.sigma and not features:
        raise InputError("sigma blurs feature views, and this graph has none; drop it")
    if not options.merge:
        problem.refuse_resolution("tensor_ap with merge=False")
    if task.only_features:
        points = tensor_points(features, problem.n_nodes, options)
        found = cluster_points(points, problem.n_communities, options, problem.seed)
    else:
        points, found = cluster_graph(task)
    labels = task.final(found.labels)
    return task.solution(
        labels, converged=found.converged, node_details={"exemplars": most_typical(points, labels)}
    )
