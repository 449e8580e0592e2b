"""CECWOC (Zhang, Gao, Chen and Wang) against EAC and WoCE on one pool, with and without constraints."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.feature_sets import table
from benchmarks.papers.figure import Figure
from graphcomm import CECWOC, combine_partitions

FORMS = {
    "paper's form": {"n_groups": 5, "weighted_vote": False, "reassign": False},
    "EAC": {"weighting": "eac", "reassign": False},
    "WoCE": {"weighting": "woce", "reassign": False},
    "LWEA": {"weighting": "lwea", "reassign": False},
}
MOST_ROWS = 3000


def accuracy(truth: np.ndarray, labels: np.ndarray) -> float:
    """The share of objects that the best one-to-one matching of clusters to classes gets right."""
    shared = contingency_matrix(truth, labels)
    return shared[linear_sum_assignment(shared, maximize=True)].sum() / len(truth)


def scores(
    rows: np.ndarray, truth: np.ndarray, seed: int, **pairs: np.ndarray
) -> Iterator[tuple[str, float]]:
    model = CECWOC(truth.max() + 1, random_state=seed).fit(rows, **pairs)
    yield "default", accuracy(truth, model.labels_)
    for form, options in FORMS.items():
        yield (
            form,
            accuracy(
                truth, combine_partitions(model.partitions_, model.n_clusters, seed=seed, **options).labels
            ),
        )


def unsupervised(folder: Path, seeds: range) -> Figure:
    rows = [
        ("accuracy", name, *score)
        for name in ("iris", "wine", "sonar", "ionosphere", "seeds", "ecoli", "breast_cancer", "digits")
        for seed in seeds
        for score in scores(*table(folder, name), seed)
    ]
    return Figure("CECWOC against other ways to combine the same pool", "", rows)


def constraints(folder: Path, seeds: range) -> Figure:
    rows = []
    for name in ("cnae9", "letter", "sonar"):
        features, truth = (part[:MOST_ROWS] for part in table(folder, name))
        for percent in (0, 1, 3, 5, 20, 50):
            for seed in seeds:
                pairs = _draw_pairs(truth, round(len(truth) * percent / 200), seed)
                rows += [(name, percent, *score) for score in scores(features, truth, seed, **pairs)]
    return Figure("CECWOC: accuracy with pairwise constraints", "pairs, as % of the rows", rows)


def _draw_pairs(truth: np.ndarray, each: int, seed: int) -> dict[str, np.ndarray]:
    pairs = np.random.default_rng(seed).integers(len(truth), size=(100 * len(truth), 2))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    return {"must_link": pairs[same][:each], "cannot_link": pairs[~same][:each]}


EXPERIMENTS = [unsupervised, constraints]
