"""Writing a result to Neo4j: only our own properties, only what changed, and only under a lease."""

import logging
import time
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import neo4j

from graphcomm.api.communities import Communities
from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.lasting import EarlierIds, carry_ids
from graphcomm.data.properties import PropertyNames, protect_foreign, protect_inputs
from graphcomm.errors import InputError, RefusedError
from graphcomm.guards.validation import validated
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.keys import check_key
from graphcomm.neo4j.night import checks, drift
from graphcomm.neo4j.night.handover import Handover
from graphcomm.neo4j.night.plan import plan
from graphcomm.neo4j.night.stored import Found, Stored
from graphcomm.neo4j.nodes import read_properties
from graphcomm.neo4j.queries import query, quote
from graphcomm.neo4j.selection import ELEMENT_ID
from graphcomm.neo4j.write import records
from graphcomm.neo4j.write.batches import BatchWriter
from graphcomm.neo4j.write.lease import Lease
from graphcomm.neo4j.write.reading import names_in_use
from graphcomm.neo4j.write.run import Run, WriteOptions

logger = logging.getLogger(__name__)


def to_neo4j(
    result: Communities,
    driver: neo4j.Driver,
    label: str,
    key: str = "id",
    property: str = "community",
    database: str | None = None,
    **options: Any,
) -> Run:
    """Write `result` to the nodes of `label` whose `key` is the result's node id.

    The ids stored by an earlier run are carried over, so read the ids as written from ``run.result``. Nodes
    of the label that are not in the result lose our properties, and nodes of the result that are not in
    the database are counted in ``run.nodes_missing``.

    `options` are those of `enrich` that concern writing. Here `max_change` is off unless it is given, since
    the caller has the result in hand.
    """
    if not isinstance(result, Communities):
        raise InputError(f"to_neo4j writes what detect returns, not a {type(result).__name__}")
    given = {"label": label, "key": key, "property": property, "database": database, "max_change": None}
    writer = Writer(driver, validated(WriteOptions, given | options))
    check_key(writer.connection, label, key)
    with writer.turn():
        with writer.timed("read"):
            earlier = writer.read_stored(result.nodes, result.view_labels)
            if result.graph:
                writer.check_edges(result.graph)
        return writer.write(carry_ids(result, earlier))


