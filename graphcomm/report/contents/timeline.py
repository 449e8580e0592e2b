"""The communities of the steps in time. The page calls them groups, since their ids are not the tree's."""

from typing import Any

import numpy as np
import pandas as pd

from graphcomm.data.ids import NO_ID
from graphcomm.data.timeline import timeline
from graphcomm.report.contents.columns import SHORT_NAME, references, texts
from graphcomm.report.survey import Survey
from graphcomm.report.text import shorten_apart

_MOST_ROWS, _LEADERS = 100_000, 3


class Timeline:
    """The groups, from the one with the most members over all steps downward."""

    def __init__(self, survey: Survey) -> None:
        result, self.rows = survey.result, timeline(survey.result)
        self.survey = survey
        self.rows["step"], self.steps = self.rows["step"].factorize()
        totals = self.rows.groupby("community")["size"].agg(["sum", "count"])
        self.lengths = totals.sort_values("sum", ascending=False, kind="stable")["count"]
        parts = [result.view_labels.parts[step] for step in result.steps]
        nodes, ids = map(np.concatenate, zip(*parts, strict=True))
        stays = pd.DataFrame({"node": nodes, "group": ids})[ids != NO_ID].value_counts().reset_index()
        stays["inside"] = survey.ties.inside[stays["node"]]
        self.members = stays.sort_values(["count", "inside"], ascending=False).groupby("group")

    def within(self, share: float, node_rows: np.ndarray, view_rows: dict[str, int]) -> dict[str, Any]:
        ids = self.lengths.index[self.lengths.cumsum() <= share * _MOST_ROWS]
        rows = self.rows[self.rows["community"].isin(ids)]
        leaders = self.members.head(_LEADERS).groupby("group")["node"].agg(list)[ids]
        return {
            "count": len(self.lengths),
            "steps": {
                "label": shorten_apart(self.steps, SHORT_NAME),
                "view": [view_rows.get(step, -1) for step in self.steps],
            },
            "groups": {
                "id": texts(ids),
                "size": self.members.size()[ids].tolist(),
                "leaders": [references(self.survey, each, node_rows) for each in leaders],
            },
            "rows": {
                "group": texts(rows["community"]),
                **{name: rows[name].tolist() for name in ("step", "size", "event")},
                "related": list(map(texts, rows["related"])),
            },
        }
