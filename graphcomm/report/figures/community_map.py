"""The largest communities as discs, placed so that those with many ties between them lie close."""

from functools import partial
from unicodedata import east_asian_width

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle
from scipy.sparse.csgraph import shortest_path

from graphcomm.report.figures.canvas import say_why_empty
from graphcomm.report.palette import INK, MUTED, colour
from graphcomm.report.survey import Survey

_MOST_DISCS = 50
_LINKS_PER_DISC = 3
# The frame, in points when the picture has its usual size.
_WIDTH, _HEIGHT = 780.0, 435.0
_FILL = 0.18  # The share of the frame that the discs cover.
_LARGEST_RADIUS = 58.0
_FONT_SIZE = 8.0
_NAME_HEIGHT = 12.0
_GAP = 5.0


def strongest_links(survey: Survey) -> np.ndarray:
    """Among the communities on the map, only each one's few strongest: all would be a hairball.

    Lone nodes are left off the map, unless there is nothing else.
    """
    links = survey.ties.between(
        min(_MOST_DISCS, int(np.count_nonzero(survey.sizes > 1)) or len(survey.sizes))
    )
    kept = np.zeros(links.shape, bool)
    np.put_along_axis(kept, np.argsort(-links, kind="stable")[:, :_LINKS_PER_DISC], True, axis=1)
    return links * (kept | kept.T)


def draw_map(survey: Survey, axes: Axes) -> None:
    """Area shows a community's size, and a line's width the ties between two."""
    links = strongest_links(survey)
    sizes = survey.sizes[: len(links)]
    if not len(sizes):
        say_why_empty(axes, "There are no communities.")
        return
    radii = np.sqrt(sizes / sizes.sum() * _FILL * _WIDTH * _HEIGHT / np.pi)
    radii = np.maximum(radii * min(1.0, _LARGEST_RADIUS / radii[0]), 2.5)
    names = survey.labels([survey.leaders(rank)[0] for rank in range(len(sizes))], 22)
    names = [f"node {name}" if name.isdecimal() else name for name in names]  # Bare, it reads as a size.
    # A disc and the name under it move as one box.
    half_sides = np.column_stack(
        [np.maximum(radii, [_width(name) / 2 for name in names]), radii + _NAME_HEIGHT / 2]
    )
    centres = _spread(embed(links), half_sides + _GAP) + np.array([0, _NAME_HEIGHT / 2])

    pairs = np.argwhere(np.triu(links))
    if len(pairs):
        share = links[tuple(pairs.T)] / links.max()
        lines = LineCollection(list(centres[pairs]), color=MUTED, lw=0.5 + 4 * share, zorder=0)
        lines.set_alpha(0.15 + 0.35 * np.sqrt(share))
        axes.add_collection(lines)
    write = partial(axes.text, ha="center", va="center_baseline")
    backing = {"fc": "white", "alpha": 0.7, "pad": 0.5, "lw": 0}
    for rank, ((x, y), radius, name) in enumerate(zip(centres, radii, names, strict=True)):
        axes.add_patch(Circle((x, y), radius, fc=colour(rank), ec="white", lw=1.2))
        write(x, y - radius - _NAME_HEIGHT * 0.6, name, color=INK, size=_FONT_SIZE, bbox=backing, zorder=0.5)
        number = str(survey.ids[rank])
        if (size := min(7 + radius / 6, 2.2 * radius / max(len(number), 2))) >= 6:
            write(x, y, number, color="white", size=size, weight="bold")
    axes.set(xlim=(0, _WIDTH), ylim=(0, _HEIGHT), aspect="equal")
    axes.set_axis_off()


def _width(name: str) -> float:
    """Roughly, in points. The browser chooses the font, so there is nothing exact to measure."""
    return _FONT_SIZE * sum(1.0 if east_asian_width(character) in "WF" else 0.53 for character in name)


def embed(links: np.ndarray) -> np.ndarray:
    """Points whose distances follow the paths between them, by stress majorisation."""
    count = len(links)
    totals = np.sqrt(links.sum(axis=1))
    closeness = np.divide(links, np.outer(totals, totals), out=np.zeros_like(links), where=links > 0)
    lengths = np.divide(1, np.sqrt(closeness + 0.01), out=np.zeros_like(links), where=links > 0)
    wanted = shortest_path(lengths, directed=False)
    linked = np.isfinite(wanted)
    wanted[~linked] = wanted[linked].max() * 0.6 or 1.0
    pull = 1 / (wanted + np.diag(np.full(count, np.inf))) ** 2
    solve = np.linalg.pinv(np.diag(pull.sum(axis=1)) - pull)

    def relax(points: np.ndarray) -> tuple[float, np.ndarray]:
        for _ in range(120):
            offsets = points[:, None] - points
            distances = np.maximum(np.hypot(offsets[..., 0], offsets[..., 1]), 1e-9)
            points = solve @ ((pull * wanted / distances)[..., None] * offsets).sum(axis=1)
        return float((pull * (distances - wanted) ** 2).sum()), points

    starts = np.random.default_rng(0).normal(size=(4, count, 2))
    points = min(map(relax, starts), key=lambda attempt: attempt[0])[1]
    return points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]  # The long way lies across the page.


def _spread(points: np.ndarray, half_sides: np.ndarray) -> np.ndarray:
    """Stretch the points over the frame, and push apart the rounded boxes around them that overlap."""
    frame = np.array([_WIDTH, _HEIGHT])
    span = np.ptp(points, axis=0)
    centred = points - (points.min(axis=0) + span / 2)
    room = (frame - 2 * half_sides.mean(axis=0)) * min(1.0, np.sqrt(len(points) / 10))
    points = frame / 2 + centred / np.maximum(span, span.max() / 4 + 1e-9) * room
    reach = half_sides[:, None] + half_sides
    for _ in range(300):
        offsets = points[:, None] - points
        apart = np.sqrt(np.sqrt(np.square(np.square(offsets / reach)).sum(axis=2))).clip(0.05, 1)
        points = points + 0.25 * ((1 / apart - 1)[..., None] * offsets).sum(axis=1)
        points = points.clip(half_sides, frame - half_sides)
    return points
