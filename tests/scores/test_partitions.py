import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn import metrics

import graphcomm as gcm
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


@given(seeds)
def test_comparison_equals_that_of_scikit_learn(seed):
    one, other = random_labels(seed, 30, 1 + seed % 5), random_labels(seed + 1, 30, 1 + seed % 3)
    expected = {"rand": metrics.rand_score(one, other), "ari": metrics.adjusted_rand_score(one, other)}
    assert {key: gcm.compare(one, other)[key] for key in expected} == pytest.approx(expected)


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
