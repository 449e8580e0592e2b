import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import graphcomm as gcm
from graphcomm.kernels.kmeans import fit_kmeans
from graphcomm.kernels.runtime import run_threads, threads
from graphcomm.synthetic import planted_views

pytestmark = pytest.mark.filterwarnings("error")


def test_centres_are_the_same_to_the_bit_on_any_threads():
    rows = np.random.default_rng(0).normal(size=(6000, 5))
    with threadpool_limits(1):
        expected = fit_kmeans(rows, 7).cluster_centers_
    with threadpool_limits(4), threads(3):
        fitted = run_threads(lambda _: fit_kmeans(rows, 7), range(6))
    assert all(np.array_equal(model.cluster_centers_, expected) for model in fitted)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_copies_of_few_rows_get_few_centres_and_no_warning(dtype):
    rng = np.random.default_rng(0)
    rows = (np.eye(3).repeat(20, axis=0) + rng.normal(0, np.finfo(dtype).eps, (60, 3))).astype(dtype)
    for start in (5, rows[::10]):
        assert np.bincount(fit_kmeans(rows, start).labels_).tolist() == [20, 20, 20]


def test_spectral_clustering_finds_more_communities_than_it_has_dimensions():
    planted = planted_views(3000, [0.2, 0.2], degree=10, sizes=(20, 20))
    assert gcm.compare(gcm.detect(planted.graph, "spectral"), planted.labels)["ari"] > 0.97
