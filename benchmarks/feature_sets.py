"""The labelled tables and multi-view feature sets, and the library baseline that runs on them."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn import datasets
from sklearn.preprocessing import minmax_scale, normalize

MULTI_VIEW = ("handwritten", "msrc_v1", "reuters_1200")
BUNDLED = ("iris", "wine", "digits", "breast_cancer")

# mvlearn pins a matplotlib that no longer builds, though it runs on a current one.
HAS_MVLEARN = find_spec("mvlearn") is not None
NO_MVLEARN = "mvlearn's rows are left out; for them, pip install --no-deps mvlearn seaborn"


def multi_view(folder: Path, name: str) -> tuple[list, np.ndarray]:
    """A matrix per view, and the classes."""
    views = []
    for path in sorted((folder / name).glob("*.npz")):
        with np.load(path) as stored:
            views.append(stored["X"] if "X" in stored else sp.csr_array(sp.load_npz(path)))
    return views, pd.read_csv(folder / name / "labels.csv")["label"].factorize()[0]


def table(folder: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The rows and classes of a UCI table, from scikit-learn if it bundles it."""
    if name in BUNDLED:
        return getattr(datasets, f"load_{name}")(return_X_y=True)
    rows = pd.read_csv(folder / name / "data.csv.gz")
    return rows.iloc[:, :-1].to_numpy(float), rows.iloc[:, -1].factorize()[0]


def coregularised(views: list, count: int, seed: int) -> np.ndarray:
    """mvlearn's co-regularised spectral clustering with 10 neighbours, on views scaled as for FWNMF."""
    from mvlearn.cluster import MultiviewCoRegSpectralClustering

    scaled = [normalize(view).toarray() if sp.issparse(view) else minmax_scale(view) for view in views]
    model = MultiviewCoRegSpectralClustering(
        int(count), affinity="nearest_neighbors", n_neighbors=10, random_state=seed
    )
    return model.fit_predict(scaled)
