"""The defaults, on seeds that the benchmarks do not use."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import graphcomm as gcm
from benchmarks.datasets import CONSENSUS_CASES, dblp_areas, real_sets
from graphcomm.synthetic import planted_views
from graphcomm.synthetic.coauthors import coauthors


@pytest.mark.parametrize(
    ("case", "least"), [("weak", 0.965), ("noise", 0.96), ("flood", 0.97), ("partial", 0.915)]
)
def test_planted_groups_are_found_and_doubt_marks_the_misplaced(case, least):
    planted = planted_views(10_000, seed=21, **CONSENSUS_CASES[case])
    result = gcm.detect(planted.graph)
    linked = np.unique(np.concatenate([view.nodes for view in planted.graph.views.values()]))
    found, truth = result.labels[linked], planted.labels[linked]
    assert gcm.compare(found, truth)["ami"] >= least
    for mixing, weight in zip(CONSENSUS_CASES[case]["mixing"], result.view_weights.values(), strict=True):
        assert weight < 0.01 if mixing == 1 else weight > 0.6
    misplaced = pd.crosstab(found, truth).idxmax(axis=1)[found].to_numpy() != truth
    assert roc_auc_score(misplaced, -result.confidence[linked]) >= 0.9
    assert result.has_structure


@pytest.mark.parametrize(
    ("mixing", "degree"), [([0.3, 1, 1, 1], 8), ([0.3, 1, 1], [8, 40, 40]), ([0.3, 0.4] + [1] * 8, 6)]
)
def test_a_few_good_views_are_found_among_much_noise(mixing, degree):
    planted = planted_views(4000, mixing, degree=degree, seed=22)
    result = gcm.detect(planted.graph, "leiden")
    assert gcm.compare(result, planted.labels)["ami"] > 0.9
    assert max(w for w, mix in zip(result.view_weights.values(), mixing, strict=True) if mix == 1) < 0.1


def test_a_view_with_other_groups_loses_to_two_that_agree():
    agreeing, other = planted_views(3000, [0.3, 0.3], seed=23), planted_views(3000, [0.1], seed=24)
    result = gcm.detect(gcm.from_adjacency(agreeing.matrices | {"other": other.matrices["v0"]}))
    assert gcm.compare(result, agreeing.labels)["ami"] > 0.95
    assert gcm.compare(result.view_labels["other"], other.labels)["ami"] > 0.9


def test_views_on_separate_nodes_all_count():
    one, other = (
        planted_views(1000, [0.2], degree=12, seed=25),
        planted_views(1000, [0.2], degree=12, seed=26),
    )
    graph = gcm.combine(one.graph, gcm.from_adjacency({"other": other.matrices["v0"]}, range(1000, 2000)))
    assert gcm.compare(gcm.detect(graph), np.append(one.labels, other.labels + 100))["ami"] > 0.95


def test_research_groups_are_found_among_venues_of_random_papers():
    bibliography = coauthors(seed=27)
    for graph in (bibliography.graph, gcm.from_networkx(bibliography.networkx(), view="venue")):
        assert gcm.compare(gcm.detect(graph), bibliography.groups)["ami"] > 0.92


def test_a_few_huge_weights_do_not_decide():
    planted = planted_views(1000, [0.3], degree=16, sizes=(30, 80), seed=28)
    weight = np.floor(1 + np.random.default_rng(0).pareto(0.8, len(planted.edges)))
    assert (
        gcm.compare(gcm.detect(gcm.from_edges(planted.edges.assign(weight=weight))), planted.labels)["ami"]
        > 0.95
    )


def test_weights_decide_where_nothing_else_does():
    labels = np.arange(120) // 10
    result = gcm.detect(gcm.from_adjacency(np.where(np.equal.outer(labels, labels), 1, 0.02) - np.eye(120)))
    assert gcm.compare(result, labels)["ari"] == 1


@pytest.mark.parametrize(
    "make",
    [
        lambda: planted_views(5000, [1, 1, 1], seed=29).graph,
        lambda: planted_views(300, [1], degree=4, seed=29).graph,
        lambda: gcm.from_networkx(nx.barabasi_albert_graph(2000, 3, seed=1)),
        lambda: gcm.from_affiliations(
            dict(zip(("node", "group"), np.random.default_rng(0).integers(2000, size=(2, 8000)), strict=True))
        ),
    ],
)
def test_noise_is_reported_as_noise(make):
    result = gcm.detect(make())
    assert not result.has_structure
    assert "no community structure" in result.summary().lower()


@pytest.mark.parametrize("make", [nx.karate_club_graph, lambda: nx.barbell_graph(4, 0)])
def test_small_graphs_with_structure_are_not(make):
    assert "no community structure" not in gcm.detect(gcm.from_networkx(make())).summary().lower()


def test_real_graphs(shared_data):
    scores = []
    for each in real_sets(shared_data).values():
        free, counted = (
            gcm.detect(each.graph, n_communities=k, seed=7).labels for k in (None, each.n_classes)
        )
        scores.append(
            [
                gcm.compare(free[each.scored], each.truth)["ami"],
                gcm.compare(counted[each.scored], each.truth)["nmi"],
            ]
        )
    assert (np.mean(scores, axis=0) >= [0.63, 0.69]).all()


def test_venues_as_a_view_recover_dblps_four_areas(shared_data):
    areas = dblp_areas(shared_data)
    labels = gcm.detect(areas.graph, n_communities=4, seed=7).labels
    assert gcm.compare(labels[areas.scored], areas.truth)["nmi"] >= 0.72
