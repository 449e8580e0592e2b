"""The paper's projection of the features onto the directions that pairwise constraints favour."""

import logging

import numpy as np

from graphcomm.kernels.projection import principal_components

logger = logging.getLogger(__name__)


def project_constraints(points: np.ndarray, must_link: np.ndarray, cannot_link: np.ndarray) -> np.ndarray:
    """Drop the directions in which must-link pairs lie further apart than cannot-link pairs.

    They are the eigenvectors of S_cannot - γ S_must with a negative eigenvalue, where S is the scatter
    of the pairs' differences and γ gives both the same trace. Directions on which the pairs say nothing
    stay, so that a few pairs change little. Pairs are rows of two positions.
    """
    apart, together = _unit_scatter(points, cannot_link), _unit_scatter(points, must_link)
    if apart is None or together is None:
        if len(must_link) or len(cannot_link):
            logger.info("Features are not projected: that needs must_link and cannot_link pairs that differ")
        return points
    values, vectors = np.linalg.eigh(apart - together)
    kept = points @ vectors[:, values > -1e-9]
    return principal_components(kept, kept.shape[1])


def _unit_scatter(points: np.ndarray, pairs: np.ndarray) -> np.ndarray | None:
    differences = points[pairs[:, 0]] - points[pairs[:, 1]]
    total = np.square(differences).sum()
    return differences.T @ differences / total if total else None
