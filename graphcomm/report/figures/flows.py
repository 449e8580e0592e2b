"""How the largest communities split and merge from view to view: an alluvial diagram.

A column is a partition, and a block one of its groups. A block is made of slices, one for each consensus
community among its members. A ribbon carries the members that two slices in adjacent columns share.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path

from graphcomm.data.result import Result
from graphcomm.data.steps import in_order
from graphcomm.report.figures.canvas import say_why_empty
from graphcomm.report.palette import INK, MUTED, colour
from graphcomm.report.survey import Survey
from graphcomm.report.text import shorten

MOST_COMMUNITIES = 8
_MOST_VIEWS, _MOST_STEPS = 4, 10
_SMALLEST_BLOCK = 0.02  # As a share of its column. Smaller groups are pooled, and drawn pale.
_MOST_RIBBONS = 50
_GAPS = 0.3  # The share of a column's height that lies between its blocks.
_HALF_WIDTH = 0.035

Slice = tuple[int, int]
"""A block's place in its column, and a consensus community's rank."""


@dataclass(frozen=True)
class Column:
    title: str
    blocks: np.ndarray
    """For each followed node its block's place from the top, or -1 where it is not in the view."""
    pooled: frozenset[int]
    """The places of the blocks that hold the leftovers of one community."""


@dataclass(frozen=True)
class Spans:
    """Where a column's slices were drawn."""

    tops: dict[Slice, float]
    unit: float
    """The height of one node."""


def draw_flows(survey: Survey, axes: Axes) -> None:
    followed = np.flatnonzero((survey.ranks >= 0) & (survey.ranks < MOST_COMMUNITIES))
    ranks = survey.ranks[followed]
    timed = _in_time(survey.result)
    groups = {view: survey.view_labels_at(view, followed) for view in timed or survey.main_views}
    present = {view: labels != -1 for view, labels in groups.items()}
    views = [view for view in timed if present[view].any()] or _chain(present, survey.result.view_weights)
    if not views:
        say_why_empty(axes, "No community has members in a view.")
        return
    # A node of only one view shows nothing about the step from one view to the next.
    presence = np.sum([groups[view] != -1 for view in views], axis=0)
    kept = presence >= min(2, presence.max())
    ranks, views = ranks[kept], [view for view in views if present[view][kept].any()]
    columns = [Column("consensus", ranks, frozenset())]
    for view in views:
        columns.append(_column(view, groups[view][kept], ranks, columns[-1]))

    spans = [_draw_column(axes, x, column, ranks) for x, column in enumerate(columns)]
    for x, (left, right) in enumerate(pairwise(columns)):
        _draw_ribbons(axes, x, _shared(left, right, ranks), spans[x], spans[x + 1])
    for (_, rank), top in spans[0].tops.items():
        middle = top + spans[0].unit * np.count_nonzero(ranks == rank) / 2
        name = f"{survey.labels(survey.leaders(rank)[:1], 20)[0]} · {survey.ids[rank]}"
        axes.text(-2 * _HALF_WIDTH, middle, name, color=INK, size=8, ha="right", va="center")
    axes.set_xticks(range(len(columns)), [shorten(column.title, 21) for column in columns], color=INK)
    axes.tick_params(length=0, labeltop=True, labelbottom=False, labelcolor=MUTED)
    axes.spines[:].set_visible(False)
    axes.margins(0.01)
    axes.autoscale_view()
    axes.set_yticks([])
    axes.invert_yaxis()


def _in_time(result: Result) -> list[str]:
    """The steps, or views that are numbers or dates, in order: all, or evenly spaced from first to last."""
    views = result.steps or in_order(result.view_labels) or ()
    views = [view for view in views if len(result.view_labels.parts[view].nodes)]
    return [
        views[at] for at in np.linspace(0, len(views) - 1, min(len(views), _MOST_STEPS)).round().astype(int)
    ]


