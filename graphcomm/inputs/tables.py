"""Graphs from tables of edges or of memberships."""

from collections.abc import Callable, Hashable, Iterable, Set
from functools import partial
from itertools import zip_longest
from numbers import Real
from typing import Any, cast

import numpy as np
import pandas as pd

from graphcomm.data.build import edge_view, group_view, split_rows
from graphcomm.data.graph import MultiViewGraph, listed_ids, view_names
from graphcomm.data.ids import canonical_order, has_gap, inverse, is_gap
from graphcomm.data.view import View
from graphcomm.data.weights import weight_gaps, weight_notes
from graphcomm.errors import InputError, unknown
from graphcomm.inputs.periods import added_up, cut


def from_edges(
    table: Any,
    source: Hashable = "source",
    target: Hashable = "target",
    view: Hashable | None = "view",
    weight: Hashable | None = "weight",
    *,
    nodes: Iterable[Hashable] | None = None,
    name: str = "all",
    time: Hashable | None = None,
    every: str | float | None = None,
) -> MultiViewGraph:
    """A graph from a table with a row per edge.

    Direction is ignored and parallel edges add up. Rows without a view are left out, with a warning.
    Empty text is a missing value, as None is.

    Args:
        table: A DataFrame, an Arrow table, a mapping of columns, or a list of records.
        source, target: The columns that hold an edge's ends.
        view: The column that names the view. The default may be absent, and None ignores it.
        weight: The column of weights, likewise. A missing one is 1; NaN is an error.
        nodes: Ids to include even if no edge mentions them.
        name: The name of the one view that a table without a view column gives.
        time, every: Make a view for each step of time instead: the column of timestamps ("time" by default),
            and the length of a step, as a pandas period such as "1D" or as a number.
    """
    frame = _as_frame(table, (source, target, view, weight, time))
    ids, (sources, targets) = _positions([_column(frame, source), _column(frame, target)], nodes)
    views = _view_rows(frame, view, time, every, str(name))
    return _split(frame, ids, edge_view, sources, targets, weight, *views)


def from_affiliations(
    table: Any,
    node: Hashable = "node",
    group: Hashable = "group",
    view: Hashable | None = "view",
    weight: Hashable | None = "weight",
    *,
    nodes: Iterable[Hashable] | None = None,
    name: str | None = None,
    max_group_size: int | None = None,
    time: Hashable | None = None,
    every: str | float | None = None,
) -> MultiViewGraph:
    """A graph from a table with a row per membership, such as an author of a paper.

    A group of s distinct members links each pair by 1/(s-1). The pairs of a large group are never
    listed, so memory follows the rows. Rows without a group or a view are left out, with a warning; their
    nodes stay.

    Args:
        table: A DataFrame, an Arrow table, a mapping of columns, or a list of records.
        node, group: The columns that hold the member and what it belongs to.
        view: The column that names the view. The default may be absent, and None ignores it.
        weight: The column that says how strongly a node belongs, likewise. With it, repeated rows add up.
        nodes: Ids to include even if no row mentions them.
        name: The name of the one view that a table without a view column gives; by default `group`.
        max_group_size: Leave out groups of more members, such as all who gave one company's address.
        time, every: Make a view for each step of time instead, as in `from_edges`.
    """
    frame = _as_frame(table, (node, group, view, weight, time))
    ids, (members,) = _positions([_column(frame, node)], nodes)
    groups, values = _codes(_column(frame, group), complete=False)
    large: list[str] = []
    build = partial(
        group_view, max_group_size=max_group_size, notes=large, describe=lambda code: repr(values[code])
    )
    views = _view_rows(frame, view, time, every, str(name or group))
    graph = _split(frame, ids, build, members, groups, weight, *views).with_notes(large)
    without = np.count_nonzero(groups < 0)
    return graph.with_notes([f"{without:,} rows have no {group!r} and were left out"] if without else [])


def _as_frame(table: Any, columns: tuple[Hashable, ...]) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, np.ndarray) and table.dtype.names:
        return pd.DataFrame(table)
    if hasattr(table, "__arrow_c_stream__"):
        import pyarrow as pa

        return pa.table(table).to_pandas(types_mapper=pd.ArrowDtype)
    try:
        # NetworkX's ``G.edges`` has items, but is a set of rows.
        by_column = (
            table if hasattr(table, "items") and not isinstance(table, Set) else _transposed(table, columns)
        )
        # Left to infer, pandas would turn the id 1 beside 2.5 into 1.0, and None into NaN.
        return pd.DataFrame({key: _as_given(values) for key, values in by_column.items()}, copy=False)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(
            f"expected a DataFrame, equally long columns or a list of records, got {type(table).__name__} "
            f"({error}); for a file, use read"
        ) from None


def _transposed(table: Any, columns: tuple[Hashable, ...]) -> dict[Hashable, Any]:
    """Records as columns. Plain rows hold those of `columns` that are not None, in that order."""
    rows = table.tolist() if isinstance(table, np.ndarray) else table
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in rows]
    named = [column for column in columns if column is not None]
    if not rows:
        return {column: [] for column in named}
    if isinstance(rows[0], str):
        raise TypeError("this is text")
    if hasattr(rows[0], "keys"):
        keys = dict.fromkeys(key for row in rows for key in row.keys())  # noqa: SIM118 (records iterate values)
        return {key: [row.get(key) for row in rows] for key in keys}
    values = list(zip_longest(*rows))
    if columns[-1] is not None and 2 < len(values) < len(named):  # The time is the last of each row.
        if len(values) > 3 and named[2:4] == ["view", "weight"]:
            raise InputError(
                "the third value of each row may be a weight or a view; pass view=None or weight=None"
            )
        named = [*named[: len(values) - 1], columns[-1]]
    if len(values) == 3 and named[2:] == ["view", "weight"] and any(isinstance(x, Real) for x in values[2]):
        raise InputError(
            "the third value of each row may be a weight or a view; "
            "pass view=None if it is a weight, or weight=None if it is a view"
        )
    return dict(zip(named, values, strict=False))


