"""Load a bibliography or a table into Neo4j. Everything is merged on its key, so a load can be run again."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from graphcomm.data.ids import is_gap
from graphcomm.errors import InputError, warn
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.merging import BATCH_ROWS, KEY, Merger, Part, batches
from graphcomm.neo4j.queries import quote
from graphcomm.neo4j.selection import EVERY, view_of_type

if TYPE_CHECKING:
    import pandas as pd

    from graphcomm.files.bibliographies.dblp import Publication
    from graphcomm.files.rows import Rows


@dataclass(frozen=True)
class Names:
    """What the loaded things are called. Where `label` or `type` is None, the kind of file decides."""

    label: str | None = None
    type: str | None = None
    via: str = "Paper"
    split_by: str = "venue"

    def __post_init__(self) -> None:
        for name in (self.label, self.type, self.via, self.split_by):
            if name is not None:
                quote(name)  # A name that Neo4j cannot take must fail before the first write.
        if self.type == EVERY:
            raise InputError("in a job the type '*' stands for every type; give --type another name")
        if self.split_by in (KEY, "weight", "title", "year"):
            raise InputError(f"the load writes {self.split_by!r} itself; give --split-by another name")

    def for_memberships(self) -> tuple[str, str]:
        """The members' label and the type."""
        if (label := self.label or "Author") == self.via:
            raise InputError(f"members and groups would both be {label!r} nodes; give --via another label")
        return label, self.type or "WROTE"


@dataclass
class Loaded:
    """The keys of a job that reads back what was loaded, and what was new to the database."""

    label: str
    views: list[Any]
    rows: int
    created: Counter[str]
    notes: list[str]


def load_publications(
    connection: Connection, read: Callable[[], Iterable["Publication"]], names: Names, overwrite: bool = False
) -> Loaded:
    """Store ``(:Author {id, name})-[:WROTE]->(:Paper {id, title, year, venue})``, a batch at a time."""
    label, type = names.for_memberships()
    has_venue: Counter[bool] = Counter()

    def parts() -> Iterator[Part]:
        has_venue.clear()
        for batch in batches(read()):
            authors = dict.fromkeys(author for paper in batch for author in paper.authors)
            _require_storable([*authors, *(paper.key for paper in batch)])
            has_venue.update(bool(paper.venue) for paper in batch)
            papers = (
                [p.key, _known({"title": p.title, "year": p.year, names.split_by: p.venue})] for p in batch
            )
            yield Part(names.via, papers)
            yield Part(label, ([name, {"name": name}] for name in authors))
            yield Part(label, ([author, p.key, {}] for p in batch for author in p.authors), type, names.via)
        if not has_venue:
            raise InputError("the file has no publication with an author in these venues and years")

    (merger := Merger(connection, overwrite)).merge(parts)
    view, notes = {"type": type, "via": names.via}, []
    if has_venue[True]:
        view["split_by"] = names.split_by
        if has_venue[False]:
            notes.append(f"{has_venue[False]:,} publications have no venue; they are stored, but in no view")
    return _loaded(merger, label, [view], notes)


def load_rows(connection: Connection, rows: "Rows", names: Names, overwrite: bool = False) -> Loaded:
    """Store edges with a relationship type per view, or memberships as `load_publications` does."""
    graph = rows.graph()  # What `detect` would refuse is refused before anything is written.
    _require_storable(graph.nodes)
    table = rows.table
    for column in table.columns.intersection(["group", "view"]):  # The graph's notes count these.
        table = table[table[column].notna() & (table[column] != "")]
    label = names.label or "Node" if rows.kind == "edges" else names.for_memberships()[0]
    views: list[Any]
    notes: list[str] = []
    if rows.kind == "memberships":
        links = _memberships(table, names, notes)
        views = [{"type": names.for_memberships()[1], "via": names.via, "split_by": names.split_by}]
    else:
        links = _edges(table, label, names, notes)
        linked = [name for name, view in graph.views.items() if view.n_edges]
        views = [view_of_type(name) if name == EVERY else name for name in linked]
        views = [{"type": names.type, "split_by": names.split_by}] if names.type else views

    def parts() -> Iterator[Part]:
        yield Part(label, ([node, _known({"name": graph.names.get(node)})] for node in graph.nodes))
        yield from links()

    (merger := Merger(connection, overwrite)).merge(parts)
    loaded = _loaded(merger, label, views, notes)
    loaded.notes[:0] = graph.notes
    return loaded


