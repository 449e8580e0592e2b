"""FWNMF-MC (Liu, Zhang and Chen 2016) against its baselines, and the effect of α."""

from pathlib import Path

import numpy as np
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.preprocessing import minmax_scale

from benchmarks.feature_sets import HAS_MVLEARN, MULTI_VIEW, NO_MVLEARN, coregularised, multi_view
from benchmarks.papers.figure import Figure
from graphcomm import FWNMF

MULTINMF = {
    "weighting": "none",
    "coupling": 0.01,
    "balance": False,
    "smoothing": 0,
    "init": "random",
    "tol": 0,
    "max_iter": 100,
}
FORMS = {
    "default": {},
    "default, unweighted": {"weighting": "none"},
    "paper's form": MULTINMF | {"weighting": "paper"},
    "MultiNMF": MULTINMF,
}


def data_sets(folder: Path) -> dict[str, tuple[list, np.ndarray]]:
    """The three sets, and two views of the digits that are each widened by as many columns of noise."""
    sets = {name: multi_view(folder, name) for name in MULTI_VIEW}
    (_, fourier, _, _, pixels, _), truth = sets["handwritten"]
    rng = np.random.default_rng(0)
    noisy = [np.hstack([minmax_scale(view), rng.random(view.shape) ** 3]) for view in (fourier, pixels)]
    return sets | {"digits + junk columns": (noisy, truth)}


def baselines(folder: Path, seeds: range) -> Figure:
    rows = []
    if not HAS_MVLEARN:
        print(NO_MVLEARN)
    for name, (views, truth) in data_sets(folder).items():
        count = truth.max() + 1
        for form, options in FORMS.items():
            for seed in seeds:
                labels = FWNMF(count, random_state=seed, **options).fit_predict(views)
                rows.append(("NMI", name, form, nmi(truth, labels)))
        alone = [nmi(truth, FWNMF(count).fit_predict([view])) for view in views]
        rows.append(("NMI", name, "best single view", max(alone)))
        if HAS_MVLEARN:
            rows.append(("NMI", name, "co-regularised spectral", nmi(truth, coregularised(views, count, 0))))
    return Figure("FWNMF-MC against its baselines", "", rows)


def alpha(folder: Path, seeds: range) -> Figure:
    rows = []
    for name, (views, truth) in data_sets(folder).items():
        for value in (0.1, 0.3, 0.5, 0.7, 0.9):
            for form in ("default", "paper's form"):
                for seed in seeds[:2]:
                    model = FWNMF(truth.max() + 1, alpha=value, random_state=seed, **FORMS[form])
                    rows.append((name, value, form, nmi(truth, model.fit_predict(views))))
    return Figure("FWNMF-MC: NMI as α varies", "α", rows)


EXPERIMENTS = [baselines, alpha]
