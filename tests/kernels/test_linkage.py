import numpy as np
import pytest
import scipy.sparse as sp
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

from graphcomm.kernels.linkage import average_linkage


@pytest.mark.parametrize("seed", range(5))
def test_equals_dense_linkage_of_the_repeated_leaves(seed):
    rng = np.random.default_rng(seed)
    rows = sp.random_array((30, 12), density=0.5, format="csr", rng=rng)
    rows = sp.csr_array(rows / np.sqrt((rows * rows).sum(axis=1))[:, None])
    sizes = rng.integers(1, 4, size=30)
    leaf = np.repeat(np.arange(30), sizes)
    expected = linkage(
        squareform(1 - (rows @ rows.T).toarray()[leaf][:, leaf], checks=False).clip(0), "average"
    )
    tree = average_linkage(rows, sizes, sp.eye_array(12, format="csr"))
    assert np.allclose(1 - tree.similarity, expected[-29:, 2])
    assert adjusted_rand_score(tree.cut(26)[leaf], cut_tree(expected, 4).ravel()) == 1


def test_sets_with_nothing_in_common_stay_apart():
    rows = sp.csr_array(np.eye(3)[[0, 0, 0, 1, 1, 2]])
    tree = average_linkage(rows, np.ones(6), sp.eye_array(3, format="csr"))
    assert tree.cut(len(tree.pairs)).tolist() == [0, 0, 0, 1, 1, 2]
