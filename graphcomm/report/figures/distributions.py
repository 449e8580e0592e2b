"""How large the communities are, and how firmly the nodes sit in them."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from graphcomm.report.figures.canvas import say_why_empty
from graphcomm.report.palette import ACCENT, MUTED, colour
from graphcomm.report.survey import UNCERTAIN_BELOW, Survey
from graphcomm.report.text import shorten

_MOST_BINS = 10


def draw_sizes(survey: Survey, axes: Axes) -> None:
    """A bar for each of a few communities; for more, bins that widen as sizes grow."""
    sizes = survey.sizes
    if not len(sizes):
        say_why_empty(axes, "There are no communities.")
        return
    if len(sizes) <= _MOST_BINS:
        _draw_bars(axes, sizes, [], [colour(rank) for rank in range(len(sizes))])
        axes.set_xticks(np.arange(len(sizes)) + 0.5, [shorten(str(id), 7) for id in survey.ids], size=8)
        axes.set(xlabel="community", ylabel="members")
        return
    counts, bounds = size_bins(survey)
    _draw_bars(axes, counts, [f"{bound:,}" for bound in bounds], [ACCENT])
    axes.set(xlabel="members", ylabel="communities")


def size_bins(survey: Survey) -> tuple[np.ndarray, np.ndarray]:
    """How many communities there are of each size, and the bounds of the bins."""
    least, most = survey.sizes[[-1, 0]] if len(survey.sizes) else (1, 1)
    return np.histogram(survey.sizes, _round_bounds(least, most))


def confidence_bins(survey: Survey) -> tuple[np.ndarray, np.ndarray]:
    return np.histogram(survey.result.confidence[survey.ranks >= 0], bins=10, range=(0, 1))


def _round_bounds(least: int, most: int) -> np.ndarray:
    """The finest series of round numbers that covers `least` to `most` in few enough bins."""
    for steps in ([1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]):
        series = np.unique(np.outer(10 ** np.arange(10), steps).astype(int))
        first, last = np.searchsorted(series, [least, most], "right")
        if last - first < _MOST_BINS:
            break
    return series[first - 1 : last + 1]


def draw_confidence(survey: Survey, axes: Axes) -> None:
    """Nodes by confidence, with the uncertain ones set off."""
    counts, bounds = confidence_bins(survey)
    colours = [colour(1) if bound < UNCERTAIN_BELOW else ACCENT for bound in bounds[:-1]]
    _draw_bars(axes, counts, [f"{bound:.1f}" for bound in bounds], colours)
    axes.set(xlabel="confidence", ylabel="nodes")


def _draw_bars(axes: Axes, counts: np.ndarray, bounds: list[str], colours: list[str]) -> None:
    """Each bar carries its count, since one bar often dwarfs the rest."""
    bars = axes.bar(np.arange(len(counts)) + 0.5, counts, width=0.9, color=colours)
    axes.bar_label(bars, [f"{count:,}" if count else "" for count in counts], color=MUTED, size=8, padding=2)
    axes.set_xticks(range(len(bounds)), bounds, size=8)
    axes.margins(y=0.12)
    axes.set_xlim(-0.15, len(counts) + 0.15)
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.yaxis.set_major_formatter("{x:,.0f}")
