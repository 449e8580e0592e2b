"""How far partitions agree, beyond what chance would give."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from graphcomm.data.ids import as_partition
from graphcomm.data.result import ViewPart
from graphcomm.kernels.network import indicator, offsets
from graphcomm.kernels.overlaps import Clusters


def view_agreement(parts: Sequence[ViewPart]) -> np.ndarray:
    """The adjusted Rand index between each two partitions, over the nodes in both; NaN under two of them."""
    if not any(len(part.nodes) for part in parts):
        return np.where(np.eye(len(parts)), 1.0, np.nan)
    labels = [as_partition(part.labels) for part in parts]
    counts = np.array([own.max(initial=-1) + 1 for own in labels])
    cluster = np.concatenate([own + first for own, first in zip(labels, offsets(counts), strict=False)])
    node = np.concatenate([part.nodes for part in parts])
    membership = sp.csr_array((np.ones(len(node)), (node, cluster)))
    clusters = Clusters(membership, np.ones(node.max() + 1), np.arange(len(parts)).repeat(counts), len(parts))
    n, both, first = clusters.pair_sums(lambda size: size * (size - 1))
    chance = first * first.T / np.maximum(n * (n - 1), 1)
    same = (first == both) & (both == first.T)
    index = np.divide(both - chance, (first + first.T) / 2 - chance, out=np.ones(n.shape), where=~same)
    return np.where((n > 1) | np.eye(len(n), dtype=np.bool_), index, np.nan)


def mutual_information(one: np.ndarray, other: np.ndarray) -> tuple[float, float]:
    """The normalised and the adjusted mutual information of two sets of labels from 0."""
    from scipy.stats import entropy
    from sklearn.metrics import mutual_info_score

    sizes, table = (np.bincount(one), np.bincount(other)), indicator(one).T @ indicator(other)
    if table.nnz == len(sizes[0]) == len(sizes[1]):
        return 1.0, 1.0  # The same partition, for which both quotients may be 0 / 0.
    found = mutual_info_score(None, None, contingency=table)
    most = (entropy(sizes[0]) + entropy(sizes[1])) / 2
    chance = _expected_information(*sizes)
    return float(found / most), float((found - chance) / (most - chance))


def _expected_information(sizes: np.ndarray, other_sizes: np.ndarray) -> float:
    """The mean mutual information of random partitions with these sizes (Vinh, Epps and Bailey 2010).

    scikit-learn sums over all pairs of communities, which takes 7 s for 10,000 of each. A term depends
    on the two sizes alone, so this sums over pairs of distinct sizes, of which there are at most 2n.
    """
    from scipy.special import gammaln

    n, expected = int(sizes.sum()), 0.0
    log_factorial = gammaln(np.arange(n + 1) + 1.0)
    others, repeats = np.unique(other_sizes, return_counts=True)
    for a, count in zip(*np.unique(sizes, return_counts=True), strict=True):
        # An overlap is hypergeometric, and further from its mean than this with a chance under 1e-20.
        mean = a * others / n
        reach = 10 * np.sqrt(mean) + 35
        low = np.maximum(np.maximum(a + others - n, 1), mean - reach).astype(np.int64)
        lengths = np.minimum(np.minimum(a, others), mean + reach).astype(np.int64) - low + 1
        shared = np.arange(lengths.sum()) + np.repeat(low - offsets(lengths)[:-1], lengths)
        b = others.repeat(lengths)
        margins = log_factorial[[a, n - a]].sum() + log_factorial[b] + log_factorial[n - b] - log_factorial[n]
        cells = log_factorial[[shared, a - shared, b - shared, n - a - b + shared]].sum(axis=0)
        terms = np.exp(margins - cells) * shared / n * np.log(n * shared / (a * b))
        expected += count * (repeats.repeat(lengths) * terms).sum()
    return expected
