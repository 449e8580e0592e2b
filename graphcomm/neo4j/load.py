"""Load a bibliography or a table into Neo4j. Everything is merged on its key, so a load can be run again."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from graphcomm.errors import InputError
from graphcomm.neo4j.connection import Connection, TransactionTooLargeError
from graphcomm.neo4j.keys import indexes, unique_key_statement
from graphcomm.neo4j.queries import Cypher, query, quote

if TYPE_CHECKING:
    import pandas as pd

    from graphcomm.files.networks.dblp import Publication
    from graphcomm.files.rows import Rows

logger = logging.getLogger(__name__)

KEY = "id"
BATCH_ROWS = 10_000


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
    views: list[Any] = field(default_factory=list)
    rows: int = 0
    created: Counter[str] = field(default_factory=lambda: Counter(nodes=0, relationships=0))
    notes: list[str] = field(default_factory=list)


def load_publications(connection: Connection, publications: Iterable["Publication"], names: Names) -> Loaded:
    """Store ``(:Author {id, name})-[:WROTE]->(:Paper {id, title, year, venue})``, a batch at a time."""
    label, type = names.for_memberships()
    loader = _Loader(connection, Loaded(label))
    has_venues = False
    for batch in _batches(publications):
        papers = [[p.key, _known({"title": p.title, "year": p.year, names.split_by: p.venue})] for p in batch]
        authorships: list[list[Any]] = [
            [author, paper.key, {}] for paper in batch for author in paper.authors
        ]
        loader.nodes(names.via, papers)
        loader.nodes(label, [[name, {"name": name}] for name in dict.fromkeys(row[0] for row in authorships)])
        loader.relationships(type, names.via, authorships)
        has_venues = has_venues or any(paper.venue for paper in batch)
    if not loader.loaded.rows:
        raise InputError("the file has no publication with an author in these venues and years")
    loader.loaded.views.append(
        {"type": type, "via": names.via} | ({"split_by": names.split_by} if has_venues else {})
    )
    return loader.loaded


def load_rows(connection: Connection, rows: "Rows", names: Names) -> Loaded:
    """Store edges with a relationship type per view, or memberships as `load_publications` does."""
    graph = rows.graph()  # What `detect` would refuse is refused before anything is written.
    _require_storable(graph.nodes)
    table = rows.table[rows.table["view"].notna()]
    nodes = ([node, {"name": graph.names[node]} if node in graph.names else {}] for node in graph.nodes)
    loaded = (_load_edges if rows.kind == "edges" else _load_memberships)(connection, nodes, table, names)
    if rows.kind == "edges" and not names.type:
        loaded.views = [name for name, view in graph.views.items() if view.n_edges]
    return replace(loaded, notes=list(graph.notes))


def _load_edges(connection: Connection, nodes: Iterable[Any], table: "pd.DataFrame", names: Names) -> Loaded:
    loader = _Loader(
        connection, Loaded(names.label or "Node", [{"type": names.type, "split_by": names.split_by}])
    )
    loader.nodes(loader.loaded.label, nodes)
    for view, edges in table.groupby("view", observed=True):
        distinct = _summed(edges, ["source", "target"], repeats_add_up=True)
        identity = (names.split_by, view) if names.type else None
        loader.relationships(names.type or view, loader.loaded.label, distinct, identity)
    return loader.loaded


def _load_memberships(
    connection: Connection, nodes: Iterable[Any], table: "pd.DataFrame", names: Names
) -> Loaded:
    label, type = names.for_memberships()
    loader = _Loader(connection, Loaded(label))
    pairs = table[["group", "view"]].drop_duplicates()
    _require_storable(pairs["group"].tolist())
    # In a file, group 7 of one view and group 7 of another are different groups.
    keyed_by_view = pairs["group"].duplicated().any()

    def key(group: Any, view: str) -> Any:
        return [view, str(group)] if keyed_by_view else group

    def groups() -> Iterator[list[Any]]:
        return ([key(group, view), {names.split_by: view}] for group, view in pairs.itertuples(index=False))

    loader.refuse_other_views(names.via, names.split_by, groups())
    loader.nodes(label, nodes)
    loader.nodes(names.via, groups())
    memberships = _summed(table, ["node", "group", "view"], repeats_add_up=False)
    loader.relationships(type, names.via, ([node, key(*group), more] for node, *group, more in memberships))
    loader.loaded.views.append({"type": type, "via": names.via, "split_by": names.split_by})
    return loader.loaded


class _Loader:
    """Sends rows in batches, which shrink where the server allows a transaction less memory."""

    def __init__(self, connection: Connection, loaded: Loaded) -> None:
        self.connection, self.loaded = connection, loaded
        self._size = BATCH_ROWS
        self._keyed: set[str] = set()

    def nodes(self, label: str, rows: Iterable[Sequence[Any]]) -> None:
        """Rows of a key and properties."""
        if label not in self._keyed and KEY not in indexes(self.connection, label):
            self.connection.write(unique_key_statement(label, KEY))
        self._keyed.add(label)
        self._in_batches(lambda batch: self._write(query("load/nodes", label=label), rows=batch), rows)

    def relationships(
        self, type: str, other: str, rows: Iterable[Sequence[Any]], identity: tuple[str, Any] | None = None
    ) -> None:
        """Rows of two keys and properties. The property and value in `identity` tell parallel ones apart."""
        pattern = Cypher(f"{{{quote(identity[0])}: $identity[1]}}" if identity else "")
        text = query("load/relationships", label=self.loaded.label, other=other, type=type, identity=pattern)

        def send(batch: list[Any]) -> None:
            self._write(text, rows=batch, identity=identity)
            self.loaded.rows += len(batch)
            logger.info("Loaded %s relationships", f"{self.loaded.rows:,}")

        self._in_batches(send, rows)

    def refuse_other_views(self, label: str, property: str, rows: Iterable[Sequence[Any]]) -> None:
        text = query("load/other_view", label=label, property=property)

        def check(batch: list[Any]) -> None:
            for key, stored, new in self.connection.read(text, {"rows": batch}):
                raise InputError(
                    f"the {label} {key!r} is in the database with {property} {stored!r}, and in this file "
                    f"with {new!r}; give the groups other ids, or another label with --via"
                )

        if KEY in indexes(self.connection, label):
            self._in_batches(check, rows)

    def _in_batches(self, send: Callable[[list[Any]], None], rows: Iterable[Any]) -> None:
        for waiting in _batches(rows):
            while batch := waiting[: self._size]:
                try:
                    send(batch)
                    del waiting[: len(batch)]
                except TransactionTooLargeError:
                    if len(batch) == 1:
                        raise
                    self._size = len(batch) // 2

    def _write(self, text: str, **parameters: Any) -> None:
        made = self.connection.transact(lambda tx: tx.run(text, parameters).consume().counters, write=True)
        self.loaded.created.update(nodes=made.nodes_created, relationships=made.relationships_created)


def _summed(table: "pd.DataFrame", columns: list[str], repeats_add_up: bool) -> Iterator[list[Any]]:
    """Each distinct row and its properties. MERGE makes one relationship of repeats, so they add up here."""
    repeats = table.assign(weight=table["weight"].fillna(1.0) if "weight" in table else 1)
    summed = repeats.groupby(columns, observed=True, sort=False)["weight"].sum().reset_index()
    weighted = "weight" in table or (repeats_add_up and len(summed) < len(table))
    for start in range(0, len(summed), BATCH_ROWS):
        for *ids, weight in summed.iloc[start : start + BATCH_ROWS].to_numpy(object).tolist():
            yield [*ids, {"weight": weight} if weighted else {}]


def _known(properties: dict[str, Any]) -> dict[str, Any]:
    """A null would remove the value that the node has."""
    return {name: value for name, value in properties.items() if value is not None}


def _require_storable(ids: Iterable[Any]) -> None:
    for value in ids:
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            raise InputError(f"the id {value} does not fit Neo4j's 64-bit integers; save the ids as text")
        if isinstance(value, str) and len(value) > 2000 and len(value.encode()) > 8000:
            raise InputError(f"the id {value[:40]!r}... is longer than the 8,000 bytes that Neo4j can index")


def _batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH_ROWS)):
        yield batch
