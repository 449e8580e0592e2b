"""What the page's scripts explore, as tables of columns.

A graph of DBLP's size goes in whole. Of a larger one, each table takes what matters most first, so that the
page can be cut to any size. Community ids are text, since JavaScript would round those of 64 bits.
"""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from graphcomm.data.steps import in_order
from graphcomm.data.tree import Tree
from graphcomm.report.contents.changes import changes
from graphcomm.report.contents.columns import LONGEST_NAME, SHORT_NAME, Table, rounded, texts
from graphcomm.report.contents.communities import Profiles
from graphcomm.report.contents.nodes import DRAWN, Roll
from graphcomm.report.contents.timeline import Timeline
from graphcomm.report.figures import community_map, distributions
from graphcomm.report.palette import COLOURS
from graphcomm.report.survey import FEWEST_SHARED, UNCERTAIN_BELOW, Survey
from graphcomm.report.tables import views
from graphcomm.report.text import shorten_apart

_MOST_VIEWS = 5000


class Contents:
    """Works out once what is costly, since the page may have to be cut more than once."""

    def __init__(self, survey: Survey, tree: Tree, text: Mapping[Hashable, Any] | None) -> None:
        self.survey = survey
        self.profiles, self.roll = Profiles(survey, tree, text), Roll(survey)
        self.timeline = Timeline(survey) if survey.result.steps else None

    def within(self, share: float) -> dict[str, Any]:
        """All tables, each up to this share of its limit. Nodes and views are referred to by their row."""
        survey, result = self.survey, self.survey.result
        names = survey.largest_views(max(int(share * _MOST_VIEWS), len(survey.main_views)))
        view_rows = {name: row for row, name in enumerate(names)}
        nodes, node_rows = self.roll.listed(share)
        compared = [view_rows[name] for name in survey.main_views] if survey.views_differ else []
        return {
            "facts": {
                "nodes": len(result.nodes),
                "communities": len(self.profiles.tree.ids),
                "mainCommunities": len(survey.ids),
                "views": len(result.view_weights),
                "hasEdges": result.graph is not None,
                "weightsLearned": result.settings.get("view_weights") == "auto",
                "drawn": DRAWN,
                "uncertainBelow": UNCERTAIN_BELOW,
                "fewestShared": FEWEST_SHARED,
                "colours": COLOURS,
            },
            "communities": self.profiles.table(share, node_rows, view_rows),
            "nodes": self.roll.table(nodes) | {"home": self.profiles.homes(share, nodes)},
            **self.roll.details(share, node_rows, view_rows),
            "further": self.roll.further(share, node_rows),
            "viewOrder": [view_rows[x] for x in result.steps or in_order(names) or () if x in view_rows],
            "views": _views(survey, names),
            "agreement": compared
            and {
                "views": compared,
                "scores": list(map(rounded, survey.agreement)),
                "shared": survey.shared_nodes.tolist(),
            },
            "map": _map(survey),
            "sizes": [x.tolist() for x in distributions.size_bins(survey)],
            "confidence": distributions.confidence_bins(survey)[0].tolist(),
            "timeline": self.timeline and self.timeline.within(share, node_rows, view_rows),
            "changes": result.changes and changes(result, result.changes, share, node_rows),
        }


def _views(survey: Survey, names: list[str]) -> Table:
    rows = views(survey, len(names), LONGEST_NAME)
    columns = {key: [row[key] for row in rows] for key in (rows[0] if rows else ())}
    return columns | {"label": shorten_apart(names, SHORT_NAME)}


def _map(survey: Survey) -> dict[str, Any]:
    links = community_map.strongest_links(survey)
    pairs = np.nonzero(np.triu(links))
    return {
        "ids": texts(survey.ids[: len(links)]),
        "links": list(zip(*(ends.tolist() for ends in pairs), links[pairs].tolist(), strict=True)),
    }
