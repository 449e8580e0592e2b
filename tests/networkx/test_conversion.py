import copy
import json
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphcomm as gcm
from graphcomm.synthetic import planted_views

IDS = [1, "1", (1, 2), 2**70, "b", 0]


def pairs_of(graph):
    """{(view, {u, v}): weight}, read from our graph."""
    found = {}
    for name, view in graph.views.items():
        edges = view.edges.tocoo()
        for row, column, weight in zip(edges.row, edges.col, edges.data, strict=True):
            found[name, frozenset(graph.nodes[view.nodes[end]] for end in (row, column))] = weight
    return found


def expected_pairs(G):
    """The same, the slow and obvious way."""
    found = {}
    for u, v, data in G.edges(data=True):
        if weight := data.get("weight", 1):
            key = data["venue"], frozenset((u, v))
            found[key] = found.get(key, 0) + weight
    return found


@given(
    kind=st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]),
    look=st.sampled_from(["whole", "subgraph", "filtered", "undirected", "directed"]),
    edges=st.lists(
        st.tuples(
            st.sampled_from(IDS),
            st.sampled_from(IDS),
            st.sampled_from("xy"),
            st.sampled_from([None, 0, 2, 0.5]),
        ),
        max_size=15,
    ),
)
def test_every_kind_of_graph_gives_the_edges_that_networkx_lists(kind, look, edges):
    G = kind()
    G.add_nodes_from([*IDS, "alone"])
    for u, v, venue, weight in edges:
        G.add_edge(u, v, venue=venue, **({} if weight is None else {"weight": weight}))
    G = {
        "whole": G,
        "subgraph": G.subgraph(IDS[:3]),
        "filtered": nx.subgraph_view(G, filter_edge=lambda *ends: "b" not in ends[:2]),
        "undirected": G.to_undirected(as_view=True),
        "directed": G.to_directed(as_view=True),
    }[look]
    graph = gcm.from_networkx(G, view="venue")
    assert graph.nodes == list(G)
    assert pairs_of(graph) == expected_pairs(G)


def test_a_dict_of_graphs_is_the_union_of_their_nodes_and_keeps_an_empty_view():
    graph = gcm.from_networkx(
        {"calls": nx.Graph([("c", "a")]), 7: nx.DiGraph([("a", "b")]), "none": nx.Graph()}
    )
    assert graph.nodes == ["c", "a", "b"]
    assert list(graph.views) == ["calls", "7", "none"]
    assert pairs_of(graph) == {("calls", frozenset("ac")): 1, ("7", frozenset("ab")): 1}


def test_default_attributes_are_read_where_they_exist_and_none_ignores_them():
    G = nx.Graph([(0, 1, {"view": "a", "weight": Decimal(3)}), (1, 2, {"view": "b", "weight": None})])
    G.nodes[0]["name"] = "first"
    graph = gcm.from_networkx(G)
    assert pairs_of(graph) == {("a", frozenset((0, 1))): 3, ("b", frozenset((1, 2))): 1}
    assert graph.names == {0: "first"}
    plain = gcm.from_networkx(G, view=None, weight=None, display=None)
    assert pairs_of(plain) == {("all", frozenset((0, 1))): 1, ("all", frozenset((1, 2))): 1}
    assert not plain.names


def test_edges_without_a_view_are_counted():
    G = nx.Graph([(0, 1, {"venue": "a"}), (1, 2)])
    G.add_edges_from((2, 3 + i, {"venue": gap}) for i, gap in enumerate([None, float("nan"), pd.NA]))
    graph = gcm.from_networkx(G, view="venue")
    assert list(graph.views) == ["a"]
    assert graph.notes == ("4 edges have no 'venue' and were left out",)


@pytest.mark.parametrize("weight", [-1, float("nan"), float("inf"), "3", [1], 10**400])
def test_a_bad_weight_names_the_view_and_the_edge(weight):
    G = nx.Graph([("a", "b", {"venue": "KDD"}), ("b", "c", {"venue": "KDD", "weight": weight})])
    with pytest.raises(gcm.InputError, match="view 'KDD': the edge 'b' - 'c' has weight"):
        gcm.from_networkx(G, view="venue")


