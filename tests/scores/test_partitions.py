from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import graphcomm as gcm
from graphcomm.data.result import ViewPart
from graphcomm.scores.agreement import view_agreement
from graphcomm.synthetic import planted_views
from tests.reference import cliques, random_labels, seeds


def test_scores_per_community_equal_those_of_networkx():
    G = nx.karate_club_graph()
    clubs = dict(G.nodes(data="club"))
    scores = gcm.score(gcm.from_networkx(G), clubs)
    for club, row in scores.communities.iterrows():
        members = {node for node in G if clubs[node] == club}
        assert row["size"] == len(members)
        assert row["conductance"] == pytest.approx(nx.conductance(G, members, weight="weight"))
    assert scores.communities["modularity"].sum() == pytest.approx(scores.modularity)
    assert scores.view_agreement is None


def test_scores_per_view():
    graph = planted_views(1000, [0.2, 0.2, 1], degree=12).graph
    result = gcm.detect(graph)
    scores = gcm.score(graph, result)
    assert scores.view_modularity["v1"] == pytest.approx(gcm.modularity(graph.select(["v1"]), result))
    assert scores.view_agreement.loc["v0", "v1"] > 0.9 > 0.1 > scores.view_agreement.loc["v0", "v2"]


def test_a_partition_may_take_any_form():
    graph, labels = cliques(3, 3, ring=True)
    names = dict(enumerate("xxxyyy"))
    forms = [
        labels,
        labels * -(2**60) - 5,
        list("aaabbb"),
        names,
        pd.Series(names)[::-1],
        [{0, 1, 2}, {3, 4, 5}],
    ]
    assert [gcm.modularity(graph, form) for form in forms] == pytest.approx([0.25] * len(forms))
    assert gcm.modularity(graph, [0, 0, 0, -1, -1, -1]) == gcm.modularity(graph, [0, 0, 0, 1, 2, 3])


@given(seeds, st.sampled_from([1, 2, 30, 3000]), *[st.sampled_from([1, 2, 5, 300])] * 2)
def test_comparison_equals_that_of_scikit_learn(seed, n, first, second):
    one, other = random_labels(seed, n, first), random_labels(seed + 1, n, second)
    other[: n // 3] = one[: n // 3] % second
    expected = {
        "nmi": metrics.normalized_mutual_info_score(one, other),
        "ami": metrics.adjusted_mutual_info_score(one, other),
        "ari": metrics.adjusted_rand_score(one, other),
        "rand": metrics.rand_score(one, other),
    }
    assert gcm.compare(one, other) == pytest.approx(expected, abs=1e-9)


def test_many_small_communities_are_compared():
    triples = np.arange(150_000) // 3  # Minutes, pair by pair.
    found = gcm.compare(triples, np.random.default_rng(0).permutation(triples))
    assert found["nmi"] > 0.8
    assert found["ami"] == pytest.approx(0, abs=1e-4)


@given(seeds)
def test_views_agree_by_the_adjusted_rand_index_of_their_shared_nodes(seed):
    rng = np.random.default_rng(seed)
    held = rng.random((5, 20)) < rng.choice([0, 0.1, 0.5, 1], (5, 1))
    labels = rng.integers(-1, rng.integers(0, 5, (5, 1)), (5, 20))
    found = view_agreement([ViewPart(np.flatnonzero(h), own[h]) for h, own in zip(held, labels, strict=True)])
    labels = np.where(labels == -1, 10 + np.arange(20), labels)
    for one, other in permutations(range(5), 2):
        both = held[one] & held[other]
        expected = metrics.adjusted_rand_score(*labels[[one, other]][:, both]) if both.sum() > 1 else np.nan
        assert found[one, other] == pytest.approx(expected, nan_ok=True)


def test_only_nodes_with_a_known_class_are_compared():
    result = gcm.detect(cliques(3, 3)[0])
    assert gcm.compare(result, {0: "x", 1: "x", 5: "y", "elsewhere": "y"})["nmi"] == 1


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 1], "each of the 6"),
        ({0: 1}, "node 1 has no label"),
        ([{0, 1}, {1}], "overlap"),
        ([np.nan] * 6, "missing"),
    ],
)
def test_a_bad_partition_names_its_cause(labels, message):
    with pytest.raises(gcm.GraphcommError, match=message):
        gcm.modularity(cliques(3, 3)[0], labels)
