"""What all pictures share: their look, and how they become SVG. Nothing here touches pyplot."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

from graphcomm.report.palette import FAINT, INK, MUTED

# matplotlib's own font has no Chinese, Japanese or Korean. It falls back on those of these that are there.
_WIDE_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "Arial Unicode MS")
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": FAINT,
    "axes.labelcolor": MUTED,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "svg.fonttype": "none",  # Text stays text: the browser draws it, in any script, and can find it.
    "svg.hashsalt": "graphcomm",
    "text.color": INK,
    "text.parse_math": False,  # A dollar sign in a name is a dollar sign.
    "text.usetex": False,
    "xtick.color": FAINT,
    "xtick.labelcolor": MUTED,
    "ytick.color": FAINT,
    "ytick.labelcolor": MUTED,
}
# matplotlib's settings are global.
_STYLE_LOCK = threading.RLock()


@contextmanager
def _styled() -> Iterator[None]:
    fonts = ["DejaVu Sans", *sorted(set(_WIDE_FONTS) & set(get_font_names()))]
    with _STYLE_LOCK, mpl.rc_context({**_STYLE, "font.family": fonts}):
        yield


class Picture(Figure):
    """A figure that a notebook shows without pyplot."""

    def svg(self) -> str:
        """An ``<svg>`` element to put in a page. matplotlib escapes the text in it."""
        stream = io.StringIO()
        with _styled(), warnings.catch_warnings():
            # Fonts serve only to measure the text here.
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
            self.savefig(stream, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        document = stream.getvalue()
        return document[document.index("<svg") :]

    def _repr_svg_(self) -> str:
        return self.svg()


@contextmanager
def canvas(size: tuple[float, float]) -> Iterator[tuple[Picture, Axes]]:
    """A new picture and its axes, with the report's style in force."""
    with _styled():
        picture = Picture(figsize=size, layout="constrained")
        yield picture, picture.add_subplot()


def say_why_empty(axes: Axes, reason: str) -> None:
    axes.set_axis_off()
    axes.text(0.5, 0.5, reason, color=MUTED, ha="center", va="center", transform=axes.transAxes)
