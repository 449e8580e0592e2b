"""Tensor against plain affinity propagation (Xuan and Zhou 2016), on random subsets of digit images."""

from pathlib import Path

import numpy as np
from sklearn.cluster import AffinityPropagation
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score, rand_score

from benchmarks.feature_sets import multi_view
from benchmarks.papers.figure import Figure
from graphcomm import TensorAffinityPropagation, centre_error

SUBSET = 600


def subsets(folder: Path, seeds: range):
    """Name, modalities, classes and seed of each run."""
    small = load_digits()
    (_, fourier, _, _, pixels, _), truth = multi_view(folder, "handwritten")
    large = pixels.reshape(-1, 16, 15).astype(float)
    for seed in seeds:
        rng = np.random.default_rng(seed)
        for name, (modalities, classes) in {
            "8×8": ({"image": small.images}, small.target),
            "16×15": ({"image": large}, truth),
            "noisy": ({"image": large + rng.normal(0, 4, large.shape)}, truth),
            "mixed": ({"image": large, "fourier": fourier}, truth),
        }.items():
            chosen = rng.permutation(len(classes))[:SUBSET]
            yield name, {key: rows[chosen] for key, rows in modalities.items()}, classes[chosen], seed


def ten_clusters(folder: Path, seeds: range) -> Figure:
    rows = []
    for name, modalities, truth, seed in subsets(folder, seeds):
        for method, sigma in (("tensor distance", None), ("plain distance", 0)):
            labels = TensorAffinityPropagation(10, sigma=sigma, random_state=seed).fit_predict(modalities)
            rows.append(("Rand index", name, method, rand_score(truth, labels)))
            rows.append(("adjusted Rand index", name, method, adjusted_rand_score(truth, labels)))
            rows.append(
                ("E* (lower is better)", name, method, centre_error(modalities["image"], labels, truth))
            )
    return Figure("Affinity propagation on digits, merged to 10 clusters", "", rows)


def own_count(folder: Path, seeds: range) -> Figure:
    rows = []
    for name, modalities, truth, seed in subsets(folder, seeds):
        flat = np.hstack([part.reshape(SUBSET, -1) for part in modalities.values()])
        for method, labels in {
            "paper's form": TensorAffinityPropagation(random_state=seed).fit_predict(modalities),
            "scikit-learn": AffinityPropagation(damping=0.8, random_state=seed).fit_predict(flat),
            "merged to a chosen count": TensorAffinityPropagation(merge=True, random_state=seed).fit_predict(
                modalities
            ),
        }.items():
            rows.append(("Rand index", name, method, rand_score(truth, labels)))
            rows.append(("adjusted Rand index", name, method, adjusted_rand_score(truth, labels)))
            rows.append(("clusters", name, method, labels.max() + 1))
    return Figure("Affinity propagation on digits, with no count given", "", rows)


EXPERIMENTS = [own_count, ten_clusters]
