"""When a night is refused. A `limit` is the option `max_change`, and None or 1 allows anything."""

from graphcomm.data.changes import Changes
from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.result import Result
from graphcomm.errors import RefusedError
from graphcomm.neo4j.night import drift
from graphcomm.neo4j.night.handover import Handover

_IF_INTENDED = "nothing was written. If the change is intended, run once with max_change=1 (--max-change 1)"


def check_edges(graph: MultiViewGraph, last: Handover, limit: float | None) -> None:
    """Refuse a graph that has lost too many of the last run's edges."""
    if limit is None or limit >= 1 or last.edges is None:
        return
    gone = drift.share_gone(graph, last.edges, last.edge_sample)
    if gone > limit:
        raise RefusedError(
            f"at least {gone:.0%} of the last run's {last.edges:,} edges are gone (there are now "
            f"{graph.n_edges:,}), more than max_change={limit:g} allows; {_IF_INTENDED}"
        )


def check_converged(result: Result) -> None:
    if not result.converged:
        raise RefusedError(
            f"method {result.settings.get('method')!r} did not converge, so nothing was written; "
            "give it more iterations, or choose another method"
        )


def check_moves(changes: Changes, last: Handover, limit: float | None) -> None:
    # The moves of a run that was cut short were allowed, and finishing them is the repair.
    pending = last.moving_share if last.was_cut_short else 0.0
    if limit is not None and changes.moved_share > limit + pending:
        raise RefusedError(
            f"{changes.moved:,} of the {changes.labelled:,} labelled nodes ({changes.moved_share:.0%}) "
            f"would move, more than max_change={limit:g} allows; {_IF_INTENDED}"
        )
