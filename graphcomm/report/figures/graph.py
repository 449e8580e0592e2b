"""Nodes and edges, coloured by community."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from graphcomm.data.ids import NO_ID
from graphcomm.data.tree import Tree
from graphcomm.errors import InputError
from graphcomm.report.figures.canvas import say_why_empty
from graphcomm.report.figures.community_map import embed
from graphcomm.report.palette import COLOURS, FAINT, INK, MUTED, colour
from graphcomm.report.survey import Survey

MOST_NODES = 500
_MOST_NAMES = 70
_TOGETHER = 6.0  # In the layout, a tie inside a community counts this many times.
_LETTER = (0.009, 0.028)  # Its room, as shares of the drawing's width and height.


def draw_graph(survey: Survey, axes: Axes, tree: Tree | None = None, community: int | None = None) -> None:
    """The whole graph by its main communities, or one community of `tree` by its parts."""
    graph, labels = survey.result.graph, survey.result.labels
    if graph is None:
        raise InputError("a loaded result has no edges to draw; detect again with it as previous")
    nodes = np.arange(len(labels))
    if tree is not None:
        level = int((tree.levels == community).any(axis=1).argmax())
        nodes, labels = np.flatnonzero(tree.levels[level] == community), tree.levels[max(level - 1, 0)]
        drawn = f", the {MOST_NODES} best connected drawn" * (len(nodes) > MOST_NODES)
        axes.set_title(f"Community {community}: {len(nodes):,} members{drawn}", color=MUTED, size=10)
    elif len(nodes) > MOST_NODES:
        raise InputError(
            f"{len(nodes):,} nodes are too many to draw, the limit being {MOST_NODES}; "
            f"choose one community, as in plot('graph', community={survey.ids[:1].sum()})"
        )
    if not len(nodes):
        say_why_empty(axes, "There are no nodes.")
        return
    ids, sizes = np.unique(labels[nodes][labels[nodes] != NO_ID], return_counts=True)
    colours = {id: colour(rank) for rank, id in enumerate(ids[np.argsort(-sizes, kind="stable")].tolist())}
    nodes = nodes[np.argsort(-survey.ties.inside[nodes], kind="stable")[:MOST_NODES]]
    weights, own = survey.ties.among(nodes), labels[nodes]
    is_inside = (own[:, None] == own) & (own != NO_ID)
    points = embed(weights * np.where(is_inside, _TOGETHER, 1))
    fills = np.array([colours.get(id, FAINT) for id in own.tolist()])

    pairs = np.argwhere(np.triu(weights))
    if len(pairs):
        ends = tuple(pairs.T)
        share, inks = np.sqrt(weights[ends] / weights.max()), np.where(is_inside[ends], fills[ends[0]], MUTED)
        lines = LineCollection(list(points[pairs]), colors=inks, lw=0.3 + 1.5 * share, zorder=0)
        lines.set_alpha(0.08 + 0.5 * share)
        axes.add_collection(lines)
    strength = weights.sum(axis=1)
    area = 10 + min(260, 16_000 / len(nodes)) * (0.2 + strength / (strength.max() or 1))
    axes.scatter(points[:, 0], points[:, 1], s=area, c=fills, ec="white", lw=0.7)
    _write_names(axes, points, survey.labels(nodes.tolist(), 28), np.sqrt(area) / 2)
    keys = [Line2D([], [], ls="", marker="o", c=c, label=str(id)) for id, c in colours.items()]
    if len(keys) > 1:
        shown = keys[: len(COLOURS)]
        axes.legend(
            handles=shown, title="community", frameon=False, loc="center left", bbox_to_anchor=(1, 0.5)
        )
    axes.set_axis_off()


def _write_names(axes: Axes, points: np.ndarray, names: list[str], radii: np.ndarray) -> None:
    """The first names that do not run into each other."""
    letter, named = np.ptp(points, axis=0) * _LETTER, list[int]()
    halves = np.array([(len(name) + 1, 1) for name in names]) * letter / 2
    for at, (point, name) in enumerate(zip(points, names, strict=True)):
        is_covered = (abs(points[named] - point) < halves[named] + halves[at]).all(axis=1).any()
        if len(named) < _MOST_NAMES and not is_covered:
            named.append(at)
            below = (0, -radii[at] - 1)
            axes.annotate(
                name, point, below, textcoords="offset points", ha="center", va="top", size=8, c=INK
            )
