"""FWNMF-MC (Liu, Zhang and Chen 2016): multi-view non-negative factorisation with a weight per feature."""

import numpy as np
import scipy.sparse as sp

from graphcomm.data.features import unit_rows
from graphcomm.data.ids import as_partition
from graphcomm.data.view import View
from graphcomm.inference.consensus import find_consensus
from graphcomm.inference.feature_views import counted_views, feature_blocks, only_features
from graphcomm.inference.points import Block
from graphcomm.inference.problem import Calibration, Problem, Solution
from graphcomm.kernels.leiden import polish
from graphcomm.methods.fwnmf.model import Factorisation, Parameters, factorise
from graphcomm.methods.fwnmf.start import factorise_features, non_negative, per_column

__all__ = ["Parameters", "factorise_features", "per_column", "solve"]

# Far more of a graph's edges cross between communities than of a neighbour graph's.
_GRAPH_SMOOTHING = 1.0
# So most communities beside a node are one stray edge away. Leaving those out takes two thirds off the time.
_LEAST_SHARE = 0.4


def solve(problem: Problem, calibration: Calibration, rng: np.random.Generator) -> Solution:
    options, features = problem.parameters, feature_blocks(problem, calibration)
    if only_features(problem, calibration):
        found = factorise_features(
            features, problem.n_nodes, problem.n_communities, options, problem.seed, problem.start
        )
    else:
        found = _factorise_graph(problem, calibration, features)
    learned = {name: row.tolist() for name, row in per_column(found, features).items()}
    return Solution(
        found.labels, calibration, converged=found.converged, details={"feature_weights": learned}
    )


def _factorise_graph(problem: Problem, calibration: Calibration, features: dict[str, Block]) -> Factorisation:
    """Start from Leiden's consensus, and smooth over the graph itself."""
    options, network = problem.parameters, calibration.network
    weights, blocks = counted_views(problem, calibration), {}
    for name, view in zip(problem.names, problem.stack.views, strict=True):
        if name in weights:
            rows = (
                non_negative(name, features[name].rows, options.scale) if name in features else _links(view)
            )
            blocks[name] = Block(view.nodes, rows, weights[name])
    start = find_consensus(problem, calibration, np.random.default_rng(problem.seed))
    if options.smoothing is None:
        options = options.model_copy(update={"smoothing": _GRAPH_SMOOTHING})
    found = factorise(
        blocks,
        network.pairs().astype(np.float64),
        as_partition(start.labels),
        options,
        problem.seed,
        _LEAST_SHARE,
    )
    if not (options.smoothing and network.strength.any()):
        return found
    # Squared error is a poor judge of a node with few edges, so the edges have the last word.
    labels = polish(
        network,
        start.calibration.resolution,
        found.labels,
        seed=problem.seed,
        keep_count=bool(problem.n_communities),
    )
    return found._replace(labels=labels)


def _links(view: View) -> sp.csr_array:
    """A node's neighbours and groups as its features, the popular ones damped. A group is one column."""
    rows = sp.hstack([view.edges, view.groups.T], "csr")
    return unit_rows(rows @ sp.diags_array(np.maximum(rows.sum(axis=0), 1e-300) ** -0.5))
