"""Affinity propagation on a graph, whose nodes become points by where their random walks lead."""

import numpy as np

from graphcomm.data.features import squared_lengths, unit_rows
from graphcomm.data.ids import as_partition
from graphcomm.inference.consensus import refined
from graphcomm.inference.count import exact_count, partition_into, to_count
from graphcomm.inference.feature_views import counted_views, feature_blocks
from graphcomm.inference.points import JOINT_COLUMNS, Block, merged_to_count, neighbour_graph
from graphcomm.inference.problem import Calibration, Problem
from graphcomm.kernels.leiden import aggregate, leiden, polish, split_disconnected
from graphcomm.kernels.network import Network
from graphcomm.kernels.quality import likelihood
from graphcomm.kernels.spectral import normalised_operator
from graphcomm.methods.tensor_ap.model import (
    EXACT_POINTS,
    FEWEST_CANDIDATES,
    Clustering,
    find_exemplars,
    tensor_points,
)

# Walks may also stay put, or the two sides of a bipartite community would never meet.
_STEPS, _LAZINESS = 6, 0.5
# What is left of a point below this share of its length is noise.
_FAINT = 3e-4


def cluster_graph(problem: Problem, calibration: Calibration) -> tuple[np.ndarray, Clustering]:
    """The nodes as points, with any feature views as further modalities, and their communities."""
    network, options = calibration.network, problem.parameters
    features = feature_blocks(problem, calibration, flat=False)
    weight = sum(
        weight for name, weight in counted_views(problem, calibration).items() if name not in features
    )
    walks = Block(np.arange(problem.n_nodes), walk_points(network, problem.seed), weight)
    points = tensor_points(features, problem.n_nodes, options, [walks] if weight else [])
    merging = bool(problem.n_communities or options.merge)
    # Points of different components can be near only by chance.
    component = split_disconnected(network, np.zeros(problem.n_nodes, np.int32))
    searched = np.arange(problem.n_nodes)
    if merging and not features and problem.n_nodes > EXACT_POINTS:
        # So a component that cannot fill its nodes' lists of candidates is left to the merging.
        searched = np.flatnonzero(np.bincount(component)[component] > FEWEST_CANDIDATES)
    choice = find_exemplars(
        points[searched], options, problem.seed, problem.n_communities or 1, whole=not merging
    )
    exemplar = np.arange(problem.n_nodes)
    exemplar[searched] = searched[choice.exemplar]
    labels = as_partition(exemplar * problem.n_nodes + component)
    return points, Clustering(
        _merged(problem, calibration, points, labels) if merging else labels, choice.n_iter, choice.converged
    )


def walk_points(network: Network, seed: int) -> np.ndarray:
    """A random sketch of where a few steps lead from each node, at unit length. Groups stay unlisted."""
    step, everywhere = normalised_operator(network, 0.0), unit_rows(np.sqrt(network.strength)[None])[0]
    rows = np.random.default_rng(seed).standard_normal((network.n_nodes, JOINT_COLUMNS), np.float32)
    for done in range(_STEPS):
        rows = step(rows) + _LAZINESS * rows if done else step(rows)
    # Every long walk ends up spread by strength, which tells no node from another.
    own = rows - np.outer(everywhere, everywhere @ rows)
    own[squared_lengths(own) < _FAINT**2 * squared_lengths(rows)] = 0
    # Rounding makes nodes with the same neighbours one point, where messages would chase noise.
    return unit_rows(own).round(2) + 0.0


def _merged(problem: Problem, calibration: Calibration, points: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Join the exemplars' clusters by modularity, and then move the nodes that are on the wrong side."""
    network, resolution = calibration.network, calibration.resolution
    if not network.strength.any():
        return exact_count(network, parts, problem.n_communities or problem.n_nodes)
    rng, start = np.random.default_rng(problem.seed), problem.start
    if start is not None:
        # No part straddles two earlier communities, so each can start in its own.
        parts = as_partition(parts.astype(np.int64) * (start.max() + 2) + start + 1)
        start = start[np.unique(parts, return_index=True)[1]]
    coarse = aggregate(network, parts)
    if problem.n_communities:
        labels, resolution = partition_into(coarse, problem.n_communities, rng)
        trials = [labels[parts]]
        if start is not None:
            trials.insert(0, start[parts])
        if parts.max() >= problem.n_communities:
            trials.append(merged_to_count(points, neighbour_graph(points), parts, problem.n_communities))
        finished = [
            to_count(network, trial, problem.n_communities, rng, resolution=resolution) for trial in trials
        ]
        return max(finished, key=lambda labels: likelihood(network, labels))
    labels = leiden(coarse, resolution, start=start, seed=rng)[parts]
    return refined(
        calibration,
        split_disconnected(network, polish(network, resolution, labels, seed=rng)),
        rng,
        problem.start,
    )
