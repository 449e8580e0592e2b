import numpy as np
import pytest
import scipy.sparse as sp
from scipy.spatial.distance import cdist

from graphcomm.kernels import neighbours
from graphcomm.kernels.neighbours import nearest_neighbours
from graphcomm.kernels.projection import principal_components
from graphcomm.kernels.runtime import serial_libraries, threads


def all_distances(rows):
    distances = cdist(rows, rows, "sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    return distances


def clumps(n, columns, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, columns)) + 3 * rng.normal(size=(20, columns))[rng.integers(20, size=n)]


@pytest.fixture(params=["exact", "cells"])
def either_search(request, monkeypatch):
    if request.param == "cells":
        monkeypatch.setattr(neighbours, "EXACT_ROWS", 10)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize(("n", "k"), [(2, 5), (30, 29), (700, 10)])
def test_matches_sorting_every_distance(form, n, k):
    rows = clumps(n, 6)
    found, distances = nearest_neighbours(form(rows), k), all_distances(rows)
    assert np.array_equal(found.nearby, np.argsort(distances)[:, : min(k, n - 1)])
    assert np.allclose(found.distance, np.sort(distances)[:, : min(k, n - 1)])


def test_rows_far_from_the_origin_keep_their_neighbours():
    rows = clumps(200, 3)
    assert np.array_equal(nearest_neighbours(rows + 1e8, 3).nearby, nearest_neighbours(rows, 3).nearby)


def test_cells_find_nearly_all_true_neighbours(monkeypatch):
    rows = clumps(3000, 16)
    exact = nearest_neighbours(rows, 10).graph()
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 10)
    assert exact.minimum(nearest_neighbours(rows, 10).graph()).sum() > 0.98 * exact.sum()


@pytest.mark.usefixtures("either_search")
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_ties_do_not_follow_row_order_or_threads(form):
    rng = np.random.default_rng(1)
    rows = np.unique(rng.integers(0, 3, size=(1500, 8)), axis=0).astype(float)
    order = rng.permutation(len(rows))
    with serial_libraries():
        plain = nearest_neighbours(form(rows), 7)
        with threads(2):
            shuffled = nearest_neighbours(form(rows[order]), 7)
    assert np.array_equal(order[shuffled.nearby], plain.nearby[order])


@pytest.mark.usefixtures("either_search")
@pytest.mark.parametrize("rows", [np.ones((900, 2)), np.repeat(clumps(3, 2), 300, axis=0), clumps(900, 2)])
@pytest.mark.parametrize("k", [5, 400])
def test_every_row_gets_distinct_others(rows, k):
    index = nearest_neighbours(rows, k).nearby
    listed = np.sort(np.column_stack([index, np.arange(len(rows))]))
    assert listed.min() == 0
    assert (np.diff(listed) > 0).all()


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("columns", [5, 40, 600])
def test_principal_components_keep_the_distances_of_flat_data(form, columns):
    rows = clumps(80, 5) @ np.random.default_rng(2).normal(size=(5, columns)) + 7
    projected = principal_components(form(rows), 8)
    assert np.allclose(cdist(projected, projected), cdist(rows, rows))
    assert np.allclose(np.corrcoef(projected[:, :5].T), np.eye(5))
