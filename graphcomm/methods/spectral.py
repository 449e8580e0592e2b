"""Spectral clustering of the weighted sum of the views."""

from dataclasses import replace

import numpy as np
from pydantic import BaseModel, Field

from graphcomm.engine.count import exact_count, sizeable, with_crumbs, without_crumbs
from graphcomm.engine.quality import links
from graphcomm.engine.spectral import spectral_clustering
from graphcomm.methods.consensus import partition, weigh
from graphcomm.methods.problem import Problem, Solution


class Parameters(BaseModel):
    regularisation: float = Field(default=0.1, ge=0, allow_inf_nan=False)
    """The share of the mean strength that is added to each node's; 0 for the plain normalised form."""


def solve(problem: Problem) -> Solution:
    problem.refuse_resolution("spectral")
    problem = replace(problem, start=None, settled=False)
    rng = np.random.default_rng(problem.seed)
    weighted = weigh(problem, rng)
    network, count = weighted.network, problem.n_communities
    if count is None:
        # Leiden gives the count. Its small communities, and any whole components, stay as they are.
        labels = partition(problem, weighted, rng).labels
        is_open = sizeable(network, labels) & (np.bincount(labels, links(network, labels).cut) > 0)
        main, n_clusters = np.flatnonzero(is_open[labels]), int(is_open.sum())
        if not n_clusters:
            return Solution(labels=labels, view_weights=weighted.weights, network=network)
    else:
        main, n_clusters = without_crumbs(network, count), count
    core = network.restricted(main)
    found = spectral_clustering(core, n_clusters, problem.seed, problem.parameters.regularisation)
    found = exact_count(core, found, n_clusters)
    if count is None:
        labels = labels + n_clusters
        labels[main] = found
    else:
        labels = with_crumbs(found, main, problem.n_nodes)
    return Solution(labels=labels, view_weights=weighted.weights, network=network)
