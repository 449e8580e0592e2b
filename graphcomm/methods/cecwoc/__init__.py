"""CECWOC (Zhang, Gao, Chen and Wang): a weighted ensemble, linked by connected triples."""

import logging

import numpy as np

from graphcomm.errors import InputError
from graphcomm.inference.count import exact_count
from graphcomm.inference.feature_views import feature_blocks, only_features
from graphcomm.inference.problem import Calibration, Problem, Solution
from graphcomm.methods.cecwoc.graph_members import graph_pool
from graphcomm.methods.cecwoc.members import Parameters, feature_pool
from graphcomm.methods.cecwoc.pool import Pool
from graphcomm.methods.cecwoc.similarity import partition_weights
from graphcomm.methods.cecwoc.voting import combine, vote_shares

__all__ = ["Parameters", "combine", "feature_pool", "graph_pool", "solve", "vote_shares"]

logger = logging.getLogger(__name__)

# An earlier partition votes as often as this share of the pool, so that close calls stay as they were.
_EARLIER_SAY = 0.5


def solve(problem: Problem, calibration: Calibration, rng: np.random.Generator) -> Solution:
    options, count = problem.parameters, problem.n_communities
    logger.info("Making a pool of %d partitions", options.n_partitions)
    if only_features(problem, calibration):
        pairs = problem.constraints.must_link, problem.constraints.cannot_link
        blocks = list(feature_blocks(problem, calibration).values())
        pool, count = feature_pool(blocks, problem.n_nodes, count, pairs, options, problem.seed)
    elif options.pool == "varied" and options.standardise:
        pool = graph_pool(problem, calibration)
    else:
        raise InputError(
            "pool and standardise apply when all views are features and no resolution is given; drop them"
        )
    voters = pool
    if problem.start is not None:
        voters = np.vstack([pool, *[problem.start] * int(_EARLIER_SAY * len(pool))])
    labels, weights = combine(voters, count, options, problem.seed)
    if voters is not pool:  # Confidence is the pool's alone.
        weights = partition_weights(Pool.of(pool), options.weighting)
    if problem.n_communities:
        labels = exact_count(calibration.network, labels, problem.n_communities)
    return Solution(labels, calibration, confidence=lambda final: vote_shares(pool, final, weights))
