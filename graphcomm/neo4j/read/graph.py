"""The steps of a read: check, nodes, views, and the nodes once more."""

import logging
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import neo4j
import numpy as np

from graphcomm.data.graph import MultiViewGraph, view_names
from graphcomm.errors import InputError
from graphcomm.guards import memory
from graphcomm.guards.validation import validated
from graphcomm.methods import METHODS
from graphcomm.neo4j.catalog import Catalog, node
from graphcomm.neo4j.connection import TRANSACTION_SECONDS, Connection
from graphcomm.neo4j.keys import check_key_is_unique
from graphcomm.neo4j.nodes import Nodes, property_of, reread_nodes, select_nodes
from graphcomm.neo4j.pages import THREADS, Pager, thread_pool
from graphcomm.neo4j.read.links import EVERY_TYPE, LinkView, expected_rows
from graphcomm.neo4j.read.rows import NamedView
from graphcomm.neo4j.read.source import Source
from graphcomm.neo4j.read.views import check_user_cypher, read_views, require_edges
from graphcomm.neo4j.selection import EVERY, RelationshipView, Selection, ViewSpec

logger = logging.getLogger(__name__)

# Scans by type are the fastest way to read, but the server takes about 20 ms to plan each type's queries.
MANY_TYPES = 32


def from_neo4j(
    driver: neo4j.Driver,
    label: str | Sequence[str],
    key: str | Mapping[str, str] = "id",
    views: Sequence[str | Mapping[str, Any]] | None = None,
    where: str | None = None,
    database: str | None = None,
    *,
    parameters: Mapping[str, Any] | None = None,
    display: str | None = None,
    max_group_size: int | None = None,
    timeout: float = TRANSACTION_SECONDS,
) -> MultiViewGraph:
    """A graph of the nodes that have `label`, read over Bolt with plain Cypher. Nothing is written.

    Args:
        driver: An open driver. It stays open.
        label: The label of the nodes. With a list of labels a node's id is ``(label, key)``, under the first
            of them that it has.
        key: The indexed property that identifies a node, or ``"elementId()"``; or a mapping of label to key.
        views: By default, each relationship type between the nodes. Otherwise a list of these:

            - ``"CITES"``: a relationship type. ``{"type": "*"}`` is all types as one view.
            - ``{"type": "COAUTHOR", "split_by": "venue", "weight": "papers"}``: a view per venue.
            - ``{"type": "WROTE", "via": "Paper", "split_by": "venue"}``: nodes that share a Paper, a view per
              venue. If venues are nodes, split by ``{"type": "IN", "label": "Venue", "property": "name"}``.
            - ``{"type": "WROTE", "via": "Paper", "group_by": "venue"}``: nodes that share a venue, each
              weighted by their papers there.
            - ``{"type": "CALLED", "time": "at", "every": "1D"}``: a view per day. `time` names what
              ``split_by`` might, or a column of a Cypher view.
            - ``{"group_by": "phone"}``: nodes that share the value of a property of their own.
            - ``{"features": "embedding"}``: nearest neighbours by a list of numbers.
            - ``{"cypher": "..."}``: rows of ``source, target`` or ``node, group``, as keys, with ``view`` and
              ``weight`` if wanted.

            Each may have a ``name`` (a prefix, if split), ``only`` (the values to keep), ``parameters``,
            and a ``where`` about the relationship ``r`` and the shared node ``via``.
        where: A Cypher predicate about ``n`` that selects among the nodes, such as ``"n.active"``.
        database: By default, the user's home database.
        parameters: The values of ``$parameters`` in any `where` or Cypher view.
        display: The property that names a node in reports. By default ``name``, or else ``title``.
        max_group_size: Leave out groups of more members. A view may set its own.
        timeout: The seconds that one transaction may take.

    >>> from_neo4j(driver, "Author", views=[{"type": "WROTE", "via": "Paper"}])  # doctest: +SKIP
    """
    given = {"label": label, "key": key, "views": views, "where": where, "display": display}
    selection = validated(Selection, given | {"parameters": parameters, "max_group_size": max_group_size})
    return read_selection(Connection(driver, database, timeout), selection)


def read_selection(
    connection: Connection, selection: Selection, method: str = "leiden", n_jobs: int = -1
) -> MultiViewGraph:
    """Check the selection, refuse it if `method` could not run on it in memory, and read it."""
    draft = read_draft(connection, selection, method, n_jobs)
    return draft.confirmed(*draft.reread())