class Writer:
    """One run's dealings with what is stored: within a `turn`, `read_stored` and then `write`."""

    def __init__(self, driver: neo4j.Driver, options: WriteOptions) -> None:
        self.options = options
        self.names = PropertyNames(options.property)
        self.connection = Connection(driver, options.database, options.timeout, options.retry_seconds)
        self.lease = Lease(
            self.connection, options.label, options.property, options.lease_seconds, options.writers
        )
        self.seconds = dict.fromkeys(("read", "detect", "write"), 0.0)
        self._began = time.perf_counter()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Hold the lease, except in a dry run, and fetch what the last run left."""
        with ExitStack() as stack:
            with self.timed("read"):
                if not self.options.dry_run:
                    stack.enter_context(self.lease.held())
                self.last = records.latest(self.connection, self.options.label, self.options.property)
            if not self.last.key == self.options.key != ELEMENT_ID:
                self.last.edge_sample = []  # It can be found again only by the same key, and one that lasts.
            if self.last.was_cut_short:
                logger.warning("Run %d did not finish writing; the next write repairs it", self.last.number)
            yield

    @contextmanager
    def timed(self, step: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[step] += time.perf_counter() - start

    def find(self, properties: list[str]) -> Found:
        """The keys of all nodes of the label, and these properties."""
        keys, values = read_properties(self.connection, self.options.label, self.options.key, properties)
        return Found.of(keys, values, self.names)

    def find_owned(self) -> Found:
        """The properties that earlier runs wrote. On a first run this reads nothing."""
        return self.find(self.last.properties) if self.last.properties else Found([], {})

    def successors(self) -> list[records.Successor]:
        return records.successors(self.connection, self.options.label, self.options.property, self.last)

    def read_stored(
        self,
        nodes: Sequence[Hashable],
        views: Collection[str],
        inputs: Collection[str] = (),
        found: Found | None = None,
    ) -> EarlierIds:
        """Make sure that the properties are ours to write, and return the ids that they hold.

        A caller that has just read `nodes` from the database passes what `find_owned` `found` meanwhile.
        """
        options, owned = self.options, self.last.properties
        self.written = self.names.written(self.names.chosen_views(views, options.write_views, owned))
        for name in self.written:
            quote(name)  # Refuses now what Neo4j would refuse in mid-write.
        protect_inputs([*self.written, *owned], {options.key, *inputs})
        self.foreign = names_in_use(self.connection, options.label, sorted({*self.written} - {*owned}))
        protect_foreign(self.foreign, options.overwrite)
        for other in [] if options.overwrite else self.successors():
            raise RefusedError(
                f"the job on {other.property!r} of :{other.label} has since written {other.names[0]!r} to "
                f":{options.label} nodes, and the two would undo each other's work; give one of them another "
                "name for property, or pass overwrite=True (--overwrite) to replace the values"
            )

        just_read = found is not None
        if found is None or self.foreign:
            found = self.find(owned + self.foreign)
        self.stored = Stored.lined_up(nodes, found, just_read)
        if self.stored.missing.all():
            examples = [repr(keys[0]) if keys else "none" for keys in (nodes, found.keys)]
            raise InputError(
                f"no node of the result (first: {examples[0]}) is the {options.key!r} of a :{options.label} "
                f"node (first: {examples[1]}); check the key, and that both are numbers or both text"
            )
        return self.stored.earlier_ids(self.names, self.last)

    @property
    def adopts_ids(self) -> bool:
        """Whether the stored ids are another program's, which this run takes over."""
        return self.names.community in self.foreign

    def check_edges(self, graph: MultiViewGraph) -> None:
        checks.check_edges(graph, self.last, self.options.max_change)

    def write(self, result: Communities, searched_afresh: bool = False) -> Run:
        """Write a result that carries the stored ids, unless it fails a check."""
        changes = result.changes
        assert changes is not None
        options, stored = self.options, self.stored
        checks.check_converged(result)
        checks.check_moves(changes, self.last, None if self.adopts_ids else options.max_change)
        with self.timed("write"):
            updates, selected, outside = plan(
                result, stored, self.last, self.names, options.write_views, options.tolerance
            )
            run = Run(
                result=result,
                changes=changes,
                properties=self.written,
                nodes_to_write=len(selected),
                nodes_missing=int(stored.missing.sum()),
                nodes_cleared=len(outside),
                seconds=self.seconds,
            )
            if options.dry_run:
                return run

            self._begin(run, searched_afresh)
            batches = BatchWriter(
                self.lease, options.label, options.key, stored.keys, updates, options.batch_size
            )
            written = batches.write(selected)
            return self._complete(
                replace(
                    run,
                    nodes_written=written,
                    nodes_missing=run.nodes_missing + len(selected) - written,
                    nodes_cleared=batches.clear(outside),
                    number=self.last.number + 1,
                    repaired=self.last.was_cut_short,
                )
            )

    def _begin(self, run: Run, searched_afresh: bool) -> None:
        """Record the names and the ids that the batches will use, so that a crash can lose neither."""
        result, graph, last = run.result, run.result.graph, self.last
        # A loaded result knows no edges, and must not switch off the next run's check.
        edges = graph.n_edges if graph else last.edges
        sample = drift.sample_edges(graph) if graph else last.edge_sample
        handover = Handover(
            number=last.number + 1,
            key=self.options.key,
            properties=list(dict.fromkeys(self.written + last.properties)),
            next_id=result.next_id,
            counted_views=list(result.next_view_ids),
            next_view_ids=list(result.next_view_ids.values()),
            fingerprint=last.fingerprint,  # The new one must not vouch for a half-written partition.
            edges=edges,
            edge_sample=sample,
            searched_afresh=searched_afresh,
            moving_share=run.changes.moved_share,
        )
        record = records.describe(result, handover)
        elapsed = round(1000 * (time.perf_counter() - self._began))
        self._record("run/record_begin", record, elapsed=elapsed, history=self.options.history)

    def _complete(self, run: Run) -> Run:
        # What was cleared is ours no longer: if that name comes back, it is someone else's.
        fields = ("properties", "nodes_written", "nodes_missing", "nodes_cleared", "repaired")
        record = {name: getattr(run, name) for name in fields} | {"fingerprint": run.result.fingerprint}
        self._record("run/record_complete", record)
        if run.nodes_missing:
            logger.warning("%s nodes of the result are not in the database", f"{run.nodes_missing:,}")
        return run

    def _record(self, file: str, record: dict[str, Any], **parameters: int) -> None:
        job = {"label": self.options.label, "property": self.options.property, "number": self.last.number + 1}
        self.lease.write(query(file), {**job, "record": record, **parameters})
