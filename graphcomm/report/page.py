"""Fill the templates. Everything is escaped but the pictures, whose text matplotlib has escaped."""

import logging
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from graphcomm import __version__
from graphcomm.data.result import VIEWS_IN_SUMMARY, Result
from graphcomm.guards.atomic import replacing
from graphcomm.guards.destinations import check_destinations
from graphcomm.report import palette, tables
from graphcomm.report.survey import MOST_COMMUNITIES, UNCERTAIN_BELOW, Survey
from graphcomm.report.text import shorten

logger = logging.getLogger(__name__)

_IGNORED_BELOW = 0.05  # A view of less weight is said to be set aside.
_COMMUNITIES_IN_NOTEBOOK = 8
_MOST_NOTES = 20


def write_page(result: Result, has_structure: bool, path: Path, title: str) -> None:
    check_destinations([path], result.sources)
    logger.info("Writing the report to %s", path)
    with replacing(path) as draft:
        draft.write_text(_report(Survey(result), has_structure, title), encoding="utf-8")


def _report(survey: Survey, has_structure: bool, title: str) -> str:
    from graphcomm.report.figures import community_map, draw, flows

    result = survey.result
    index = tables.member_index(survey)
    return _render(
        "report.html",
        survey,
        has_structure=has_structure,
        title=shorten(title, 120),
        version=__version__,
        picture=lambda kind: Markup(draw(survey, kind).svg()),
        n_discs=community_map.count_discs(survey),
        n_followed=min(flows.MOST_COMMUNITIES, survey.n_listed),
        communities=tables.communities(survey, MOST_COMMUNITIES),
        views=tables.views(survey, tables.MOST_VIEWS),
        ignored=[shorten(view) for view, weight in result.view_weights.items() if weight < _IGNORED_BELOW],
        only_groups={bool(view.groups.nnz) for view in survey.views.values()} == {True},
        bridges=tables.bridges(survey),
        uncertain=tables.uncertain(survey),
        uncertain_below=UNCERTAIN_BELOW,
        n_uncertain=np.count_nonzero((result.confidence < UNCERTAIN_BELOW) & (survey.ranks >= 0)),
        changes=tables.changes(survey),
        index=index,
        n_indexed=sum(len(names) for _, names in index),
        settings={
            name: shorten(value, 200) for name, value in result.settings.items() if value not in (None, [])
        },
    )


def render_notebook(result: Result, has_structure: bool) -> str:
    """What a notebook shows: the totals, the views and the largest communities."""
    survey = Survey(result)
    return _render(
        "notebook.html",
        survey,
        has_structure=has_structure,
        communities=tables.communities(survey, _COMMUNITIES_IN_NOTEBOOK),
        views=tables.views(survey, VIEWS_IN_SUMMARY),
    )


def _render(template: str, survey: Survey, **values: Any) -> str:
    result = survey.result
    notes = result.notes[:_MOST_NOTES]
    return (
        _environment()
        .get_template(template)
        .render(
            values,
            survey=survey,
            result=result,
            palette=palette,
            n_views=len(result.view_weights),
            n_placed=int(survey.sizes.sum()),
            notes=[shorten(note, 400) for note in notes],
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
