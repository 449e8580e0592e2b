"""Read the rows of relationship views and shared-neighbour views, as columns of internal ids."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from graphcomm.neo4j.catalog import Catalog, node, relationship, type_of
from graphcomm.neo4j.nodes import integers, objects, property_of, scan_nodes
from graphcomm.neo4j.pages import Page, by_count, by_degree, sliced
from graphcomm.neo4j.queries import Cypher, condition, query
from graphcomm.neo4j.read.rows import Links, as_weights
from graphcomm.neo4j.read.source import Source
from graphcomm.neo4j.read.values import Only, as_value
from graphcomm.neo4j.selection import COMMUNITY, EVERY, Neighbour, RelationshipView, SharedNeighbourView

LinkView = RelationshipView | SharedNeighbourView

# The server's time per relationship, in units of passing over one in a scan (about 70 ns). A scan reads the
# store in order. Expanding from nodes follows chains, once for the degrees and once for the rows.
_SCANNED, _EXPANDED = 3, 20
# The columns of a row: two ids and a weight.
_WIDTH = 3
_NULL = Cypher("null")
# All relationships as one view, split by their type.
EVERY_TYPE = RelationshipView.model_construct(type=EVERY, split_by=Cypher("type(r)"))


class _Run(NamedTuple):
    """Selected rows that share their values, and the second column of those with one end outside."""

    rows: Links
    group: Any
    outside: np.ndarray


def expected_rows(source: Source, spec: LinkView) -> int:
    """Check the view's names, and estimate its selected rows, before its ``where`` and ``only``."""
    catalog, via = source.catalog, getattr(spec, "via", None)
    rows = stored_rows(catalog, source.labels, spec.type, via)
    if spec.weight not in (None, "weight"):
        catalog.require_property(str(spec.weight), relationship(spec.type))
    for value in filter(None, (spec.split_by, spec.time, getattr(spec, "group_by", None))):
        if isinstance(value, Neighbour):
            stored_rows(catalog, [str(via)], value.type, value.label)
            catalog.require_property(value.property, node(value.label))
        elif spec is not EVERY_TYPE:
            catalog.require_property(value, node(via) if via else relationship(spec.type))
    return round(rows * source.share ** (1 if via else 2))


def stored_rows(catalog: Catalog, labels: Sequence[str], type: str, via: str | None) -> int:
    """From counts alone, the most relationships that can link `labels` with `via`, or else each other."""
    counts = catalog.count_relationships(type, *labels)
    if via is None:
        return min(counts.outgoing, counts.incoming)
    catalog.count_nodes(via)
    shared = catalog.count_relationships(type, via)
    return min(counts.outgoing, shared.incoming) + min(counts.incoming, shared.outgoing)


def read_relationships(source: Source, spec: RelationshipView) -> list[Links]:
    """Scan the type if the selection holds enough of it, and otherwise expand from the selected nodes."""
    counts, ids = source.catalog.count_relationships(spec.type, *source.labels), source.nodes.stored_order
    if not (counts.outgoing and counts.incoming):
        if (ends := counts.outgoing + counts.incoming) and source.share < 1:
            ends = int(_degrees(source, ids, spec.type, "-", f":!{COMMUNITY}")[1].sum())
        source.outside.append((spec.type, ends))
        return []
    view = spec.split_by or _NULL
    view = view if isinstance(view, Cypher) else property_of(view, "r")
    shared = {"only": _only(spec, view), "groupings": Cypher(f", {view} AS view" if spec.split_by else "")}
    is_scan = True

    def text(page: Page, **places: str) -> Cypher:
        file = "read/scan_relationships" if is_scan else "read/expand_relationships"
        timed = {"groupings": _times(property_of(spec.time, "r"))} if spec.time else {}
        return query(file, **shared | timed, **places)

    def plan(page_rows: int) -> list[Page]:
        nonlocal is_scan
        scan = sliced(counts.total, page_rows)  # Each slice passes over the whole type.
        expanding = _EXPANDED * (len(ids) + counts.outgoing * source.share)
        is_scan = counts.total * (len(scan) + _SCANNED) <= expanding
        return scan if is_scan else _pages_from(source, ids, spec.type, "->", page_rows)

    runs = _read(source, spec, text, plan)
    outside: Counter[Any] = Counter()
    for run in runs:
        outside[run.rows.value] += len(run.outside)
    if not is_scan and (source.share < 1 or counts.outgoing < counts.total):
        # Those that arrive at selected nodes, less those that start at one.
        outside.update(_count_incoming(source, spec, shared))
        for run in runs:
            outside[run.rows.value] -= len(run.rows)
    source.outside.extend(
        (value if spec is EVERY_TYPE else spec.type, n) for value, n in outside.items() if n > 0
    )
    return [run.rows for run in runs if len(run.rows)]


