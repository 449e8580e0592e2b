import pandas as pd
import pytest

import graphcomm as gcm
from graphcomm.neo4j.night.drift import PairFinder, sample_edges
from graphcomm.synthetic import planted_views


def share_gone(graph, edges_before, sample):
    return PairFinder(graph).share_gone(edges_before, sample)


def as_edges(table):
    return gcm.from_edges(table)


def as_groups(table):
    rows = table.rename_axis("paper").reset_index().melt(["paper", "view"], value_name="author")
    return gcm.from_affiliations(rows, node="author", group="paper", view="view")


@pytest.mark.parametrize("build", [as_edges, as_groups])
@pytest.mark.parametrize("share", [0.0, 0.3, 0.6, 1.0])
def test_replaced_edges_count_as_gone_though_the_total_holds(build, share):
    old, new = (planted_views(2000, seed=seed).edges.sample(frac=1, random_state=0) for seed in (0, 1))
    cut = round(share * len(old))
    before, after = build(old), build(pd.concat([old[cut:], new[:cut]]))
    assert share - 0.15 <= share_gone(after, before.n_edges, sample_edges(before)) <= share


def test_new_edges_and_renamed_views_are_not_gone():
    table = planted_views(500).edges
    before = gcm.from_edges(table[::3])
    assert share_gone(gcm.from_edges(table.assign(view="all")), before.n_edges, sample_edges(before)) <= 0


def test_without_a_sample_the_counts_decide():
    graph = planted_views(500).graph
    assert share_gone(graph, 4 * graph.n_edges, ()) == 0.75


def test_keys_that_hash_alike_do_not_make_an_unchanged_graph_look_rewired():
    graph = gcm.from_edges(pd.DataFrame({"source": [1, "1", "2"], "target": ["1", 2, 3]}))
    assert share_gone(graph, graph.n_edges, sample_edges(graph)) == 0
