"""Fill the templates. Users' text is escaped, or travels as data that the scripts show only as text."""

import base64
import gzip
import json
import logging
from collections.abc import Hashable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from graphcomm import __version__
from graphcomm.data.result import VIEWS_IN_SUMMARY, Result
from graphcomm.data.tree import Tree
from graphcomm.guards.atomic import replacing
from graphcomm.guards.destinations import check_destinations
from graphcomm.report import palette, tables
from graphcomm.report.survey import UNCERTAIN_BELOW, Survey
from graphcomm.report.text import shorten, shorten_apart

logger = logging.getLogger(__name__)

MOST_BYTES = 9_500_000  # For the data and the charting library. The rest of the page is under 200 kB.
_IGNORED_BELOW = 0.05  # A view of less weight is said to be set aside.
_COMMUNITIES_IN_SUMMARY = 8
_MOST_NOTES = 20


def write_page(
    result: Result,
    tree: Tree,
    has_structure: bool,
    path: Path,
    title: str,
    text: Mapping[Hashable, Any] | None,
) -> None:
    from graphcomm.report.contents import Contents

    check_destinations([path], result.sources)
    logger.info("Writing the report to %s", path)
    survey = Survey(result)
    contents, room, share = Contents(survey, tree, text), MOST_BYTES - len(_plotly()), 1.0
    while len(data := _packed(json.dumps(contents.within(share), separators=(",", ":")))) > room:
        share *= 0.85 * room / len(data)
    page = _render(
        "report.html",
        survey,
        has_structure,
        title=shorten(title, 120),
        version=__version__,
        data=data,
        plotly=_plotly(),
        ignored=shorten_apart(view for view, x in result.view_weights.items() if x < _IGNORED_BELOW),
        only_groups={bool(view.groups.nnz) for view in survey.views.values()} == {True},
        n_uncertain=np.count_nonzero((result.confidence < UNCERTAIN_BELOW) & (survey.ranks >= 0)),
        settings={
            name: shorten(value, 200) for name, value in result.settings.items() if value not in (None, [])
        },
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _packed(text: str) -> str:
    return base64.b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()


@cache
def _plotly() -> str:
    from plotly.offline import get_plotlyjs

    return _packed(get_plotlyjs())


def render_notebook(result: Result, has_structure: bool) -> str:
    """What a notebook shows: the totals, the views and the largest communities."""
    return _render("notebook.html", Survey(result), has_structure)


def _render(template: str, survey: Survey, has_structure: bool, **values: Any) -> str:
    result = survey.result
    return (
        _environment()
        .get_template(template)
        .render(
            values,
            survey=survey,
            result=result,
            has_structure=has_structure,
            palette=palette,
            communities=tables.communities(survey, _COMMUNITIES_IN_SUMMARY),
            views=tables.views(survey, VIEWS_IN_SUMMARY),
            n_views=len(result.view_weights),
            n_placed=int(survey.sizes.sum()),
            notes=[shorten(note, 400) for note in result.notes[:_MOST_NOTES]],
        )
    )


def _percent(share: float) -> str:
    """A whole percentage that never rounds some to none, or most to all."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 < share < 1 - 1e-9 else f"{share:.0%}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("graphcomm.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        whole="{:,}".format,
        fixed=lambda value, places=2: f"{value:z.{places}f}",
        percent=_percent,
        counted=lambda count, one, many=None: f"{count:,} {one if count == 1 else many or one + 's'}",
    )
    return environment