def _count_incoming(source: Source, spec: RelationshipView, places: dict[str, Cypher]) -> Counter[Any]:
    text = query("read/count_incoming", type=type_of(spec.type), where=condition(spec.where), **places)
    only, counts = Only(spec.only), Counter[Any]()

    def read(page: Page) -> list[Any]:
        return source.connection.read(
            text, source.parameters(spec) | {"page_only": only.texts} | page.parameters
        )

    for records in source.pager.map(read, lambda rows: by_count(source.nodes.stored_order, rows), _WIDTH):
        for record in records:
            if only.admits(value := as_value(record.get("view"))):
                counts[value] += record["rows"]
    return counts


def read_memberships(source: Source, spec: SharedNeighbourView) -> list[Links]:
    """Expand from the shared nodes, whose internal ids serve as the groups' codes."""
    values: dict[str, Cypher] = {"view": _NULL, "group": _NULL}
    neighbours, groupings = "", ""
    for column, value in (("view", spec.split_by or spec.time), ("group", spec.group_by)):
        if isinstance(value, Neighbour):
            variable = Cypher(f"{column}_node")
            neighbours += (
                query("read/neighbour", type=type_of(value.type), label=value.label, variable=variable) + "\n"
            )
            values[column] = property_of(value.property, variable)
        elif value:
            values[column] = property_of(value, "via")
        if value:
            is_time = column == "view" and spec.time
            groupings += _times("page_view") if is_time else f", page_{column} AS {column}"
    clauses = {"neighbours": Cypher(neighbours), "groupings": Cypher(groupings), **values}
    shared = _shared_nodes(source, spec)

    def text(page: Page, **places: str) -> Cypher:
        return query(
            "read/expand_memberships", via=spec.via, only=_only(spec, "page_view"), **clauses, **places
        )

    runs = _read(source, spec, text, lambda rows: _pages_from(source, shared, spec.type, "-", rows))
    if any(len(run.outside) for run in runs):
        outside, inside = (
            np.concatenate(part)
            for part in zip(*((run.outside, run.rows.second) for run in runs), strict=True)
        )
        source.outside.append((spec.type, int(np.isin(outside, inside).sum())))
    runs = [run for run in runs if len(run.rows)]
    return _regrouped(source, spec, runs) if spec.group_by else [run.rows for run in runs]


def _read(
    source: Source, spec: LinkView, text: Callable[..., Cypher], plan: Callable[[int], list[Page]]
) -> list[_Run]:
    """The rows of every page."""
    grouped, only = isinstance(spec, SharedNeighbourView), Only(spec.only)
    weight = (
        property_of(spec.weight, "r") if spec.weight and source.catalog.has_property(spec.weight) else None
    )
    where = source.catalog.condition(spec.type, spec.where)
    sizes: list[int] = []

    def fetch(page: Page, weights: str) -> list[Any]:
        places = {"slice": page.holds("r"), "where": where, "weights": Cypher(weights)}
        parameters = source.parameters(spec) | {"page_only": only.texts} | page.parameters
        return source.connection.read(text(page, type=type_of(spec.type), **places), parameters)

    def read(page: Page) -> list[_Run]:
        # collect() drops nulls. That sends nothing where nothing has a weight, and needs a second look only
        # where some rows have one and some have not.
        records = fetch(page, f"collect({weight})" if weight else "[]")
        if any(0 < len(record["weight"]) < len(record["first"]) for record in records):
            records = fetch(page, f"[r IN collect(r) | {weight}]")
        runs = []
        for record in records:
            if not only.admits(value := as_value(record.get("view"))):
                continue
            first, second = source.nodes.positions(integers(record["first"])), integers(record["second"])
            second = second if grouped else source.nodes.positions(second)
            time = objects(record["time"]) if spec.time else None
            rows = Links(first, second, as_weights(record["weight"]), grouped, value, time=time)
            outside = second[(first < 0) != (second < 0)]
            runs.append(_Run(rows.selected(), as_value(record.get("group")), outside))
        sizes.append(sum(len(run.rows) for run in runs))
        source.tally(spec, sum(sizes))
        return runs

    return [run for page in source.pager.map(read, plan, _WIDTH) for run in page]


