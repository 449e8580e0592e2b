"""Graphs from features: each node is linked to the nodes whose rows are nearest to its own."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import scipy.sparse as sp
from pydantic import BaseModel

from graphcomm.data.build import edge_view
from graphcomm.data.features import Features, as_features, dense, squared_lengths, unit_rows
from graphcomm.data.graph import MultiViewGraph, node_ids
from graphcomm.data.ids import canonical_order
from graphcomm.data.view import View
from graphcomm.errors import InputError
from graphcomm.guards.validation import Count, validated
from graphcomm.inputs.matrices import by_view, has_index
from graphcomm.kernels.neighbours import nearest_neighbours, usual_neighbours
from graphcomm.kernels.runtime import serial_libraries, threads

Metric = Literal["auto", "euclidean", "cosine"]

# The squared distance between orthogonal unit rows, less rounding.
_NOTHING_SHARED = 2 - 1e-9


class _Search(BaseModel):
    n_neighbours: Count | None
    metric: Metric
    n_jobs: int


def from_features(
    matrices: Any,
    nodes: Iterable[Hashable] | Mapping[str, Iterable[Hashable]] | None = None,
    *,
    n_neighbours: int | None = None,
    metric: Metric = "auto",
    n_jobs: int = -1,
) -> MultiViewGraph:
    """A graph from a row of numbers per node: embeddings, term counts, measurements or tensors.

    Each matrix becomes a view that links every node to its nearest neighbours, with weight 1 where two
    nodes choose each other and ½ where one does. The view also keeps the rows, for the methods that
    read them. Columns are taken in the units given, so standardise a table of mixed units first.

    Args:
        matrices: ``{name: matrix}``, a list of matrices, or one. Each is dense or sparse, may hold
            negative values, and may be a tensor of shape ``(n, d1, d2, ...)``.
        nodes: The id of each row, or ``{name: ids}`` where the views cover different nodes. By default
            a DataFrame's index, and otherwise the row's number.
        n_neighbours: By default 10, or √n for under 100 rows. More make the communities coarser.
        metric: "auto" is cosine for a matrix that is at least three quarters zeros, else Euclidean.
            Under cosine a row of zeros is left out of the view, with a warning.
        n_jobs: The number of threads for the search.

    >>> from_features({"size": [[1.0], [1.1], [7.0], [7.2]]}, nodes="abcd")
    <MultiViewGraph: 4 nodes, 5 edges, 1 views>
    """
    search = validated(_Search, {"n_neighbours": n_neighbours, "metric": metric, "n_jobs": n_jobs})
    named = by_view(matrices)
    ids = _ids_by_view(named, nodes)
    union = list(dict.fromkeys(node for view_ids in ids.values() for node in view_ids))
    graph = MultiViewGraph(union, {})
    for name, matrix in named.items():
        positions = np.fromiter(map(graph.positions.__getitem__, ids[name]), np.int32)
        graph.views[name] = feature_view(name, union, positions, matrix, **dict(search))
    unlinked = {name: len(ids[name]) - len(view.nodes) for name, view in graph.views.items()}
    return graph.with_notes(
        f"view {name!r}: {count:,} rows have nothing in common with another and were left out"
        for name, count in unlinked.items()
        if count
    )


def feature_view(
    name: str,
    nodes: Sequence[Hashable],
    positions: np.ndarray,
    matrix: Any,
    n_neighbours: int | None = None,
    metric: Metric = "auto",
    n_jobs: int = -1,
) -> View:
    """The view in which row i of ``matrix`` describes ``nodes[positions[i]]``. See `from_features`."""
    positions = np.asarray(positions, np.int32)
    rows = as_features(matrix, f"view {name!r}", lambda row: f"node {nodes[positions[row]]!r}")
    counts = sp.issparse(rows) and metric == "auto"
    # Equal rows are told apart by node id, which every adapter agrees on.
    used = canonical_order([nodes[position] for position in positions.tolist()])
    if cosine := counts or metric == "cosine":
        used = used[squared_lengths(rows)[used] > 0]
    with threads(n_jobs), serial_libraries():
        compared = unit_rows(rows[used]) if cosine else rows[used]
        found = nearest_neighbours(compared, n_neighbours or usual_neighbours(len(used)), unit=cosine)
    linked = found.distance < _NOTHING_SHARED if counts else np.ones(found.nearby.shape, np.bool_)
    source, target = positions[used][linked.nonzero()[0]], positions[used][found.nearby[linked]]
    view = edge_view(name, nodes, source, target)
    by_position = np.argsort(positions)
    kept = rows[by_position[np.searchsorted(positions, view.nodes, sorter=by_position)]]
    return View.of_edges(
        view.nodes, view.edges / 2, _shaped(unit_rows(kept) if metric == "cosine" else kept, matrix)
    )


def _shaped(rows: Features, matrix: Any) -> Features:
    """Give a tensor's rows their shape back: tensor distance needs it."""
    shape = np.shape(matrix[0]) if isinstance(matrix, list | tuple) else np.shape(matrix)[1:]
    return dense(rows).reshape(-1, *shape) if len(shape) > 1 else rows


def _ids_by_view(matrices: dict[str, Any], nodes: Any) -> dict[str, list[Hashable]]:
    n_rows = {name: _count_rows(name, matrix) for name, matrix in matrices.items()}
    if isinstance(nodes, Mapping):
        given = {str(name): ids for name, ids in nodes.items()}
        if given.keys() != matrices.keys():
            raise InputError(f"nodes lists the views {list(given)}, but the matrices are {list(matrices)}")
        return {name: node_ids(given[name], n) for name, n in n_rows.items()}
    if nodes is None and all(map(has_index, matrices.values())):
        return {name: node_ids(matrices[name].index, n) for name, n in n_rows.items()}
    if len(set(n_rows.values())) > 1:
        sizes = ", ".join(f"{name!r} has {n:,}" for name, n in n_rows.items())
        raise InputError(
            f"the views differ in their number of rows: {sizes}; give each a row per node, "
            "or say whose rows they are with nodes={view: ids}"
        )
    return dict.fromkeys(matrices, node_ids(nodes, next(iter(n_rows.values()))))


def _count_rows(name: str, matrix: Any) -> int:
    try:
        return int(matrix.shape[0] if sp.issparse(matrix) else len(matrix))
    except TypeError:
        raise InputError(
            f"view {name!r} must be a matrix with a row per node, got {type(matrix).__name__}"
        ) from None
