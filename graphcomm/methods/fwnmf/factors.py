"""One view's factorisation X ≈ V Uᵀ, with a weight per feature and a pull toward the consensus."""

import numpy as np
import scipy.sparse as sp

from graphcomm.data.features import Features
from graphcomm.methods.fwnmf.support import Full, Pattern, Support, cross_product, strongest

# With sparse coefficients, a basis has no more entries than its view has, or this many for each feature.
_FEWEST_COLUMNS = 4
# Keeps entries clear of denormal numbers, on which arithmetic is slow.
_FLOOR = 1e-100


class ViewFactors:
    """The state of one view. Rows of X are nodes, and the columns of U add up to 1.

    Attributes:
        coefficients: V, nodes × communities, as values on `support`.
        basis: U, features × communities, as values on `basis_support`.
        feature_weights: w, 1 for a feature that is explained as well as is usual in this view.
        fit_weight: ω, the factor on this view's squared error.
    """

    def __init__(
        self, rows: Features, support: Support, coefficients: np.ndarray, least_share: float = 0.0
    ) -> None:
        if isinstance(support, Pattern):
            rows = sp.csr_array(rows)
        self.rows = rows * (rows.shape[0] / (rows.sum() or 1))
        self.columns = self.rows.T.tocsr() if sp.issparse(rows) else self.rows.T
        self.energy = (self.rows * self.rows).sum(axis=0)
        self.spread = np.maximum(self.energy - self.rows.sum(axis=0) ** 2 / rows.shape[0], 0)
        self.varies = self.spread > 1e-12 * self.energy
        self.support, self.coefficients = support, coefficients
        self.feature_weights, self.fit_weight = np.ones(rows.shape[1]), 1.0
        self.basis_support: Support = Full(rows.shape[1], support.shape[1])
        width = max(_FEWEST_COLUMNS, rows.size // rows.shape[1])
        if isinstance(support, Pattern) and width < support.shape[1]:
            self.basis_support = Pattern(
                strongest(self.columns @ support.matrix(coefficients), width, least_share)
            )
        self._project()
        self.basis = np.maximum(self.projection, _FLOOR)
        self.basis /= self._basis_sums()[self.basis_support.columns]

    def fit_basis(self, steps: int) -> None:
        """Plain updates of U alone, for a start."""
        for _ in range(steps):
            self.basis = _updated(self.basis, self.projection, self._explained())
        self._normalise()
        self._project()

    def balance(self) -> None:
        """Set ω so that the error and the pull are on one scale, however many features there are."""
        self.fit_weight = self.support.shape[1] / (np.square(self.basis).sum() or 1)

    def weigh_features(self, alpha: float, delta: float | None) -> None:
        """The weights that minimise the objective. ``delta=None`` gives the paper's unbounded ones."""
        errors, scale = self._errors(), self.spread
        if delta is None:
            scale, varies = np.ones(len(errors)), np.ones(len(errors), np.bool_)
            cost = np.maximum(errors, 1e-12 * self.energy.mean())
        else:
            varies = self.varies
            cost = errors[varies] / scale[varies] + delta
        if varies.any():
            gain = (cost / cost.min()) ** (-1 / (1 - alpha))
            self.feature_weights = np.zeros(len(errors))
            self.feature_weights[varies] = gain / np.average(gain**alpha, weights=scale[varies]) ** (
                1 / alpha
            )

    def step(self, consensus: np.ndarray, pull: float) -> None:
        """One multiplicative update of U, and then of V."""
        pull, support, basis_support = pull / self.fit_weight, self.support, self.basis_support
        weights = self.feature_weights[basis_support.rows]
        agreement = support.matrix(self.coefficients * consensus).sum(axis=0)
        size = self._basis_sums() * self.gram.diagonal()
        self.basis = _updated(
            self.basis,
            weights * self.projection + pull * agreement[basis_support.columns],
            weights * self._explained() + pull * size[basis_support.columns],
        )
        self._normalise()
        weighted = basis_support.matrix(weights * self.basis)
        overlap = cross_product(basis_support.matrix(self.basis), weighted)
        self.coefficients = _updated(
            self.coefficients,
            support.product(self.rows, weighted) + pull * consensus,
            support.product(support.matrix(self.coefficients), overlap) + pull * self.coefficients,
        )
        self._project()

    def loss(self, consensus: np.ndarray, pull: float, delta: float | None) -> float:
        """This view's term of the objective, less the constant δ Σ s that it has at w = 1."""
        fit = self.feature_weights @ self._errors() + (delta or 0) * (self.feature_weights - 1) @ self.spread
        return float(self.fit_weight * fit + pull * np.square(self.coefficients - consensus).sum())

    def _project(self) -> None:
        """Keep Xᵀ V and Vᵀ V, which serve every formula until V changes."""
        coefficients = self.support.matrix(self.coefficients)
        self.projection = self.basis_support.product(self.columns, coefficients)
        self.gram = cross_product(coefficients, coefficients)

    def _explained(self) -> np.ndarray:
        return self.basis_support.product(self.basis_support.matrix(self.basis), self.gram)

    def _errors(self) -> np.ndarray:
        """Each feature's squared error, without forming X - V Uᵀ."""
        terms = self.basis_support.matrix(self.basis * (self._explained() - 2 * self.projection))
        return np.maximum(self.energy + terms.sum(axis=1), 0)

    def _basis_sums(self) -> np.ndarray:
        return self.basis_support.matrix(self.basis).sum(axis=0)

    def _normalise(self) -> None:
        sums = self._basis_sums()
        self.basis = self.basis / sums[self.basis_support.columns]
        self.coefficients = self.coefficients * sums[self.support.columns]


def _updated(values: np.ndarray, gain: np.ndarray, cost: np.ndarray) -> np.ndarray:
    return np.maximum(values * gain / np.maximum(cost, _FLOOR**2), _FLOOR)