def _times(time: str) -> Cypher:
    """The column of timestamps, with empty text for none, since collect() drops nulls.

    Temporal values come as text, which the driver decodes far faster, and without the name of their zone.
    """
    text = f"split(toString({time}), '[')[0]"
    is_temporal = f"{time} IS :: DATE | LOCAL DATETIME | ZONED DATETIME"
    return Cypher(f", collect(coalesce(CASE WHEN {is_temporal} THEN {text} ELSE {time} END, '')) AS time")


def _only(spec: LinkView, view: str) -> Cypher:
    """The server leaves out what it can tell by its text. Rows without a value pass, to be counted."""
    if spec.only is None or spec.time:
        return Cypher("true")
    plain = f"{view} IS :: STRING NOT NULL | INTEGER NOT NULL"
    return Cypher(f"(NOT ({plain}) OR {view} = '' OR toStringOrNull({view}) IN $page_only)")


def _degrees(source: Source, ids: np.ndarray, type: str, arrow: str, other: str = "") -> np.ndarray:
    """Two rows: the ids of those nodes that are still there, and their degrees."""
    text = query("read/degrees", type=type_of(type), arrow=Cypher(arrow), other=Cypher(other))

    def read(page: Page) -> np.ndarray:
        return np.array([integers(column) for column in source.connection.read(text, page.parameters)[0]])

    return np.hstack(source.pager.map(read, lambda rows: by_count(ids, rows), _WIDTH))


def _pages_from(source: Source, ids: np.ndarray, type: str, arrow: str, page_rows: int) -> list[Page]:
    """Pages of these nodes that hold about `page_rows` relationships each, whatever the degrees."""
    found, degrees = _degrees(source, ids, type, arrow)
    return by_degree(found, degrees, page_rows)


def _shared_nodes(source: Source, spec: SharedNeighbourView) -> np.ndarray:
    """The ids of all shared nodes or, for a small selection, of those that it reaches."""
    if source.share > 0.25:
        return np.sort(scan_nodes(source.pager, [spec.via], source.catalog.count_nodes(spec.via))[0])

    def reached(page: Page) -> np.ndarray:
        text = query("read/shared_nodes", type=type_of(spec.type), via=spec.via, slice=page.holds("r"))
        return integers(source.connection.read(text, page.parameters)[0][0])

    def plan(page_rows: int) -> list[Page]:
        return _pages_from(source, source.nodes.stored_order, spec.type, "-", page_rows)

    return np.unique(np.concatenate([integers([]), *source.pager.map(reached, plan, _WIDTH)]))


def _regrouped(source: Source, spec: SharedNeighbourView, runs: list[_Run]) -> list[Links]:
    """One group per value of ``group_by``. Each shared node adds its weight, or 1, to its members there."""
    weighted = any(rows.weight is not None for rows, _, _ in runs)
    codes: dict[Any, int] = {}
    regrouped = []
    for rows, group, _ in runs:
        if group is None:
            continue
        if not weighted:  # As in any unweighted view, a repeated membership counts once.
            rows = rows.take(np.unique(np.stack([rows.first, rows.second]), axis=1, return_index=True)[1])
        code = codes.setdefault(group, len(codes))
        weight = np.ones(len(rows)) if rows.weight is None else rows.weight
        regrouped.append(replace(rows, second=np.full(len(rows), code), weight=weight, groups=codes))
    if left_out := sum(len(rows) for rows, group, _ in runs if group is None):
        source.notes.append(f"{left_out:,} rows of {spec.type!r} have no `group_by` value and were left out")
    return regrouped
