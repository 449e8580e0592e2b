import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import graphcomm as gcm
from graphcomm.data.build import edge_view, group_view
from graphcomm.data.result import ViewLabels
from graphcomm.detection.on_demand import unborrowed_partitions
from graphcomm.report import tables
from graphcomm.report.survey import Survey
from graphcomm.report.ties import Ties
from graphcomm.synthetic.coauthors import coauthors


def dense(view, n_nodes):
    """Every pair listed, with a self-loop counted twice."""
    groups = view.groups.toarray()
    pairs = groups.T @ np.diag(view.pair_scale) @ groups if len(groups) else np.zeros(view.edges.shape)
    np.fill_diagonal(pairs, view.loops)
    whole = np.zeros((n_nodes, n_nodes))
    whole[np.ix_(view.nodes, view.nodes)] = pairs + view.edges.toarray()
    return whole


@given(seed=st.integers(0, 1000))
def test_ties_equal_the_sums_over_all_pairs(seed):
    rng, nodes = np.random.default_rng(seed), list(range(20))
    views = [
        (edge_view("a", nodes, *rng.integers(3, 20, size=(2, 30)), rng.random(30)), 1.0),
        (group_view("b", nodes, rng.integers(16, size=25), rng.integers(4, size=25), rng.random(25)), 0.3),
    ]
    ranks = rng.integers(-1, 5, size=20, dtype=np.int32)
    ties = Ties(views, ranks, 3)
    weights = [factor * dense(view, 20) for view, factor in views]
    same, members = ranks[:, None] == ranks, ranks[:, None] == np.arange(3)
    assert ties.strength == pytest.approx(sum(weights).sum(axis=1))
    assert ties.inside == pytest.approx((sum(weights) * same).sum(axis=1))
    outward = (sum(weights) * ~same) @ (ranks[:, None] == np.arange(5))
    others, pulls = ties.strongest_other(np.arange(20))
    assert pulls == pytest.approx(outward.max(axis=1))
    assert pulls == pytest.approx(outward[np.arange(20), others])
    assert ties.between(3) == pytest.approx(members.T @ (sum(weights) * ~same) @ members)
    assert (
        pytest.approx(np.array([(w * same).sum(axis=1) @ members for w in weights]))
        == ties.by_view.toarray().T
    )


def test_the_karate_club_is_led_by_its_president_and_its_instructor():
    graph = gcm.from_networkx(nx.karate_club_graph())
    rows = tables.communities(Survey(gcm.detect(graph, n_communities=2)), 10)
    assert {row["leaders"][0] for row in rows} == {"0", "33"}


def test_the_ends_of_the_bar_bridge_a_barbell():
    rows = tables.bridges(Survey(gcm.detect(gcm.from_networkx(nx.barbell_graph(5, 0)))))
    assert [(row["name"], row["own"][1], row["other"][1]) for row in rows] == [
        ("4", pytest.approx(0.8), pytest.approx(0.2)),
        ("5", pytest.approx(0.8), pytest.approx(0.2)),
    ]


def test_agreement_is_scored_on_shared_nodes(result):
    survey = Survey(result)
    alone = ViewLabels(len(result.nodes), unborrowed_partitions(result, result.graph))
    one, other = (alone[view] for view in survey.main_views[:2])
    shared = (one != -1) & (other != -1)
    assert survey.agreement[0, 1] == pytest.approx(adjusted_rand_score(one[shared], other[shared]))


def test_a_views_unit_does_not_change_who_leads():
    G = coauthors(400).networkx()
    before = tables.communities(Survey(gcm.detect(gcm.from_networkx(G, view="venue"))), 3)
    for *_, data in G.edges(data=True):
        data["weight"] *= 1024 if data["venue"] == "Retrieval" else 1
    after = tables.communities(Survey(gcm.detect(gcm.from_networkx(G, view="venue"))), 3)
    assert [(row["leaders"], row["views"]) for row in after] == [
        (row["leaders"], row["views"]) for row in before
    ]
