import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.preprocessing import scale

import graphcomm as gcm
from benchmarks.feature_sets import multi_view, table
from graphcomm.synthetic import planted_views

ROWS, TRUTH = make_blobs(240, 8, centers=4, random_state=0)


@pytest.mark.parametrize(
    ("name", "least"), [("handwritten", 0.93), ("msrc_v1", 0.74), ("reuters_1200", 0.30)]
)
def test_fwnmf_accuracy(shared_data, name, least):
    views, truth = multi_view(shared_data, name)
    assert nmi(truth, gcm.FWNMF(truth.max() + 1).fit_predict(views)) >= least


def test_fwnmf_weighs_junk_down_and_lowers_its_objective():
    junk = np.random.default_rng(0).random((240, 3))
    model = gcm.FWNMF(4).fit({"mixed": np.hstack([ROWS, junk, np.ones((240, 1))]), "plain": ROWS})
    weights = model.feature_weights_["mixed"]
    assert weights[8:11].max() < weights[:8].min() / 2
    assert weights[11] == 0
    assert model.converged_
    assert (np.diff(model.loss_curve_) < 0).all()
    assert np.array_equal(model.embedding_.argmax(axis=1), model.labels_)


def test_fwnmf_in_the_papers_form_and_as_multinmf():
    literal = {"coupling": 0.01, "balance": False, "smoothing": 0, "init": "random", "tol": 0, "max_iter": 40}
    paper, plain = (gcm.FWNMF(4, weighting=form, **literal).fit([ROWS, -ROWS]) for form in ("paper", "none"))
    assert np.mean(paper.feature_weights_[0] ** 0.7) == pytest.approx(1)
    assert (plain.feature_weights_[0] == 1).all()
    assert ari(TRUTH, plain.labels_) > 0.9
    assert not plain.converged_


def test_fwnmf_places_samples_that_a_view_lacks():
    present = np.arange(240)[:, None] % 3 != [0, 1]
    views = [
        np.where(held[:, None], part, np.nan)
        for held, part in zip(present.T, np.hsplit(ROWS, 2), strict=True)
    ]
    assert ari(TRUTH, gcm.FWNMF(4).fit_predict(views, present=present)) > 0.95
    with pytest.raises(gcm.GraphcommError, match="NaN"):
        gcm.FWNMF(4).fit(views, present=np.ones((240, 2)))
    with pytest.raises(gcm.GraphcommError, match="present must have shape"):
        gcm.FWNMF(4).fit(views, present=present.T)


def test_fwnmf_keeps_many_clusters_sparse():
    rows, truth = make_blobs(900, 10, centers=60, random_state=0)
    model = gcm.FWNMF(60).fit([rows])
    assert sp.issparse(model.embedding_)
    assert ari(truth, model.labels_) == 1


def test_fwnmf_takes_signed_sparse_views_unless_told_not_to_scale():
    rows = sp.csr_array(
        (np.where(TRUTH % 2, 1, -1) * (5 + ROWS[:, 0] % 1), (np.arange(240), TRUTH // 2)), (240, 9)
    )
    assert ari(TRUTH, gcm.FWNMF(4).fit_predict([rows])) == 1
    with pytest.raises(gcm.GraphcommError, match="negative"):
        gcm.FWNMF(4, scale=False).fit([rows])
    with pytest.raises(gcm.GraphcommError, match="'0' has 240, '1' has 5"):
        gcm.FWNMF(4).fit([ROWS, ROWS[:5]])


@pytest.mark.parametrize("name", ["ecoli", "seeds", "iris"])
def test_cecwoc_beats_kmeans(shared_data, name):
    rows, truth = table(shared_data, name)
    kmeans = KMeans(truth.max() + 1, n_init=10, random_state=0).fit_predict(scale(rows))
    assert nmi(truth, gcm.CECWOC(truth.max() + 1).fit_predict(rows)) >= nmi(truth, kmeans) + 0.02


def test_cecwoc_constraints_choose_between_two_groupings():
    rng = np.random.default_rng(0)
    corner = rng.integers(2, size=(200, 2))
    rows, pairs = corner + 0.05 * rng.normal(size=(200, 2)), rng.integers(200, size=(80, 2))
    for side in corner.T:
        same = side[pairs[:, 0]] == side[pairs[:, 1]]
        assert (
            ari(side, gcm.CECWOC(2).fit_predict(rows, must_link=pairs[same], cannot_link=pairs[~same])) == 1
        )
    with pytest.raises(gcm.GraphcommError, match="must_link must be pairs of row numbers"):
        gcm.CECWOC(2).fit(rows, must_link=[(0, 200)])


def test_tensor_ap_on_digits():
    digits = load_digits()
    model = gcm.TensorAffinityPropagation(10).fit(digits.images)
    assert ari(digits.target, model.labels_) >= 0.75
    assert model.labels_[model.cluster_centers_indices_].tolist() == list(range(10))
    assert np.array_equal(model.cluster_centers_, digits.images[model.cluster_centers_indices_])


def test_tensor_distance_sees_through_pixel_noise():
    rng = np.random.default_rng(0)
    truth, cells = np.arange(160) % 4, np.indices((16, 16))
    spots = np.array([np.hypot(cells[0] - x, cells[1] - y) < 4 for x in (4, 11) for y in (4, 11)])
    images = spots[truth] + rng.normal(0, 2, size=(160, 16, 16))
    blurred, plain = (
        gcm.TensorAffinityPropagation(4, sigma=sigma).fit_predict(images) for sigma in (None, 0)
    )
    assert ari(truth, blurred) > ari(truth, plain) + 0.2


def test_tensor_ap_weighs_modalities_alike_whatever_their_units():
    rng = np.random.default_rng(0)
    image = (TRUTH % 2)[:, None, None] + 0.1 * rng.normal(size=(240, 5, 5))
    vector = 1e6 * ((TRUTH // 2)[:, None] + 0.1 * rng.normal(size=(240, 3)))
    model = gcm.TensorAffinityPropagation(4, sigma={"image": [1, 0]})
    assert ari(TRUTH, model.fit_predict({"image": image, "vector": vector})) == 1
    with pytest.raises(gcm.GraphcommError, match="3 widths for objects of shape"):
        gcm.TensorAffinityPropagation(sigma=[1, 1, 1]).fit(image)
    with pytest.raises(gcm.GraphcommError, match="image"):
        model.fit({"vector": vector})


def test_tensor_ap_says_when_it_has_not_settled():
    with pytest.warns(ConvergenceWarning):
        assert not gcm.TensorAffinityPropagation(max_iter=2).fit(ROWS).converged_


def test_comlsc_marks_absent_nodes_and_takes_a_count_per_view():
    planted = planted_views(300, mixing=[0.1, 0.1], degree=12, coverage=0.8)
    matrices = list(planted.matrices.values())
    model = gcm.CoMLSC([2, 3]).fit(matrices)
    for matrix, labels, count in zip(matrices, model.view_labels_, (2, 3), strict=True):
        assert np.array_equal(labels == -1, matrix.sum(axis=1) == 0)
        assert labels.max() + 1 == count
    linked = sum(matrices).sum(axis=1) > 0
    assert ari(planted.labels[linked], gcm.CoMLSC().fit_predict(planted.matrices)[linked]) > 0.95
