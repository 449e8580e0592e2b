"""A result as columns with a row per node, which `to_frame` and the output files share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csc_array

from graphcomm.data.properties import MAX_DEFAULT_VIEWS, Column, PropertyNames
from graphcomm.data.result import Result, ViewPart

if TYPE_CHECKING:
    import pandas as pd

NAMES = PropertyNames("community")
SCORES = ("confidence", "modularity")
LEVEL_PREFIX = "community_level_"
_MAX_DENSE_CELLS = 10_000_000


def node_columns(
    result: Result, write_scores: bool, levels: Iterable[np.ndarray], names: list[str | None] | None = None
) -> dict[str, Any]:
    """All columns but the nodes' ids and those of the views."""
    scores = dict(zip(SCORES, (result.confidence, result.community_modularity), strict=True))
    return {
        "community": result.labels,
        **(scores if write_scores else {}),
        **({"name": names} if names else {}),
        **{f"{LEVEL_PREFIX}{number}": level for number, level in enumerate(levels)},
    }


def overlap_column(result: Result) -> dict[str, np.ndarray]:
    """For every node, the list of its further communities."""
    lists, further = (
        np.fromiter(([] for _ in result.nodes), object),
        Column.of_lists(*result.cover.further[:2]),
    )
    lists[further.nodes] = further.values
    return {NAMES.also: lists}


def display_names(result: Result) -> list[str | None]:
    """Each node's display name, or None."""
    return list(map((result.graph.names if result.graph else {}).get, result.nodes))


def node_frame(result: Result, columns: dict[str, Any], write_views: Iterable[str] | None) -> "pd.DataFrame":
    """The nodes, `columns`, and the ids in the chosen views."""
    import pandas as pd

    n_nodes, parts = len(result.nodes), result.view_labels.parts
    views = list(parts) if write_views is None else NAMES.chosen_views(parts, write_views)
    is_large = len(views) > MAX_DEFAULT_VIEWS and len(views) * n_nodes > _MAX_DENSE_CELLS
    of_views = {
        NAMES.of_view(view): _sparse(parts[view], n_nodes) if is_large else result.view_labels[view]
        for view in views
    }
    return pd.DataFrame({"node": _node_ids(result), **columns, **of_views})


def membership_frame(result: Result) -> "pd.DataFrame":
    nodes, communities, shares = result.cover
    frame = _node_ids(result).iloc[nodes].reset_index(drop=True).to_frame("node")
    return frame.assign(community=communities, share=shares)


def _node_ids(result: Result) -> "pd.Series":
    import pandas as pd

    return pd.Series(result.nodes, dtype=None if set(map(type, result.nodes)) in ({int}, {str}) else object)


def _sparse(part: ViewPart, n_nodes: int) -> Any:
    """A column that stores only the nodes in the view. A sparse matrix is 0 elsewhere, and a label -1."""
    from pandas.arrays import SparseArray

    shifted = csc_array((part.labels.astype(np.int64) + 1, part.nodes, [0, len(part.nodes)]), (n_nodes, 1))
    return SparseArray.from_spmatrix(shifted.sorted_indices()) - 1
