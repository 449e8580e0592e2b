"""Spectral clustering of the weighted sum of the views."""

from dataclasses import replace

import numpy as np
from pydantic import BaseModel, Field

from graphcomm.data.ids import as_partition
from graphcomm.inference.consensus import find_consensus
from graphcomm.inference.count import exact_count, outside_small_components, sizeable, with_small_components
from graphcomm.inference.problem import Calibration, Problem, Solution
from graphcomm.kernels.quality import links
from graphcomm.kernels.spectral import spectral_clustering


class Parameters(BaseModel):
    regularisation: float = Field(default=0.1, ge=0, allow_inf_nan=False)
    """The share of the mean strength that is added to each node's; 0 for the plain normalised form."""


def solve(problem: Problem, calibration: Calibration, rng: np.random.Generator) -> Solution:
    network, count = calibration.network, problem.n_communities
    if count is None:
        # Leiden gives the count. Its small communities, and any whole components, stay as they are.
        labels = find_consensus(problem, calibration, rng).labels
        is_open = sizeable(network, labels) & (np.bincount(labels, links(network, labels).cut) > 0)
        main, n_clusters = np.flatnonzero(is_open[labels]), int(is_open.sum())
        if not n_clusters:
            return Solution(labels, replace(calibration, resolution=1.0))
        hint = as_partition(labels[main])
    else:
        main, n_clusters, hint = outside_small_components(network, count), count, None
    core = network.restricted(main)
    found = spectral_clustering(core, n_clusters, problem.seed, problem.parameters.regularisation, hint)
    found = exact_count(core, found, n_clusters)
    if count is None:
        labels = labels + n_clusters
        labels[main] = found
    else:
        labels = with_small_components(found, main, problem.n_nodes)
    return Solution(labels, replace(calibration, resolution=1.0))
