"""Arrays as the columns of a table in JSON."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from graphcomm.report.survey import Survey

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


def references(survey: Survey, nodes: Iterable[int], node_rows: np.ndarray) -> list[int | str]:
    """Each node as its row among the page's nodes, or else as its name."""
    return [row if (row := node_rows.item(at)) >= 0 else survey.labels([at])[0] for at in nodes]
