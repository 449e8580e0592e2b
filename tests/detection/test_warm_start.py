import numpy as np
import pytest

import graphcomm as gcm
from graphcomm.synthetic import planted_views
from tests.reference import random_graph


@pytest.fixture(scope="module")
def planted():
    return planted_views(3000, [0.3, 0.5, 1], coverage=0.8)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "leiden"},
        {"method": "spectral"},
        {"n_communities": 4},
        {"min_size": 3},
        {"borrow": False},
    ],
)
@pytest.mark.parametrize("seed", range(4))
def test_the_same_graph_and_settings_change_nothing(options, seed):
    graph = random_graph(seed, 80)
    first = gcm.detect(graph, **options)
    again = gcm.detect(graph, previous=gcm.detect(graph, previous=first, **options), **options)
    assert again.to_frame().equals(first.to_frame())
    assert (again.view_weights, again.resolution) == (first.view_weights, first.resolution)


@pytest.mark.parametrize("options", [{}, {"method": "leiden", "resolution": 1, "view_weights": "equal"}])
def test_a_few_more_edges_move_few_nodes(planted, options):
    before = gcm.detect(gcm.from_edges(planted.edges.sample(frac=0.99, random_state=0)), **options)
    after = gcm.detect(planted.graph, previous=before, **options)
    assert after.changes.moved_share < 0.03
    assert (after.view_weights, after.resolution) == (before.view_weights, before.resolution)


@pytest.mark.parametrize(
    "junk", [lambda n: np.zeros(n, int), lambda n: np.arange(n), lambda n: np.arange(n) % 7]
)
def test_a_poor_start_does_no_harm(planted, junk):
    result = gcm.detect(planted.graph, previous=dict(enumerate(junk(3000).tolist())))
    assert (
        gcm.compare(result, planted.labels)["ami"]
        > gcm.compare(gcm.detect(planted.graph), planted.labels)["ami"] - 0.02
    )


def test_a_different_graph_is_learned_afresh(planted):
    other = planted_views(3000, [1, 0.3, 0.3], coverage=0.8, seed=5)
    result = gcm.detect(other.graph, previous=gcm.detect(planted.graph))
    assert result.view_weights["v0"] < 0.01 < 0.5 < result.view_weights["v2"]
    assert gcm.compare(result, other.labels)["ami"] > 0.85


def test_new_settings_take_effect(planted):
    fine = gcm.detect(planted.graph)
    assert gcm.detect(planted.graph, previous=fine, n_communities=5).n_communities < fine.n_communities


def test_without_a_warm_start_only_the_ids_are_kept(planted):
    earlier = dict(enumerate((planted.labels + 1000).tolist()))
    result = gcm.detect(planted.graph, previous=earlier, warm_start=False)
    assert gcm.compare(result, gcm.detect(planted.graph))["ari"] == 1
    assert result.changes.moved_share < 0.2
