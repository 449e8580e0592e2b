import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

import graphcomm as gcm
from benchmarks.speed.inputs import friendships
from graphcomm.kernels.leiden import aggregate, leiden, polish, split_disconnected
from graphcomm.kernels.network import Network, side_by_side
from graphcomm.kernels.runtime import threads
from graphcomm.synthetic import planted_views
from tests import reference
from tests.reference import dense_graph, dense_network, plain_network, random_graph, random_labels, seeds


@given(seeds)
def test_the_network_is_the_sum_of_the_views(seed):
    graph = random_graph(seed)
    network, matrix = plain_network(graph), dense_graph(graph)
    strength = matrix.sum(axis=1) + matrix.diagonal()
    factor = network.strength.sum() / strength.sum()
    np.testing.assert_allclose(network.strength, factor * strength)
    np.testing.assert_allclose(
        dense_network(network), factor * (matrix - np.diag(matrix.diagonal())), atol=1e-5
    )


@given(seeds)
def test_aggregation_adds_up_the_links_between_communities(seed):
    network = plain_network(random_graph(seed))
    labels = random_labels(seed, network.n_nodes, 3 + seed % 30)
    members = np.eye(labels.max() + 1)[labels]
    expected = members.T @ dense_network(network) @ members
    coarse = aggregate(network, labels)
    np.testing.assert_allclose(dense_network(coarse), expected - np.diag(expected.diagonal()), atol=1e-4)
    np.testing.assert_allclose(coarse.strength, members.T @ network.strength)


@given(seeds)
def test_splitting_gives_the_components_of_each_community(seed):
    network = plain_network(random_graph(seed))
    labels = random_labels(seed, network.n_nodes, 1 + seed % 4)
    inside = (dense_network(network) > 1e-9) & np.equal.outer(labels, labels)
    assert reference.same_partition(split_disconnected(network, labels), connected_components(inside)[1])


@given(seeds)
def test_communities_are_connected_and_no_worse_than_the_start(seed):
    graph = random_graph(seed)
    network, matrix = plain_network(graph), dense_graph(graph)
    start = random_labels(seed, network.n_nodes)
    labels = leiden(network, 1.5, start=start, seed=seed)
    assert connected_components((matrix > 0) & np.equal.outer(labels, labels))[0] == labels.max() + 1
    assert reference.modularity(matrix, labels, 1.5) >= reference.modularity(matrix, start, 1.5) - 1e-9


@given(seeds)
def test_no_single_move_improves_a_polished_partition(seed):
    graph = random_graph(3 * seed, n_nodes=20)
    network, matrix = plain_network(graph), dense_graph(graph)
    labels = random_labels(seed, 20)
    for _ in range(5):
        labels = polish(network, 1.0, labels, seed=seed)
    reached = reference.modularity(matrix, labels)
    for node in range(20):
        for label in [*labels[matrix[node] > 0], 20]:
            moved = np.where(np.arange(20) == node, label, labels)
            assert reference.modularity(matrix, moved) <= reached + 1e-6


@given(seeds)
def test_polishing_can_keep_the_count(seed):
    network = plain_network(random_graph(seed))
    start = random_labels(seed, network.n_nodes, 12)
    assert polish(network, 0.5, start, keep_count=True).max() == start.max()


@pytest.mark.parametrize("large_groups", [False, True])
def test_labels_do_not_depend_on_the_number_of_threads(large_groups):
    planted = planted_views(20_000)
    graph = planted.graph
    if large_groups:
        graph = gcm.combine(graph, gcm.from_affiliations({"node": graph.nodes, "group": planted.labels % 50}))
    network, runs = plain_network(graph), []
    for n_jobs in (1, 2, 13):
        with threads(n_jobs):
            runs.append(leiden(network, 3.0, seed=4))
    assert all(np.array_equal(runs[0], run) for run in runs)


@pytest.mark.parametrize(
    ("make", "best"), [(nx.karate_club_graph, 0.4198), (nx.les_miserables_graph, 0.5600)]
)
def test_reaches_the_known_optimum_of_classic_graphs(make, best):
    graph = gcm.from_networkx(make(), weight=None)
    found = [gcm.modularity(graph, leiden(plain_network(graph), seed=seed)) for seed in range(5)]
    assert max(found) == pytest.approx(best, abs=1e-4)
    assert min(found) > best - 0.01


def test_large_groups_are_partitioned_as_well_as_their_pairs():
    rng = np.random.default_rng(0)
    node = rng.integers(600, size=1500)
    graph = gcm.from_affiliations({"node": node, "group": node // 100 * 5 + rng.integers(6, size=1500)})
    pairs = gcm.from_adjacency(dense_graph(graph))
    found = [gcm.modularity(pairs, leiden(plain_network(each))) for each in (graph, pairs)]
    assert found[0] > found[1] - 0.01


def test_a_dense_graph_is_not_left_after_a_few_quick_sweeps():
    graph = friendships(400_000)
    network = plain_network(graph)
    for seed in range(3):
        labels = leiden(network, seed=seed)
        improved = leiden(network, start=labels, seed=seed, rounds=3)
        assert gcm.modularity(graph, labels) > gcm.modularity(graph, improved) - 0.002


def test_a_node_that_must_stay_in_some_community_weighs_all_its_negative_links():
    # Node 0 is pushed out of its community, but its two links to the other one are worse together.
    matrix = np.zeros((4, 4))
    matrix[0, 1:], matrix[2, 3] = [-3, -2, -2], 50
    network = Network.of(csr_array(matrix + matrix.T), np.full(4, 0.01))
    start = np.array([0, 0, 1, 1])
    labels = polish(network, 1.0, start, keep_count=True)
    assert labels[0] != labels[2]


def test_one_group_of_everyone_is_one_community():
    graph = gcm.from_affiliations({"node": np.arange(100_000), "group": np.zeros(100_000, int)})
    assert leiden(plain_network(graph)).max() == 0


def test_networks_side_by_side_keep_their_own_resolution():
    ring = plain_network(reference.cliques(*[5] * 30, ring=True)[0])
    labels = leiden(side_by_side([ring, ring]), np.repeat([2 * 0.5, 2 * 3.0], 150))
    assert len(set(labels[:150])) < 20
    assert len(set(labels[150:])) == 30
