import numpy as np
import pytest
from hypothesis import given
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_mutual_info_score as ami

import graphcomm as gcm
from benchmarks.datasets import PER_VIEW_CASES
from benchmarks.papers.comlsc import draw_views
from graphcomm.inference.prediction import SURE, Folds
from graphcomm.kernels.network import row_numbers
from graphcomm.methods.comlsc import regression
from graphcomm.methods.comlsc.edges import view_network
from graphcomm.methods.comlsc.node_layers import NodeLayers, joined
from graphcomm.methods.comlsc.selection import promote, recognisable
from graphcomm.methods.comlsc.trust import LEAST_TRUST, find_trust
from graphcomm.synthetic import planted_views
from tests.reference import dense_network, random_labels, seeds, stack_of

PAPERS_EXAMPLE = [["ab", "c", "de"], ["abd", "c", "m", "et"], ["abc", "m", "de"]]


def selection(stack, labels, **options):
    """M as (view, node, other node) -> value."""
    weights = np.ones(len(stack.entry_view), np.float32)
    promote(stack, NodeLayers.of(stack), labels, weights, **options)
    entries = zip(stack.entry_view, row_numbers(stack.network.indptr), stack.network.indices, strict=True)
    return dict(zip(entries, weights, strict=True))


def test_the_papers_worked_example():
    rows = [
        {"source": one, "target": other, "view": view}
        for view, communities in enumerate(PAPERS_EXAMPLE)
        for one in "".join(communities)
        for other in "".join(communities)
        if one < other
    ]
    graph = gcm.from_edges(rows)
    stack, at = stack_of(graph), graph.positions
    labels = joined(
        stack,
        [
            np.array(
                [next(i for i, members in enumerate(parts) if graph.nodes[n] in members) for n in view.nodes]
            )
            for view, parts in zip(stack.views, PAPERS_EXAMPLE, strict=True)
        ],
    )
    known = recognisable(stack, NodeLayers.of(stack), labels)
    unrecognisable = [
        {graph.nodes[n] for n in stack.views[v].nodes[~known[stack.node_layers(v)]]} for v in range(3)
    ]
    assert unrecognisable == [set(), {"m", "t"}, {"c", "m"}]
    m = selection(stack, labels)
    assert [m[view, at["a"], at["b"]] for view in range(3)] == pytest.approx([np.e] * 3)
    assert m[0, at["d"], at["e"]] == pytest.approx(np.exp(2 / 3))  # It agrees, and so does one other.
    assert m[0, at["a"], at["c"]] == pytest.approx(np.exp(1 / 6))  # It disagrees with one other.
    assert m[0, at["a"], at["e"]] == 1


def random_views(seed):
    """A stack of four views on 30 nodes with distinct weights, its partitions, and each view as a matrix."""
    rng = np.random.default_rng(seed)
    matrices = [np.triu(rng.random((30, 30)) * (rng.random((30, 30)) < 0.25), 1) for _ in range(4)]
    matrices = [
        m * np.outer(present, present) for m, present in zip(matrices, rng.random((4, 30)) < 0.7, strict=True)
    ]
    stack = stack_of(gcm.from_adjacency(matrices))
    labels = [random_labels(seed + v, len(view.nodes), 8) for v, view in enumerate(stack.views)]
    by_node = np.full((4, 30), -1)
    by_node[stack.layer_view, stack.layer_node] = joined(stack, labels)
    return (
        stack,
        joined(stack, labels),
        by_node,
        [(m + m.T) / u for m, u in zip(matrices, stack.units, strict=True)],
    )


def regressed_label(matrix, labels, node):
    def strongest(i):
        return [j for j in np.argsort(-matrix[i])[: regression.NEIGHBOURS] if matrix[i, j]]

    def profile(i):
        row = np.zeros(len(matrix))
        row[strongest(i)], row[i] = matrix[i, strongest(i)], matrix[i].max()
        return row / np.linalg.norm(row)

    near = strongest(node)
    profiles = np.array([profile(i) for i in [node, *near]])
    kernel = np.exp(-((profiles[:, None] - profiles) ** 2).sum(axis=2))
    a = np.linalg.solve(kernel[1:, 1:] + regression.RIDGE * np.eye(len(near)), kernel[0, 1:])
    return max(labels[near], key=lambda label: a @ (labels[near] == label) / np.sqrt((labels == label).sum()))


