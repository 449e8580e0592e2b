"""Graphs from NetworkX, and results back to it as node attributes."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import chain, count
from types import NoneType
from typing import Any, TypeAlias

import networkx as nx
import numpy as np

from graphcomm.api.communities import Communities
from graphcomm.data.build import edge_view, split_rows
from graphcomm.data.graph import MultiViewGraph, view_names
from graphcomm.data.ids import has_gap, is_gap
from graphcomm.data.properties import Column, PropertyNames, node_properties, protect_foreign, run_totals
from graphcomm.data.weights import weight_gaps, weight_notes
from graphcomm.errors import InputError, RefusedError, unknown, warn
from graphcomm.networkx.edges import Edges, edges_of, numbers

FORMAT_VERSION = 1

Graphs: TypeAlias = nx.Graph | Mapping[Any, nx.Graph]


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
    view are left out, with a warning. Empty text is a missing value, as None is.

    Args:
        G: A graph of any NetworkX class, or a mapping of view name to such a graph.
        view: The edge attribute that names the view. The default may be absent, and None ignores it.
            In a mapping, the keys name the views instead.
        weight: The edge attribute of weights, likewise. An edge without it weighs 1.
        display: The node attribute that reports show in place of the id, likewise.
        name: The name of the one view that a graph without a view attribute gives.
    """
    graphs = _by_name(G, name)
    view = view if isinstance(G, nx.Graph) else None
    if view not in (None, "view"):
        _require("edge", view, (graph.edges(data=True) for graph in graphs.values()))
    if weight not in (None, "weight"):
        _require("edge", weight, (graph.edges(data=True) for graph in graphs.values()))
    if display not in (None, "name"):
        _require("node", display, (graph.nodes(data=True) for graph in graphs.values()))

    graph, notes = convert(graphs, view, weight, display)
    if has_gap(graph.nodes):
        raise InputError(
            f"the graph has the node {next(filter(is_gap, graph.nodes))!r}, which is a missing value and "
            "would link all that lack one; remove it, or give it an id"
        )
    return graph.with_notes(notes)


def convert(
    graphs: dict[str, nx.Graph], view: Hashable, weight: Hashable, display: Hashable
) -> tuple[MultiViewGraph, list[str]]:
    """The graph with any node and any absent attribute taken as NetworkX takes it, and the notes on it."""
    positions = dict(zip(dict.fromkeys(chain.from_iterable(graphs.values())), count()))
    nodes, views, weighed, notes = list(positions), {}, [], []
    for key, graph in graphs.items():
        edges = edges_of(graph, positions, view, weight)
        weights, gaps = _weights(edges.weight)
        parts: dict[str, Any] = _rows_by_view(edges, view)
        unnamed = len(weights) - sum(map(len, parts.values()))
        if parts and unnamed:
            notes.append(f"{unnamed:,} edges have no {view!r} and were left out")
        elif unnamed and view not in (None, "view"):
            raise InputError(f"the edge attribute {view!r} is empty; fill it, or pass view=None")
        for part, rows in (parts or {key: slice(None)}).items():
            views[part] = edge_view(part, nodes, edges.source[rows], edges.target[rows], weights[rows])
            weighed.append((weights[rows], gaps[rows]))
    names = _display_names(graphs.values(), display)
    return MultiViewGraph(nodes, views, names), notes + weight_notes(weighed, "edges")


def _by_name(G: Graphs, name: str) -> dict[str, nx.Graph]:
    if isinstance(G, nx.Graph):
        return {str(name): G}
    if not isinstance(G, Mapping) or not G:
        got = "an empty dict" if isinstance(G, Mapping) else type(G).__name__
        raise InputError(f"expected a NetworkX graph, or a dict of view name to graph; got {got}")
    for key, graph in G.items():
        if not isinstance(graph, nx.Graph):
            raise InputError(f"view {key!r} must be a NetworkX graph, not {type(graph).__name__}")
    return dict(zip(view_names(G), G.values(), strict=True))


def _require(kind: str, key: Hashable, listings: Iterable[Iterable[tuple[Any, ...]]]) -> None:
    """An attribute that the caller chose must be on some node or edge, if there is any."""
    others = []
    for *_, attributes in chain.from_iterable(listings):
        if key in attributes:
            return
        others.append(attributes)
    if others:
        raise unknown(f"{kind} attribute", key, dict.fromkeys(chain.from_iterable(others)))