@pytest.mark.parametrize(
    ("G", "options", "message"),
    [
        (nx.Graph([(0, 1, {"papers": 2})]), {"weight": "paper"}, "attribute 'paper'; did you mean 'papers'"),
        ({"a": nx.path_graph(2)}, {"weight": "papers"}, "no edge attribute 'papers'"),
        (nx.path_graph(2), {"view": "venue"}, "no edge attribute 'venue'"),
        (nx.path_graph(2), {"display": "title"}, "no node attribute 'title'"),
        (nx.Graph([(0, 1, {"view": ["a", "b"]})]), {}, "use a MultiGraph"),
        (nx.Graph([(0, 1, {"venue": None})]), {"view": "venue"}, "'venue' is empty"),
        (nx.Graph([(0, 1, {"view": 1}), (1, 2, {"view": "1"})]), {}, "two views are named '1'"),
        ({"a": np.eye(2)}, {}, "view 'a' must be a NetworkX graph"),
        ({}, {}, "an empty dict"),
        ([nx.path_graph(2)], {}, "got list"),
    ],
)
def test_bad_input_is_named(G, options, message):
    with pytest.raises(gcm.InputError, match=message):
        gcm.from_networkx(G, **options)


def test_a_named_weight_may_be_in_only_one_graph():
    graph = gcm.from_networkx({"a": nx.Graph([(0, 1, {"w": 4})]), "b": nx.Graph([(0, 1)])}, weight="w")
    assert pairs_of(graph) == {("a", frozenset((0, 1))): 4, ("b", frozenset((0, 1))): 1}


def test_labels_are_those_of_the_table_whatever_the_order():
    table = planted_views(300, [0.2, 0.4], seed=1).edges
    shuffled = table.sample(frac=1, random_state=0)
    G = nx.from_pandas_edgelist(shuffled, edge_attr="view", create_using=nx.MultiDiGraph)
    assert gcm.detect(gcm.from_networkx(G)).communities() == gcm.detect(gcm.from_edges(table)).communities()


@pytest.fixture
def club():
    """The karate club, with an inner circle that is a second view."""
    G = nx.MultiGraph()
    G.add_nodes_from(range(35), role="member")
    edges = nx.karate_club_graph().edges(data="weight")
    G.add_edges_from((u, v, {"view": "club", "weight": w}) for u, v, w in edges)
    G.add_edges_from((u, v, {"view": "inner"}) for u, v, _ in edges if v < 8)
    return G


def detected(G, **options):
    return gcm.detect(gcm.from_networkx(G), **options)


def test_the_properties_give_the_modularity_that_networkx_computes(club):
    result = detected(club)
    gcm.to_networkx(result, club)
    assert [label for _, label in club.nodes("community")] == result.labels.tolist()
    assert [label for _, label in club.nodes("community_in_inner", -1)] == result.view_labels[
        "inner"
    ].tolist()
    assert [value for _, value in club.nodes("community_confidence")] == result.confidence.tolist()
    assert {type(value) for data in club.nodes.values() for value in data.values()} == {int, float, str}
    terms = {data["community"]: data["community_modularity"] for data in club.nodes.values()}
    expected = nx.community.modularity(club, nx.utils.groups(dict(club.nodes("community"))).values())
    assert sum(terms.values()) == pytest.approx(expected)
    assert club.graph["community_modularity"] == pytest.approx(expected)
    assert json.loads(club.graph["community_run"])["view_weights"] == result.view_weights


def test_what_no_longer_holds_is_cleared_and_nothing_else(club):
    club.nodes[0]["community_in_town"] = "mine"
    gcm.to_networkx(detected(club), club)
    smaller = gcm.from_networkx(club.subgraph(range(1, 34))).select(["club"])
    gcm.to_networkx(gcm.detect(smaller), club)
    assert club.nodes[0] == {"role": "member", "community_in_town": "mine"}
    assert not nx.get_node_attributes(club, "community_in_inner")

    club.nodes[1]["community_in_inner"] = "mine now"
    gcm.to_networkx(gcm.detect(smaller), club, write_views=[])
    assert club.nodes[1]["community_in_inner"] == "mine now"
    assert not nx.get_node_attributes(club, "community_in_club")


@pytest.mark.parametrize("holder", ["node", "graph"])
def test_a_foreign_attribute_needs_overwrite(club, holder):
    (club.nodes[34] if holder == "node" else club.graph)["community_modularity"] = "mine"
    before, result = copy.deepcopy(club), detected(club)
    with pytest.raises(gcm.RefusedError, match=r"community_modularity.*overwrite=True"):
        gcm.to_networkx(result, club)
    assert nx.utils.graphs_equal(club, before)
    gcm.to_networkx(result, club, property="group")
    gcm.to_networkx(result, club, overwrite=True)
    assert club.nodes[34]["community_modularity"] == club.nodes[34]["group_modularity"] == 0


