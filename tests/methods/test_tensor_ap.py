import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import graphcomm as gcm
from graphcomm import GraphcommError
from graphcomm.kernels.neighbours import nearest_neighbours
from graphcomm.methods.tensor_ap import model
from graphcomm.methods.tensor_ap.distance import tensor_transform, usual_sigma
from graphcomm.methods.tensor_ap.messages import Schedule, propagate
from graphcomm.scores.centres import centre_error


def slow_exemplars(similarity, steps=300):
    """Frey and Dueck's updates on the full matrix."""
    n = len(similarity)
    r, a, others = np.zeros((n, n)), np.zeros((n, n)), ~np.eye(n, dtype=bool)
    for _ in range(steps):
        rivals = np.where(others, (a + similarity)[:, None, :], -np.inf).max(axis=2)
        r = 0.8 * r + 0.2 * (similarity - rivals)
        support = np.where(others, r.clip(0), 0)
        offered = np.minimum(0, r.diagonal() + support.sum(axis=0) - support)
        a = 0.8 * a + 0.2 * np.where(others, offered, support.sum(axis=0))
    return np.flatnonzero((r + a).diagonal() > 0)


@pytest.mark.parametrize("seed", range(4))
def test_messages_choose_the_exemplars_of_the_full_updates(seed):
    rng = np.random.default_rng(seed)
    points, weights = rng.normal(size=(30, 3)), rng.integers(1, 3, size=30).astype(float)
    similarity = -cdist(points, points, "sqeuclidean") * weights[:, None]
    np.fill_diagonal(similarity, -6)
    choice = propagate(nearest_neighbours(points, 29), weights, -6, Schedule(0.8, 100, 1000), 0)
    exemplars = slow_exemplars(similarity)
    assert choice.converged
    assert np.array_equal(choice.exemplar, exemplars[cdist(points, points[exemplars]).argmin(axis=1)])


def test_the_neighbour_form_finds_about_the_clusters_of_the_full_one(monkeypatch):
    rng = np.random.default_rng(0)
    truth = np.arange(600) % 5
    points = rng.normal(size=(600, 3)) + 30 * rng.normal(size=(5, 3))[truth]
    monkeypatch.setattr(model, "MESSAGES", 1)
    monkeypatch.setattr(model, "EXACT_POINTS", 100)
    choice = model.find_exemplars(points, model.Parameters(), 0, whole=True)
    assert choice.converged
    assert len(np.unique(choice.exemplar)) == 5
    assert np.array_equal(truth[choice.exemplar], truth)


def test_nearly_equal_points_soon_agree_on_an_exemplar():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(1000, 64)).repeat(2, axis=0) + rng.normal(0, 0.01, (2000, 64))
    choice = model.find_exemplars(points, model.Parameters(max_iter=150), 0)
    assert choice.converged
    assert np.array_equal(choice.exemplar[::2], choice.exemplar[1::2])


@pytest.mark.parametrize("options", [{}, {"merge": False}])
@pytest.mark.parametrize("clique", [0, 40])
def test_separate_pairs_are_communities(options, clique):
    edges = np.vstack([np.arange(1000).reshape(-1, 2), np.argwhere(np.tri(clique, k=-1)) + 1000])
    result = gcm.detect(gcm.from_edges(edges), "tensor_ap", max_iter=150, **options)
    assert result.converged
    assert all(result.communities().count({node, node + 1}) for node in (0, 500, 998))
    assert len(set(result.labels[:1000])) == 500


def test_a_run_that_does_not_settle_warns():
    graph = gcm.from_features(np.random.default_rng(0).normal(size=(50, 3)))
    with pytest.warns(gcm.GraphcommWarning, match="did not settle in 2 iterations"):
        assert not gcm.detect(graph, "tensor_ap", max_iter=2).converged


def test_the_transform_gives_the_tensor_distance():
    tensors, sigma = np.random.default_rng(0).normal(size=(4, 3, 4, 5)), np.array([0.7, 1e-3, 4.0])
    cells = np.indices((3, 4, 5)).reshape(3, -1).T / sigma
    metric = np.exp(-cdist(cells, cells, "sqeuclidean") / 2)
    expected = pdist(tensors.reshape(4, -1), "mahalanobis", VI=metric)
    assert np.allclose(pdist(tensor_transform(tensors, [0.7, 0, 4.0])), expected)


def test_vectors_and_channels_are_not_blurred_by_default():
    assert usual_sigma((64,)) == [0]
    assert usual_sigma((8, 32, 3)) == [0.5, 1, 0]


def test_centre_error_matches_centres_one_to_one():
    rows, truth = [[0.0], [2.0], [10.0], [12.0]], list("aabb")
    assert centre_error(rows, [5, 3, 3, 3], truth) == pytest.approx(np.hypot(1, 3))
    assert centre_error(rows, [0, 0, 1, 1], truth, centres=[[12.0], [1.0]]) == 1
    with pytest.raises(GraphcommError, match="3 centres"):
        centre_error(rows, [0, 1, 2, 2], truth)
    with pytest.raises(GraphcommError, match="one label for each of 4"):
        centre_error(rows, [0, 1], truth)