def _weights(values: list[Any]) -> tuple[np.ndarray, np.ndarray]:
    """The weights, and which of them are missing."""
    kinds = set(map(type, values))
    if kinds == {NoneType}:
        return np.ones(len(values)), np.ones(len(values), np.bool_)
    if kinds <= {int, float, np.float64, np.float32, np.int64, np.int32}:
        return np.array(values), np.zeros(len(values), np.bool_)
    weights = np.fromiter(values, object, len(values))
    return weights, weight_gaps(weights)


def _rows_by_view(edges: Edges, view: Hashable) -> dict[str, np.ndarray]:
    """The rows of each view, in the order of the views' names."""
    seen: dict[Hashable, int] = defaultdict(count().__next__)
    try:
        codes = numbers(map(seen.__getitem__, edges.view))
    except TypeError as error:
        raise InputError(
            f"the edge attribute {view!r} must name one view ({error}); "
            "for a pair that is linked in several views, use a MultiGraph with an edge for each"
        ) from None
    split = zip(seen, split_rows(codes, len(seen)), strict=True)
    parts = [rows for value, rows in split if not is_gap(value)]
    # Of equal values, such as 2019 and 2019.0, the graph's first one gives the name.
    names = view_names(edges.view[rows[edges.place[rows].argmin()]] for rows in parts)
    return dict(sorted(zip(names, parts, strict=True)))


def _display_names(graphs: Iterable[nx.Graph], display: Hashable | None) -> dict[Hashable, str]:
    if display is None:
        return {}
    return {node: str(name) for graph in graphs for node, name in graph.nodes(display) if not is_gap(name)}


def to_networkx(
    result: Communities,
    G: Graphs,
    property: str = "community",
    *,
    write_views: Iterable[str] | None = None,
    write_overlap: bool = False,
    write_scores: bool = True,
    write_levels: bool = False,
    describe: bool = False,
    text: Mapping[Hashable, Any] | None = None,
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
        write_overlap: Also write ``<property>_also``, the further communities of the nodes that have any.
        write_scores: False leaves out the nodes' modularity and confidence.
        write_levels: Adds ``<property>_path``, the node's ids from the top of the tree down.
        describe: Puts ``result.describe(text)`` in the record, under ``"describe"``, as a list of rows.
        text: A mapping of node to text, for those rows' keywords.
        overwrite: Replace attributes of these names that no earlier run recorded as ours.
    """
    if not isinstance(result, Communities):
        raise InputError(f"to_networkx writes what detect returns, not a {type(result).__name__}")
    if text is not None and not describe:
        raise InputError("text gives keywords to the table of communities; pass describe=True too")
    names = PropertyNames(property)
    graphs = list(_by_name(G, "").values())
    positions = dict(zip(result.nodes, count()))
    _check_nodes(positions, graphs)
    wholes = {whole: _owned(whole, names, overwrite) for whole in dict.fromkeys(map(_whole, graphs))}
    ours, tree = set().union(*wholes.values()), result.tree if write_levels else None
    columns = node_properties(
        result, property, write_views, ours, write_scores=write_scores, write_overlap=write_overlap, tree=tree
    )
    totals = run_totals(result)
    if describe:
        totals["describe"] = result.describe(text).reset_index().to_dict("records")
    for whole, owned in wholes.items():
        protect_foreign((_attribute_names(whole) & columns.keys()) - owned, overwrite)

    for graph in graphs:
        _write_columns(graph, positions, columns, stale=wholes[_whole(graph)] | columns.keys())
    for whole, owned in wholes.items():
        # Nodes that a subgraph view hides keep what they had, and it stays ours.
        properties = [*columns, *sorted((owned - columns.keys()) & _attribute_names(whole))]
        record = {"format_version": FORMAT_VERSION, "properties": properties, **totals}
        whole.graph[_record_key(names)] = json.dumps(record, default=str)  # Leaders may be ids of any type.
        whole.graph[names.modularity] = totals["modularity"]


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
        warn(f"{len(missing):,} of the result's {len(positions):,} nodes are not in the graph")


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
    here = np.sort(numbers(held))
    for name, column in columns.items():
        # Look the shorter list up in the longer: neither many views nor many graphs may cost views × nodes.
        nodes = here if len(here) < len(column.nodes) else column.nodes[np.isin(column.nodes, here)]
        found, values = column.at(nodes)
        for position, value in zip(nodes[found].tolist(), values[found].tolist(), strict=True):
            held[position][name] = value
