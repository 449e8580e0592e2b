"""Read the rows of relationship views and shared-neighbour views, as columns of internal ids."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from graphcomm.neo4j.catalog import ANY_TYPE, Catalog, node, relationship
from graphcomm.neo4j.nodes import integers, property_of, scan_nodes
from graphcomm.neo4j.pages import Page, by_count, by_degree, sliced
from graphcomm.neo4j.queries import Cypher, condition, query
from graphcomm.neo4j.read.rows import Links, as_value, as_weights
from graphcomm.neo4j.read.source import Source
from graphcomm.neo4j.selection import Neighbour, RelationshipView, SharedNeighbourView

LinkView = RelationshipView | SharedNeighbourView

# The server's time per relationship, in units of passing over one in a scan (about 70 ns). A scan reads the
# store in order. Expanding from nodes follows chains, once for the degrees and once for the rows.
_SCANNED, _EXPANDED = 3, 20
# The columns of a row: two ids and a weight.
_WIDTH = 3
_NULL = Cypher("null")
# All relationships as one view, split by their type.
EVERY_TYPE = RelationshipView.model_construct(type=ANY_TYPE, split_by=Cypher("type(r)"))


def expected_rows(source: Source, spec: LinkView) -> int:
    """Check the view's names, and estimate its selected rows, before its ``where`` and ``only``."""
    catalog, via = source.catalog, getattr(spec, "via", None)
    rows = stored_rows(catalog, source.label, spec.type, via)
    if spec.weight not in (None, "weight"):
        catalog.require_property(str(spec.weight), relationship(spec.type))
    for value in filter(None, (spec.split_by, getattr(spec, "group_by", None))):
        if isinstance(value, Neighbour):
            stored_rows(catalog, str(via), value.type, value.label)
            catalog.require_property(value.property, node(value.label))
        elif spec is not EVERY_TYPE:
            catalog.require_property(value, node(via) if via else relationship(spec.type))
    return round(rows * source.share ** (1 if via else 2))


def stored_rows(catalog: Catalog, label: str, type: str, via: str | None) -> int:
    """From counts alone, the most relationships that can link `label` with `via`, or else with itself."""
    counts = catalog.count_relationships(type, label)
    if via is None:
        return min(counts.outgoing, counts.incoming)
    catalog.count_nodes(via)
    shared = catalog.count_relationships(type, via)
    return min(counts.outgoing, shared.incoming) + min(counts.incoming, shared.outgoing)


def read_relationships(source: Source, spec: RelationshipView) -> list[Links]:
    """Scan the type if the selection holds enough of it, and otherwise expand from the selected nodes."""
    counts = source.catalog.count_relationships(spec.type, source.label)
    if not (counts.outgoing and counts.incoming):
        return []
    view = spec.split_by or _NULL
    view = view if isinstance(view, Cypher) else property_of(view, "r")
    groupings = Cypher(f", {view} AS view" if spec.split_by else "")

    def text(page: Page, **places: str) -> Cypher:
        file = "read/scan_relationships" if page.ids is None else "read/expand_relationships"
        return query(file, only=_only(spec, view), groupings=groupings, **places)

    def plan(page_rows: int) -> list[Page]:
        scan = sliced(counts.total, page_rows)  # Each slice passes over the whole type.
        expanding = _EXPANDED * (len(source.nodes.keys) + counts.outgoing * source.share)
        if counts.total * (len(scan) + _SCANNED) <= expanding:
            return scan
        return _pages_from(source, source.nodes.stored_order, spec.type, "->", page_rows)

    return [rows for rows, _ in _read(source, spec, text, plan)]


def read_memberships(source: Source, spec: SharedNeighbourView) -> list[Links]:
    """Expand from the shared nodes, whose internal ids serve as the groups' codes."""
    values: dict[str, Cypher] = {"view": _NULL, "group": _NULL}
    neighbours, groupings = "", ""
    for column, value in (("view", spec.split_by), ("group", spec.group_by)):
        if isinstance(value, Neighbour):
            variable = Cypher(f"{column}_node")
            neighbours += (
                query("read/neighbour", type=value.type, label=value.label, variable=variable) + "\n"
            )
            values[column] = property_of(value.property, variable)
        elif value:
            values[column] = property_of(value, "via")
        if value:
            groupings += f", page_{column} AS {column}"
    clauses = {"neighbours": Cypher(neighbours), "groupings": Cypher(groupings), **values}
    shared = _shared_nodes(source, spec)

    def text(page: Page, **places: str) -> Cypher:
        return query(
            "read/expand_memberships", via=spec.via, only=_only(spec, "page_view"), **clauses, **places
        )

    found = _read(source, spec, text, lambda rows: _pages_from(source, shared, spec.type, "-", rows))
    return _regrouped(source, spec, found) if spec.group_by else [rows for rows, _ in found]


