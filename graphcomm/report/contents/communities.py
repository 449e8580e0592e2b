"""The page's communities, of all levels."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np

from graphcomm.data.ids import NO_ID
from graphcomm.data.tree import Tree
from graphcomm.report.contents.columns import Table, fractions, references, rounded, texts
from graphcomm.report.palette import COLOURS
from graphcomm.report.survey import Survey
from graphcomm.report.text import shorten
from graphcomm.scores.profiles import keywords, profile

_MOST_COMMUNITIES = 50_000
_MAIN_FIRST = 100  # A part of a main community must be this many times as large to be listed in its place.


class Profiles:
    """The rows of `describe`, in an order that has each community after its parent."""

    def __init__(self, survey: Survey, tree: Tree, text: Mapping[Hashable, Any] | None) -> None:
        result, graph = survey.result, survey.result.graph
        self.survey, self.tree = survey, tree
        self.words = None if text is None else keywords(result.nodes, tree, text)
        if graph:  # With positions for names, the leaders come back as positions.
            self.columns = profile(result, replace(graph, names=cast(Any, graph.positions)), tree)
        else:
            self.columns = result.known_profile or {}
        is_part = ~np.isin(tree.ids, tree.levels[tree.main :])
        self.order = np.argsort(-tree.sizes / np.where(is_part, _MAIN_FIRST, 1), kind="stable")
        self.confidence = tree.membership @ result.confidence / tree.sizes

    def _listed(self, share: float) -> np.ndarray:
        return self.order[: int(share * _MOST_COMMUNITIES)]

    def table(self, share: float, node_rows: np.ndarray, view_rows: dict[str, int]) -> Table:
        tree, rows = self.tree, self._listed(share)
        listed = rows.tolist()
        spans = np.array([np.isin(tree.ids[rows], level) for level in tree.levels])
        table: Table = {
            "id": texts(tree.ids[rows]),
            "parent": texts(tree.parents[rows]),
            "size": tree.sizes[rows].tolist(),
            "parts": np.bincount(tree.rows(tree.parents) + 1, minlength=len(tree.ids) + 1)[rows + 1].tolist(),
            # Levels are counted from the main one.
            "finest": (spans.argmax(axis=0) - tree.main).tolist(),
            "coarsest": (len(spans) - 1 - spans[::-1].argmax(axis=0) - tree.main).tolist(),
            "colour": self._colours(rows),
            "confidence": fractions(self.confidence[rows]),
        }
        if self.words:
            table["keywords"] = [list(map(shorten, self.words[row])) for row in listed]
        if self.columns:
            for name in ("modularity", "density", "conductance", "significance"):
                table[name] = rounded(np.asarray(self.columns[name])[rows])
            homes = (self.columns["views"][row] for row in listed)
            table["views"] = [[view_rows[view] for view in each if view in view_rows] for each in homes]
            table["leaders"] = self._leaders(listed, node_rows)
        return table

    def homes(self, share: float, nodes: np.ndarray) -> list[str]:
        """Each node's finest community among those that are listed."""
        ids, homes = self.tree.ids[self._listed(share)], np.full(len(nodes), NO_ID)
        for level in self.tree.levels[::-1, nodes]:
            homes = np.where(np.isin(level, ids), level, homes)
        return texts(homes)

    def _leaders(self, listed: list[int], node_rows: np.ndarray) -> list[list[int | str]]:
        survey, leaders = self.survey, [self.columns["leaders"][row] for row in listed]
        if not survey.result.graph:  # A saved result has names, which are ids if the graph had no others.
            rows = dict(zip(survey.result.nodes, node_rows.tolist(), strict=True))
            return [[rows[x] if rows.get(x, -1) >= 0 else shorten(x) for x in each] for each in leaders]
        return [references(survey, each, node_rows) for each in leaders]

    def _colours(self, rows: np.ndarray) -> list[int]:
        """A main community has its colour in the plots, unless another part of its parent has taken that."""
        ranks = {id: rank for rank, id in enumerate(self.survey.ids.tolist())}
        ids, parents = self.tree.ids[rows].tolist(), self.tree.parents[rows].tolist()
        colours, taken, count = [0] * len(ids), defaultdict[int, set[int]](set), len(COLOURS)
        for row in np.argsort(~self.tree.is_main[rows], kind="stable").tolist():
            used, wanted = taken[parents[row]], ranks.get(ids[row], 0)
            colours[row] = next(x % count for x in range(wanted, wanted + count) if x % count not in used)
            used.add(colours[row])
            if len(used) == count:
                used.clear()
        return colours
