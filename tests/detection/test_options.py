from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphcomm as gcm
from graphcomm import methods
from graphcomm.guards import memory
from graphcomm.synthetic import planted_views
from tests.reference import cliques, dense_graph, random_graph, same_partition, seeds

METHODS = st.sampled_from(["comlsc", "leiden", "spectral"])


def linked(graph):
    return np.flatnonzero(dense_graph(graph).any(axis=1))


@given(seeds, METHODS, st.floats(0, 1))
def test_a_count_is_met_exactly_and_isolated_nodes_stay_outside_it(seed, method, share):
    graph = random_graph(seed)
    nodes = linked(graph)
    count = 1 + int(share**3 * (len(nodes) - 1))
    labels = gcm.detect(graph, method, n_communities=count, seed=seed).labels
    assert len(set(labels[nodes])) == count
    assert len(set(labels)) == count + len(labels) - len(nodes)


@pytest.mark.parametrize("method", ["comlsc", "leiden", "spectral"])
def test_small_components_do_not_use_up_the_count(method):
    planted = planted_views(600, [0.15], degree=12, sizes=(200, 200))
    pairs = gcm.from_edges({"source": range(1000, 1200, 2), "target": range(1001, 1200, 2)})
    labels = gcm.detect(gcm.combine(planted.graph, pairs), method, n_communities=3).labels
    assert gcm.compare(labels[:600], planted.labels)["ari"] > 0.95


@pytest.mark.parametrize("method", ["comlsc", "spectral"])
def test_a_count_finds_cliques_of_unequal_size(method):
    graph, labels = cliques(50, 40, 30, 20, 5)
    assert same_partition(gcm.detect(graph, method, n_communities=5).labels, labels)


def test_spectral_clustering_chooses_its_count():
    planted = planted_views(2000, [0.2, 0.3])
    assert gcm.compare(gcm.detect(planted.graph, "spectral"), planted.labels)["ami"] > 0.95


@given(seeds, METHODS, st.sampled_from([None, 2, 3, 6]))
def test_constraints_are_honoured_exactly(seed, method, count):
    graph, rng = random_graph(seed, n_nodes=60), np.random.default_rng(seed)
    nodes = linked(graph)
    if count and len(nodes) < 40:
        count = None
    colours = rng.integers(count or 4, size=60)  # Drawn from a colouring, so that they can all be met.
    pairs = [(a, b) for a, b in rng.integers(60, size=(25, 2)).tolist() if a != b]
    must = [(a, b) for a, b in pairs if colours[a] == colours[b]]
    cannot = [(a, b) for a, b in pairs if colours[a] != colours[b]]
    result = gcm.detect(graph, method, n_communities=count, must_link=must, cannot_link=cannot, seed=seed)
    assert all(result.labels[a] == result.labels[b] for a, b in must)
    assert all(result.labels[a] != result.labels[b] for a, b in cannot)
    assert count in (None, len(set(result.labels[nodes])))
    for labels in result.view_labels.values():
        assert all(labels[a] == labels[b] for a, b in must if min(labels[a], labels[b]) >= 0)
        assert all(labels[a] != labels[b] for a, b in cannot if min(labels[a], labels[b]) >= 0)


def test_a_constraint_moves_no_more_than_it_must():
    graph, labels = cliques(8, 8, 8, ring=True)
    found = gcm.detect(graph, must_link=[(2, 10)], cannot_link=[(18, 19)]).labels
    untouched = np.setdiff1d(np.arange(24), [2, 10, 18, 19])
    assert same_partition(found[untouched], labels[untouched])


def test_a_long_chain_of_cannot_links_is_two_coloured():
    chain = list(pairwise(range(300)))
    labels = gcm.detect(planted_views(300, [0.2], degree=15).graph, n_communities=2, cannot_link=chain).labels
    assert (labels[1:] != labels[:-1]).all()


