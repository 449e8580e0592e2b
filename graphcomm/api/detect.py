"""`detect`."""

from collections.abc import Iterable, Mapping
from typing import Any

from graphcomm.api.communities import Communities
from graphcomm.data.graph import MultiViewGraph, require_graph
from graphcomm.detection.options import DetectOptions
from graphcomm.detection.run import run_detection


def detect(
    graph: MultiViewGraph,
    method: str = "comlsc",
    n_communities: int | Mapping[str, int] | None = None,
    resolution: float | str = "auto",
    view_weights: Mapping[str, float] | str = "auto",
    min_size: int = 1,
    must_link: Iterable[tuple[Any, Any]] = (),
    cannot_link: Iterable[tuple[Any, Any]] = (),
    previous: Any = None,
    seed: int = 0,
    n_jobs: int = -1,
    *,
    max_size: int | None = None,
    objective: str = "modularity",
    steps: bool | str | Iterable[Any] | None = None,
    warm_start: bool = True,
    **method_options: Any,
) -> Communities:
    """Find the communities of a graph: a consensus over its views, and a partition of each view.

    The same ids, weights and options give the same labels, in any order and on any number of threads.

    Args:
        graph: From a ``from_*`` function or `read`.
        method: "comlsc", "leiden" (the consensus only, and the fastest), "spectral", "cecwoc", "fwnmf"
            or "tensor_ap".
        n_communities: Exactly this many, besides the nodes that have no edge. "comlsc" also takes
            ``{view: count}``.
        resolution: Higher gives smaller communities, and 1 is plain modularity. "auto" learns it.
        view_weights: "auto" learns how far to trust each view, whatever its unit. "equal" adds the views
            as they are. ``{view: factor}`` multiplies their weights, by 1 where a view is not named.
        min_size: The nodes of smaller communities are labelled -1.
        max_size: No community of `labels` is larger. The larger ones remain in the tree, as parents.
        objective: "cpm" finds small dense groups. `resolution` is then their least weight per pair.
        steps: The views that are steps in time, in order. True takes all views, and a pattern such as "20*"
            those that match, by their values as numbers or dates. Their `view_labels` share one set of ids.
        must_link, cannot_link: Pairs of nodes that must, or must not, share a community.
        previous: An earlier result, or a mapping of node to id. Its ids are carried over.
        warm_start: Whether the search also starts from `previous`, which keeps more nodes where they were.
        seed: Decides every random choice.
        n_jobs: The number of threads; -1 for all cores.
        **method_options: The method's own, such as ``borrow=False`` for co-MLSC's plain loop.

    >>> from graphcomm.synthetic import planted_views
    >>> result = detect(planted_views(2000, mixing=[0.2, 0.3, 1.0]).graph)
    >>> round(result.view_weights["v2"], 2)  # the view that is noise
    0.0
    """
    require_graph(graph)
    options = DetectOptions.parse(
        method_options
        | {
            "method": method,
            "n_communities": n_communities,
            "resolution": resolution,
            "view_weights": view_weights,
            "min_size": min_size,
            "max_size": max_size,
            "objective": objective,
            "steps": steps,
            "must_link": must_link,
            "cannot_link": cannot_link,
            "warm_start": warm_start,
            "seed": seed,
            "n_jobs": n_jobs,
        }
    )
    previous = previous.with_tree() if isinstance(previous, Communities) else previous
    return Communities.of(run_detection(graph, options, previous))
