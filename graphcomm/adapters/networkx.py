"""Graphs from NetworkX, and results back to it as node attributes."""

import json
import logging
from collections.abc import Hashable, Iterable, Mapping
from itertools import chain, compress, count
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from graphcomm.errors import InputError, RefusedError, unknown
from graphcomm.model.build import edge_view, split_rows
from graphcomm.model.graph import MultiViewGraph, view_names
from graphcomm.model.properties import Column, PropertyNames, node_properties, protect_foreign, run_totals
from graphcomm.model.result import Communities

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1

Graphs = nx.Graph | Mapping[Any, nx.Graph]


class _Edges(NamedTuple):
    """Each edge once: the positions of its ends, and its attributes."""

    source: np.ndarray
    target: np.ndarray
    attributes: list[dict[Hashable, Any]]


def from_networkx(
    G: Graphs,
    view: Hashable | None = "view",
    weight: Hashable | None = "weight",
    *,
    display: Hashable | None = "name",
    name: str = "all",
) -> MultiViewGraph:
    """A graph from a NetworkX graph whose edges name their view, or from a dict of graphs, one per view.

    Direction is ignored, and parallel or opposite edges add up. Nodes keep their order. Edges without a
    view are left out, and counted in the graph's `notes`.

    Args:
        G: A graph of any NetworkX class, or a mapping of view name to such a graph.
        view: The edge attribute that names the view. The default may be absent, and None ignores it.
        weight: The edge attribute of weights, likewise. An edge without it weighs 1.
        display: The node attribute that reports show in place of the id, likewise.
        name: The name of the one view that a graph without a view attribute gives.
    """
    graphs = _by_name(G, name)
    if not isinstance(G, nx.Graph) and view not in (None, "view"):
        raise InputError(f"a dict of graphs is one view per graph, so view={view!r} has no use; drop it")
    positions = dict(zip(dict.fromkeys(chain.from_iterable(graphs.values())), count()))
    nodes = list(positions)
    edges = {key: _edges_of(graph, positions) for key, graph in graphs.items()}
    weight = _if_found("edge", weight, "weight", [part.attributes for part in edges.values()])
    names = _display_names(graphs.values(), display)

    if isinstance(G, nx.Graph) and _if_found("edge", view, "view", [edges[name].attributes]) is not None:
        source, target, attributes = edges[name]
        unnamed, rows_by_view = _rows_by_view(attributes, view)
        weights = _weights(attributes, weight)
        views = {
            key: edge_view(key, nodes, source[rows], target[rows], None if weights is None else weights[rows])
            for key, rows in rows_by_view.items()
        }
        notes = (f"{unnamed:,} edges have no {view!r} and were left out",) if unnamed else ()
        return MultiViewGraph(nodes, views, names, notes)
    views = {
        key: edge_view(key, nodes, source, target, _weights(attributes, weight))
        for key, (source, target, attributes) in edges.items()
    }
    return MultiViewGraph(nodes, views, names)


def _by_name(G: Graphs, name: str) -> dict[str, nx.Graph]:
    if isinstance(G, nx.Graph):
        return {name: G}
    if not isinstance(G, Mapping) or not G:
        got = "an empty dict" if isinstance(G, Mapping) else type(G).__name__
        raise InputError(f"expected a NetworkX graph, or a dict of view name to graph; got {got}")
    for key, graph in G.items():
        if not isinstance(graph, nx.Graph):
            raise InputError(f"view {key!r} must be a NetworkX graph, not {type(graph).__name__}")
    return dict(zip(view_names(G), G.values(), strict=True))


