"""scikit-learn's k-means, on one thread so that its sums do not depend on their number."""

from typing import Any

import numpy as np

from graphcomm.kernels.runtime import serial_libraries

STEPS = 30


def fit_kmeans(
    rows: np.ndarray,
    start: int | np.ndarray,
    seed: int = 0,
    *,
    steps: int = STEPS,
    restarts: int = 1,
    greedy: bool = True,
) -> Any:
    """A fitted ``KMeans``, from the centres `start`, or from so many by k-means++ on a sample.

    It has fewer centres where there are fewer distinct rows. Unless `greedy`, k-means++ takes the first
    row that it draws for a centre, and not the best of several.
    """
    from sklearn.cluster import KMeans, kmeans_plusplus

    def draw(centred: np.ndarray, count: int, random_state: np.random.RandomState) -> np.ndarray:
        trials = None if greedy else 1
        return kmeans_plusplus(centred[sample], count, random_state=random_state, n_local_trials=trials)[0]

    with serial_libraries():
        if isinstance(start, np.ndarray):
            centres = start[_distinct(start)]
            return KMeans(len(centres), init=centres, max_iter=steps).fit(rows)
        size = max(10 * start, 5_000)
        sample = np.random.default_rng(seed).permutation(len(rows))[:size] if len(rows) > size else ...
        count = min(start, len(_distinct(rows[sample])))
        return KMeans(count, init=draw, n_init=restarts, max_iter=steps, random_state=seed % 2**32).fit(rows)


def _distinct(rows: np.ndarray) -> np.ndarray:
    """One of each set of rows that are too close for squared distances to tell apart."""
    shadows = (rows - rows.mean(axis=0)) @ np.random.default_rng(0).standard_normal((rows.shape[1], 4))
    grain = np.sqrt(np.finfo(rows.dtype).eps) * (np.abs(shadows).max() or 1)
    return np.sort(np.unique((shadows / grain).round().astype(np.int64).view("V32"), return_index=True)[1])