def test_a_subgraph_view_neither_touches_nor_claims_what_it_hides(club):
    club.nodes[34]["community"] = "mine"
    part = club.subgraph(range(20))
    with pytest.raises(gcm.RefusedError):
        gcm.to_networkx(detected(part), part)
    gcm.to_networkx(detected(club), club, "group")
    hidden = dict(club.nodes[30])
    gcm.to_networkx(detected(part), part, "group", write_views=[])
    assert club.nodes[30] == hidden
    gcm.to_networkx(detected(club), club, "group", write_views=[])
    assert "group_in_club" not in club.nodes[30]


def test_each_graph_of_a_dict_is_written_or_none_is():
    graphs = {"a": nx.barbell_graph(4, 0), "b": nx.complete_graph(4)}
    result = detected(graphs)
    graphs["b"].nodes[0]["community"] = "mine"
    with pytest.raises(gcm.RefusedError):
        gcm.to_networkx(result, graphs)
    assert not graphs["a"].nodes[0]
    gcm.to_networkx(result, graphs, overwrite=True)
    assert list(graphs["b"]) == [0, 1, 2, 3]
    assert graphs["b"].nodes[3] == graphs["a"].nodes[3]
    assert "community_in_b" not in graphs["a"].nodes[7]


@pytest.mark.parametrize("format", ["graphml", "gml"])
def test_the_record_survives_a_file(club, tmp_path, format):
    gcm.to_networkx(detected(club), club)
    getattr(nx, f"write_{format}")(club, tmp_path / "club")
    again = getattr(nx, f"read_{format}")(tmp_path / "club")
    gcm.to_networkx(detected(again), again, write_views=["club"])
    assert len(nx.get_node_attributes(again, "community")) == 35
    assert not nx.get_node_attributes(again, "community_in_inner")


def test_gexf_keeps_the_attributes(club, tmp_path):
    gcm.to_networkx(detected(club), club)
    nx.write_gexf(club, tmp_path / "club.gexf")
    assert nx.read_gexf(tmp_path / "club.gexf").nodes["33"]["community"] == club.nodes[33]["community"]


def test_a_newer_record_and_another_graph_are_refused(club):
    result = detected(club)
    with pytest.raises(gcm.InputError, match="none of the result's nodes"):
        gcm.to_networkx(result, nx.relabel_nodes(club, str))
    club.graph["community_run"] = json.dumps({"format_version": 2})
    with pytest.raises(gcm.RefusedError, match="newer graphcomm"):
        gcm.to_networkx(result, club, overwrite=True)


class OneDictForAll(nx.Graph):
    """The saving of memory that NetworkX's own documentation shows."""

    def edge_attr_dict_factory(self, shared={"weight": 2}):  # noqa: B006
        return shared


@pytest.mark.parametrize(
    "form",
    [
        nx.Graph,
        nx.MultiGraph,
        lambda G: OneDictForAll(list(G.edges())),
        lambda G: nx.Graph(G).subgraph(range(20)),
        lambda G: G.subgraph(range(20)),
        lambda G: nx.DiGraph(G).to_undirected(as_view=True),
    ],
)
def test_edges_are_read_however_the_graph_stores_them(form):
    whole = nx.MultiGraph(nx.karate_club_graph())
    whole.add_weighted_edges_from([(0, 1, 7), (5, 5, 2), (5, 5, 3)])
    G = form(whole)
    view = gcm.from_networkx(G).views["all"]
    assert (view.edges.toarray() == nx.to_numpy_array(G)[view.nodes][:, view.nodes]).all()


def test_levels_and_the_table_of_communities_are_written_and_cleared():
    G = nx.ring_of_cliques(16, 5)
    result = gcm.detect(gcm.from_networkx(G), "leiden", resolution=2.0)
    gcm.to_networkx(result, G, write_levels=True, write_scores=False, describe=True, text={0: "graphs"})
    rows = {row["id"]: row for row in json.loads(G.graph["community_run"])["describe"]}
    assert G.nodes[0].keys() == {"community", "community_path", "community_in_all"}
    path = G.nodes[0]["community_path"]
    assert len(path) > 1
    assert [rows[id]["parent"] for id in path] == [-1, *path[:-1]]
    assert rows[G.nodes[0]["community"]]["keywords"] == ["graphs"]
    gcm.to_networkx(result, G)
    assert "community_path" not in G.nodes[0]
    assert "describe" not in json.loads(G.graph["community_run"])