def test_small_communities_are_labelled_minus_one():
    graph, _ = cliques(6, 5, 2, 1)
    result = gcm.detect(graph, min_size=3)
    assert result.labels.tolist() == result.view_labels["all"].tolist() == [0] * 6 + [1] * 5 + [-1] * 3
    assert result.confidence[-3:].tolist() == [0, 0, 0]
    assert list(map(len, result.communities())) == [6, 5]
    assert result.modularity == pytest.approx(gcm.modularity(graph, result.labels))


@given(seeds, METHODS, st.sampled_from([1, 3]))
def test_levels_are_nested_and_hold_the_labels(seed, method, min_size):
    result = gcm.detect(random_graph(seed), method, min_size=min_size, must_link=[(0, 1)])
    assert any(np.array_equal(level, result.labels) for level in result.levels)
    for fine, coarse in pairwise(result.levels):
        assert len(set(zip(fine, coarse, strict=True))) == len(set(fine)) > len(set(coarse))


def test_levels_hold_plain_modularitys_partition_above_the_natural_scale():
    graph, labels = cliques(*[5] * 40, ring=True)
    result = gcm.detect(graph)
    assert same_partition(result.labels, labels)
    assert max(gcm.modularity(graph, level) for level in result.levels) > result.modularity


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "lieden"}, "did you mean 'leiden'"),
        ({"resolutoin": 2}, "did you mean 'resolution'"),
        ({"method": "leiden", "borrow": False}, "method 'leiden': there is no option 'borrow'"),
        ({"method": "leiden", "n_communities": {"all": 2}}, "only method 'comlsc'"),
        ({"method": "spectral", "resolution": 2}, "has no resolution"),
        ({"n_communities": 0}, "n_communities: should be greater"),
        ({"n_communities": True}, "n_communities"),
        ({"n_communities": 9}, "more than the 8 nodes"),
        ({"n_communities": {"all": 9}}, "view 'all' has 8 nodes"),
        ({"n_communities": 2, "resolution": 1}, "give one"),
        ({"resolution": float("nan")}, "resolution"),
        ({"view_weights": {"other": 1}}, "no view 'other'"),
        ({"view_weights": {"all": -1}}, r"view_weights\.all: should be greater"),
        ({"view_weights": {"all": 0}}, "every view with edges has weight 0"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"must_link": [(0, "x")]}, "must_link names 'x', which is not a node"),
        ({"cannot_link": [(1, 1)]}, "the same node"),
        ({"must_link": [(0, 1), (1, 5)], "cannot_link": [(5, 0)]}, "must_link joins them"),
        ({"n_communities": 2, "cannot_link": list(combinations(range(3), 2))}, "raise n_communities"),
        ({"n_communities": 3, "must_link": list(pairwise(range(7)))}, "too few for n_communities=3"),
    ],
)
def test_a_bad_option_names_its_cause(options, message):
    with pytest.raises(gcm.GraphcommError, match=message):
        gcm.detect(cliques(4, 4)[0], **options)


def test_a_job_that_cannot_fit_is_refused_with_the_estimate(monkeypatch):
    greedy = replace(methods.METHODS["comlsc"], memory=memory.Footprint(2**50, 0))
    monkeypatch.setitem(methods.METHODS, "comlsc", greedy)
    with pytest.raises(
        gcm.GraphcommError, match=r"needs about \d+\.\d GiB of memory, and \d+\.\d GiB is free"
    ):
        gcm.detect(cliques(4, 4)[0])


def test_spectral_clustering_leaves_whole_components_alone():
    pairs = np.arange(20_000).reshape(-1, 2)
    labels = gcm.detect(gcm.from_edges(pairs), "spectral").labels
    assert (labels == pairs.ravel() // 2).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["comlsc", "leiden", "spectral", "cecwoc", "fwnmf", "tensor_ap"])
def test_self_loops_alone_join_nothing(method):
    graph = gcm.from_edges([(node, node) for node in range(60)])
    assert gcm.detect(graph, method).n_communities == 60