def _edges_of(G: nx.Graph, positions: dict[Hashable, int]) -> _Edges:
    """Walk the adjacency with iterators that run in C, where ``G.edges`` runs Python for each edge."""
    adjacency = dict(G.adjacency())
    # The rows of a filtered view are slow to walk, and in a multigraph they miscount their length.
    rows = [row if isinstance(row, dict) else dict(row) for row in adjacency.values()]
    source = np.repeat(_numbers(map(positions.__getitem__, adjacency)), _numbers(map(len, rows)))
    target = _numbers(map(positions.__getitem__, chain.from_iterable(rows)))
    entries: Iterable[Any] = chain.from_iterable(row.values() for row in rows)
    if not G.is_directed():  # An edge is then listed at both ends.
        once = source <= target
        source, target, entries = source[once], target[once], compress(entries, once.tolist())
    entries = list(entries)
    if G.is_multigraph():
        parallel = _numbers(map(len, entries))
        source, target = np.repeat(source, parallel), np.repeat(target, parallel)
        entries = [attributes for by_key in entries for attributes in by_key.values()]
    return _Edges(source, target, entries)


def _numbers(values: Iterable[int]) -> np.ndarray:
    return np.fromiter(values, np.int32)


def _if_found(kind: str, key: Hashable, default: str, holders: list[Any]) -> Hashable | None:
    """An attribute may be absent under its default name, but not under one that the caller chose."""
    if key is None or any(key in attributes for group in holders for attributes in group):
        return key
    if key == default or not any(map(len, holders)):
        return None
    raise unknown(f"{kind} attribute", key, dict.fromkeys(chain.from_iterable(chain.from_iterable(holders))))


def _weights(attributes: list[dict[Hashable, Any]], weight: Hashable | None) -> np.ndarray | None:
    if weight is None:
        return None
    values = [edge.get(weight, 1) for edge in attributes]
    numeric = set(map(type, values)) <= {int, float, np.float64, np.float32, np.int64, np.int32}
    return np.array(values) if numeric else np.fromiter(values, object, len(values))


def _rows_by_view(attributes: list[dict[Hashable, Any]], view: Hashable) -> tuple[int, dict[str, np.ndarray]]:
    """How many edges name no view, and the rows of each view, in the order of the views' names."""
    values = [edge.get(view) for edge in attributes]
    try:
        codes: dict[Hashable, int] = dict.fromkeys(values, 0)
    except TypeError as error:
        raise InputError(
            f"the edge attribute {view!r} must name one view ({error}); "
            "for a pair that is linked in several views, use a MultiGraph with an edge for each"
        ) from None
    named = sorted((value for value in codes if not _is_gap(value)), key=str)
    if not named:
        raise InputError(f"the edge attribute {view!r} is empty; fill it, or pass view=None for a single view")
    codes.update(zip(named, count(1)))
    unnamed, *rows = split_rows(_numbers(map(codes.__getitem__, values)), len(named) + 1)
    return len(unnamed), dict(zip(view_names(named), rows, strict=True))


def _is_gap(value: Any) -> bool:
    """None, or one of the values unequal to themselves that ``from_pandas_edgelist`` leaves in gaps."""
    same = value == value
    return value is None or not (isinstance(same, bool | np.bool_) and same)


def _display_names(graphs: Iterable[nx.Graph], display: Hashable | None) -> dict[Hashable, str]:
    graphs = list(graphs)
    if _if_found("node", display, "name", [graph.nodes.values() for graph in graphs]) is None:
        return {}
    return {node: str(name) for graph in graphs for node, name in graph.nodes(display) if not _is_gap(name)}


