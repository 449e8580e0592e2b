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
from graphcomm.report.text import shorten_apart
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
    few = np.array([7, 0, 19, 4, 12])
    assert ties.among(few) == pytest.approx((sum(weights) * (1 - np.eye(20)))[np.ix_(few, few)])
    assert ties.between(3) == pytest.approx(members.T @ (sum(weights) * ~same) @ members)
    assert (
        pytest.approx(np.array([(w * same).sum(axis=1) @ members for w in weights]))
        == ties.by_view.toarray().T
    )


def test_the_karate_club_is_led_by_its_president_and_its_instructor():
    graph = gcm.from_networkx(nx.karate_club_graph())
    rows = tables.communities(Survey(gcm.detect(graph, n_communities=2)), 10)
    assert {row["leaders"][0] for row in rows} == {"0", "33"}


def test_long_names_stay_apart_wherever_they_differ():
    names = [f"{'a' * 40}{one}{'b' * 40}{other}{'c' * 40}" for one in "xy" for other in ("1", "2", "22")]
    labels = shorten_apart([*names, "short", names[0]], 24)
    assert len(set(labels)) == 7
    assert labels[6:] == ["short", labels[0]]
    assert max(map(len, labels)) <= 24


def test_agreement_is_scored_on_shared_nodes(result):
    survey = Survey(result)
    alone = ViewLabels(len(result.nodes), unborrowed_partitions(result, result.graph))
    one, other = (alone[view] for view in survey.main_views[:2])
    shared = (one != -1) & (other != -1)
    assert survey.agreement[0, 1] == pytest.approx(adjusted_rand_score(one[shared], other[shared]))
    assert survey.shared_nodes[0, 1] == shared.sum()


def test_a_views_unit_does_not_change_who_leads():
    G = coauthors(400).networkx()
    before = tables.communities(Survey(gcm.detect(gcm.from_networkx(G, view="venue"))), 3)
    for *_, data in G.edges(data=True):
        data["weight"] *= 1024 if data["venue"] == "Retrieval" else 1
    after = tables.communities(Survey(gcm.detect(gcm.from_networkx(G, view="venue"))), 3)
    assert [(row["leaders"], row["views"]) for row in after] == [
        (row["leaders"], row["views"]) for row in before
    ]
