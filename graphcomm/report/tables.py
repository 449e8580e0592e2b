"""The rows of the report's tables. Each has a limit, and together they keep the page under 5 MB."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from jinja2.utils import htmlsafe_json_dumps

from graphcomm.data.ids import NO_ID
from graphcomm.report.palette import FAINT, colour
from graphcomm.report.survey import Survey
from graphcomm.report.text import shorten

Row = dict[str, Any]

MOST_VIEWS = 1000
_LEADERS = 4
_HOME_VIEWS = 2
_NODES = 12
_BRIDGE_CANDIDATES = 300
_CHANGES, _MOVED = 30, 8
_INDEX_BYTES = 1_800_000


class Tag(NamedTuple):
    """A community as the page names it."""

    id: int
    colour: str


def tag(survey: Survey, rank: int) -> Tag:
    return Tag(int(survey.ids[rank]), colour(rank)) if rank >= 0 else Tag(NO_ID, FAINT)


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
                "tag": tag(survey, rank),
                "size": int(survey.sizes[rank]),
                "leaders": [survey.name(node) for node in survey.leaders(rank)[:_LEADERS]],
                "views": [shorten(views[home], 24) for home in homes],
                "modularity": survey.terms[rank],
                "confidence": survey.confidence[rank],
            }
        )
    return rows


def views(survey: Survey, count: int) -> list[Row]:
    """The `count` largest views, the most trusted first."""
    result = survey.result
    rows = []
    for view in survey.largest_views(count):
        part = result.view_labels.parts[view]
        rows.append(
            {
                "name": shorten(view),
                "weight": result.view_weights[view],
                "nodes": len(part.nodes),
                "edges": survey.views[view].n_edges if survey.views else None,
                "communities": len(np.unique(part.labels[part.labels != NO_ID])),
                "modularity": result.view_modularity[view],
            }
        )
    return rows


def bridges(survey: Survey) -> list[Row]:
    """The nodes with the most weight to one community that is not their own."""
    ties = survey.ties
    candidates = _highest(np.where(survey.ranks >= 0, ties.strength - ties.inside, 0), _BRIDGE_CANDIDATES)
    pull = ties.strongest_other(candidates)[1]
    return _nodes(survey, candidates[_highest(pull, _NODES)])


def uncertain(survey: Survey) -> list[Row]:
    """The nodes of lowest confidence, and among equals those with the most ties."""
    confidence = survey.result.confidence
    # A node on its own has no other community to be torn toward.
    nodes = np.flatnonzero((np.append(survey.sizes, 0)[survey.ranks] > 1) & (confidence < 0.995))
    return _nodes(survey, nodes[np.lexsort((-survey.ties.strength[nodes], confidence[nodes]))[:_NODES]])


def changes(survey: Survey) -> Row | None:
    """The counts of what changed, with the largest communities and best-connected nodes concerned."""
    found = survey.result.changes
    if found is None:
        return None
    kinds = {}
    for kind in ("new", "split", "merged", "ended"):
        ids = np.array(getattr(found, kind), np.int64)
        living = [tag(survey, rank) for rank in np.flatnonzero(np.isin(survey.ids, ids))[:_CHANGES].tolist()]
        gone = [Tag(each, FAINT) for each in ids[~np.isin(ids, survey.ids)][:_CHANGES].tolist()]
        kinds[kind] = {"count": len(ids), "tags": (living + gone)[:_CHANGES]}
    moved = found.moved_nodes[np.argsort(-survey.ties.strength[found.moved_nodes], kind="stable")[:_MOVED]]
    return {"moved": found.moved, "share": found.moved_share, "kinds": kinds, "nodes": _nodes(survey, moved)}


def member_index(survey: Survey) -> list[tuple[str, list[str]]]:
    """The names in each community, for the search: all that fit, taking the best-connected nodes first.

    Ids are text, because JavaScript's numbers would round those of 64 bits.
    """
    placed = np.flatnonzero(survey.ranks >= 0)
    nodes = placed[np.argsort(-survey.ties.strength[placed], kind="stable")]
    index: dict[str, list[str]] = defaultdict(list)
    room = _INDEX_BYTES
    for batch in np.split(nodes, range(1000, len(nodes), 1000)):
        ids = list(map(str, survey.result.labels[batch].tolist()))
        names = list(map(survey.name, batch.tolist()))
        room -= len(htmlsafe_json_dumps([names, [(new, []) for new in set(ids).difference(index)]]))
        if room < 0:
            break
        for community, name in zip(ids, names, strict=True):
            index[community].append(name)
    return list(index.items())


def _highest(values: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` highest positive values, highest first."""
    positive = np.flatnonzero(values > 0)
    return positive[np.argsort(-values[positive], kind="stable")[:count]]


def _nodes(survey: Survey, nodes: np.ndarray) -> list[Row]:
    """Each node's own community and the other that pulls it most, with their shares of its ties."""
    ties = survey.ties
    rows = []
    for node, other, pull in zip(nodes.tolist(), *ties.strongest_other(nodes), strict=True):
        strength = ties.strength[node]
        rows.append(
            {
                "name": survey.name(node),
                "confidence": survey.result.confidence[node],
                "own": (tag(survey, survey.ranks[node]), ties.inside[node] / strength if strength else None),
                "other": (tag(survey, other), pull / strength) if pull else None,
            }
        )
    return rows
