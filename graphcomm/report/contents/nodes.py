"""The page's nodes. All that are listed can be found, and those that are explained can also be drawn."""

from typing import Any

import numpy as np
import pandas as pd

from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.ids import NO_ID
from graphcomm.report.contents.columns import LONGEST_NAME, SHORT_NAME, Table, fractions, rounded, texts
from graphcomm.report.survey import Survey
from graphcomm.report.text import shorten_apart
from graphcomm.scores.explanation import evidence

DRAWN = 250
_MOST_LISTED, _MOST_EXPLAINED, _MOST_TIES, _MOST_VIEW_LABELS = 250_000, 40_000, 300_000, 300_000
_MOST_CANDIDATES, _MOST_VIEWS_PER_CANDIDATE = 8, 6
_NOTABLE, _MOVERS_EXPLAINED = 200, 2000
# Explaining a node costs a step per neighbour, and about one per hundred communities that it is weighed for.
_MOST_STEPS, _COMMUNITIES_PER_STEP = 5_000_000, 100


class Roll:
    """The nodes in the order in which the page takes them."""

    def __init__(self, survey: Survey) -> None:
        result, ties, members = survey.result, survey.ties, survey.by_community
        self.survey = survey
        place = np.arange(len(members)) - survey.starts[survey.ranks[members]]
        moved = result.changes.moved_nodes if result.changes else members[:0]
        moved = moved[np.argsort(-ties.strength[moved], kind="stable")]
        outward = np.where(survey.ranks >= 0, ties.strength - ties.inside, 0)
        notable = [
            np.argsort(-outward, kind="stable")[:_NOTABLE],
            np.lexsort((-ties.strength, result.confidence, survey.ranks < 0))[:_NOTABLE],
        ]
        # Enough of the largest communities to draw them; then the leaders of all, their seconds, and so on.
        to_draw = members[np.argsort(place // DRAWN, kind="stable")]
        self.explained = pd.unique(np.concatenate([*notable, moved[:_MOVERS_EXPLAINED], to_draw]))
        if result.graph:
            steps = (
                _neighbours_at_most(result.graph) + (outward > 0) * len(survey.ids) / _COMMUNITIES_PER_STEP
            )
            self.explained = self.explained[np.cumsum(steps[self.explained]) <= _MOST_STEPS]
        self.explained = self.explained[:_MOST_EXPLAINED]
        self.others = np.concatenate([moved, members[np.argsort(place, kind="stable")]])
        self.evidence = result.graph and evidence(result, result.graph, self.explained)

    def _explained(self, share: float) -> np.ndarray:
        return self.explained[: int(share * _MOST_EXPLAINED)]

    def listed(self, share: float) -> tuple[np.ndarray, np.ndarray]:
        """The listed nodes, by their weight inside their community; and each node's row in that, or -1."""
        nodes = pd.unique(np.concatenate([self._explained(share), self.others]))[: int(share * _MOST_LISTED)]
        nodes = nodes[
            np.lexsort((nodes, -self.survey.result.confidence[nodes], -self.survey.ties.inside[nodes]))
        ]
        rows = np.full(len(self.survey.ranks), -1)
        rows[nodes] = np.arange(len(nodes))
        return nodes, rows

    def table(self, nodes: np.ndarray) -> Table:
        """`key` and `label` are 0 where they are the name."""
        survey, result = self.survey, self.survey.result
        ids = [result.nodes[at] for at in nodes.tolist()]
        keys = shorten_apart(ids, LONGEST_NAME)
        names = survey.labels(nodes.tolist(), LONGEST_NAME) if result.graph and result.graph.names else keys
        if len(set(keys)) < len(keys):  # Such as 1 and "1".
            keys = shorten_apart(map(repr, ids), LONGEST_NAME)
        others = {"key": keys, "label": shorten_apart(names, SHORT_NAME)}
        return {
            "name": names,
            **{
                k: [0 if x == name else x for x, name in zip(v, names, strict=True)]
                for k, v in others.items()
            },
            "main": texts(result.labels[nodes]),
            "confidence": fractions(result.confidence[nodes]),
        }

    def further(self, share: float, rows: np.ndarray) -> Table:
        """The memberships beyond each node's own community. A result saved by 0.1.0 has none."""
        result = self.survey.result
        if not result.graph and result.known_memberships is None:
            return {}
        nodes, ids, shares = result.cover.further
        kept = np.flatnonzero(rows[nodes] >= 0)
        kept = kept[np.argsort(rows[nodes[kept]], kind="stable")[: int(share * _MOST_LISTED)]]
        return {
            "node": rows[nodes[kept]].tolist(),
            "community": texts(ids[kept]),
            "share": fractions(shares[kept]),
        }

    def details(self, share: float, rows: np.ndarray, view_rows: dict[str, int]) -> dict[str, Any]:
        """The tables about the explained nodes."""
        nodes = self._explained(share)
        details = {
            "explained": np.sort(rows[nodes]).tolist(),
            "viewLabels": self._labels(share, rows, view_rows),
        }
        if not self.evidence:
            return details
        candidates, ties, by_view = (x[x["node"].isin(nodes)] for x in self.evidence)
        rivals = candidates[~candidates["own"] & (self.survey.ranks[candidates["node"]] >= 0)]
        pull = rivals["share"] * self.survey.ties.strength[rivals["node"]]
        bridges = rivals.loc[
            pull[pull > 0].sort_values(ascending=False, kind="stable").index, "node"
        ].unique()

        candidates = candidates.groupby("node").head(_MOST_CANDIDATES)
        view_row = np.array([view_rows.get(name, -1) for name in self.survey.views], int)
        by_view = by_view.assign(view=view_row[by_view["view"]]).query("view >= 0")
        by_view = by_view.sort_values("trusted", ascending=False, kind="stable")
        by_view = by_view.groupby(["node", "community"]).head(_MOST_VIEWS_PER_CANDIDATE)
        by_view = candidates[["node", "community"]].assign(row=np.arange(len(candidates))).merge(by_view)

        n_ties, ties = len(ties), ties[rows[ties["other"]] >= 0]
        # Every node's strongest tie comes first, then every node's second.
        turn = ties.groupby("node").cumcount().to_numpy()
        ties = ties.iloc[np.sort(np.argsort(turn, kind="stable")[: int(share * _MOST_TIES)])]
        return details | {
            "bridges": rows[bridges[:_NOTABLE]].tolist(),
            "hasAllTies": len(ties) == n_ties and len(nodes) == len(rows),
            "candidates": {
                "node": rows[candidates["node"]].tolist(),
                "community": texts(candidates["community"]),
                "share": fractions(candidates["share"]),
                "probability": fractions(candidates["probability"]),
            },
            "weights": {
                "candidate": by_view["row"].tolist(),
                "view": by_view["view"].tolist(),
                "weight": rounded(by_view["weight"]),
            },
            "ties": {
                "node": rows[ties["node"]].tolist(),
                "other": rows[ties["other"]].tolist(),
                "weight": rounded(ties["trusted"]),
            },
        }

    def _labels(self, share: float, rows: np.ndarray, view_rows: dict[str, int]) -> list[Table]:
        """Per view, its own communities of the explained nodes: of as many as there is room for."""
        parts, nodes = self.survey.result.view_labels.parts, self._explained(share)
        counts = np.zeros(len(rows), int)
        for name in view_rows:
            counts[parts[name].nodes] += 1
        is_kept = np.zeros(len(rows), np.bool_)
        is_kept[nodes[np.cumsum(counts[nodes]) <= share * _MOST_VIEW_LABELS]] = True
        tables = []
        for part in (parts[name] for name in view_rows):
            kept = is_kept[part.nodes] & (part.labels != NO_ID)
            tables.append({"node": rows[part.nodes[kept]].tolist(), "community": texts(part.labels[kept])})
        return tables


def _neighbours_at_most(graph: MultiViewGraph) -> np.ndarray:
    counts = np.zeros(len(graph.nodes))
    for view in graph.views.values():
        counts[view.nodes] += np.diff(view.edges.indptr) + np.diff(view.groups.indptr) @ (view.groups != 0)
    return counts