def to_networkx(
    result: Communities,
    G: Graphs,
    property: str = "community",
    *,
    write_views: Iterable[str] | None = None,
    overwrite: bool = False,
) -> None:
    """Write `result` to the nodes of `G`, or of each graph in a dict, as `to_neo4j` does to a database.

    Nodes get `property`, ``<property>_modularity``, ``<property>_confidence`` and ``<property>_in_<view>``,
    and lose those of an earlier run that no longer hold. ``G.graph`` gets the total as
    ``<property>_modularity``, and the record of the run as ``<property>_run``. That is JSON text, because
    GraphML and GML cannot store a dict.

    Args:
        result: What `detect` returned. To keep the ids of an earlier run, pass `previous` to `detect`.
        G: The graph, which is changed in place. No node is added.
        property: The name of the consensus id, and the start of the other names.
        write_views: The views whose ids are written; by default all, up to 64.
        overwrite: Replace attributes of these names that no earlier run recorded as ours.
    """
    if not isinstance(result, Communities):
        raise InputError(f"to_networkx writes what detect returns, not a {type(result).__name__}")
    names = PropertyNames(property)
    graphs = list(_by_name(G, "").values())
    positions = dict(zip(result.nodes, count()))
    _check_nodes(positions, graphs)
    wholes = {whole: _owned(whole, names, overwrite) for whole in dict.fromkeys(map(_whole, graphs))}
    columns = node_properties(result, property, write_views, set().union(*wholes.values()))
    for whole, owned in wholes.items():
        protect_foreign((_attribute_names(whole) & columns.keys()) - owned, overwrite)

    for graph in graphs:
        _write_columns(graph, positions, columns, stale=wholes[_whole(graph)] | columns.keys())
    totals = run_totals(result)
    for whole, owned in wholes.items():
        # Nodes that a subgraph view hides keep what they had, and it stays ours.
        properties = [*columns, *sorted((owned - columns.keys()) & _attribute_names(whole))]
        record = {"format_version": FORMAT_VERSION, "properties": properties, **totals}
        whole.graph.update({_record_key(names): json.dumps(record), names.modularity: totals["modularity"]})


def _whole(G: nx.Graph) -> nx.Graph:
    """G, or the graph that it is a view of, with which it shares ``G.graph`` and so the record."""
    return _whole(G._graph) if isinstance(getattr(G, "_graph", None), nx.Graph) else G


def _record_key(names: PropertyNames) -> str:
    return f"{names.community}_run"


def _check_nodes(positions: dict[Hashable, int], graphs: list[nx.Graph]) -> None:
    missing = set(positions).difference(*graphs)
    if missing and len(missing) == len(positions):
        raise InputError(
            f"the graph has none of the result's nodes, such as {next(iter(positions))!r}; "
            "pass the graph that was partitioned, and mind that 1 and '1' are different ids"
        )
    if missing:
        logger.warning("%d of the result's %d nodes are not in the graph", len(missing), len(positions))


def _owned(G: nx.Graph, names: PropertyNames, overwrite: bool) -> set[str]:
    """The node attributes that the last run recorded as ours."""
    key = _record_key(names)
    try:
        record = json.loads(G.graph[key])
        if record["format_version"] > FORMAT_VERSION:
            raise RefusedError(f"G.graph[{key!r}] was written by a newer graphcomm; upgrade graphcomm")
        return set(record["properties"])
    except (KeyError, TypeError, ValueError):
        if (taken := sorted(G.graph.keys() & {key, names.modularity})) and not overwrite:
            raise RefusedError(
                f"G.graph already has {taken[0]!r}, which graphcomm did not write; "
                "choose another name for property, or pass overwrite=True to replace it"
            ) from None
        return set()


def _attribute_names(G: nx.Graph) -> set[Any]:
    return set(chain.from_iterable(attributes for _, attributes in G.nodes(data=True)))


def _write_columns(
    G: nx.Graph, positions: dict[Hashable, int], columns: dict[str, Column], stale: set[str]
) -> None:
    held: dict[int, dict[str, Any]] = {}
    for node, attributes in G.nodes(data=True):
        for name in stale.intersection(attributes):
            del attributes[name]
        if node in positions:
            held[positions[node]] = attributes
    here = np.sort(_numbers(held))
    for name, column in columns.items():
        # Look the shorter list up in the longer: neither many views nor many graphs may cost views × nodes.
        nodes = here if len(here) < len(column.nodes) else column.nodes[np.isin(column.nodes, here)]
        found, values = column.at(nodes)
        for position, value in zip(nodes[found].tolist(), values[found].tolist(), strict=True):
            held[position][name] = value