def _read(
    source: Source, spec: LinkView, text: Callable[..., Cypher], plan: Callable[[int], list[Page]]
) -> list[tuple[Links, Any]]:
    """The selected rows of every page, each run of them with its value of ``group_by``."""
    grouped = isinstance(spec, SharedNeighbourView)
    only = {"page_only": spec.only, "page_only_texts": [str(value) for value in spec.only or ()]}
    weight = (
        property_of(spec.weight, "r") if spec.weight and source.catalog.has_property(spec.weight) else None
    )
    sizes: list[int] = []

    def fetch(page: Page, weights: str) -> list[Any]:
        places = {"slice": page.holds("r"), "where": condition(spec.where), "weights": Cypher(weights)}
        parameters = source.parameters(spec) | only | page.parameters
        return source.connection.read(text(page, type=spec.type, **places), parameters)

    def read(page: Page) -> list[tuple[Links, Any]]:
        # collect() drops nulls. That sends nothing where nothing has a weight, and needs a second look only
        # where some rows have one and some have not.
        records = fetch(page, f"collect({weight})" if weight else "[]")
        if any(0 < len(record["weight"]) < len(record["first"]) for record in records):
            records = fetch(page, f"[r IN collect(r) | {weight}]")
        found = []
        for record in records:
            first, second = source.nodes.positions(integers(record["first"])), integers(record["second"])
            second = second if grouped else source.nodes.positions(second)
            rows = Links(first, second, as_weights(record["weight"]), grouped, as_value(record.get("view")))
            found.append((rows.selected(), as_value(record.get("group"))))
        sizes.append(sum(len(rows) for rows, _ in found))
        source.tally(spec, sum(sizes))
        return found

    return [run for page in source.pager.map(read, plan, _WIDTH) for run in page if len(run[0])]


def _only(spec: LinkView, view: str) -> Cypher:
    """Rows without a value pass, to be counted."""
    if spec.only is None:
        return Cypher("true")
    return Cypher(f"({view} IS NULL OR {view} IN $page_only OR toStringOrNull({view}) IN $page_only_texts)")


def _pages_from(source: Source, ids: np.ndarray, type: str, arrow: str, page_rows: int) -> list[Page]:
    """Pages of these nodes that hold about `page_rows` relationships each, whatever the degrees."""
    text = query("read/degrees", type=type, arrow=Cypher(arrow))

    def degrees(page: Page) -> np.ndarray:
        return np.array([integers(column) for column in source.connection.read(text, page.parameters)[0]])

    found, degree = np.hstack(source.pager.map(degrees, lambda rows: by_count(ids, rows), _WIDTH))
    return by_degree(found, degree, page_rows)


def _shared_nodes(source: Source, spec: SharedNeighbourView) -> np.ndarray:
    """The ids of all shared nodes or, for a small selection, of those that it reaches."""
    if source.share > 0.25:
        return np.sort(scan_nodes(source.pager, spec.via, source.catalog.count_nodes(spec.via))[0])

    def reached(page: Page) -> np.ndarray:
        text = query("read/shared_nodes", type=spec.type, via=spec.via, slice=page.holds("r"))
        return integers(source.connection.read(text, page.parameters)[0][0])

    def plan(page_rows: int) -> list[Page]:
        return _pages_from(source, source.nodes.stored_order, spec.type, "-", page_rows)

    return np.unique(np.concatenate([integers([]), *source.pager.map(reached, plan, _WIDTH)]))


def _regrouped(source: Source, spec: SharedNeighbourView, found: list[tuple[Links, Any]]) -> list[Links]:
    """One group per value of ``group_by``. Each shared node adds its weight, or 1, to its members there."""
    weighted = any(rows.weight is not None for rows, _ in found)
    codes: dict[Any, int] = {}
    regrouped = []
    for rows, group in found:
        if group is None:
            continue
        if not weighted:  # As in any unweighted view, a repeated membership counts once.
            rows = rows.take(np.unique(np.stack([rows.first, rows.second]), axis=1, return_index=True)[1])
        code = codes.setdefault(group, len(codes))
        weight = np.ones(len(rows)) if rows.weight is None else rows.weight
        regrouped.append(replace(rows, second=np.full(len(rows), code), weight=weight))
    if left_out := sum(len(rows) for rows, group in found if group is None):
        source.notes.append(f"{left_out:,} rows of {spec.type!r} have no `group_by` value and were left out")
    return regrouped
