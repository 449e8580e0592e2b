import numpy as np

import graphcomm as gcm
from graphcomm.inference import calibration
from graphcomm.synthetic import planted_views
from tests.reference import random_graph


def test_weights_that_are_still_moving_have_not_converged(monkeypatch):
    graph = planted_views(1000, [0.3, 1, 1], degree=10).graph
    assert gcm.detect(graph).converged
    monkeypatch.setattr(calibration, "MAX_ROUNDS", 1)
    result = gcm.detect(graph)
    assert not result.converged and "did not converge" in result.summary()


def test_the_weights_settle_on_graphs_with_little_evidence():
    graphs = [random_graph(seed, 80) for seed in range(30)]
    graphs += [planted_views(300, [0.6, 0.7, 0.8, 1], degree=6, seed=seed).graph for seed in range(15)]
    assert all(gcm.detect(graph, "leiden").converged for graph in graphs)


def test_what_is_learned_does_not_depend_on_the_seed():
    graph = planted_views(1500).graph
    one, other = (gcm.detect(graph, "leiden", seed=seed) for seed in (1, 2))
    assert (one.view_weights, one.resolution) == (other.view_weights, other.resolution)
    assert np.all(np.diff(list(one.view_weights.values())) < 0)  # The views' mixing rises.
