"""How the results of a sweep follow its options."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from graphcomm.report.figures.canvas import Picture, canvas
from graphcomm.report.palette import ACCENT, colour
from graphcomm.report.text import shorten

_SCORES = {
    "modularity": "modularity",
    "confidence": "confidence",
    "agreement": "agreement with run before",
}


def draw_sweep(table: pd.DataFrame, options: list[str]) -> Picture:
    """The number of communities beside the scores. One numeric option is an axis, and others are labels."""
    is_axis = len(options) == 1 and table[options[0]].dtype.kind in "if" and table[options[0]].notna().all()
    table = table.sort_values(options, kind="stable") if is_axis else table
    x = table[options[0]].to_numpy() if is_axis else np.arange(len(table))
    labels = [shorten(", ".join(map(str, row))) for row in table[options].to_numpy(object)]
    style = "o-" if is_axis else "o"
    with canvas((9.0, 3.4)) as (picture, whole):
        whole.remove()
        counts, scores = picture.subplots(1, 2)
        counts.plot(x, table["communities"], style, color=ACCENT)
        counts.set(ylabel="communities", ylim=(0, None))
        counts.yaxis.set_major_locator(MaxNLocator(integer=True))
        for rank, (column, label) in enumerate(_SCORES.items(), 1):
            scores.plot(x, table[column], style, color=colour(rank), label=label)
        scores.legend(frameon=False)
        for axes in (counts, scores):
            axes.set_xlabel(", ".join(options) or "run")
            if not is_axis:
                axes.set_xticks(x, labels if options else x, rotation=30, ha="right")
            elif x[-1] >= 20 * x[0] > 0:
                axes.set_xscale("log")
    return picture
