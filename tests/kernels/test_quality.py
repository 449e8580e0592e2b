import numpy as np
import pytest
from hypothesis import given

from graphcomm.inference.posterior import PRIOR_EDGES, posterior
from graphcomm.kernels.leiden import leiden
from graphcomm.kernels.quality import Fit, links
from graphcomm.kernels.spectral import spectral_embedding
from graphcomm.synthetic import planted_views
from tests.reference import dense_network, dense_view, plain_network, random_graph, random_labels, seeds


@given(seeds)
def test_links_leave_out_absent_nodes_and_self_loops(seed):
    graph = random_graph(seed)
    network = plain_network(graph)
    for each, matrix in [
        (network, dense_network(network)),
        *((v, dense_view(v)) for v in graph.views.values()),
    ]:
        labels = random_labels(seed, len(matrix)) - 1
        among = (matrix - np.diag(matrix.diagonal())) * np.outer(labels >= 0, labels >= 0)
        found = links(each, labels)
        np.testing.assert_allclose(found.total, among.sum(axis=1), atol=1e-5)
        np.testing.assert_allclose(
            found.cut, (among * np.not_equal.outer(labels, labels)).sum(axis=1), atol=1e-5
        )


def test_the_fit_recovers_the_planted_rates():
    planted = planted_views(3000, [0.4], degree=20)
    fit = Fit.of(plain_network(planted.graph), planted.labels)
    inside, between = fit.rates
    assert between == pytest.approx(0.4, abs=0.02)
    assert fit.resolution == pytest.approx((inside - between) / np.log(inside / between))


@given(seeds)
def test_confidence_is_the_stated_posterior(seed):
    network = plain_network(random_graph(seed))
    labels = random_labels(seed, network.n_nodes)
    members, strength = np.eye(labels.max() + 1)[labels], network.strength
    link, sizes, volume = dense_network(network) @ members, members.sum(axis=0), strength @ members
    fit, shares = Fit.of(network, labels), np.maximum(volume / volume.sum(), 1e-300)
    cut = (link * (1 - members)).sum(axis=1) @ members
    between = fit.rates[1]
    within = np.maximum((volume - cut + PRIOR_EDGES * fit.inside) / (volume + PRIOR_EDGES) / shares, between)
    cost = shares * (within - between)
    is_linked = (link > 1e-9) | (members > 0)
    odds = sizes * (within / between) ** link
    odds *= np.exp(-strength[:, None] * np.where(is_linked, cost, np.average(cost, weights=sizes)))
    expected = np.where(link.sum(axis=1) > 1e-9, (odds * members).sum(axis=1) / odds.sum(axis=1), 1)
    np.testing.assert_allclose(posterior(network, labels).confidence, expected, atol=1e-4)


@pytest.mark.parametrize("regularisation", [0.0, 1.0])
def test_the_embedding_spans_the_leading_eigenvectors(regularisation):
    network = plain_network(planted_views(300, [0.1, 0.2], sizes=(60, 60)).graph)
    scale = (network.strength + regularisation * network.strength.mean()) ** -0.5
    vectors = np.linalg.eigh(dense_network(network) * np.outer(scale, scale))[1][:, -5:]
    overlap = vectors.T @ spectral_embedding(network, 5, 0, regularisation)
    np.testing.assert_allclose(np.linalg.svd(overlap)[1], 1, atol=1e-3)


def test_a_network_without_weight_has_no_fit_and_no_communities():
    network = plain_network(random_graph(0))
    empty = network._replace(weights=network.weights * 0, strength=network.strength * 0)
    assert Fit.of(empty, random_labels(0, empty.n_nodes)).modularity() == 0
    assert leiden(empty).max() == empty.n_nodes - 1
