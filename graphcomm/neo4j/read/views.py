"""From a view's dictionary to named views: which reader serves it, what they are called, what is refused."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphcomm.data.view import View
from graphcomm.errors import InputError, unknown
from graphcomm.guards import memory
from graphcomm.neo4j.catalog import node
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.nodes import objects, property_of, seek_nodes
from graphcomm.neo4j.read.links import read_memberships, read_relationships
from graphcomm.neo4j.read.rows import Links, joined
from graphcomm.neo4j.read.source import Source
from graphcomm.neo4j.read.user_queries import check_where, columns_of, read_cypher
from graphcomm.neo4j.selection import (
    CypherView,
    FeatureView,
    Neighbour,
    RelationshipView,
    Selection,
    SharedNeighbourView,
    ViewSpec,
)

_SCOPES = {
    RelationshipView: "(source)-[r]->(target)",
    SharedNeighbourView: "(n)-[r]-(via)",
    FeatureView: "(n)",
}


@dataclass(frozen=True)
class NamedView:
    """A view, and the means to build it again from only the nodes marked in a mask."""

    name: str
    view: View
    among: Callable[[np.ndarray], View]


def check_user_cypher(connection: Connection, selection: Selection) -> None:
    """Refuse, before anything is read, a ``where`` or a Cypher view that is faulty or can write."""
    if selection.where:
        check_where(connection, selection.where, "(n)", selection.parameters)
    for spec in selection.views or ():
        parameters = selection.parameters | spec.parameters
        if isinstance(spec, CypherView):
            columns_of(connection, spec, parameters)
        elif spec.where:
            check_where(connection, spec.where, _SCOPES[type(spec)], parameters)


def read_views(source: Source, spec: ViewSpec, n_jobs: int) -> list[NamedView]:
    """The one view that `spec` describes, or its several if it is split."""
    if isinstance(spec, FeatureView):
        return [_feature_view(source, spec, n_jobs)]
    found, is_split = _read_rows(source, spec)
    weighted = any(rows.weight is not None for rows in found)
    by_value: dict[Any, list[Links]] = {}
    for rows in found:
        by_value.setdefault(rows.value, []).append(rows)
    if is_split and (unnamed := by_value.pop(None, None)):
        source.notes.append(
            f"{sum(map(len, unnamed)):,} rows of {_own_name(spec)!r} have no "
            f"{_value_name(getattr(spec, 'split_by', 'view'))!r} and were left out"
        )
    views = []
    for value in sorted(by_value, key=str):
        name = f"{spec.name or ''}{value}" if is_split else spec.name or _own_name(spec)
        views.append(_built(source, name, joined(by_value.pop(value), weighted)))
    return views


def require_edges(source: Source, spec: ViewSpec, views: list[NamedView]) -> None:
    """Refuse a requested view that has no edges: in a database, that is usually a typing mistake."""
    linked = {named.name.removeprefix(spec.name or "") for named in views if named.view.n_edges}
    texts = {str(value) for value in spec.only or ()}
    for missing in sorted(texts - linked):
        others = read_views(source, spec.model_copy(update={"only": None, "name": None}), 1)
        known = [named.name for named in others if named.view.n_edges]
        raise unknown(f"view with edges in {_own_name(spec)!r} for the `only` value", missing, known)
    if linked:
        return
    hint = "check its `where`" if spec.where else "check the label and the view"
    if isinstance(spec, RelationshipView) and not spec.where:
        hint = "if it leads to other nodes, name their label as `via` to link those that share one"
    name = spec.name or _own_name(spec)
    raise InputError(f"the view {name!r} has no edges between the selected {source.label!r} nodes; {hint}")


def _read_rows(
    source: Source, spec: RelationshipView | SharedNeighbourView | CypherView
) -> tuple[list[Links], bool]:
    if isinstance(spec, RelationshipView):
        return read_relationships(source, spec), spec.is_split
    if isinstance(spec, SharedNeighbourView):
        return read_memberships(source, spec), spec.is_split
    columns = columns_of(source.connection, spec, source.parameters(spec))
    return read_cypher(source, spec, columns), "view" in columns


def _built(source: Source, name: str, rows: Links) -> NamedView:
    keys = source.nodes.keys
    return NamedView(name, rows.view(name, keys), lambda kept: rows.among(kept).view(name, keys))


def _own_name(spec: ViewSpec) -> str:
    if isinstance(spec, FeatureView):
        return spec.features
    if isinstance(spec, CypherView):
        return "cypher"
    return _value_name(getattr(spec, "group_by", None) or spec.type)


def _value_name(value: str | Neighbour) -> str:
    return value.label if isinstance(value, Neighbour) else value


def _feature_view(source: Source, spec: FeatureView, n_jobs: int) -> NamedView:
    from graphcomm.inputs.features import feature_view

    name, nodes = spec.name or spec.features, source.nodes
    width = _numbers(source.catalog.require_property(spec.features, node(source.label))).size
    # The rows are held as they arrive, as a matrix, and scaled.
    memory.require(3 * 8 * width * len(nodes.keys), f"the view {name!r}")

    def take(positions: np.ndarray, columns: list[list[Any]]) -> tuple[np.ndarray, np.ndarray, int]:
        has_value = np.array([value is not None for value in columns[0]], np.bool_)
        rows = [_numbers(value) for value in columns[0] if value is not None]
        return positions[has_value], objects(rows), len(positions) - len(rows)

    expressions = [property_of(spec.features)]
    pages = seek_nodes(source.pager, nodes, expressions, take, width, spec.where, source.parameters(spec))
    positions, rows = (np.concatenate([page[column] for page in pages]) for column in (0, 1))
    if without := sum(page[2] for page in pages):
        source.notes.append(f"{without:,} nodes have no {spec.features!r} and are not in the view {name!r}")
    for position, row in zip(positions, rows, strict=True):
        if not row.size or row.size != rows[0].size:
            raise InputError(
                f"view {name!r}: {spec.features!r} must be a list of numbers, of one length on all nodes; "
                f"node {nodes.keys[position]!r} has {row.size} numbers"
                + (f" and node {nodes.keys[positions[0]]!r} has {rows[0].size}" if row.size else "")
            )
    matrix = np.stack(list(rows)) if len(rows) else np.empty((0, 1))

    def among(kept: np.ndarray) -> View:
        used = kept[positions]
        if used.sum() < 2:
            return Links(positions[:0], positions[:0], None, False).view(name, nodes.keys)
        return feature_view(
            name, nodes.keys, positions[used], matrix[used], spec.n_neighbours, spec.metric, n_jobs
        )

    return NamedView(name, among(np.ones(len(nodes.keys), np.bool_)), among)


def _numbers(value: Any) -> np.ndarray:
    """A list or a VECTOR as an array, which is empty if it is anything else."""
    numbers = np.asarray(value.to_numpy() if hasattr(value, "to_numpy") else value)
    return numbers.astype(np.float64) if numbers.ndim == 1 and numbers.dtype.kind in "biuf" else np.empty(0)
