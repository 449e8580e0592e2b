"""How far to trust each view: by how well the consensus predicts that view's held-out edges.

A pair is held out of every view at once, so views that repeat each other's noise cannot vouch for it.
"""

import numpy as np

from graphcomm.data.ids import as_partition, intersection
from graphcomm.inference.prediction import SURE, Folds, assortativity_error, is_significant
from graphcomm.kernels.quality import Fit, links
from graphcomm.kernels.stack import Stack

# How far a view's assortativity is expected to differ from the others' before its edges are seen.
PRIOR_SPREAD = 0.2


def first_weights(stack: Stack) -> np.ndarray:
    """Equal weight per edge, except that a huge view must not drown the others before it is tested."""
    if not stack.totals.any():
        return np.ones(stack.n_views)
    usual = np.quantile(stack.totals[stack.totals > 0], 0.5, method="lower")
    return np.minimum(1, 2 * usual / np.maximum(stack.totals, 1))


def weights_from(fit: Fit, chance: np.ndarray) -> np.ndarray | None:
    """The evidence, ln θ_in - ln θ_out, that an edge of each view gives (Pamfil et al. 2019).

    `fit` is per view, and `chance` is the consensus's e. The largest weight is 1, and noise gets 0.
    None if no view is predicted at all.
    """
    if not (predicted := is_significant(fit)).any():
        return None
    found, error = fit.assortativity, assortativity_error(fit)
    # Noise is a view that is not predicted, and would have been if it were a fifth as good as the best.
    is_kept = predicted | (found + SURE * error >= (found - error)[predicted].max() / 5)
    # A view with few edges to test is taken to be like the others.
    precision = 1 / (error**2 + PRIOR_SPREAD**2)
    usual = np.average(found, weights=precision * is_kept)
    shrunk = np.clip(usual + (found - usual) * precision * PRIOR_SPREAD**2, 1e-6, 1 - 1e-3)
    evidence = is_kept * np.log1p(shrunk / (1 - shrunk) / np.maximum(chance, 1e-12))
    return evidence / evidence.max()


def predict_views(stack: Stack, apart: Folds, summed: Folds, labels: np.ndarray) -> Fit:
    """Per view, how its held-out edges fit `labels`, which were found on the training part of `summed`."""
    nodes = (stack.layer_node + stack.network.n_nodes * np.arange(summed.n_folds)[:, None]).ravel()
    return apart.predict(intersection(apart.blocks, labels[nodes]), summed.training.strength[nodes] > 0)


def fit_views(stack: Stack, labels: np.ndarray) -> Fit:
    """Per view, how all its edges fit a label per node-layer. Those labelled -1 are left out."""
    network, is_known = stack.apart[0], labels >= 0
    labels = intersection(stack.layer_view, as_partition(labels))
    return Fit.by_block(
        links(network, np.where(is_known, labels, np.int32(-1))),
        network.strength * is_known,
        labels,
        stack.layer_view,
    )