@dataclass(frozen=True)
class Draft:
    """A `graph` without display names, whose edges are right if no node was replaced during the read.

    One seldom is, so work on the graph can start while `reread` finds out.
    """

    graph: MultiViewGraph
    nodes: Nodes
    views: list[NamedView]
    connection: Connection
    display: str | None

    def reread(self) -> tuple[np.ndarray, dict[Hashable, str]]:
        with thread_pool() as pool:
            return reread_nodes(Pager(self.connection, pool), self.nodes, self.display)

    def confirmed(self, same: np.ndarray, names: dict[Hashable, str]) -> MultiViewGraph:
        """The graph, given what `reread` found."""
        graph = replace(self.graph, names=names)
        if same.all():
            return graph
        note = f"{np.sum(~same):,} nodes were deleted or changed key during the read, and have no edges"
        return replace(graph, views={named.name: named.among(same) for named in self.views}).with_notes(
            [note]
        )


def read_draft(connection: Connection, selection: Selection, method: str, n_jobs: int) -> Draft:
    catalog = Catalog(connection)
    labelled = sum(map(catalog.count_nodes, selection.labels))
    for label, key in selection.key_by_label.items():
        check_key_is_unique(connection, label, key)
    check_user_cypher(connection, selection)
    display = _display(catalog, selection)
    if not selection.where:
        memory.require(METHODS[method].peak_bytes(labelled, 0), f"a graph of {labelled:,} nodes")
    logger.info("Reading %r nodes from Neo4j", selection.label)
    with thread_pool() as pool:
        pager = Pager(connection, pool)
        nodes = select_nodes(pager, selection, labelled)
        if not nodes.keys:
            raise InputError(f"no {selection.label!r} node satisfies `where` {selection.where!r}")
        source = Source(pager, catalog, nodes, method)
        views = _read_all_views(source, n_jobs)
        view_names(named.name for named in views)
    logger.info("Read %s nodes in %d views", f"{len(nodes.keys):,}", len(views))
    graph = MultiViewGraph(nodes.keys, {named.name: named.view for named in views})
    return Draft(graph.with_notes(source.all_notes), nodes, views, connection, display)


def _display(catalog: Catalog, selection: Selection) -> str | None:
    """The expression for a node's display name, if there can be one."""
    if selection.display:
        catalog.require_property(selection.display, node(*selection.labels))
    names = [selection.display] if selection.display else filter(catalog.has_property, ("name", "title"))
    known = [f"nullIf({property_of(name)}, '')" for name in names]
    return f"coalesce({', '.join(known)})" if known else None


def _default_views(source: Source) -> Sequence[ViewSpec]:
    types = source.catalog.types
    if len(types) * len(source.labels) > MANY_TYPES or EVERY in types:
        return [EVERY_TYPE]
    return [RelationshipView(type=type) for type in types]


def _read_all_views(source: Source, n_jobs: int) -> list[NamedView]:
    specs = source.nodes.selection.views or _default_views(source)
    links = [spec for spec in specs if isinstance(spec, LinkView)]
    # Each view has a thread that waits for its pages and builds it, while the pages of others are read.
    with thread_pool(min(n_jobs, THREADS + 1) if n_jobs > 0 else THREADS + 1) as pool:
        sizes = zip(links, pool.map(lambda spec: expected_rows(source, spec), links), strict=True)
        source.require_memory(sum(rows for spec, rows in sizes if not (spec.where or spec.only)))
        reading = {id(spec): pool.submit(read_views, source, spec, n_jobs) for spec in links}
        # The other kinds can take long in one step, and on a pool's thread would hold up the exit.
        found = [
            reading[id(spec)].result() if id(spec) in reading else read_views(source, spec, n_jobs)
            for spec in specs
        ]
    if source.nodes.selection.views:
        for spec, views in zip(specs, found, strict=True):
            require_edges(source, spec, views)
        return [named for views in found for named in views]
    if linked := [named for views in found for named in views if named.view.n_edges]:
        return linked
    raise InputError(
        f"no relationship links two selected {source.subject} nodes; name the views, such as "
        '{"type": "WROTE", "via": "Paper"} for nodes that share one (`graphcomm inspect` suggests some)'
    )
