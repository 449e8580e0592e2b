"""The largest communities through time: a lane each, as thick as the community is large."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from graphcomm.data.timeline import timeline
from graphcomm.report.figures.canvas import say_why_empty
from graphcomm.report.palette import INK, colour
from graphcomm.report.survey import Survey
from graphcomm.report.text import shorten

MOST_LANES, _MOST_TICKS, _MOST_ARROWS = 24, 10, 100


def draw_timeline(survey: Survey, axes: Axes) -> None:
    if not survey.result.steps:
        say_why_empty(axes, "The views are no steps in time: pass steps to detect.")
        return
    table = timeline(survey.result)
    if not len(table):
        say_why_empty(axes, "No step has a community.")
        return
    table["x"], steps = table["step"].factorize()
    totals = table.groupby("community")["size"].sum()
    largest = totals.nlargest(MOST_LANES).index.tolist()
    table = table[table["community"].isin(largest)]
    events = table[table["event"].isin(["split", "merged"])].explode("related")
    events = events[events["related"].isin(largest)].nlargest(_MOST_ARROWS, "size")
    moves = list(events[["x", "related", "community"]].itertuples(False, None))
    lanes = _lanes(table["community"].unique().tolist(), [move[1:] for move in moves])

    sizes = table.pivot_table("size", "community", "x", fill_value=0).reindex(
        columns=range(len(steps)), fill_value=0
    )
    heights = np.maximum(sizes.max(axis=1)[lanes], sizes.max(axis=None) / 4) + sizes.max(axis=None) / 8
    middle, sides = heights.cumsum() - heights / 2, np.arange(len(steps) + 1) - 0.5
    for community in lanes:
        half = sizes.loc[community].to_numpy() / 2
        top, bottom = middle[community] + half, middle[community] - half
        axes.stairs(top, sides, baseline=bottom, fill=True, fc=colour(largest.index(community)), lw=0)
    for x, source, target in moves:
        ends = (x - 0.7, middle[source]), (x - 0.3, middle[target])
        axes.add_patch(
            FancyArrowPatch(
                *ends, arrowstyle="-|>", mutation_scale=8, color=INK, lw=0.8, shrinkA=0, shrinkB=0
            )
        )
    ticks = range(0, len(steps), -(-len(steps) // _MOST_TICKS))
    axes.set_xticks(ticks, [shorten(steps[x], 21).replace(" ", "\n").replace("/", "/\n") for x in ticks])
    axes.set_yticks(middle, list(map(str, lanes)))
    shown = (
        f"the {len(lanes)} largest of {len(totals):,} communities"
        if len(totals) > len(lanes)
        else "community"
    )
    axes.set(
        xlim=sides[[0, -1]], ylim=(heights.sum(), 0), ylabel=shown, xlabel="arrows mark splits and mergers"
    )
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _lanes(by_birth: list[int], related: list[tuple[int, int]]) -> list[int]:
    """In order of birth, except that each lane goes below the first that it exchanges members with."""
    lanes: list[int] = []
    for community in by_birth:
        kin = [
            lanes.index(other) for pair in related if community in pair for other in pair if other in lanes
        ]
        lanes.insert(kin[0] + 1 if kin else len(lanes), community)
    return lanes