def _loaded(merger: Merger, label: str, views: list[Any], notes: list[str]) -> Loaded:
    notes = [*notes, *(f"Replaced {values}" for values in merger.replaced.described())]
    for note in notes:
        warn(note)
    return Loaded(label, views, merger.relationships, merger.created, notes)


def _edges(table: "pd.DataFrame", label: str, names: Names, notes: list[str]) -> Callable[[], Iterator[Part]]:
    if repeats := table.duplicated(["source", "target", "view"]).sum():
        notes.append(f"{repeats:,} rows repeat an edge, and were added to its weight")

    def parts() -> Iterator[Part]:
        for view, edges in table.groupby("view", observed=True):
            distinct = _summed(edges, ["source", "target"], repeats_add_up=True)
            yield Part(
                label, distinct, names.type or view, label, (names.split_by, view) if names.type else None
            )

    return parts


def _memberships(table: "pd.DataFrame", names: Names, notes: list[str]) -> Callable[[], Iterator[Part]]:
    label, type = names.for_memberships()
    pairs = table[["group", "view"]].drop_duplicates()
    _require_storable(pairs["group"].tolist())
    # In a file, group 7 of one view and group 7 of another are different groups.
    if keyed_by_view := pairs["group"].duplicated().any():
        notes.append(f"Some group ids occur in several views, so each {names.via!r} has the id [view, group]")
    if repeats := table.duplicated(["node", "group", "view"]).sum():
        fate = "were added to its weight" if "weight" in table else "count once"
        notes.append(f"{repeats:,} rows repeat a membership, and {fate}")

    def key(group: Any, view: str) -> Any:
        return [view, str(group)] if keyed_by_view else group

    def parts() -> Iterator[Part]:
        groups = pairs.itertuples(index=False)
        yield Part(names.via, ([key(group, view), {names.split_by: view}] for group, view in groups))
        distinct = _summed(table, ["node", "group", "view"], repeats_add_up=False)
        yield Part(label, ([node, key(*group), more] for node, *group, more in distinct), type, names.via)

    return parts


def _summed(table: "pd.DataFrame", columns: list[str], repeats_add_up: bool) -> Iterator[list[Any]]:
    """Each distinct row and its properties. MERGE makes one relationship of repeats, so they add up here."""
    repeats = table.assign(weight=table["weight"].fillna(1.0) if "weight" in table else 1)
    summed = repeats.groupby(columns, observed=True, sort=False)["weight"].sum().reset_index()
    weighted = "weight" in table or (repeats_add_up and len(summed) < len(table))
    for start in range(0, len(summed), BATCH_ROWS):
        for *ids, weight in summed.iloc[start : start + BATCH_ROWS].to_numpy(object).tolist():
            yield [*ids, {"weight": weight} if weighted else {}]


def _known(properties: dict[str, Any]) -> dict[str, Any]:
    """A gap in the file must not replace the value that the node has."""
    return {name: value for name, value in properties.items() if not is_gap(value)}


def _require_storable(ids: Iterable[Any]) -> None:
    for value in ids:
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            raise InputError(f"the id {value} does not fit Neo4j's 64-bit integers; save the ids as text")
        if isinstance(value, str) and len(value) > 2000 and len(value.encode()) > 8000:
            raise InputError(f"the id {value[:40]!r}... is longer than the 8,000 bytes that Neo4j can index")
