import numpy as np
import pytest
import scipy.sparse as sp

from graphcomm.data.features import dense
from graphcomm.methods.fwnmf.factors import ViewFactors
from graphcomm.methods.fwnmf.support import Full, Pattern, strongest


def random_sparse(shape, seed, density=0.4):
    return sp.random_array(shape, density=density, format="csr", rng=seed)


@pytest.mark.parametrize("left_form", [sp.csr_array, dense])
@pytest.mark.parametrize("right_form", [sp.csr_array, dense])
def test_a_pattern_samples_the_whole_product(left_form, right_form):
    left, right, pattern = (
        random_sparse((30, 20), 0),
        random_sparse((20, 9), 1),
        Pattern(random_sparse((30, 9), 2)),
    )
    expected = (left @ right).toarray()[pattern.rows, pattern.columns]
    assert np.allclose(pattern.product(left_form(left), right_form(right)), expected)


def test_strongest_keeps_the_largest_of_each_row():
    scores = sp.csr_array([[1.0, 3, 2], [0, 5, 0], [0, 0, 0]])
    assert strongest(scores, 2).toarray().tolist() == [[0, 3, 2], [0, 5, 0], [0, 0, 0]]
    assert strongest(scores, 3, 0.7).toarray().tolist() == [[0, 3, 0], [0, 5, 0], [0, 0, 0]]
    assert scores.nnz == 4


@pytest.mark.parametrize("form", [sp.csr_array, dense])
@pytest.mark.parametrize("sparse_factors", [False, True])
def test_a_step_follows_the_update_rules(form, sparse_factors):
    rng = np.random.default_rng(0)
    support = Pattern(strongest(sp.csr_array(rng.random((40, 12))), 4)) if sparse_factors else Full(40, 12)
    start = rng.random((support.rows + support.columns).shape)
    view = ViewFactors(form(random_sparse((40, 25), 3, 0.2)), support, start)
    view.fit_basis(2)
    x, c = dense(view.rows), dense(support.matrix(start))
    u, v = dense(view.basis_support.matrix(view.basis)), dense(support.matrix(view.coefficients))

    view.weigh_features(0.7, 1.0)
    spread = 40 * x.var(axis=0)
    gain = (np.square(x - v @ u.T).sum(axis=0) / spread + 1) ** (-1 / 0.3)
    w = (gain / (spread @ gain**0.7 / spread.sum()) ** (1 / 0.7))[:, None]
    assert np.allclose(view.feature_weights, w.ravel())

    view.step(start, 0.5)
    u = (
        u
        * (w * (x.T @ v) + 0.5 * (v * c).sum(axis=0))
        / (w * (u @ v.T @ v) + 0.5 * u.sum(axis=0) * (v * v).sum(axis=0))
    )
    u, v = u / u.sum(axis=0), v * u.sum(axis=0)
    v = v * (x @ (w * u) + 0.5 * c) / (v @ u.T @ (w * u) + 0.5 * v + 1e-300)
    assert np.allclose(dense(view.basis_support.matrix(view.basis)), u)
    assert np.allclose(dense(support.matrix(view.coefficients)), v)
