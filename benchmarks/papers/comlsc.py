"""co-MLSC (Yu, Lu and Guo) on views of one feature each that overlap in part, and on DBLP's venues."""

from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.preprocessing import normalize

import graphcomm as gcm
from benchmarks.datasets import dblp_areas
from benchmarks.feature_sets import table
from benchmarks.papers.figure import Figure

N_VIEWS = {"iris": 3, "wine": 4}
CLASSES = 3
FORMS = {"default": {}, "paper's loop": {"borrow": False}}
COTRAINING_STEPS = 10


def draw_views(rows: np.ndarray, n_views: int, overlap: float, seed: int) -> list[np.ndarray]:
    """Gaussian similarities on random features. A share of the nodes is in all views, the rest in one."""
    rng = np.random.default_rng(seed)
    features, place = rng.permutation(rows.shape[1])[:n_views], rng.permutation(len(rows))
    views = []
    for number, column in enumerate(rows.T[features]):
        present = (place < overlap * len(rows)) | (place % n_views == number)
        similarity = np.exp(-0.5 * ((column[:, None] - column) / column.std()) ** 2) * np.outer(
            present, present
        )
        np.fill_diagonal(similarity, 0)
        views.append(similarity)
    return views


def spectral(views: list[np.ndarray], seed: int) -> list[np.ndarray]:
    """scikit-learn's spectral clustering of each view alone."""
    found = []
    for view in views:
        present, labels = view.any(axis=1), np.full(len(view), -1)
        model = SpectralClustering(CLASSES, affinity="precomputed", random_state=seed)
        labels[present] = model.fit_predict(view[present][:, present])
        found.append(labels)
    return found


def cotrained(views: list[np.ndarray], seed: int) -> list[np.ndarray]:
    """Co-trained spectral clustering (Kumar and Daumé 2011), with absent nodes as rows of zeros.

    Written from its formula: mvlearn's takes no similarity matrices, and gives no labels per view.
    """

    def embed(similarity: np.ndarray) -> np.ndarray:
        scale = np.maximum(np.abs(similarity.sum(axis=1)), 1e-12) ** -0.5
        return np.linalg.eigh(similarity * np.outer(scale, scale))[1][:, -CLASSES:]

    bases = [embed(view) for view in views]
    for _ in range(COTRAINING_STEPS):
        projections = [basis @ basis.T for basis in bases]
        seen = [(sum(projections) - own) @ view for own, view in zip(projections, views, strict=True)]
        bases = [embed((similarity + similarity.T) / 2) for similarity in seen]
    return [KMeans(CLASSES, n_init=10, random_state=seed).fit_predict(normalize(basis)) for basis in bases]


def view_scores(views: list[np.ndarray], truth: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """Per method, the NMI of each view's partition on that view's nodes."""
    found = {
        form: gcm.CoMLSC([CLASSES] * len(views), random_state=seed, **options).fit(views).view_labels_
        for form, options in FORMS.items()
    }
    found |= {
        "spectral, each view alone": spectral(views, seed),
        "co-trained spectral": cotrained(views, seed),
    }
    present = [view.any(axis=1) for view in views]
    return {
        method: np.array(
            [nmi(truth[nodes], labels[nodes]) for labels, nodes in zip(per_view, present, strict=True)]
        )
        for method, per_view in found.items()
    }


def overlap(folder: Path, seeds: range) -> Figure:
    rows = []
    for name, n_views in N_VIEWS.items():
        features, truth = table(folder, name)
        for percent in (25, 50, 75, 100):
            for seed in range(2 * len(seeds)):
                scores = view_scores(draw_views(features, n_views, percent / 100, seed), truth, seed)
                strongest = scores["spectral, each view alone"].argmax()
                for method, per_view in scores.items():
                    rows.append((f"{name}, mean of views", percent, method, per_view.mean()))
                    rows.append((f"{name}, strongest view", percent, method, per_view[strongest]))
    return Figure("co-MLSC: NMI as the views overlap more", "nodes in every view, %", rows)


def more_views(folder: Path, seeds: range) -> Figure:
    rows = []
    for name in N_VIEWS:
        features, truth = table(folder, name)
        for n_views in (2, 3, 4):
            for seed in range(2 * len(seeds)):
                scores = view_scores(draw_views(features, n_views, 1.0, seed), truth, seed)
                rows += [
                    (name, f"{n_views} views", method, per_view[:2].mean())
                    for method, per_view in scores.items()
                ]
    return Figure("co-MLSC: NMI of the same two views, as others join them", "", rows)


def dblp(folder: Path, seeds: range) -> Figure:
    rows = []
    methods = FORMS | {"spectral, all views": {"method": "spectral"}}
    for name, venue_view in (("co-author views", False), ("with the author-venue view", True)):
        case = dblp_areas(folder, venue_view=venue_view)
        for method, options in methods.items():
            for seed in seeds[:3]:
                labels = gcm.detect(case.graph, n_communities=4, seed=seed, **options).labels
                rows.append(
                    (
                        "NMI of 4 communities with the research areas",
                        name,
                        method,
                        nmi(case.truth, labels[case.scored]),
                    )
                )
    papers = dblp_areas(folder, venue_view=False).graph.select(["SIGMOD Conference", "VLDB", "ICDE"])
    for seed in seeds[:3]:
        results = {form: gcm.detect(papers, seed=seed, **options) for form, options in FORMS.items()}
        for venue in papers.views:
            alone = gcm.detect(papers.select([venue]), seed=seed)
            for method, result in (results | {"each venue alone": alone}).items():
                rows.append(
                    (
                        "modularity of the venue's partition",
                        venue.split()[0],
                        method,
                        result.view_modularity[venue],
                    )
                )
    return Figure("co-MLSC on DBLP", "", rows)


EXPERIMENTS = [overlap, more_views, dblp]