@given(seeds)
def test_the_selection_matrix_follows_its_definition(seed):
    stack, labels, by_node, matrices = random_views(seed)
    together = [np.equal.outer(row, row) & (row >= 0) & ~np.eye(30, dtype=bool) for row in by_node]
    for (view, i, j), found in selection(stack, labels).items():
        h = sum(together) - together[view]
        known = (h * (by_node[view] >= 0)).any(axis=1)
        if known[i] and known[j]:
            p = 0 if not h[i, j] else (1 + h[i, j]) / 4 if together[view][i, j] else h[i, j] / 8
        else:
            ends = [
                by_node[view, n] if known[n] else regressed_label(matrices[view], by_node[view], n)
                for n in (i, j)
            ]
            p = (ends[0] == ends[1]) / 4
        assert found == pytest.approx(np.exp(p), rel=1e-5)


@given(seeds)
def test_the_trust_weighted_selection_matrix_follows_its_definition(seed):
    stack, labels, by_node, matrices = random_views(seed)
    trust = np.random.default_rng(seed).choice([0, 0.3, 1], (4, 4))
    trust = (np.triu(trust, 1) + np.triu(trust, 1).T).astype(np.float32)
    holds = [np.outer(row >= 0, row >= 0) for row in by_node]
    together = [np.equal.outer(row, row) & (row >= 0) & ~np.eye(30, dtype=bool) for row in by_node]
    for (view, i, j), found in selection(stack, labels, trust=trust).items():
        h, d = np.tensordot(trust[view], together, 1), 1 + np.tensordot(trust[view], holds, 1)[i, j]
        known = (h * (by_node[view] >= 0)).any(axis=1)
        if not trust[view].any():
            p = 0
        elif known[i] and known[j]:
            p = (h[i, j] + min(h[i, j], 1)) / d if together[view][i, j] else h[i, j] / (2 * d)
        else:
            ends = [
                by_node[view, n] if known[n] else regressed_label(matrices[view], by_node[view], n)
                for n in (i, j)
            ]
            p = (ends[0] == ends[1]) / d
        assert found == pytest.approx(np.exp(p), rel=1e-5)


def test_trust_follows_its_definition():
    planted = planted_views(400, [0.1, 0.3, 0.5, 1], degree=12, coverage=0.8, change=0.2, sizes=(30, 60))
    stack = stack_of(planted.graph)
    folds = Folds.of(*stack.apart, stack.layer_view, 1)
    labels, own = folds.partition(1.0, 0), np.array([0.8, 0.7, 0.6, 0.5])
    lower = np.empty((4, 4))
    for u, v in np.ndindex(4, 4):
        layers = np.flatnonzero((stack.layer_view == u) & (folds.training.strength > 0))
        among, in_view = (
            np.ix_(*[stack.layer_node[layers]] * 2),
            stack.network.weights * (stack.entry_view == v),
        )
        matrix, held = (
            dense_network(stack.network._replace(weights=weights))[among]
            for weights in (in_view, in_view * (stack.entry_fold == 0))
        )
        f = (held * np.equal.outer(labels[layers], labels[layers])).sum() / held.sum()
        e = ((np.bincount(labels[layers], matrix.sum(axis=1)) / matrix.sum()) ** 2).sum()
        m = held.sum() / 2
        smoothed = (f * m + 1) / (m + 2)
        lower[u, v] = max(f - e - SURE * np.sqrt(smoothed * (1 - smoothed) / m), 0) / (1 - e)
    expected = np.minimum(lower / own, 1)
    expected = np.maximum(expected, expected.T) * (1 - np.eye(4))
    assert expected[0, 1] > 0.2
    np.testing.assert_allclose(
        find_trust(stack, folds, labels, own), expected * (expected >= LEAST_TRUST), atol=1e-4
    )


