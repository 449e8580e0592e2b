"""What `detect` promises, for each of the three feature methods and each kind of view."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_mutual_info_score as ami

import graphcomm as gcm
from graphcomm.detection.canonical import pose
from graphcomm.detection.options import DetectOptions
from graphcomm.inference.calibration import calibrate
from graphcomm.inference.constraints import Constraints
from graphcomm.methods import METHODS
from graphcomm.synthetic import planted_views

PLANTED = planted_views(500, mixing=[0.2, 0.3, 1.0], degree=8)
ROWS, TRUTH = make_blobs(200, 6, centers=4, random_state=3)
QUICK = {"cecwoc": {"n_partitions": 5}}


@pytest.fixture(params=["cecwoc", "fwnmf", "tensor_ap"])
def detect(request):
    return lambda graph, **options: gcm.detect(
        graph, request.param, **QUICK.get(request.param, {}), **options
    )


def edges(pairs):
    return gcm.from_edges(pd.DataFrame(pairs, columns=["source", "target"]))


def test_finds_planted_groups_and_ignores_noise(detect):
    result = detect(PLANTED.graph)
    assert ami(PLANTED.labels, result.labels) > 0.95
    assert result.view_weights["v2"] < 0.05
    assert result.converged
    assert 0 <= result.confidence.min() <= result.confidence.max() <= 1


@pytest.mark.parametrize("count", [1, 3, 60])
@pytest.mark.parametrize("graph", [PLANTED.graph, gcm.from_features({"x": ROWS})], ids=["edges", "features"])
def test_meets_a_count(detect, graph, count):
    assert detect(graph, n_communities=count).labels.max() + 1 == count


def test_chooses_the_count_of_signed_features_that_cover_different_nodes(detect):
    ids = {"a": range(150), "b": range(50, 200)}
    graph = gcm.from_features({"a": ROWS[:150], "b": -ROWS[50:].reshape(-1, 2, 3)}, nodes=ids)
    assert ami(TRUTH, detect(graph).labels) > 0.98


def test_combines_embeddings_with_relationships(detect):
    rng = np.random.default_rng(0)
    embedding = rng.normal(size=(PLANTED.labels.max() + 1, 8))[PLANTED.labels] + 0.3 * rng.normal(
        size=(500, 8)
    )
    graph = gcm.combine(PLANTED.graph, gcm.from_features({"embedding": embedding[:300]}))
    assert ami(PLANTED.labels, detect(graph).labels) > 0.95


@pytest.mark.parametrize("n_groups", [1, 2])
def test_large_groups_are_never_listed_as_pairs(detect, n_groups):
    members = np.arange(6000)
    graph = gcm.from_affiliations(
        pd.DataFrame({"node": members, "group": members % n_groups}), "node", "group"
    )
    detect(edges([(0, 1)]))
    tracemalloc.start()
    labels = detect(graph).labels
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ami(members % n_groups, labels) == 1
    assert peak < 8 * 2 * 3000**2


@pytest.mark.parametrize(
    ("pairs", "count"),
    [([(0, 1)], 1), ([(0, 0)], 1), ([(0, 0), (1, 2)], 2), ([(2 * i, 2 * i + 1) for i in range(80)], 80)],
)
def test_tiny_and_fragmented_graphs(detect, pairs, count):
    graph = edges(pairs)
    assert detect(graph).labels.max() + 1 == count
    assert detect(graph, n_communities=len(graph.nodes)).labels.max() + 1 == len(graph.nodes)


def test_row_order_and_threads_change_nothing(detect):
    order = np.random.default_rng(0).permutation(200)
    noisy = ROWS + np.random.default_rng(1).normal(0, 6, ROWS.shape)
    plain = detect(gcm.from_features({"x": noisy}), n_jobs=1)
    assert np.array_equal(
        detect(gcm.from_features({"x": noisy[order]}, order), n_jobs=2).labels, plain.labels[order]
    )
    one = detect(gcm.from_edges(PLANTED.edges), n_jobs=1)
    two = detect(gcm.from_edges(PLANTED.edges[::-1]), n_jobs=2)
    assert dict(zip(one.nodes, one.labels, strict=True)) == dict(zip(two.nodes, two.labels, strict=True))


def test_a_second_run_changes_nothing(detect):
    first = detect(PLANTED.graph)
    second = detect(PLANTED.graph, previous=first)
    assert np.array_equal(first.labels, second.labels)
    assert np.allclose(first.confidence, second.confidence)


@pytest.mark.parametrize("method", ["cecwoc", "fwnmf", "tensor_ap"])
@pytest.mark.parametrize("count", [None, 4])
@pytest.mark.parametrize("kind", ["edges", "features"])
def test_a_start_that_lacks_some_nodes_is_completed(method, count, kind):
    graph = gcm.from_features({"x": ROWS})
    if kind == "edges":
        graph = gcm.from_adjacency(graph.views["x"].edges)
    options = DetectOptions.parse({"method": method, "n_communities": count, **QUICK.get(method, {})})
    start = np.where(np.arange(200) % 10, TRUTH, -1).astype(np.int32)
    problem = replace(pose(graph, options, Constraints()), start=start)
    rng = np.random.default_rng(0)
    assert ami(TRUTH, METHODS[method].solve(problem, calibrate(problem), rng).labels) == 1


def test_constraints_hold(detect):
    same, other = np.flatnonzero(TRUTH[0] == TRUTH)[1], np.flatnonzero(TRUTH[0] != TRUTH)[0]
    labels = detect(gcm.from_features({"x": ROWS}), must_link=[(0, other)], cannot_link=[(0, same)]).labels
    assert labels[other] == labels[0] != labels[same]


def test_a_view_of_weight_zero_has_no_say(detect):
    other = make_blobs(200, 6, centers=3, random_state=9)[0]
    assert ami(TRUTH, detect(gcm.from_features({"x": ROWS, "y": other}), view_weights={"y": 0}).labels) == 1


def test_details_name_exemplars_and_feature_weights(tmp_path):
    graph = gcm.from_features({"x": ROWS}, nodes=[f"row {number}" for number in range(200)])
    result = gcm.detect(graph, "tensor_ap")
    for label, exemplar in enumerate(result.details["exemplars"]):
        members = np.flatnonzero(result.labels == label)
        assert exemplar == f"row {members[np.square(ROWS[members] - ROWS[members].mean(0)).sum(1).argmin()]}"
    gcm.detect(graph, "fwnmf").save(tmp_path / "result")
    assert len(gcm.load(tmp_path / "result").details["feature_weights"]["x"]) == 6


def test_running_out_of_iterations_is_reported():
    assert not gcm.detect(PLANTED.graph, "tensor_ap", max_iter=2).converged


@pytest.mark.parametrize(("method", "options"), [("tensor_ap", {"sigma": 1}), ("cecwoc", {"pool": "kmeans"})])
def test_options_for_features_are_refused_on_a_graph(method, options):
    with pytest.raises(gcm.GraphcommError, match=next(iter(options))):
        gcm.detect(PLANTED.graph, method, **options)
