"""A result as something to look at: one HTML page, single plots, and a notebook display.

`survey` reduces a result of any size to a bounded number of facts. `figures` draws them, `tables` lists
them, and `page` puts both into the templates.
"""

from __future__ import annotations

import logging
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from graphcomm.atomic import replacing
from graphcomm.destinations import check_destinations
from graphcomm.errors import unknown
from graphcomm.report.page import render_notebook, render_report
from graphcomm.report.survey import Survey

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from graphcomm.model.result import Communities

logger = logging.getLogger(__name__)


def write_report(result: Communities, path: str | PathLike[str], *, title: str = "Communities") -> Path:
    """Write one HTML page about `result`, which needs no other file and no network, and return its path.

    The page stays under 5 MB: it shows the largest communities and views, and says where it leaves some
    out. A result opened with `load` has no edges, so its page lacks the parts that need them.
    """
    check_destinations([Path(path)], result.sources)
    logger.info("Writing the report to %s", path)
    with replacing(path) as draft:
        draft.write_text(render_report(Survey(result), title), encoding="utf-8")
    return Path(path)


def plot(result: Communities, kind: str = "map") -> Figure:
    """One of the report's pictures, as a matplotlib figure to show, change or save.

    `kind` is ``"map"``, ``"weights"``, ``"agreement"``, ``"flows"``, ``"sizes"`` or ``"confidence"``.
    """
    from graphcomm.report.figures import KINDS, draw

    if kind not in KINDS:
        raise unknown("plot", kind, KINDS)
    return draw(Survey(result), kind)


def notebook_html(result: Communities) -> str:
    """What a notebook shows for `result`: the totals, the views and the largest communities."""
    return render_notebook(Survey(result))
