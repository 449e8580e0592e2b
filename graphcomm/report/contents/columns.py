"""Arrays as the columns of a table in JSON."""

from typing import Any

import numpy as np

Table = dict[str, list[Any]]

LONGEST_NAME, SHORT_NAME = 300, 24


def texts(ids: Any) -> list[str]:
    return list(map(str, np.asarray(ids).tolist()))


def rounded(values: Any, digits: int = 3) -> list[float | None]:
    """To so many significant digits, with None for NaN."""
    return [float(f"{x:.{digits}g}") if abs(x) < np.inf else None for x in np.asarray(values).tolist()]


def fractions(values: Any) -> list[float]:
    """Values from 0 to 1, to three places. Rounding down keeps each on its side of a threshold."""
    return (np.floor(np.asarray(values, float) * 1000 + 1e-6) / 1000).tolist()