def _chain(present: dict[str, np.ndarray], weights: dict[str, float]) -> list[str]:
    """A few views in a row, each the one that shares the most trusted members with the one before."""
    chain: list[str] = []
    before: np.ndarray | bool = True
    while len(chain) < _MOST_VIEWS:
        shared = {view: np.count_nonzero(here & before) * weights[view] for view, here in present.items()}
        best = max((view for view in present if view not in chain), key=shared.__getitem__, default=None)
        if best is None or not shared[best]:
            break
        chain.append(best)
        before = present[best]
    return chain


def _column(title: str, labels: np.ndarray, ranks: np.ndarray, before: Column) -> Column:
    """Order a view's groups by main community, then by where the members were, so few ribbons cross."""
    here = labels != -1
    _, group, sizes = np.unique(labels[here], return_inverse=True, return_counts=True)
    large = sizes[group] >= _SMALLEST_BLOCK * len(group)
    keys, block = np.unique(np.where(large, group, len(sizes) + ranks[here]), return_inverse=True)
    members = np.zeros((len(keys), MOST_COMMUNITIES), int)
    np.add.at(members, (block, ranks[here]), 1)
    pooled = keys >= len(sizes)
    came_from = before.blocks[here]
    origin = np.bincount(block, came_from.clip(0)) / np.bincount(block, came_from >= 0).clip(1)
    places = np.argsort(np.lexsort((origin, pooled, members.argmax(axis=1))))
    blocks = np.full(len(labels), -1)
    blocks[here] = places[block]
    return Column(title, blocks, frozenset(places[pooled].tolist()))


def _tally(*columns: np.ndarray) -> Counter[tuple[int, ...]]:
    """How many nodes have each combination of values, leaving out those with a -1."""
    rows = np.array(columns)
    rows = rows[:, (rows >= 0).all(axis=0)]
    shape = rows.max(axis=1, initial=0) + 1
    counts = np.bincount(np.ravel_multi_index(tuple(rows), shape), minlength=shape.prod()).reshape(shape)
    return Counter({tuple(key.tolist()): int(counts[tuple(key)]) for key in np.argwhere(counts)})


def _shared(left: Column, right: Column, ranks: np.ndarray) -> list[tuple[tuple[int, ...], int]]:
    """The widest ribbons, as (left block, right block, rank) and a count, from top to bottom."""
    return sorted(_tally(left.blocks, right.blocks, ranks).most_common(_MOST_RIBBONS))


def _draw_column(axes: Axes, x: int, column: Column, ranks: np.ndarray) -> Spans:
    """Every column fills the page's height, so that a small view is as legible as a large one."""
    slices = _tally(column.blocks, ranks)
    spans = Spans({}, (1 - _GAPS) / slices.total())
    gap, filled = _GAPS / max(column.blocks.max(), 1), 0.0
    for (block, rank), count in slices.items():
        spans.tops[block, rank] = top = filled + block * gap
        height, alpha = count * spans.unit, 0.45 if block in column.pooled else 1.0
        axes.add_patch(
            Rectangle((x - _HALF_WIDTH, top), 2 * _HALF_WIDTH, height, fc=colour(rank), alpha=alpha, lw=0)
        )
        filled += height
    return spans


def _draw_ribbons(
    axes: Axes, x: int, ribbons: list[tuple[tuple[int, ...], int]], left: Spans, right: Spans
) -> None:
    left_free, right_free = dict(left.tops), dict(right.tops)
    across = [x + _HALF_WIDTH, x + 0.5, x + 0.5, x + 1 - _HALF_WIDTH]
    codes = [Path.MOVETO, *[Path.CURVE4] * 3, Path.LINETO, *[Path.CURVE4] * 3]
    for (source, target, rank), count in ribbons:
        upper = np.repeat([left_free[source, rank], right_free[target, rank]], 2)
        left_free[source, rank] += count * left.unit
        right_free[target, rank] += count * right.unit
        lower = np.repeat([right_free[target, rank], left_free[source, rank]], 2)
        outline = np.column_stack([across + across[::-1], np.append(upper, lower)])
        axes.add_patch(PathPatch(Path(outline, codes), fc=colour(rank), alpha=0.3, lw=0))
