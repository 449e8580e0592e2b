"""The rows of the tables that need no script: in a notebook, on the command line and atop the page."""

from typing import Any, NamedTuple

import numpy as np

from graphcomm.data.ids import NO_ID
from graphcomm.report.palette import colour
from graphcomm.report.survey import Survey
from graphcomm.report.text import NAME_LENGTH, shorten, shorten_apart

Row = dict[str, Any]

_LEADERS = 4
_HOME_VIEWS = 2


class Tag(NamedTuple):
    """A community as the page names it."""

    id: int
    colour: str


def communities(survey: Survey, count: int) -> list[Row]:
    """The `count` largest communities."""
    views = list(survey.views)
    inner = survey.ties.by_view
    rows = []
    for rank in range(min(count, survey.n_listed)):
        span = slice(*inner.indptr[rank : rank + 2])
        homes = inner.indices[span][np.argsort(-inner.data[span], kind="stable")[:_HOME_VIEWS]]
        rows.append(
            {
                "tag": Tag(int(survey.ids[rank]), colour(rank)),
                "size": int(survey.sizes[rank]),
                "leaders": survey.labels(survey.leaders(rank)[:_LEADERS]),
                "views": [shorten(views[home], 24) for home in homes],
                "modularity": survey.terms[rank],
                "confidence": survey.confidence[rank],
            }
        )
    return rows


def views(survey: Survey, count: int, length: int = NAME_LENGTH) -> list[Row]:
    """The `count` largest views, the most trusted first."""
    result = survey.result
    rows, chosen = [], survey.largest_views(count)
    for view, name in zip(chosen, shorten_apart(chosen, length), strict=True):
        part = result.view_labels.parts[view]
        rows.append(
            {
                "name": name,
                "weight": result.view_weights[view],
                "nodes": len(part.nodes),
                "edges": survey.views[view].n_edges if survey.views else None,
                "communities": len(np.unique(part.labels[part.labels != NO_ID])),
                "modularity": result.view_modularity[view],
            }
        )
    return rows
