"""Graphs whose answer is plain, at default options, each in several sizes and seeds."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_array

import graphcomm as gcm
from benchmarks.datasets import class_set, real_graph
from tests.reference import cliques, same_partition

pytestmark = pytest.mark.filterwarnings("ignore::graphcomm.GraphcommWarning")


def groups_of(sizes, seed, inside=10, outside=2):
    """A table of edges with these mean degrees, and the labels. Every node has half its share inside."""
    rng, labels = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    first, size = (np.cumsum(sizes) - sizes)[labels], np.array(sizes)[labels]
    source = np.repeat(np.arange(len(labels)), inside // 2)
    target = first[source] + (source - first[source] + rng.integers(1, size[source])) % size[source]
    pairs = np.hstack([[source, target], rng.integers(len(labels), size=(2, len(labels) * outside // 2))])
    pairs = np.unique(np.sort(pairs[:, pairs[0] != pairs[1]], axis=0), axis=1)
    return pd.DataFrame({"source": pairs[0], "target": pairs[1], "view": "good", "weight": 1.0}), labels


def random_edges(nodes, count, seed, view):
    source, target = np.random.default_rng(seed).choice(nodes, (2, count))
    return pd.DataFrame({"source": source, "target": target, "view": view, "weight": 1.0})


def detect(*tables, **options):
    return gcm.detect(gcm.from_edges(pd.concat(tables)), **options)


def is_found(result, labels):
    found = result.labels[: len(labels)]
    return len(set(found)) == labels.max() + 1 and gcm.compare(found, labels)["ami"] > 0.99


@pytest.fixture(params=[(40, 50, 0), (40, 50, 1), (12, 80, 2), (100, 25, 3)], ids=str)
def good(request):
    count, size, seed = request.param
    return groups_of([size] * count, seed)


def test_alone(good):
    result = detect(good[0])
    assert is_found(result, good[1]) and result.has_structure and result.converged and not result.notes


def test_a_view_in_which_one_node_links_to_all(good):
    edges, labels = good
    star = pd.DataFrame({"source": 7, "target": np.arange(len(labels)), "view": "star", "weight": 1.0})
    result = detect(edges, star)
    assert is_found(result, labels) and result.view_weights["star"] < 0.05


@pytest.mark.parametrize("weight", [30_000, 1e6])
def test_one_enormous_weight(good, weight):
    edges, labels = good
    heavy = edges.copy()
    heavy.loc[np.flatnonzero(labels[edges["source"]] != labels[edges["target"]])[0], "weight"] = weight
    with pytest.warns(gcm.GraphcommWarning, match="outliers"):
        result = detect(heavy)
    assert same_partition(result.labels, detect(edges).labels)
    assert "outliers" in result.summary()


def test_one_enormous_weight_in_a_real_graph(shared_data):
    edges, case = pd.read_csv(shared_data / "dkpol" / "edges.csv.gz"), class_set("dkpol", shared_data)
    edges.loc[100, "weight"] = 1e6
    assert gcm.compare(detect(edges), gcm.detect(case.graph))["ami"] > 0.95


@pytest.mark.parametrize("shared", [0.5, 1])
def test_noise_views_that_share_their_edges(good, shared):
    edges, labels = good
    one, other = (random_edges(len(labels), len(edges), seed, f"noise{seed}") for seed in (11, 12))
    other.iloc[: int(shared * len(one)), :2] = one.iloc[: int(shared * len(one)), :2]
    result = detect(edges, one, other)
    assert is_found(result, labels) and result.view_weights == {"good": 1, "noise11": 0, "noise12": 0}


def test_a_view_per_group(good):
    edges, labels = good
    result = detect(edges.assign(view=labels[edges["source"]]))
    assert result.has_structure and is_found(result, labels)


def test_a_view_per_airline(shared_data):
    assert gcm.detect(real_graph("openflights", shared_data), "leiden").has_structure


@pytest.mark.parametrize("sizes", [[900, 100], [3000, 300, 30], [2000, 40], [500, 500, 20, 20]], ids=str)
@pytest.mark.parametrize("seed", range(2))
def test_a_large_group_is_not_cut(sizes, seed):
    edges, labels = groups_of(sizes, seed)
    result = detect(edges)
    assert result.n_communities == len(sizes) and gcm.compare(result.labels, labels)["ari"] > 0.98


@pytest.mark.parametrize(("count", "size"), [(20_000, 5), (30, 5), (3000, 4), (500, 8)])
def test_a_ring_of_cliques(count, size):
    first, (one, other) = size * np.arange(count), np.triu_indices(size, 1)
    source = np.append(first[:, None] + one, first)
    target = np.append(first[:, None] + other, np.roll(first, 1) + 1)
    result = gcm.detect(
        gcm.from_adjacency(coo_array((np.ones(len(source)), (source, target)), (count * size,) * 2))
    )
    assert same_partition(result.labels, np.arange(count * size) // size)


@pytest.mark.parametrize("ring", [True, False])
@pytest.mark.parametrize(
    "sizes", [[200] + [5] * 20, [80] + [6] * 7, [300, 100] + [4] * 10], ids=lambda sizes: sizes[0]
)
def test_a_large_clique_among_small_ones(sizes, ring):
    graph, labels = cliques(*sizes, ring=ring)
    assert same_partition(gcm.detect(graph).labels, labels)


def test_nodes_that_only_a_rejected_view_holds(good):
    edges, labels = good
    result = detect(edges, random_edges(len(labels) + 300, len(edges), 5, "noise"))
    assert is_found(result, labels)
    assert not set(result.labels[len(labels) :]) & set(result.labels[: len(labels)])
    assert not result.confidence[len(labels) :].any() and "found to be noise" in result.notes[0]


@pytest.mark.parametrize("method", ["comlsc", "spectral", "cecwoc"])
def test_unrelated_pairs_beside_a_count(method):
    edges, labels = groups_of([200] * 4, 0)
    pairs = pd.DataFrame({"source": range(800, 880, 2), "target": range(801, 880, 2), "view": "good"})
    result = detect(edges, pairs.assign(weight=1.0), n_communities=4, method=method)
    assert is_found(result, labels) and result.n_communities == 4
    assert not result.confidence[800:].any() and result.notes[0].startswith("80 nodes are in components")


def test_ordinary_weights_are_left_as_they_are():
    result = gcm.detect(gcm.from_networkx(nx.les_miserables_graph()), "leiden", resolution=1)
    assert result.modularity > 0.565 and not result.notes


def test_tiny_and_tree_like_graphs_get_their_plain_partition():
    triangles = gcm.detect(gcm.from_networkx(nx.barbell_graph(3, 0)))
    assert triangles.communities() == [{0, 1, 2}, {3, 4, 5}]
    tree = gcm.detect(gcm.from_networkx(nx.random_labeled_tree(400, seed=0)))
    assert tree.modularity > 0.85 and not tree.has_structure and tree.confidence.mean() < 0.3
