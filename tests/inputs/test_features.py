import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.neighbors import kneighbors_graph

import graphcomm as gcm
from graphcomm.kernels import neighbours

ROWS = np.random.default_rng(0).normal(size=(120, 6))


def links(graph, name):
    view = graph.views[name]
    edges, ids = view.edges.tocoo(), [graph.nodes[position] for position in view.nodes]
    return {(ids[a], ids[b]): weight for a, b, weight in zip(edges.row, edges.col, edges.data, strict=True)}


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_links_each_node_to_its_ten_nearest(metric):
    chosen = kneighbors_graph(ROWS, 10, metric=metric).toarray()
    view = gcm.from_features({"x": ROWS}, metric=metric).views["x"]
    assert np.array_equal(view.edges.toarray(), (chosen + chosen.T) / 2)


@pytest.mark.parametrize("columns", [40, 600])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_the_metric_holds_for_many_sparse_rows(monkeypatch, metric, columns):
    rng = np.random.default_rng(0)
    topics = sp.random_array((30, columns), density=0.15, rng=rng).toarray()[rng.integers(30, size=600)]
    rows = {"x": sp.csr_array(topics * rng.lognormal(0, 0.3, topics.shape) * rng.lognormal(0, 1, (600, 1)))}
    exact = links(gcm.from_features(rows, metric=metric), "x").keys()
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 10)
    assert len(exact & links(gcm.from_features(rows, metric=metric), "x").keys()) > 0.99 * len(exact)


def test_many_counts_are_linked_only_where_they_share_a_column(monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 10)
    pairs = links(gcm.from_features(np.repeat(np.eye(400), 2, axis=0)), "all")
    assert pairs.keys() == {(row, row ^ 1) for row in range(800)}


def test_equal_rows_are_linked_alike_in_any_order():
    rows, ids = np.repeat(ROWS[:4], 30, axis=0), np.arange(120)
    order = np.random.default_rng(1).permutation(120)
    shuffled = gcm.from_features({"x": rows[order]}, nodes=ids[order])
    assert links(shuffled, "x") == links(gcm.from_features({"x": rows}), "x")
    assert np.array_equal(shuffled.views["x"].features, rows[order])


def test_counts_link_only_rows_that_share_a_column_however_they_are_stored():
    counts = np.zeros((6, 12))
    counts[[0, 1, 2, 3, 4], [0, 0, 5, 5, 9]] = [1, 40, 2, 3, 1]
    for form in (np.asarray, sp.coo_matrix):
        graph = gcm.from_features({"terms": form(counts)})
        assert set(links(graph, "terms")) == {(0, 1), (1, 0), (2, 3), (3, 2)}
        assert len(graph.nodes) == 6


def test_views_may_cover_different_nodes():
    ids = {"a": list(range(80)), "b": list(range(119, 39, -1))}
    by_nodes = gcm.from_features({name: ROWS[rows] for name, rows in ids.items()}, nodes=ids)
    by_index = gcm.from_features({name: pd.DataFrame(ROWS).loc[rows] for name, rows in ids.items()})
    view = by_nodes.views["b"]
    assert sorted(by_nodes.nodes) == list(range(120))
    assert np.array_equal(view.features, ROWS[np.array(by_nodes.nodes)[view.nodes]])
    assert links(by_nodes, "b") == links(by_index, "b")


def test_a_tensor_keeps_its_shape_and_is_copied():
    tensor = ROWS.reshape(120, 2, 3).copy()
    view = gcm.from_features({"x": tensor}).views["x"]
    tensor[:] = 0
    assert np.array_equal(view.features, ROWS.reshape(120, 2, 3))


@pytest.mark.parametrize("matrix", [ROWS[:1], sp.csr_array((5, 3))])
def test_nothing_to_link_gives_an_empty_view(matrix):
    assert gcm.from_features({"x": matrix}).n_edges == 0


@pytest.mark.parametrize(
    ("matrices", "options", "message"),
    [
        ({"x": [[1, 2], [3, np.nan]]}, {"nodes": "ab"}, r"view 'x'.*NaN.*node 'b', column 1"),
        ({"x": sp.csr_array([[0, 0], [np.inf, 0]])}, {}, r"node 1, column 0, inf"),
        ({"x": [[1, 2], [3]]}, {}, "rows of one shape"),
        ({"x": [["a"], ["b"]]}, {}, "real numbers"),
        ({"x": np.ones(4)}, {}, "reshape"),
        ({"x": np.ones((4, 0))}, {}, "at least one column"),
        ({"x": 3}, {}, "a row per node"),
        ({"x": ROWS, "y": ROWS[:5]}, {}, "'x' has 120, 'y' has 5"),
        ({"x": ROWS}, {"nodes": {"y": range(120)}}, "nodes lists the views"),
        ({"x": ROWS}, {"nodes": "ab"}, "2 ids for 120 rows"),
        ({"x": ROWS}, {"n_neighbours": 0}, "n_neighbours"),
        ({"x": ROWS}, {"metric": "taxi"}, "metric"),
        ({}, {}, "no views"),
    ],
)
def test_bad_input_is_named(matrices, options, message):
    with pytest.raises(gcm.GraphcommError, match=message):
        gcm.from_features(matrices, **options)