@pytest.mark.parametrize("seed", range(4))
def test_borrowing_does_not_lower_the_best_view_of_iris(seed):
    rows, truth = load_iris(return_X_y=True)
    graph = gcm.from_adjacency(draw_views(rows, 3, 1.0, seed))
    alone, borrowed = (
        np.array([ami(truth, labels) for labels in result.view_labels.values()])
        for result in (gcm.detect(graph, n_communities=3, iterations=passes) for passes in (0, None))
    )
    assert borrowed[alone.argmax()] >= alone.max() - 0.02


def test_the_published_form_partitions_by_spectral_clustering():
    planted = planted_views(600, [0.2, 0.4, 0.5], degree=12, sizes=(100, 100))
    published = {"n_communities": 6, "borrow": False, "partitioner": "spectral"}
    assert view_scores(planted, **published).mean() > view_scores(planted, iterations=0, **published).mean()
    assert view_scores(planted, partitioner="spectral").min() > 0.95


def test_agreement_is_measured_on_partitions_that_borrowed_nothing():
    graph = planted_views(2000, [0.2, 0.6], degree=6).graph
    result = gcm.detect(graph)
    assert gcm.compare(*result.view_labels.values())["ari"] > 0.8
    assert gcm.score(graph, result).view_agreement.loc["v0", "v1"] < 0.4


@given(seeds)
def test_a_view_borrows_edges_among_its_own_nodes_by_trust(seed):
    stack, _, _, matrices = random_views(seed)
    trust = np.random.default_rng(seed).choice([0, 0.3, 1], (4, 4)).astype(np.float32) * (
        1 - np.eye(4, dtype=np.float32)
    )
    trust[1, 0] = 0.5
    network = view_network(stack, 2 * stack.network.weights, trust, 1, np.full(30, -1, np.int32))
    nodes = np.ix_(stack.views[1].nodes, stack.views[1].nodes)
    expected = (2 * matrices[1] + sum(t * matrix for t, matrix in zip(trust[1], matrices, strict=True)))[
        nodes
    ]
    np.testing.assert_allclose(dense_network(network), expected, atol=1e-5)
    np.testing.assert_allclose(network.strength, expected.sum(axis=1), atol=1e-4)


def view_scores(planted, **options):
    parts = gcm.detect(planted.graph, **options).view_labels.parts
    return np.array([ami(planted.view_labels[name][part.nodes], part.labels) for name, part in parts.items()])


@pytest.mark.parametrize(("case", "target"), [("agree", 0.99), ("drift", 0.87), ("differ", 0.91)])
def test_each_view_is_found_and_none_is_dragged_down(case, target):
    planted = planted_views(6000, seed=11, **PER_VIEW_CASES[case])
    scores = view_scores(planted)
    assert scores.mean() >= target
    assert (scores >= view_scores(planted, iterations=0) - 0.01).all()


def test_the_plain_loop_helps_weak_views_that_agree():
    planted = planted_views(2000, seed=12, **PER_VIEW_CASES["agree"])
    assert view_scores(planted, borrow=False).mean() > view_scores(planted, iterations=0).mean() + 0.1


def test_noise_is_not_lent_to_a_good_view():
    planted = planted_views(3000, [0.3, 1, 1], degree=[8, 8, 30], seed=13)
    assert view_scores(planted)[0] >= view_scores(planted, iterations=0)[0] - 0.005


@pytest.mark.parametrize("borrow", [True, False])
def test_views_take_their_own_counts_and_node_sets(borrow):
    graph = planted_views(600, [0.2, 0.3, 0.3], coverage=0.7, degree=10).graph
    result = gcm.detect(graph, n_communities={"v0": 3, "v2": 7}, borrow=borrow)
    assert [len(result.communities(view)) for view in ("v0", "v2")] == [3, 7]
    for name, view in graph.views.items():
        assert np.array_equal(np.flatnonzero(result.view_labels[name] != -1), view.nodes)
