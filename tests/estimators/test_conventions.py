import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import graphcomm as gcm
from graphcomm.methods import METHODS

ON_FEATURES = [gcm.FWNMF(), gcm.CECWOC(n_partitions=4), gcm.TensorAffinityPropagation(merge=True)]
ROWS, TRUTH = make_blobs(150, 5, centers=4, random_state=3)


def does_not_apply(estimator):
    return (
        {"check_clustering": "passes features, not similarities"} if isinstance(estimator, gcm.CoMLSC) else {}
    )


@parametrize_with_checks([*ON_FEATURES, gcm.CoMLSC()], expected_failed_checks=does_not_apply)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ON_FEATURES, ids=lambda estimator: type(estimator).__name__)
class TestOnFeatures:
    @pytest.mark.parametrize("count", [None, 4])
    def test_finds_signed_blobs_with_or_without_a_count(self, estimator, count):
        assert (
            adjusted_rand_score(TRUTH, clone(estimator).set_params(n_clusters=count).fit_predict(ROWS)) == 1
        )

    @pytest.mark.parametrize("count", [1, 2, 9, 70, 150])
    def test_meets_any_count(self, estimator, count):
        labels = clone(estimator).set_params(n_clusters=count).fit_predict(ROWS)
        assert np.array_equal(np.unique(labels), np.arange(count))

    def test_threads_and_storage_change_nothing(self, estimator):
        counts = np.random.default_rng(0).poisson(0.1, size=(120, 60))
        one = clone(estimator).set_params(n_clusters=5, n_jobs=1).fit_predict(counts)
        two = clone(estimator).set_params(n_clusters=5, n_jobs=2).fit_predict(sp.csc_matrix(counts))
        assert np.array_equal(one, two)

    @pytest.mark.parametrize("rows", [np.ones((1, 3)), np.ones((30, 3)), np.zeros((30, 3))])
    def test_equal_rows_are_one_cluster(self, estimator, rows):
        assert not clone(estimator).fit_predict(rows).any()

    @pytest.mark.parametrize(
        ("rows", "options", "message"),
        [
            (ROWS[:, 0], {}, "2D array"),
            ([[1, 2], [3]], {}, "inhomogeneous"),
            ([[1, 2], [3, np.nan]], {}, "NaN"),
            ([["a"], ["b"]], {}, "string"),
            (ROWS, {"n_clusters": 151}, "n_clusters=151 is more than"),
            (ROWS, {"n_clusters": 0}, "n_clusters"),
            (ROWS, {"random_state": "x"}, "random_state"),
            (np.ones((9, 2)), {"n_clusters": 2}, "only 1 distinct"),
        ],
    )
    def test_bad_input_is_named(self, estimator, rows, options, message):
        with pytest.raises(gcm.GraphcommError, match=message):
            clone(estimator).set_params(**options).fit(rows)


@pytest.mark.parametrize(
    ("estimator", "method", "differing"),
    [
        (gcm.FWNMF, "fwnmf", set()),
        (gcm.CECWOC, "cecwoc", set()),
        (gcm.TensorAffinityPropagation, "tensor_ap", {"merge"}),
    ],
)
def test_an_estimator_has_its_methods_options_and_defaults(estimator, method, differing):
    own = estimator().get_params()
    assert {key for key, default in METHODS[method].options() if own[key] != default} == differing
