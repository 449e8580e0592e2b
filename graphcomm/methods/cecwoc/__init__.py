"""CECWOC (Zhang, Gao, Chen and Wang): a weighted ensemble, linked by connected triples."""

import logging

import numpy as np

from graphcomm.engine.count import exact_count
from graphcomm.errors import InputError
from graphcomm.methods.cecwoc.consensus import combine, vote_shares
from graphcomm.methods.cecwoc.graph_members import graph_pool
from graphcomm.methods.cecwoc.members import Parameters, feature_pool
from graphcomm.methods.problem import Problem, Solution
from graphcomm.methods.task import Task

__all__ = ["Parameters", "combine", "feature_pool", "graph_pool", "solve", "vote_shares"]

logger = logging.getLogger(__name__)

# An earlier partition votes as often as this share of the pool, so that close calls stay as they were.
_EARLIER_SAY = 0.5


def solve(problem: Problem) -> Solution:
    task, options, count = Task.of(problem), problem.parameters, problem.n_communities
    logger.info("Making a pool of %d partitions", options.n_partitions)
    if task.only_features:
        pairs = problem.constraints.must_link, problem.constraints.cannot_link
        blocks = list(task.feature_blocks().values())
        pool, count = feature_pool(blocks, problem.n_nodes, count, pairs, options, problem.seed)
    elif options.pool == "varied" and options.standardise:
        pool = graph_pool(task)
    else:
        raise InputError(
            "pool and standardise apply when all views are features and no resolution is given; drop them"
        )
    voters = pool
    if problem.start is not None:
        voters = np.vstack([pool, *[problem.start] * int(_EARLIER_SAY * len(pool))])
    labels = combine(voters, count, options, problem.seed).labels
    if problem.n_communities:
        labels = exact_count(task.weighted.network, labels, problem.n_communities)
    labels = task.final(labels)
    return task.solution(labels, confidence=vote_shares(pool, labels, options))
