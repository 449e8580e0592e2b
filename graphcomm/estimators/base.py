"""What the estimators share: checking input and options, seeding, and threads."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import validate_data

from graphcomm.errors import InputError
from graphcomm.guards.validation import Count, validated
from graphcomm.kernels.runtime import serial_libraries, threads

Options = TypeVar("Options", bound=BaseModel)


class InputTypeError(InputError, TypeError):
    """Input of the wrong type, for which scikit-learn's convention is a TypeError."""


class _Common(BaseModel):
    n_clusters: Count | None
    n_jobs: int | None


class Clusterer(ClusterMixin, BaseEstimator):
    """Base of the estimators. Bad input raises an `InputError`, which is also a ValueError."""

    n_clusters: Any
    n_jobs: int | None
    random_state: Any

    def _options(self, model: type[Options]) -> Options:
        """Those of this estimator's parameters that are the method's options, validated."""
        return validated(
            model, {key: value for key, value in self.get_params().items() if key in model.model_fields}
        )

    def _count(self, n_samples: int) -> int | None:
        count = self._options(_Common).n_clusters
        if count and count > n_samples:
            raise InputError(
                f"n_clusters={count} is more than the number of rows, n_samples={n_samples}; ask for fewer"
            )
        return count

    def _seed(self) -> int:
        with input_errors("random_state"):
            return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _checked(self, views: Mapping[str, Any], **rules: Any) -> dict[str, Any]:
        """The views as float arrays of equally many rows. Also sets `n_features_in_`."""
        checked = {}
        for name, matrix in views.items():
            with input_errors("X" if len(views) == 1 else f"view {name!r}"):
                checked[name] = check_array(matrix, accept_sparse="csr", input_name="X", **rules)
        if len({matrix.shape[0] for matrix in checked.values()}) > 1:
            sizes = ", ".join(f"{name!r} has {matrix.shape[0]:,}" for name, matrix in checked.items())
            raise InputError(f"every view needs a row per sample, but {sizes}")
        only = next(iter(views.values())) if len(views) == 1 else None
        validate_data(self, only if hasattr(only, "columns") else np.empty((1, 1)), skip_check_array=True)
        self.n_features_in_ = sum(matrix.shape[1] for matrix in checked.values())
        return checked

    @contextmanager
    def _running(self) -> Iterator[None]:
        with threads(self.n_jobs or 1), serial_libraries():
            yield

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def is_named(views: Any) -> bool:
    """Whether the input is a dictionary of views. One of SciPy's sparse formats is a dictionary too."""
    return isinstance(views, Mapping) and not issparse(views)


@contextmanager
def input_errors(what: str) -> Iterator[None]:
    """Raise scikit-learn's complaints as the package's own errors."""
    try:
        yield
    except (TypeError, ValueError) as error:
        raise (InputTypeError if isinstance(error, TypeError) else InputError)(f"{what}: {error}") from None
