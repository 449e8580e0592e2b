"""How far each view is trusted, and which views agree."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from graphcomm.report.figures.canvas import say_why_empty
from graphcomm.report.palette import ACCENT, FAINT, INK, MUTED
from graphcomm.report.survey import Survey
from graphcomm.report.text import shorten_apart

_SHADES = LinearSegmentedColormap.from_list("agreement", ["#f1f5fa", "#8fb2de", "#24508f"])
_MOST_VIEWS_WITH_NUMBERS = 9


def draw_weights(survey: Survey, axes: Axes) -> None:
    """A bar per view, on a track that ends at the largest weight."""
    views = survey.main_views
    weights = [survey.result.view_weights[view] for view in views]
    rows = np.arange(len(views))
    tracks = axes.barh(rows, 1.0, height=0.62, color=FAINT, alpha=0.4)
    axes.barh(rows, weights, height=0.62, color=ACCENT)
    axes.bar_label(tracks, [f"{weight:.2f}" for weight in weights], color=MUTED, padding=5)
    axes.set_yticks(rows, shorten_apart(views, 22), color=INK)
    axes.set(xlim=(0, 1.12), xticks=[], ylim=(len(views) - 0.5, -0.5))
    _strip(axes)


def draw_agreement(survey: Survey, axes: Axes) -> None:
    """A square per pair of views, the darker the more alike their partitions."""
    views = survey.main_views
    if not survey.views_differ:
        say_why_empty(axes, "There are no two views with partitions of their own.")
        return
    scores = survey.agreement
    if not survey.views and np.isnan(scores).all():
        say_why_empty(axes, "A loaded result has no edges to partition each view alone by.")
        return
    places = np.arange(len(views))
    mesh = axes.pcolormesh(places, places, scores, cmap=_SHADES, vmin=0, vmax=1, ec="white", lw=1)
    if len(views) <= _MOST_VIEWS_WITH_NUMBERS:
        for row, column in np.argwhere(~np.isnan(scores)):
            score = scores[row, column]
            ink = "white" if score > 0.65 else INK
            axes.text(column, row, f"{max(score, 0):.2f}", color=ink, size=8, ha="center", va="center")
    else:
        scale = axes.figure.colorbar(mesh, shrink=0.5, ticks=[0, 0.5, 1])
        scale.set_ticks([0, 0.5, 1], labels=["0", "0.5", "1"])
        scale.ax.spines[:].set_visible(False)
    names = shorten_apart(views, 18)
    axes.set_xticks(places, names, color=INK, size=8, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(places, names, color=INK, size=8)
    axes.set_xlabel("Blank where two views share too few nodes.", size=8)
    axes.invert_yaxis()
    _strip(axes)


def _strip(axes: Axes) -> None:
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
