"""What the inputs mean, through each adapter that needs no server."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from scipy import sparse

import graphcomm as gcm
from graphcomm.synthetic import planted_views
from tests import reference
from tests.reference import dense_graph, random_graph, random_labels, seeds

CLASSICAL = {"method": "leiden", "resolution": 1.0, "view_weights": "equal"}


def by_node(result):
    per_view = (
        result.view_labels[name] for name in sorted(result.view_labels) if result.view_labels[name].max() >= 0
    )
    return dict(zip(result.nodes, zip(result.labels, *per_view, strict=True), strict=True))


@pytest.fixture(scope="module")
def edges():
    table = planted_views(500, [0.3, 0.5, 1], coverage=0.8).edges.astype({"view": str})
    return table.assign(weight=np.random.default_rng(0).choice([0.1, 0.7, 1.3], len(table)))


@pytest.mark.parametrize("options", [{}, CLASSICAL, {"method": "spectral"}, {"n_communities": 4}])
def test_labels_do_not_depend_on_order_adapter_or_threads(edges, options):
    shuffled = edges.sample(frac=1, random_state=1).rename(columns={"source": "target", "target": "source"})
    G = nx.from_pandas_edgelist(shuffled, edge_attr=True, create_using=nx.MultiDiGraph)
    nodes = list(G)
    at = {node: index for index, node in enumerate(nodes)}
    matrices = {
        view: sparse.coo_array(
            (rows.weight, (rows.source.map(at), rows.target.map(at))), shape=(len(at),) * 2
        )
        for view, rows in shuffled.groupby("view", sort=False)
    }
    expected = by_node(gcm.detect(gcm.from_edges(edges), n_jobs=1, **options))
    for graph in (
        gcm.from_edges(shuffled),
        gcm.from_networkx(G, view="view"),
        gcm.from_adjacency(matrices, nodes),
    ):
        assert by_node(gcm.detect(graph, n_jobs=2, **options)) == expected


def test_the_default_does_not_depend_on_threads_where_they_are_used():
    graph = planted_views(12_000, [0.3, 0.4, 1]).graph
    one, three = gcm.detect(graph, n_jobs=1), gcm.detect(graph, n_jobs=3)
    assert by_node(one) == by_node(three)
    assert (one.modularity, one.view_weights) == (three.modularity, three.view_weights)
    assert np.array_equal(one.confidence, three.confidence)


def test_group_ids_and_row_order_do_not_reach_the_labels():
    rng = np.random.default_rng(0)
    node = rng.integers(400, size=3000)
    rows = pd.DataFrame(
        {"node": node, "group": node // 40 * 50 + rng.geometric(0.04, 3000), "view": node % 2}
    )
    renamed = rows.sample(frac=1, random_state=0).assign(group=lambda t: "g" + (-t.group).astype(str))
    assert by_node(gcm.detect(gcm.from_affiliations(rows))) == by_node(
        gcm.detect(gcm.from_affiliations(renamed))
    )


def test_ids_come_back_as_they_went_in():
    ids = [1, "1", (1, 2), 2**70, 2.5]
    result = gcm.detect(gcm.from_edges({"source": ids[:-1], "target": ids[1:]}, nodes=["alone"]))
    assert sorted(map(repr, result.nodes)) == sorted(map(repr, [*ids, "alone"]))
    assert result.to_frame()["node"].tolist() == result.nodes
    assert {"alone"} in result.communities()
    assert gcm.from_adjacency(np.ones((5, 5)), nodes=ids).nodes == ids


def test_parallel_and_opposite_edges_add_up():
    split = gcm.from_edges(
        [("a", "b", "x", 2), ("b", "a", "x", 3), ("b", "c", "x", None), ("c", "d", "x", 0)]
    )
    assert dense_graph(split).tolist() == [[0, 5, 0, 0], [5, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]]
    assert split.views["x"].nodes.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "form", [np.array, sparse.csr_array, sparse.coo_matrix, sparse.dok_array, sparse.lil_array]
)
def test_a_matrix_is_symmetric_up_to_rounding_or_else_directed(form):
    assert dense_graph(gcm.from_adjacency(form(np.array([[4, 2 + 1e-12], [2, 0]])))).round(9).tolist() == [
        [4, 2],
        [2, 0],
    ]
    assert dense_graph(gcm.from_adjacency(form(np.array([[4, 200], [100, 0]], np.uint8)))).tolist() == [
        [4, 300],
        [300, 0],
    ]


def test_the_input_is_left_untouched():
    matrix = sparse.csr_array(([1.0, 0.0, 2.0, 1.0], [1, 0, 1, 0], [0, 3, 4]), shape=(2, 2))
    before = pickle.dumps((matrix.data, matrix.indices, matrix.indptr))
    gcm.detect(gcm.from_adjacency(matrix))
    assert pickle.dumps((matrix.data, matrix.indices, matrix.indptr)) == before


@pytest.mark.parametrize("options", [{}, CLASSICAL])
def test_empty_views_and_isolated_nodes_change_nothing(options):
    good = planted_views(400, [0.3]).matrices["v0"]
    alone = gcm.detect(gcm.from_adjacency({"good": good}), **options)
    good.resize((410, 410))
    views = {"empty": sparse.csr_array(good.shape), "good": good, "zero": good * 0}
    result = gcm.detect(gcm.from_adjacency(views), **options)
    assert np.array_equal(result.labels[:400], alone.labels)
    assert result.view_weights == {"empty": 0, "good": 1, "zero": 0}
    assert (result.view_labels["empty"] == -1).all()
    assert result.modularity == pytest.approx(alone.modularity)


@pytest.mark.parametrize("method", ["comlsc", "leiden", "spectral"])
@pytest.mark.parametrize("matrix", [np.zeros((0, 0)), np.zeros((3, 3)), np.eye(3), np.ones((1, 1))])
def test_without_links_each_node_is_alone(method, matrix):
    result = gcm.detect(gcm.from_adjacency([matrix, matrix]), method)
    assert result.labels.tolist() == list(range(len(matrix)))
    assert result.modularity == pytest.approx(reference.modularity(matrix, result.labels))
    assert not result.has_structure
    assert len(result.levels) == 1


@pytest.mark.parametrize("weight", [np.nan, np.inf, -2.0, "3", 10**400])
def test_a_bad_weight_is_an_error_that_names_view_and_edge(weight):
    with pytest.raises(gcm.GraphcommError, match=r"view 'calls': the edge 'b' - 'c' has weight"):
        gcm.from_edges([("a", "b", "calls", 1.0), ("b", "c", "calls", weight)])
    matrix = np.array([[0, 1], [weight, 0]], object)
    with pytest.raises(gcm.GraphcommError, match=r"view 'calls': the edge 'y' - 'x'"):
        gcm.from_adjacency({"calls": matrix}, nodes=["x", "y"])


def test_a_null_weight_is_one_but_nan_is_not():
    columns = {"source": [1, 2], "target": [2, 3]}
    for table in (
        pa.table(columns | {"weight": [None, 2.0]}),
        pd.DataFrame(columns).assign(weight=pd.array([None, 2])),
    ):
        assert dense_graph(gcm.from_edges(table)).sum() == 6
    with pytest.raises(gcm.GraphcommError, match="nan"):
        gcm.from_edges(pd.DataFrame(columns).assign(weight=[np.nan, 2]))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: gcm.from_edges({"source": [1], "target": [2]}, weight="papers"), "no column 'papers'"),
        (lambda: gcm.from_edges({"Source": [1], "target": [2]}), "did you mean 'Source'"),
        (lambda: gcm.from_edges({"source": [1, None], "target": [2, 3]}), "'source' has no value in 1 rows"),
        (
            lambda: gcm.from_edges({"source": [1, 1], "target": [2, 2], "view": [1, "1"]}),
            "two views are named '1'",
        ),
        (lambda: gcm.from_edges("edges.csv"), "use read"),
        (lambda: gcm.from_adjacency({"a": np.eye(2), "b": np.eye(3)}), "one shape"),
        (lambda: gcm.from_adjacency(np.ones((2, 3))), "use from_features"),
        (lambda: gcm.from_adjacency(np.eye(2), nodes=["a", "a"]), "'a' twice"),
        (lambda: gcm.combine(*[gcm.from_adjacency(np.eye(2))] * 2), "two views are named 'all'"),
        (lambda: gcm.detect(nx.path_graph(3)), "from_networkx"),
    ],
)
def test_bad_input_names_its_cause(build, message):
    with pytest.raises(gcm.GraphcommError, match=message):
        build()


def test_rows_without_a_view_are_counted():
    graph = gcm.from_edges({"source": [1, 2], "target": [2, 3], "view": ["a", None]})
    assert graph.notes == ("1 rows have no 'view' and were left out",)
    assert graph.notes[0] in gcm.detect(graph).summary()


def test_a_group_links_its_distinct_members_by_one_over_s_minus_one():
    graph = gcm.from_affiliations({"node": list("abcaacz"), "group": [1, 1, 1, 1, 2, 2, 3]})
    assert dense_graph(graph).tolist() == [[0, 0.5, 1.5, 0], [0.5, 0, 0.5, 0], [1.5, 0.5, 0, 0], [0, 0, 0, 0]]


@given(seeds)
def test_modularity_equals_that_of_networkx(seed):
    graph = random_graph(seed)
    G = nx.from_numpy_array(dense_graph(graph))
    labels = random_labels(seed, len(G))
    parts = [set(np.flatnonzero(labels == label).tolist()) for label in set(labels)]
    assert gcm.modularity(graph, labels, resolution=2) == pytest.approx(
        nx.community.modularity(G, parts, resolution=2)
    )
    result = gcm.detect(graph)
    assert result.modularity == pytest.approx(nx.community.modularity(G, result.communities()))
    assert sum(dict(zip(result.labels, result.community_modularity, strict=True)).values()) == pytest.approx(
        result.modularity
    )
    for name, view in graph.views.items():
        own = result.view_labels[name][view.nodes]
        assert result.view_modularity[name] == pytest.approx(
            reference.modularity(reference.dense_view(view), own)
        )
    assert (np.diff(np.bincount(result.labels)) <= 0).all()
    assert ((result.confidence >= 0) & (result.confidence <= 1)).all()


@pytest.mark.parametrize("factor", [2.0**-200, 2.0**200])
def test_a_views_unit_does_not_matter(edges, factor):
    scaled = edges.assign(weight=edges.weight * np.where(edges.view == "v1", factor, 1))
    assert by_node(gcm.detect(gcm.from_edges(scaled))) == by_node(gcm.detect(gcm.from_edges(edges)))


def test_given_view_weights_multiply_the_input_weights(edges):
    scaled = edges.assign(weight=edges.weight * edges.view.map({"v0": 4, "v1": 1, "v2": 0}))
    given = gcm.detect(gcm.from_edges(edges), "leiden", resolution=1, view_weights={"v0": 4, "v2": 0})
    assert given.view_weights == {"v0": 1, "v1": 0.25, "v2": 0}
    graph = gcm.from_edges(scaled)
    assert gcm.modularity(graph, given.labels) == pytest.approx(
        gcm.detect(graph, **CLASSICAL).modularity, abs=0.01
    )


def test_select_and_combine():
    calls = gcm.from_edges([("b", "a", "calls")], nodes=["alone"])
    both = gcm.combine(gcm.from_edges([("c", "b", "pays")]), calls)
    assert (both.nodes, list(both.views)) == (["b", "c", "a", "alone"], ["pays", "calls"])
    assert dense_graph(both)[0].tolist() == [0, 1, 1, 0]
    assert both.select(views=["calls"]).nodes == ["b", "a", "alone"]
    with pytest.raises(gcm.GraphcommError, match="did you mean 'calls'"):
        both.select(views=["cals"])
