"""Graphs from adjacency matrices."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, ValuesView
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from graphcomm.data.build import both_ways, matrix_view
from graphcomm.data.graph import MultiViewGraph, node_ids, view_names
from graphcomm.data.weights import checked_weights, weight_gaps
from graphcomm.errors import InputError

# Entries this close, relative to their size, differ by rounding alone, even if computed in float32.
ROUNDING = 1e-5


def from_adjacency(matrices: Any, nodes: Iterable[Hashable] | None = None) -> MultiViewGraph:
    """A graph from square matrices of one shape, sparse or dense, a view each.

    A matrix that is symmetric up to rounding is taken as it is. Any other is read as directed
    edges, so that opposite entries add up, with a warning. The diagonal holds self-loops. A DataFrame's
    columns are matched to its rows by their ids.

    Args:
        matrices: ``{name: matrix}``, a list of matrices (named "0", "1", ...), or one matrix.
        nodes: The id of each row; by default a DataFrame's index, and otherwise the row's number.
    """
    named = adjacency_by_view(matrices)
    if frames := {name: matrix for name, matrix in named.items() if has_index(matrix)}:
        index = next(iter(frames.values())).index
        if by_index := nodes is None and len(frames) == len(named):
            nodes = node_ids(index, len(index))
        named |= {name: _lined_up(name, frame, index, by_index) for name, frame in frames.items()}
    square = {name: _as_square(name, matrix) for name, matrix in named.items()}
    if len({matrix.shape for matrix in square.values()}) > 1:
        shapes = ", ".join(f"{name!r} is {m.shape[0]} × {m.shape[1]}" for name, m in square.items())
        raise InputError(f"all matrices must have one shape, but {shapes}; give absent nodes a zero row")
    ids = node_ids(nodes, next(iter(square.values())).shape[0])
    views, notes = {}, []
    for name, matrix in square.items():
        weights = _weights(name, matrix, ids)
        if (symmetric := _symmetric(weights)) is None:
            notes.append(f"view {name!r}: the matrix is not symmetric, so opposite entries were added up")
        views[name] = matrix_view(both_ways(weights) if symmetric is None else symmetric)
    return MultiViewGraph(ids, views).with_notes(notes)


def by_view(matrices: Any) -> dict[str, Any]:
    """One matrix, a list of them or a mapping, as view name -> matrix."""
    if isinstance(matrices, Iterator | ValuesView):
        matrices = list(matrices)
    if isinstance(matrices, list | tuple) and all(map(_is_matrix, matrices[:1])):
        matrices = dict(enumerate(matrices))
    elif issparse(matrices) or not isinstance(matrices, Mapping):
        matrices = {"all": matrices}
    if not matrices:
        raise InputError("no views were given; pass at least one matrix")
    return dict(zip(view_names(matrices), matrices.values(), strict=True))


def adjacency_by_view(matrices: Any) -> dict[str, Any]:
    """As `by_view`, but an array of three dimensions is a stack of views, not one tensor."""
    return by_view(list(matrices) if isinstance(matrices, np.ndarray) and matrices.ndim == 3 else matrices)


def has_index(matrix: Any) -> bool:
    """Whether this is a pandas object, whose rows have ids."""
    return hasattr(matrix, "iloc")


def _is_matrix(value: Any) -> bool:
    """True for a matrix, and False for a row of one."""
    try:
        return issparse(value) or np.ndim(value) > 1
    except ValueError:
        return True  # A ragged one, which is refused later, by name.


def _lined_up(name: str, frame: Any, first: Any, by_index: bool) -> Any:
    """A DataFrame with its rows in the order of the `first` one's, and its columns in the order of its rows.

    Unless the nodes are named `by_index`, rows with other ids than the first's keep their places.
    """
    if frame.ndim != 2 or frame.shape != (len(first),) * 2:
        return frame
    places = np.arange(len(first))
    if (columns := _matched(frame.columns, frame.index)) is None:
        # An axis that only counts from 0 names nothing.
        if not any(list(axis) == places.tolist() for axis in frame.axes):
            raise InputError(
                f"view {name!r} has other ids on its columns than on its rows; give both the same ids, "
                "or pass .to_numpy() to match them by position"
            )
        columns = places
    if (rows := _matched(frame.index, first)) is None:
        if by_index:
            raise InputError(f"view {name!r} has other ids in its index than the first view; reindex it")
        rows = places
    return frame.iloc[rows, columns[rows]]


def _matched(labels: Any, wanted: Any) -> np.ndarray | None:
    """Where each of `wanted` is among `labels`, or None if they are not the same ids.

    A table that was read from a file has text for its header, whatever the type of its index.
    """
    import pandas as pd

    if labels.equals(wanted):
        return np.arange(len(wanted))
    for spelled in (lambda axis: axis, pd.to_numeric, lambda axis: axis.astype(str)):
        with suppress(ValueError, TypeError, pd.errors.InvalidIndexError):
            where = spelled(labels).get_indexer(spelled(wanted))
            if np.array_equal(np.sort(where), np.arange(len(wanted))):
                return where
    return None


def _as_square(name: str, matrix: Any) -> Any:
    try:
        matrix = matrix if issparse(matrix) else np.asarray(matrix)
    except ValueError:
        raise InputError(f"view {name!r}: the rows of its matrix differ in length") from None
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"view {name!r}: an adjacency matrix is square, but this one has shape {matrix.shape}; "
            "for a row of features per node, use from_features"
        )
    return matrix


def _weights(name: str, matrix: Any, nodes: list[Hashable]) -> csr_array:
    def describe(row: int, column: int) -> str:
        return f"the edge {nodes[row]!r} - {nodes[column]!r}"

    if not issparse(matrix):
        cells = matrix.ravel()
        if cells.dtype.kind == "O":
            cells = np.where(weight_gaps(cells), 0, cells)  # An empty cell is no edge.
        cells = checked_weights(cells, name, lambda cell: describe(*divmod(cell, len(nodes))))
        matrix = cells.reshape(matrix.shape)
    elif matrix.format != "csr":
        matrix = matrix.astype(np.result_type(matrix.dtype, np.float64))  # Small integers wrap when added.
    matrix = csr_array(matrix, copy=True)
    matrix.data = checked_weights(
        matrix.data,
        name,
        lambda entry: describe(
            int(np.searchsorted(matrix.indptr, entry, "right")) - 1, matrix.indices[entry]
        ),
    )
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return matrix


def _symmetric(matrix: csr_array) -> csr_array | None:
    """The matrix without its rounding errors, or None if it is not symmetric."""
    mirror = matrix.T.tocsr()
    same_entries = np.array_equal(matrix.indptr, mirror.indptr) and np.array_equal(
        matrix.indices, mirror.indices
    )
    if same_entries and np.array_equal(matrix.data, mirror.data):
        return matrix
    mean = (matrix + mirror) / 2
    # Next to the largest entry, a cancellation can also leave a speck on one side only.
    if (abs(matrix - mirror) - ROUNDING * mean).max() <= 1e-12 * matrix.max():
        return mean
    return None
