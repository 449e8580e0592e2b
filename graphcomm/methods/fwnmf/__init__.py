"""FWNMF-MC (Liu, Zhang and Chen 2016): multi-view non-negative factorisation with a weight per feature."""

import numpy as np
import scipy.sparse as sp

from graphcomm.engine.leiden import polish
from graphcomm.methods.consensus import partition
from graphcomm.methods.fwnmf.model import Factorisation, Parameters, factorise
from graphcomm.methods.fwnmf.start import factorise_features, non_negative, per_column
from graphcomm.methods.points import Block
from graphcomm.methods.problem import Problem, Solution
from graphcomm.methods.task import Task
from graphcomm.model.features import unit_rows
from graphcomm.model.ids import as_partition
from graphcomm.model.view import View

__all__ = ["Parameters", "factorise_features", "per_column", "solve"]

# Far more of a graph's edges cross between communities than of a neighbour graph's.
_GRAPH_SMOOTHING = 1.0


def solve(problem: Problem) -> Solution:
    task, options = Task.of(problem), problem.parameters
    features = task.feature_blocks()
    if task.only_features:
        found = factorise_features(
            features, problem.n_nodes, problem.n_communities, options, problem.seed, problem.start
        )
    else:
        found = _factorise_graph(task, features)
    learned = {name: row.tolist() for name, row in per_column(found, features).items()}
    return task.solution(
        task.final(found.labels), converged=found.converged, details={"feature_weights": learned}
    )


def _factorise_graph(task: Task, features: dict[str, Block]) -> Factorisation:
    """Start from Leiden's consensus, and smooth over the graph itself."""
    problem, options, network = task.problem, task.problem.parameters, task.weighted.network
    weights, blocks = task.weights, {}
    for name, view in zip(problem.names, problem.stack.views, strict=True):
        if name in weights:
            rows = (
                non_negative(name, features[name].rows, options.scale) if name in features else _links(view)
            )
            blocks[name] = Block(view.nodes, rows, weights[name])
    start = partition(problem, task.weighted, np.random.default_rng(problem.seed))
    if options.smoothing is None:
        options = options.model_copy(update={"smoothing": _GRAPH_SMOOTHING})
    found = factorise(
        blocks, network.pairs().astype(np.float64), as_partition(start.labels), options, problem.seed
    )
    if not (options.smoothing and network.strength.any()):
        return found
    # Squared error is a poor judge of a node with few edges, so the edges have the last word.
    labels = polish(
        network, start.resolution, found.labels, seed=problem.seed, keep_count=bool(problem.n_communities)
    )
    return found._replace(labels=labels)


def _links(view: View) -> sp.csr_array:
    """A node's neighbours and groups as its features, the popular ones damped. A group is one column."""
    rows = sp.hstack([view.edges, view.groups.T], "csr")
    return unit_rows(rows @ sp.diags_array(np.maximum(rows.sum(axis=0), 1e-300) ** -0.5))
