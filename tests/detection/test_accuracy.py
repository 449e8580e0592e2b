"""The defaults, on seeds that the benchmarks do not use."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import graphcomm as gcm
from benchmarks import measures
from benchmarks.datasets import CLASS_SETS, CONSENSUS_CASES, class_set, dblp_areas, dblp_authorship
from graphcomm.inference.confidence import with_the_majority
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
        > 0.92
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
    assert not result.has_structure and result.confidence.mean() < 0.3
    assert "no community structure" in result.summary().lower()


@pytest.mark.parametrize("make", [nx.karate_club_graph, lambda: nx.barbell_graph(4, 0)])
def test_small_graphs_with_structure_are_not(make):
    assert "no community structure" not in gcm.detect(gcm.from_networkx(make())).summary().lower()


def test_real_classes(shared_data):
    cases = [class_set(name, shared_data) for name in CLASS_SETS["developed on"]]
    results = [gcm.detect(case.graph, "leiden", seed=7) for case in cases]
    scores = [gcm.compare(r.labels[x.scored], x.truth)["ami"] for r, x in zip(results, cases, strict=True)]
    assert np.mean(scores) >= 0.645  # igraph's Leiden has 0.625.


def test_dblps_groups_are_small_and_steady_and_predict_unseen_papers(shared_data):
    graph, pairs = measures.hold_out_papers(dblp_authorship(shared_data), 7)
    result, other = (gcm.detect(graph, "leiden", seed=seed) for seed in (7, 8))
    assert measures.bits_per_pair(graph, result.labels, pairs) > 3.6
    assert np.bincount(result.labels).max() <= 300
    assert gcm.compare(result, other)["ari"] >= 0.85
    assert measures.stability_auc(result, other.labels) >= 0.78


def test_confidence_is_calibrated():
    planted = planted_views(10_000, seed=30, **CONSENSUS_CASES["weak"])
    result = gcm.detect(planted.graph, "leiden")
    is_right = with_the_majority(result.labels, planted.labels)
    for low, high, slack in [(0, 0.7, 0.2), (0.7, 0.9, 0.1), (0.9, 1, 0.01)]:
        band = (low <= result.confidence) & (result.confidence <= high)
        assert is_right[band].mean() == pytest.approx(result.confidence[band].mean(), abs=slack)


def test_a_node_torn_between_two_cliques_is_in_doubt():
    G = nx.disjoint_union(nx.complete_graph(8), nx.complete_graph(8))
    G.add_edges_from((16, other) for other in (0, 1, 2, 8, 9, 10))
    confidence = gcm.detect(gcm.from_networkx(G)).confidence
    assert confidence[16] < 0.6 and confidence[:16].min() > 0.95


def test_venues_as_a_view_recover_dblps_four_areas(shared_data):
    areas = dblp_areas(shared_data)
    labels = gcm.detect(areas.graph, n_communities=4, seed=7).labels
    assert gcm.compare(labels[areas.scored], areas.truth)["nmi"] >= 0.72
