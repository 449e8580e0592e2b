import tracemalloc
from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.mixture import GaussianMixture

import graphcomm as gcm
from graphcomm.kernels import overlaps
from graphcomm.methods import METHODS
from graphcomm.methods.cecwoc import voting as consensus
from graphcomm.methods.cecwoc.mixture import mixture_labels
from graphcomm.methods.cecwoc.pool import Pool
from graphcomm.methods.cecwoc.preparation import project_constraints
from graphcomm.methods.cecwoc.similarity import cluster_similarity, partition_weights
from graphcomm.methods.cecwoc.voting import Voting, combine


def noisy_copies(truth, n_copies, noise, seed=0):
    rng = np.random.default_rng(seed)
    shape = n_copies, len(truth)
    return np.where(rng.random(shape) < noise, rng.integers(truth.max() + 1, size=shape), truth)


def slow_similarity(partitions, weights, weighting):
    """The objects × objects matrix, from sets and loops."""
    clusters = [
        [set(np.flatnonzero(labels == label)) for label in np.unique(labels)] for labels in partitions
    ]
    every = [cluster for partition in clusters for cluster in partition]

    def jaccard(a, b):
        return len(a & b) / len(a | b)

    def triples(a, b):
        return sum(min(jaccard(a, c), jaccard(b, c)) for c in every)

    def entropy(a):
        return -sum(len(a & c) / len(a) * np.log2(len(a & c) / len(a)) for c in every if a & c)

    most = max(triples(a, b) for partition in clusters for a, b in permutations(partition, 2))
    total = np.zeros((partitions.shape[1],) * 2)
    for partition, weight in zip(clusters, weights, strict=True):
        for a in partition:
            for b in partition:
                if a is b:
                    value = np.exp(-entropy(a) / (0.4 * len(clusters))) if weighting == "lwea" else 1
                else:
                    value = 0.8 * triples(a, b) / most if weighting == "cecwoc" else 0
                total[np.ix_(list(a), list(b))] += weight * value
    return total / weights.sum()


@pytest.mark.parametrize("weighting", ["cecwoc", "woce", "eac", "lwea"])
@pytest.mark.parametrize("cells", [30, 10**6])
def test_similarity_equals_the_definition(monkeypatch, weighting, cells):
    monkeypatch.setattr(overlaps, "_CELLS", cells)
    partitions = noisy_copies(np.arange(60) % 4, 6, 0.3)
    pool = Pool.of(partitions)
    weights = partition_weights(pool, weighting)
    rows = pool.membership[pool.microcluster]
    found = rows @ cluster_similarity(pool, weights, weighting, 0.8) @ rows.T
    assert np.allclose(found.toarray(), slow_similarity(partitions, weights, weighting))


def test_agreement_is_nmi_on_the_objects_that_both_label():
    partitions = noisy_copies(np.arange(90) % 5, 4, 0.4)
    partitions[0, :20] = partitions[1, 10:40] = -1
    agreement = Pool.of(partitions).agreement
    for a, b in permutations(range(4), 2):
        both = (partitions[a] >= 0) & (partitions[b] >= 0)
        assert agreement[a, b] == pytest.approx(normalized_mutual_info_score(*partitions[[a, b]][:, both]))


@pytest.mark.parametrize("count", [None, 6])
@pytest.mark.parametrize("voting", [{}, {"weighting": "eac"}, {"n_groups": 3}])
@pytest.mark.parametrize("most_leaves", [4000, 40])
def test_recovers_what_noisy_copies_share(monkeypatch, count, voting, most_leaves):
    monkeypatch.setattr(consensus, "MOST_LEAVES", most_leaves)
    truth = np.arange(300) % 6
    assert (
        adjusted_rand_score(truth, combine(noisy_copies(truth, 15, 0.15), count, Voting(**voting), 0).labels)
        > 0.98
    )


def test_objects_that_every_partition_leaves_alone_stay_alone(monkeypatch):
    monkeypatch.setattr(consensus, "MOST_LEAVES", 5)
    assert combine(np.tile(np.arange(50), (3, 1)), None, Voting(), 0).labels.max() == 49


def test_an_outlier_does_not_use_up_the_count():
    partitions = np.array([[0] * 50 + [1] * 50 + [2], [0] * 100 + [2], [0] * 50 + [1] * 50 + [2]])
    assert sorted(np.bincount(combine(partitions, 2, Voting(), 0).labels)) == [50, 51]
    assert sorted(np.bincount(combine(partitions, 2, Voting(reassign=False), 0).labels)) == [1, 100]


@pytest.mark.parametrize("seed", range(10))
def test_any_count_that_the_pool_can_tell_apart_is_met(seed):
    partitions = np.random.default_rng(seed).integers(4, size=(3, 40))
    count = 1 + 2 * seed
    assert combine(partitions, count, Voting(), seed).labels.max() + 1 == count


def test_projection_keeps_the_direction_that_the_constraints_point_to():
    rng = np.random.default_rng(0)
    side = np.arange(200) % 2
    points = np.column_stack([10 * rng.normal(size=200), side + 0.05 * rng.normal(size=200)])
    first = np.arange(100)
    must, cannot = np.column_stack([first, first + 2]), np.column_stack([first, first + 1])
    standard = points / points.std(axis=0)
    projected = project_constraints(standard, must, cannot)
    assert projected.shape == (200, 1)
    assert abs(np.corrcoef(projected[:, 0], side)[0, 1]) > 0.95
    assert project_constraints(points, must, cannot[:0]) is points


def test_two_pairs_cost_one_direction_only():
    points = np.random.default_rng(0).normal(size=(50, 10))
    assert project_constraints(points, np.array([[0, 1]]), np.array([[2, 3]])).shape == (50, 9)


@pytest.mark.parametrize("tied", [True, False])
def test_mixtures_agree_with_scikit_learn(tied):
    rng = np.random.default_rng(0)
    spread = np.repeat([1.0, 2.0], 200)[:, None]
    points = spread * rng.normal(size=(400, 2)) @ [[1, 0.6], [0, 0.8]] + 5 * spread * [1, 0]
    reference = GaussianMixture(
        2,
        covariance_type="tied" if tied else "full",
        reg_covar=0.01 * points.var(axis=0).mean(),
        tol=1e-6,
        random_state=0,
    )
    assert adjusted_rand_score(mixture_labels(points, 2, tied, 0), reference.fit_predict(points)) > 0.97


def test_separate_pairs_fit_the_estimate_of_memory(monkeypatch):
    monkeypatch.setattr(overlaps, "_CELLS", 10_000)  # As small a share as on a large graph.
    gcm.detect(gcm.from_edges([(0, 1), (2, 3)]), "cecwoc")  # Imports and kernels are not the graph's.
    graph = gcm.from_edges(np.arange(6000).reshape(-1, 2))
    tracemalloc.start()
    try:
        assert gcm.detect(graph, "cecwoc").n_communities == 3000
        assert tracemalloc.get_traced_memory()[1] < METHODS["cecwoc"].memory.bytes(6000, 3000)
    finally:
        tracemalloc.stop()
