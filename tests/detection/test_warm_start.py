import numpy as np
import pandas as pd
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


def test_a_view_that_decays_to_noise_loses_its_weight_without_a_jump():
    planted, noise = planted_views(3000, [0.3, 0.3], degree=8), planted_views(3000, [1, 1], degree=8, seed=9)
    edges, result = planted.edges, gcm.detect(planted.graph)
    for night in range(1, 11):
        is_decayed = np.arange(len(edges)) % 10 < night
        kept = edges[(edges["view"] == "v0") | ~is_decayed]
        added = noise.edges[(noise.edges["view"] == "v1") & (np.arange(len(noise.edges)) % 10 < night)]
        result = gcm.detect(gcm.from_edges(pd.concat([kept, added]), nodes=range(3000)), previous=result)
        assert result.changes.moved_share < 0.05
    assert result.view_weights["v1"] < 0.05


def test_a_community_that_falls_in_two_is_split_and_two_that_fuse_are_merged():
    apart, fused = (planted_views(1200, [0.1], degree=12, sizes=(size, size)) for size in (50, 100))
    order = [np.argsort(each.labels, kind="stable").tolist() for each in (apart, fused)]
    graphs = [
        gcm.from_adjacency(x.matrices["v0"][at][:, at]) for x, at in zip((apart, fused), order, strict=True)
    ]
    split = gcm.detect(graphs[0], previous=gcm.detect(graphs[1]))
    assert split.n_communities == 24 and len(split.changes.split) == 12
    assert gcm.detect(graphs[1], previous=split).n_communities == 12


def test_ids_from_elsewhere_keep_their_scale():
    graph = planted_views(6000, [0.2], degree=12, sizes=(20, 40)).graph
    coarse = gcm.detect(graph, "leiden", resolution=0.5)
    result = gcm.detect(graph, previous=dict(zip(coarse.nodes, coarse.labels.tolist(), strict=True)))
    assert gcm.detect(graph).n_communities > 2 * coarse.n_communities
    assert result.changes.moved_share < 0.02
    assert gcm.detect(graph, previous=result).changes.moved == 0
