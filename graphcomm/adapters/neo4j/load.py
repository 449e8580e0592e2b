"""Load a bibliography or a table into Neo4j. Everything is merged on its key, so a load can be run again."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any

from graphcomm.adapters.neo4j.connection import Connection, TransactionTooLargeError
from graphcomm.adapters.neo4j.keys import indexes, unique_key_statement
from graphcomm.adapters.neo4j.queries import Cypher, query, quote
from graphcomm.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from graphcomm.adapters.files.dblp import Publication
    from graphcomm.adapters.files.rows import Rows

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
    loader = _Loader(connection, Loaded(names.label or "Author"), names.type, names.via, names.split_by)
    label, type = loader.loaded.label, names.type or "WROTE"
    has_venues = False
    for batch in _batches(publications):
        papers = [[p.key, {"title": p.title, "year": p.year, names.split_by: p.venue}] for p in batch]
        authorships = [[author, paper.key, {}] for paper in batch for author in paper.authors]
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
    table = rows.table[rows.table["view"].notna()]
    of_edges = rows.kind == "edges"
    loaded = Loaded(names.label or ("Node" if of_edges else "Author"), notes=list(graph.notes))
    loader = _Loader(
        connection, loaded, names.type, names.via, names.split_by, *(rows.views if of_edges else ())
    )
    for ids in (graph.nodes, () if of_edges else table["group"].cat.categories.tolist()):
        _require_storable(ids)
    groups = None if of_edges else _Groups(loader, table, names)
    named = ([node, {"name": graph.names[node]} if node in graph.names else {}] for node in graph.nodes)
    loader.nodes(loaded.label, named)
    if groups:
        loader.nodes(names.via, groups.nodes())
        loader.relationships(names.type or "WROTE", names.via, groups.memberships())
        split = {"split_by": names.split_by} if groups.have_views else {}
        loaded.views.append({"type": names.type or "WROTE", "via": names.via} | split)
        return loaded
    for view, edges in table.groupby("view", observed=True):
        distinct = _summed(edges, ["source", "target"], repeats_add_up=True)
        if names.type:
            loader.relationships(names.type, loaded.label, distinct, {names.split_by: view})
        else:
            loader.relationships(str(view), loaded.label, distinct)
    linked = [name for name, view in graph.views.items() if view.n_edges]
    loaded.views += [{"type": names.type, "split_by": names.split_by}] if names.type else linked
    return loaded


class _Loader:
    """Sends rows in batches, which shrink where the server allows a transaction less memory."""

    def __init__(self, connection: Connection, loaded: Loaded, *names: str | None) -> None:
        for name in (loaded.label, *names):
            if name is not None:
                quote(name)  # A name that Neo4j cannot take must fail before the first write.
        self.connection, self.loaded = connection, loaded
        self._size = BATCH_ROWS
        self._keyed: set[str] = set()

    def nodes(self, label: str, rows: Iterable[Sequence[Any]]) -> None:
        """Rows of a key and properties."""
        if label not in self._keyed:
            if KEY not in indexes(self.connection, label):
                self.connection.write(unique_key_statement(label, KEY))
            self._keyed.add(label)
        for _ in self.in_batches(lambda batch: self._write(query("load/nodes", label=label), batch), rows):
            pass

    def relationships(
        self, type: str, other: str, rows: Iterable[Sequence[Any]], identity: dict[str, Any] | None = None
    ) -> None:
        """Rows of two keys and properties. The one property in `identity` tells parallel ones apart."""
        name, value = next(iter(identity.items())) if identity else (None, None)
        pattern = Cypher(f"{{{quote(name)}: $value}}" if name else "")
        text = query("load/relationships", label=self.loaded.label, other=other, type=type, identity=pattern)
        for count in self.in_batches(lambda batch: self._write(text, batch, value=value), rows):
            self.loaded.rows += count
            logger.info("Loaded %s relationships", f"{self.loaded.rows:,}")

    def in_batches(self, send: Callable[[list[Any]], Any], rows: Iterable[Any]) -> Iterator[Any]:
        for waiting in _batches(rows):
            while batch := waiting[: self._size]:
                try:
                    yield send(batch)
                    del waiting[: len(batch)]
                except TransactionTooLargeError:
                    if len(batch) == 1:
                        raise
                    self._size = len(batch) // 2

    def _write(self, text: str, batch: list[Any], **parameters: Any) -> int:
        made = self.connection.transact(
            lambda tx: tx.run(text, rows=batch, **parameters).consume().counters, write=True
        )
        self.loaded.created.update(nodes=made.nodes_created, relationships=made.relationships_created)
        return len(batch)


class _Groups:
    """The shared nodes of a table of memberships, each of which belongs to one view."""

    def __init__(self, loader: _Loader, table: "pd.DataFrame", names: Names) -> None:
        from graphcomm.adapters.files.rows import UNNAMED_VIEW

        self._table, self._split_by = table, names.split_by
        self._pairs = table[["group", "view"]].drop_duplicates()
        self.have_views = set(self._pairs["view"]) != {UNNAMED_VIEW}
        # In a file, group 7 of one view and group 7 of another are different groups.
        self._keyed_by_view = bool(self._pairs["group"].duplicated().any())
        text = query("load/other_view", label=names.via, property=names.split_by)
        if self.have_views and KEY in indexes(loader.connection, names.via):
            for found in loader.in_batches(
                lambda rows: loader.connection.read(text, {"rows": rows}), self.nodes()
            ):
                for key, stored, new in found:
                    raise InputError(
                        f"the {names.via} {key!r} is in the database with {names.split_by} {stored!r}, and in this "
                        f"file with {new!r}; give the groups ids of their own, or another label with --via"
                    )

    def nodes(self) -> Iterator[list[Any]]:
        for group, view in self._pairs.itertuples(index=False):
            yield [self._key(group, view), {self._split_by: view} if self.have_views else {}]

    def memberships(self) -> Iterator[list[Any]]:
        for node, group, view, properties in _summed(
            self._table, ["node", "group", "view"], repeats_add_up=False
        ):
            yield [node, self._key(group, view), properties]

    def _key(self, group: Any, view: str) -> Any:
        return [view, str(group)] if self._keyed_by_view else group


def _summed(table: "pd.DataFrame", columns: list[str], repeats_add_up: bool) -> Iterator[list[Any]]:
    """Each distinct row and its properties. MERGE makes one relationship of repeats, so their weights add here."""
    repeats = table.assign(weight=table["weight"].fillna(1.0) if "weight" in table else 1)
    summed = repeats.groupby(columns, observed=True, sort=False)["weight"].sum().reset_index()
    weighted = "weight" in table or (repeats_add_up and len(summed) < len(table))
    for start in range(0, len(summed), BATCH_ROWS):
        for *ids, weight in summed.iloc[start : start + BATCH_ROWS].to_numpy(object).tolist():
            yield [*ids, {"weight": weight} if weighted else {}]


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
