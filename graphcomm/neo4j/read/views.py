"""From a view's dictionary to named views: which reader serves it, what they are called, what is refused."""

from dataclasses import replace
from typing import Any

import numpy as np

from graphcomm.data.build import split_rows
from graphcomm.data.weights import weight_gaps, weight_notes
from graphcomm.errors import InputError, unknown
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.read.links import read_memberships, read_relationships
from graphcomm.neo4j.read.properties import read_features, read_shared_values
from graphcomm.neo4j.read.rows import Links, NamedView, joined
from graphcomm.neo4j.read.source import Source
from graphcomm.neo4j.read.user_queries import check_where, columns_of, read_cypher
from graphcomm.neo4j.read.values import Only
from graphcomm.neo4j.selection import (
    EVERY,
    CypherView,
    FeatureView,
    Neighbour,
    RelationshipView,
    Selection,
    SharedNeighbourView,
    SharedValueView,
    ViewSpec,
)

_SCOPES = {
    RelationshipView: "(source)-[r]->(target)",
    SharedNeighbourView: "(n)-[r]-(via)",
    SharedValueView: "(n)",
    FeatureView: "(n)",
}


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
        return [read_features(source, spec, n_jobs)]
    found, is_split = _read_rows(source, spec)
    weighted = any(rows.weight is not None for rows in found)
    if getattr(spec, "time", None) and found:
        found, is_split = _in_steps(source, spec, found), True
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
        parts = by_value.pop(value)
        # Equal values may be spelt differently, as 2020 and 2020.0 are, and arrive in any order.
        name = f"{spec.name or ''}{min(str(rows.value) for rows in parts)}" if is_split else None
        name = name or spec.name or _own_name(spec)
        source.notes.extend(f"view {name!r}: {note}" for note in _weight_notes(parts))
        views.append(_built(source, spec, name, joined(parts, weighted)))
    return views


def require_edges(source: Source, spec: ViewSpec, views: list[NamedView]) -> None:
    """Refuse a requested view that has no edges: in a database, that is usually a typing mistake."""
    linked = [named for named in views if named.view.n_edges]
    for listed in spec.only or ():
        if not any(Only([listed]).admits(named.value) for named in linked):
            others = read_views(source, spec.model_copy(update={"only": None, "name": None}), 1)
            known = [named.name for named in others if named.view.n_edges]
            raise unknown(f"view with edges in {_own_name(spec)!r} for the `only` value", str(listed), known)
    if linked:
        return
    hint = "check its `where`" if spec.where else "check the label and the view"
    if isinstance(spec, RelationshipView):
        if not spec.where:
            hint = "if it leads to other nodes, name their label as `via` to link those that share one"
    elif _max_group_size(source, spec):
        hint += ", and `max_group_size`"
    name = spec.name or _own_name(spec)
    raise InputError(f"the view {name!r} has no edges between the selected {source.subject} nodes; {hint}")


def _read_rows(
    source: Source, spec: RelationshipView | SharedNeighbourView | SharedValueView | CypherView
) -> tuple[list[Links], bool]:
    if isinstance(spec, RelationshipView):
        return read_relationships(source, spec), spec.is_split
    if isinstance(spec, SharedNeighbourView):
        return read_memberships(source, spec), spec.is_split
    if isinstance(spec, SharedValueView):
        return read_shared_values(source, spec), False
    columns = columns_of(source.connection, spec, source.parameters(spec))
    return read_cypher(source, spec, columns), "view" in columns


def _in_steps(source: Source, spec: Any, parts: list[Links]) -> list[Links]:
    """The rows of each step. All times are cut at once, since what numbers mean depends on all of them."""
    from graphcomm.inputs.periods import cut

    times = np.concatenate([rows.time for rows in parts if rows.time is not None])
    steps, notes = cut(times, spec.every, _value_name(spec.time))
    source.notes.extend(f"view {_own_name(spec)!r}: {note}" for note in notes)
    whole = joined(parts, False)
    if any(rows.weight is not None for rows in parts):
        weights = [np.full(len(rows), None) if rows.weight is None else rows.weight for rows in parts]
        whole = replace(whole, weight=np.concatenate(weights))
    rows, only = split_rows(steps.codes.astype(np.int32) + 1, len(steps.categories) + 1)[1:], Only(spec.only)
    named = zip(steps.categories, rows, strict=True)
    return [replace(whole.take(own), value=step) for step, own in named if only.admits(step)]


def _weight_notes(parts: list[Links]) -> list[str]:
    if all(rows.weight is None for rows in parts):
        return []
    # A page without any weight has no column of them.
    weights = [np.full(len(rows), None) if rows.weight is None else rows.weight for rows in parts]
    gaps = [weight_gaps(part) if part.dtype == object else np.zeros(len(part), np.bool_) for part in weights]
    return weight_notes([(np.concatenate(weights), np.concatenate(gaps))], "rows")


def _max_group_size(source: Source, spec: ViewSpec) -> int | None:
    return getattr(spec, "max_group_size", None) or source.nodes.selection.max_group_size


def _built(source: Source, spec: ViewSpec, name: str, rows: Links) -> NamedView:
    keys, limit = source.nodes.keys, _max_group_size(source, spec)
    view = rows.view(name, keys, max_group_size=limit, notes=source.notes)
    return NamedView(
        name, view, lambda kept: rows.among(kept).view(name, keys, max_group_size=limit), rows.value
    )


def _own_name(spec: ViewSpec) -> str:
    if isinstance(spec, FeatureView):
        return spec.features
    if isinstance(spec, CypherView):
        return "cypher"
    if isinstance(spec, SharedValueView):
        return spec.group_by
    return _value_name(getattr(spec, "group_by", None) or ("all" if spec.type == EVERY else spec.type))


def _value_name(value: str | Neighbour) -> str:
    return value.label if isinstance(value, Neighbour) else value
