"""When a night is refused. A `limit` is the option `max_change`, and None or 1 allows anything."""

import json
from collections.abc import Callable, Collection
from typing import NoReturn

import numpy as np
from scipy.special import bdtrc

from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.ids import NO_ID
from graphcomm.data.result import Result
from graphcomm.errors import RefusedError
from graphcomm.neo4j.night import drift
from graphcomm.neo4j.night.handover import UNKNOWN, Handover
from graphcomm.neo4j.night.plan import Plan

# A few edges or communities come and go by chance. A count is past its limit only if this unlikely there.
CHANCE = 0.001
# A view with this share of all edges matters however few they are.
MAJOR_SHARE = 0.05
# A surge has at least so many edges, and in one view this share of all, so that young ones may grow fast.
SURGE_EDGES, SURGE_SHARE = 100, 0.2
# The part of `limit` by which the number of communities may fall. Growth does not lower that number, and
# mergers move few nodes: a false author on a quarter of DBLP's papers moves 6% of the authors.
COLLAPSE_PER_LIMIT = 1 / 3
# Among so few communities, growth can change the scale that is learned. The check on moves covers those.
COLLAPSE_COMMUNITIES = 12
# Options by which a user asks for another number of communities.
_SCALE = ("method", "n_communities", "resolution", "min_size", "max_size", "objective")
# What a record from before an option means.
_UNSET = {"objective": "modularity"}


def check_edges(graph: MultiViewGraph, last: Handover, limit: float | None) -> None:
    """Refuse a graph in which, overall or in one view, too many edges are gone or new."""
    if limit is None or limit >= 1 or last.edges is None:
        return
    finder = drift.PairFinder(graph)
    if (gone := finder.share_gone(last.edges, last.edge_sample)) > limit:
        _refuse(
            f"at least {gone:.0%} of the last run's {last.edges:,} edges are gone (there are now "
            f"{graph.n_edges:,})",
            limit,
        )
    _check_surge("the graph", last.edges, graph.n_edges, SURGE_EDGES, limit)
    check_views([name for name, view in graph.views.items() if view.n_edges], last, limit)
    samples = last.samples_by_view
    for name, before in last.edges_by_view.items():
        if before <= 0 or name not in graph.views:
            continue
        view, sample = graph.views[name], samples.get(name, [])
        missed = 1 - finder.linked(sample, [view]).mean() if sample else 0.0
        # The count misses edges that were replaced. A sample says no more than the edges that it drew on.
        for gone, evidence in [(1 - view.n_edges / before, before), (missed, min(len(sample), before))]:
            if _is_past(limit, gone, evidence, len(last.views)):
                _refuse(
                    f"{gone:.0%} of the {before:,} edges of the view {name!r} are gone (it now has "
                    f"{view.n_edges:,})",
                    limit,
                )
        least = max(SURGE_EDGES, SURGE_SHARE * last.edges)
        _check_surge(f"the view {name!r}", before, view.n_edges, least, limit)


def check_views(views: Collection[str], last: Handover, limit: float | None) -> None:
    """Refuse a night whose `views` lack one of the last run's, unless that had only a few edges."""
    if limit is None or limit >= 1:
        return
    for name, before in vanished(views, last).items():
        is_major = before == UNKNOWN or before > MAJOR_SHARE * (last.edges or 0)
        if is_major or _is_past(limit, 1.0, before, len(last.views)):
            _refuse(f"all edges of the view {name!r} are gone, and its ids would go too", limit)


def vanished(views: Collection[str], last: Handover) -> dict[str, int]:
    """The last run's views that had edges and are not among `views`, with their numbers of edges."""
    present = set(views)
    return {name: edges for name, edges in last.edges_by_view.items() if edges and name not in present}


def _check_surge(subject: str, before: int, now: int, least: float, limit: float) -> None:
    if now - before > max(least, limit * now):
        _refuse(
            f"{subject} has surged from {before:,} to {now:,} edges, so {1 - before / now:.0%} are new", limit
        )


