"""Gaussian mixtures for the pool.

scikit-learn's took 1.6 times as long with full covariances and 5 times with a shared one, on 20,000 × 16
points. It also warns when a short run stops early, and a warning cannot be silenced on one thread alone.
"""

import numpy as np
from scipy.special import softmax

from graphcomm.inference.points import SAMPLE, kmeans

_STEPS = 20
# Added to every variance, as a share of the mean one, so that no component can collapse.
_RIDGE = 0.01


def mixture_labels(points: np.ndarray, count: int, tied: bool, seed: int) -> np.ndarray:
    """Each point's likeliest of up to ``count`` Gaussians, which share one covariance if ``tied``."""
    points = points / np.sqrt(points.var(axis=0).mean() or 1)
    sample = points[np.random.default_rng(seed).permutation(len(points))[:SAMPLE]]
    start = kmeans(sample, count, seed)[0]
    shares = np.eye(start.max() + 1)[:, start]
    for _ in range(_STEPS):
        sizes = shares.sum(axis=1) + 1e-9
        means = shares @ sample / sizes[:, None]
        if tied:
            scatters = ((sample.T @ sample - (means.T * sizes) @ means) / len(sample))[None]
        else:
            moments = np.array([(sample.T * share) @ sample for share in shares]) / sizes[:, None, None]
            scatters = moments - means[:, :, None] * means[:, None, :]
        whitening = np.linalg.inv(np.linalg.cholesky(scatters + _RIDGE * np.eye(points.shape[1])))
        # The floor keeps shares clear of denormal numbers, on which arithmetic is slow.
        shares = np.maximum(softmax(_log_densities(sample, sizes, means, whitening), axis=0), 1e-30)
    return _log_densities(points, sizes, means, whitening).argmax(axis=0)


def _log_densities(
    points: np.ndarray, sizes: np.ndarray, means: np.ndarray, whitening: np.ndarray
) -> np.ndarray:
    """Components × points, up to a term that is the same for all components."""
    if len(whitening) == 1:
        slopes = means @ whitening[0].T @ whitening[0]
        return slopes @ points.T + (np.log(sizes) - (slopes * means).sum(axis=1) / 2)[:, None]
    whitened = ((points - mean) @ root.T for mean, root in zip(means, whitening, strict=True))
    distances = np.array([np.einsum("ij,ij->i", rows, rows) for rows in whitened])
    return (np.log(sizes) + np.log(whitening.diagonal(0, 1, 2)).sum(axis=1))[:, None] - distances / 2