def _as_given(values: Any) -> Any:
    return np.fromiter(values, object, len(values)) if isinstance(values, list | tuple) else values


def _column(frame: pd.DataFrame, column: Hashable) -> pd.Series:
    if not isinstance(column, Hashable) or column not in frame.columns:
        raise unknown("column", column, frame.columns)
    if isinstance(values := frame[column], pd.DataFrame):
        raise InputError(f"the table has several columns named {column!r}; rename all but one")
    return values


def _optional(frame: pd.DataFrame, column: Hashable | None, default: str) -> pd.Series | None:
    """A column that may be absent under its default name, but not under one that the caller chose."""
    return None if column is None or (column == default and column not in frame) else _column(frame, column)


def _codes(values: pd.Series, *, complete: bool = True) -> tuple[np.ndarray, list[Hashable]]:
    """Each row's position among the column's distinct values, and those values. A gap is -1."""
    try:
        codes, distinct = values.factorize()
    except (TypeError, NotImplementedError) as error:
        raise InputError(f"column {values.name!r} must hold numbers, strings or tuples: {error}") from None
    values_seen = distinct.tolist()
    if distinct.dtype.kind not in "biuf" and has_gap(values_seen):
        kept = ~np.fromiter(map(is_gap, values_seen), np.bool_, len(values_seen))
        codes = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[codes]
        values_seen = distinct[kept].tolist()
    if complete and len(gaps := np.flatnonzero(codes < 0)):
        raise InputError(
            f"column {values.name!r} has no value in {len(gaps):,} rows "
            f"(first: row {values.index[gaps[0]]}); fill or drop them"
        )
    return codes, values_seen


def _positions(
    columns: list[pd.Series], extra: Iterable[Hashable] | None
) -> tuple[list[Hashable], list[np.ndarray]]:
    """All ids in canonical order, and each column as positions among them."""
    coded = [_codes(column) for column in columns]
    seen: list[Hashable] = [node for _, distinct in coded for node in distinct]
    seen += [] if extra is None else listed_ids(extra)
    codes, ids = pd.factorize(np.fromiter(seen, object, len(seen)))
    order = canonical_order(ids.tolist())
    per_column = np.split(inverse(order)[codes], np.cumsum([len(distinct) for _, distinct in coded]))
    return ids[order].tolist(), [where[rows] for where, (rows, _) in zip(per_column, coded, strict=False)]


def _weights(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The weights, and which of them are missing. A NaN stays, to be refused."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return column.to_numpy(), np.zeros(len(column), np.bool_)
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float64, na_value=1.0), column.isna().to_numpy()
    values = column.to_numpy(object)
    return values, weight_gaps(values)


def _rows_by_view(views: pd.Series) -> dict[str, np.ndarray]:
    """The rows of each view, in the order of the views' names."""
    codes, values = _codes(views, complete=False)
    unnamed, *rows = split_rows(codes + 1, len(values) + 1)
    if len(unnamed) and not values:
        raise InputError(f"column {views.name!r} is empty; fill it, or pass view=None for a single view")
    if len(unnamed) and all(isinstance(value, float) and value.is_integer() for value in values):
        values = [int(cast(float, value)) for value in values]  # A gap has made pandas read 2019 as 2019.0.
    return dict(sorted(zip(view_names(values), rows, strict=True)))


def _view_rows(
    frame: pd.DataFrame, view: Hashable | None, time: Hashable | None, every: str | float | None, name: str
) -> tuple[dict[str, Any], list[str]]:
    """The rows of each view, and notes on those that are in none."""
    views = _optional(frame, view, "view")
    if time is not None or every is not None:
        times = _column(frame, "time" if time is None else time)
        steps, notes = cut(times, every, times.name)
        rows = split_rows(steps.codes.astype(np.int32) + 1, len(steps.categories) + 1)[1:]
        return dict(zip(steps.categories, rows, strict=True)), notes + (
            [] if views is None else added_up(views)
        )
    if views is None:
        return {name: slice(None)}, []
    parts = _rows_by_view(views)
    unnamed = len(frame) - sum(map(len, parts.values()))
    return parts, [f"{unnamed:,} rows have no {view!r} and were left out"] if unnamed else []


def _split(
    frame: pd.DataFrame,
    ids: list[Hashable],
    build: Callable[..., View],
    first: np.ndarray,
    second: np.ndarray,
    weight: Hashable | None,
    parts: dict[str, Any],
    notes: list[str],
) -> MultiViewGraph:
    """Build each view from its rows. A row whose `second` is -1 is left out."""
    if second.min(initial=0) < 0:
        numbers = np.arange(len(frame))
        parts = {name: numbers[rows][second[rows] >= 0] for name, rows in parts.items()}
    weights, gaps = (
        (None, None) if (column := _optional(frame, weight, "weight")) is None else _weights(column)
    )
    built = {
        name: build(name, ids, first[rows], second[rows], None if weights is None else weights[rows])
        for name, rows in parts.items()
    }
    if weights is not None and gaps is not None:
        notes += weight_notes(((weights[rows], gaps[rows]) for rows in parts.values()), "rows")
    return MultiViewGraph(ids, built).with_notes(notes)
