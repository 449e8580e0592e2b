"""Views of what the selected nodes hold themselves: a shared value, or a list of numbers."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from graphcomm.data.ids import is_gap
from graphcomm.data.view import View
from graphcomm.errors import InputError
from graphcomm.guards import memory
from graphcomm.neo4j.catalog import node
from graphcomm.neo4j.nodes import objects, property_of, seek_nodes
from graphcomm.neo4j.read.rows import Links, NamedView
from graphcomm.neo4j.read.source import Source
from graphcomm.neo4j.read.values import as_value, coded
from graphcomm.neo4j.selection import FeatureView, SharedValueView


def read_shared_values(source: Source, spec: SharedValueView) -> list[Links]:
    """A group for each value of the property."""
    source.catalog.require_property(spec.group_by, node(*source.labels))
    positions, values = _held(source, spec, spec.group_by, as_value, 1)
    source.tally(spec, len(positions))
    groups: dict[Hashable, int] = {}
    return [Links(positions, coded(values, groups), None, True, groups=groups)]


def read_features(source: Source, spec: FeatureView, n_jobs: int) -> NamedView:
    """Each node's nearest neighbours."""
    from graphcomm.inputs.features import feature_view

    name, nodes = spec.name or spec.features, source.nodes
    width = _numbers(source.catalog.require_property(spec.features, node(*source.labels))).size
    # The rows are held as they arrive, as a matrix, and scaled.
    memory.require(3 * 8 * width * len(nodes.keys), f"the view {name!r}")

    def convert(value: Any) -> np.ndarray | None:
        return None if isinstance(value, str | None) and is_gap(value) else _numbers(value)

    positions, rows = _held(source, spec, spec.features, convert, width)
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


def _held(
    source: Source,
    spec: FeatureView | SharedValueView,
    property: str,
    convert: Callable[[Any], Any],
    width: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the nodes that have a value once it is converted, and those values."""

    def take(positions: np.ndarray, columns: list[list[Any]]) -> tuple[np.ndarray, np.ndarray]:
        return positions, objects([convert(value) for value in columns[0]])

    expressions, parameters = [property_of(property)], source.parameters(spec)
    pages = seek_nodes(source.pager, source.nodes, expressions, take, width, spec.where, parameters)
    positions, values = map(np.concatenate, zip(*pages, strict=True))
    has_value = np.array([value is not None for value in values], np.bool_)
    if without := len(values) - int(has_value.sum()):
        name = spec.name or property
        source.notes.append(f"{without:,} nodes have no {property!r} and are not in the view {name!r}")
    return positions[has_value], values[has_value]


def _numbers(value: Any) -> np.ndarray:
    """A list or a VECTOR as an array, which is empty if it is anything else."""
    numbers = np.asarray(value.to_numpy() if hasattr(value, "to_numpy") else value)
    return numbers.astype(np.float64) if numbers.ndim == 1 and numbers.dtype.kind in "biuf" else np.empty(0)
