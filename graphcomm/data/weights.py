"""The rules that every adapter applies to edge weights."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from graphcomm.data.ids import is_gap
from graphcomm.errors import InputError

# Modularity squares sums of weights, which must neither overflow nor vanish.
SMALLEST, LARGEST = 1e-150, 1e120


def checked_weights(weights: Any, view: str, describe: Callable[[int], str]) -> np.ndarray:
    """`weights` as float64, with a missing one as 1. `describe` names the edge in a row, for the error."""
    values = _as_floats(weights)
    highest = values.max(initial=0.0)
    if not (values.min(initial=0.0) >= 0 and highest <= LARGEST):
        bad = np.flatnonzero(~((values >= 0) & (values <= LARGEST)))
        row = int(bad[0])
        shown = weights[row].item() if isinstance(weights[row], np.generic) else weights[row]
        others = f" ({len(bad) - 1:,} more like it)" if len(bad) > 1 else ""
        raise InputError(
            f"view {view!r}: {describe(row)} has weight {shown!r}{others}; weights must be finite numbers, "
            f"not negative and at most {LARGEST:g}, so mend or drop those edges"
        )
    if 0 < highest < SMALLEST:
        raise InputError(f"view {view!r}: every weight is under {SMALLEST:g}; multiply them by a factor")
    return values


def weight_notes(views: Iterable[tuple[np.ndarray, np.ndarray]], rows: str) -> list[str]:
    """What became of the `rows` without a weight or of weight 0, from each view's weights and their gaps.

    A view with no weight at all is unweighted, which needs no note.
    """
    missing = zero = 0
    for weights, gaps in views:
        missing += 0 if gaps.all() else int(gaps.sum())
        zero += int((weights[~gaps] == 0).sum())
    notes = {"have no weight, and weigh 1": missing, "have weight 0 and were left out": zero}
    return [f"{count:,} {rows} {fate}" for fate, count in notes.items() if count]


def weight_gaps(weights: np.ndarray) -> np.ndarray:
    """Which of an array of objects are missing weights. A NaN is none: it is a failed calculation."""
    gaps = (x is None or (type(x) not in (int, float) and _is_missing(x)) for x in weights)
    return np.fromiter(gaps, np.bool_, len(weights))


def _is_missing(weight: Any) -> bool:
    return not isinstance(weight, Real | Decimal) and is_gap(weight)


def _as_floats(weights: Any) -> np.ndarray:
    """Floats, with NaN for whatever is not a number. Text is not, even where it spells one."""
    if isinstance(weights, np.ndarray) and weights.dtype.kind in "biuf":
        return weights.astype(np.float64, copy=False)
    if set(map(type, weights)) <= {int, float}:
        try:
            return np.fromiter(weights, np.float64, len(weights))
        except OverflowError:
            pass
    return np.fromiter(map(_as_float, weights), np.float64, len(weights))


def _as_float(weight: Any) -> float:
    if not isinstance(weight, Real | Decimal | np.bool_) or isinstance(weight, np.timedelta64):
        return 1.0 if is_gap(weight) else np.nan
    try:
        return float(weight)
    except OverflowError:
        return np.inf
