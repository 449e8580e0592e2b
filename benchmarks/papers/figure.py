"""An experiment's measurements, as a table and as a picture."""

from pathlib import Path
from typing import NamedTuple

import matplotlib.figure
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image


class Figure(NamedTuple):
    """Rows of (panel, x, method, value), a row per run. Numbers as x give lines, and names give bars."""

    title: str
    x_label: str
    rows: list[tuple]

    def table(self) -> pd.DataFrame:
        """The mean over runs, with a column per method."""
        runs = pd.DataFrame(self.rows, columns=["panel", "x", "method", "value"])
        means = runs.pivot_table("value", ["panel", "x"], "method", sort=False)
        return means.rename_axis(index=[None, None], columns=None)

    def draw(self, path: Path) -> None:
        panels = list(self.table().groupby(level=0, sort=False))
        picture = matplotlib.figure.Figure(figsize=(10, 3.6), dpi=90, layout="constrained")
        for axes, (name, means) in zip(
            picture.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
        ):
            means = means.droplevel(0)
            style = (
                {"kind": "bar", "rot": 0, "width": 0.8}
                if isinstance(self.rows[0][1], str)
                else {"marker": "o"}
            )
            means.plot(ax=axes, title=name, xlabel=self.x_label, legend=False, **style)
            axes.spines[["top", "right"]].set_visible(False)
        picture.suptitle(self.title)
        picture.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
        # A small palette makes the file a quarter of the size.
        pixels, size = FigureCanvasAgg(picture).print_to_buffer()
        Image.frombytes("RGBA", size, pixels).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(
            path, optimize=True
        )
