"""Whether communities predict edges that they were not fitted to. Those found in noise do not."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.view import View
from graphcomm.kernels.leiden import leiden
from graphcomm.kernels.network import row_numbers
from graphcomm.kernels.quality import links
from graphcomm.kernels.stack import Stack

FOLDS = 8
# Standard errors by which held-out edges must beat chance.
SIGNIFICANT = 3.0
# Further folds are run while they take less work than this, in edges.
SPARE_WORK = 200_000


def n_folds(views: Sequence[View]) -> int:
    """How many of the folds to run: all on a small graph, where one would hold too little evidence."""
    return min(max(SPARE_WORK // (1 + sum(view.n_edges for view in views)), 1), FOLDS)


def has_structure(n_nodes: int, views: Sequence[View], weights: np.ndarray, seed: int) -> bool:
    """Partition Σ weights[v] · view v without an eighth of its edges and groups, and test on those."""
    rng = np.random.default_rng(seed)
    # Two nodes' draws decide their pair's fold, so that it is held out of every view at once.
    draws = rng.integers(2**31, size=n_nodes)
    excess = variance = 0.0
    for fold in range(n_folds(views)):
        splits = [(*_split(view, draws, fold), weight) for view, weight in zip(views, weights, strict=True)]
        if not any(kept.strength.any() for kept, _, _ in splits):
            continue
        stack = Stack.of(n_nodes, [kept for kept, _, _ in splits])
        labels = leiden(stack.mix(weights), seed=rng)
        for view, (_, held, weight) in zip(views, splits, strict=True):
            if held.strength.any():
                surplus, spread = _beyond_chance(held, labels[view.nodes], view.strength)
                excess, variance = excess + weight * surplus, variance + weight**2 * spread
    # Over all folds noise scores below zero, as each partition fits every edge but those tested.
    needed = SIGNIFICANT - (n_folds(views) == FOLDS)
    return bool(excess > needed * np.sqrt(variance) + 1e-6)


def _split(view: View, draws: np.ndarray, fold: int) -> tuple[View, View]:
    """The view without a fold, and that fold. A group goes whole: its pairs are not independent."""
    edges, draw = view.edges, draws[view.nodes]
    held = (draw[row_numbers(edges.indptr)] * draw[edges.indices] >> 20) % FOLDS == fold
    held_groups = np.arange(view.groups.shape[0]) % FOLDS == fold

    def part(entries: np.ndarray, groups: np.ndarray) -> View:
        chosen = csr_array((edges.data * entries, edges.indices.copy(), edges.indptr.copy()), edges.shape)
        chosen.eliminate_zeros()
        return View(view.nodes, chosen, view.groups[np.flatnonzero(groups)])

    return part(~held, ~held_groups), part(held, held_groups)


def _beyond_chance(held: View, labels: np.ndarray, strength: np.ndarray) -> tuple[float, float]:
    """How many more of the edges lie inside communities than chance gives, and that count's variance."""
    found = links(held, labels)
    if not (total := found.total.sum()):
        return 0.0, 0.0
    # The chance that an end of a held-out edge, joined at random to any other node, stays inside.
    fellows = (np.bincount(labels, strength)[labels] - strength) / np.maximum(
        strength.sum() - strength, 1e-300
    )
    chance = min((found.total * fellows).sum() / total, 1.0)
    # Uneven weights hold less evidence than as many equal ones.
    weights = np.concatenate([held.edges.data, held.groups.data])
    n_edges = weights.sum() ** 2 / (weights * weights).sum() / 2
    return n_edges * (1 - found.cut.sum() / total - chance), n_edges * chance * (1 - chance)