def check_converged(result: Result) -> None:
    if not result.converged:
        raise RefusedError(
            f"method {result.settings.get('method')!r} did not converge, so nothing was written; "
            "give it more iterations, or choose another method"
        )


def check_moves(plan: Plan, moved: int, last: Handover, limit: float | None) -> None:
    """Refuse to take their id from too many nodes, whether they get another or none."""
    # The moves of a run that was cut short were allowed, and finishing them is the repair.
    pending = last.moving_share if last.was_cut_short else 0.0
    if limit is not None and (share := plan.share_changed(moved)) > limit + pending:
        fates = [f"{moved:,} would move"] if moved else []
        if plan.unlabelled:
            fates.append(f"{plan.unlabelled:,} are outside the selection and would be cleared")
        _refuse(f"of the {plan.labelled:,} labelled nodes, {' and '.join(fates)} ({share:.0%})", limit)


def check_collapse(result: Result, earlier_ids: np.ndarray, last: Handover, limit: float | None) -> None:
    """Refuse far fewer communities than the result's nodes were in. Single nodes count as none.

    Their plain number falls when small ones end, and their effective number when a giant one forms.
    """
    # Half-written ids are those of two partitions.
    if limit is None or limit >= 1 or _asks_for_another_scale(result, last) or last.was_cut_short:
        return
    sizes = [np.unique(ids[ids != NO_ID], return_counts=True)[1] for ids in (earlier_ids, result.labels)]
    sizes = [each[each > 1] for each in sizes]
    counts = {
        "communities of two or more nodes": list(map(len, sizes)),
        "effective number of communities": [int(each.sum() ** 2 // max(each @ each, 1)) for each in sizes],
    }
    for what, (before, now) in counts.items():
        if before - now > COLLAPSE_COMMUNITIES and _is_past(
            COLLAPSE_PER_LIMIT * limit, 1 - now / before, before
        ):
            _refuse(f"the {what} would collapse from {before:,} to {now:,}", limit)


def _asks_for_another_scale(result: Result, last: Handover) -> bool:
    before, now = _UNSET | json.loads(last.settings), _UNSET | result.settings
    return any(before.get(name) != now.get(name) for name in _SCALE)


def check_structure(
    result: Result, has_structure: Callable[[], bool], last: Handover, limit: float | None
) -> None:
    """Refuse a graph that has lost its community structure.

    The test for structure can go either way on a graph at its threshold, so the modularity must have fallen
    too: by three standard errors of the share of edges inside communities. Only then is the test needed.
    """
    if limit is None or limit >= 1 or last.has_structure is False or last.modularity is None:
        return
    by_chance = result.modularity
    if last.has_structure is None:
        if not (result.graph and last.edges and last.nodes) or _asks_for_another_scale(result, last):
            return
        # The last graph was not tested. If tonight's has no structure, its modularity is what chance gives,
        # and that falls no faster than the mean degree rises.
        by_chance *= max(1, result.graph.n_edges / len(result.nodes) / (last.edges / last.nodes))
    if last.modularity - by_chance > 3 * 0.5 / np.sqrt(last.edges or np.inf) and not has_structure():
        _refuse(
            "the last run's graph had community structure and this one has none: the modularity fell from "
            f"{last.modularity:.2f} to {result.modularity:.2f}",
            limit,
        )


def _is_past(limit: float, share: float, count: int, n_tests: int = 1) -> bool:
    """Whether this `share` of `count` things is above `limit`, beyond chance in so many binomial tests."""
    return share > limit and bdtrc(round(share * count) - 1, count, limit) < CHANCE / n_tests


def _refuse(change: str, limit: float) -> NoReturn:
    raise RefusedError(
        f"{change}, more than max_change={limit:g} allows; nothing was written. "
        "If the change is intended, run once with max_change=1 (--max-change 1)"
    )
