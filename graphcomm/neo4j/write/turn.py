"""One job's turn at the database, which a run, an undo and a removal all take."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import neo4j
import numpy as np

from graphcomm.errors import RefusedError, warn
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.night.edits import Edit
from graphcomm.neo4j.night.handover import Handover
from graphcomm.neo4j.night.stored import Found
from graphcomm.neo4j.queries import Cypher, query
from graphcomm.neo4j.selection import listed, named
from graphcomm.neo4j.write import reading, records
from graphcomm.neo4j.write.batches import MIN_SHARE, BatchWriter, batch_query, keyed_batch
from graphcomm.neo4j.write.journal import Journal
from graphcomm.neo4j.write.lease import Lease
from graphcomm.neo4j.write.run import WriteOptions


class Turn:
    """Within `taken`, writes go between `begin` and `complete`, so that a crash leaves a record of them."""

    def __init__(self, driver: neo4j.Driver, options: WriteOptions) -> None:
        self.text: dict[Any, Any] | None = None  # The nodes' text, once it has been read for keywords.
        self.options = options
        self.connection = Connection(driver, options.database, options.timeout, options.retry_seconds)
        self.lease = self._lease(options.labels)
        self.job = {"label": records.job_name(options.labels), "property": options.property}
        self.journal = Journal(self.lease, self.job)
        self.seconds = dict.fromkeys(("read", "detect", "write"), 0.0)
        self._began = time.perf_counter()

    @contextmanager
    def taken(self) -> Iterator[None]:
        """Hold the lease, except in a dry run, and fetch what the last run left."""
        options = self.options
        with ExitStack() as stack:
            with self.timed("read"):
                if not options.dry_run:
                    stack.enter_context(self.lease.held())
                self.last = records.latest(self.connection, options.labels, options.property)
                self.unnamed = [label for label in self.last.labels if label not in options.labels]
                if self.unnamed and not options.dry_run:  # The job has more labels than were given.
                    stack.enter_context(self._lease(self.unnamed).held())
                    self.last = records.latest(self.connection, options.labels, options.property)
                self.job["label"] = records.job_name(self.last.labels or options.labels)
            if self.last.was_cut_short:
                warn(f"Run {self.last.number} did not finish writing; the next write repairs it")
            yield

    def _lease(self, labels: list[str]) -> Lease:
        options, name = self.options, records.job_name(labels)
        return Lease(self.connection, name, options.property, options.lease_seconds, options.writers)

    @contextmanager
    def timed(self, step: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[step] += time.perf_counter() - start

    def find(self, properties: list[str]) -> Found:
        return reading.find(self.connection, self.options.label, self.options.key, properties)

    def find_strays(self, found: Found) -> Found:
        """Our values on nodes that have lost their key or the label, given what the label's nodes hold."""
        last, written, theirs = self.last, [], []
        if len(found.holders) < last.holders or last.was_cut_short:
            rivals = records.rivals(self.connection, self.options.property, last)
            theirs = [label for rival in rivals for label in listed(rival.label)]
            for number in last.latest_writes:
                # Without its journal, a run's values cannot be told from others.
                with suppress(RefusedError):
                    written += [edit for edit in self.journal.load(number).edits if edit.label]
        return reading.find_strays(
            self.connection,
            found,
            list(found.columns or last.properties),
            written,
            self.options.labels + theirs,
        )

    def successors(self) -> list[records.Rival]:
        return records.successors(
            self.connection, self.options.labels + self.unnamed, self.options.property, self.last
        )

    def refuse_successors(self) -> None:
        for other in [] if self.options.overwrite else self.successors():
            raise RefusedError(
                f"the job on {other.property!r} of {named(other.label)} has since written {other.names[0]!r} "
                f"to {named(self.options.label)} nodes, and the two would undo each other's work; give one "
                "of them another name for property, or pass overwrite=True (--overwrite) to replace "
                "the values"
            )

    def begin(self, handover: Handover, **outcome: Any) -> None:
        """Record the names and the ids that the batches will use, so that a crash can lose neither."""
        if (renamed := records.job_name(handover.labels)) != self.job["label"]:
            self.lease.write(query("run/record_rename"), self.job | {"renamed": renamed})
            self.job["label"] = renamed
        elapsed = round(1000 * (time.perf_counter() - self._began))
        record = records.describe(handover) | outcome
        self._record("run/record_begin", record, elapsed=elapsed, history=self.options.history)

    def send(self, edit: Edit, nodes: np.ndarray | None = None) -> int:
        """Write `edit`, or these of its nodes, and return how many were still there."""
        if not len(nodes := edit.updates.nodes if nodes is None else nodes):
            return 0
        if len(nodes) > MIN_SHARE:  # In the order of its store, the server needs a third less time.
            nodes = nodes[np.argsort(edit.ids[nodes])]
        return sum(
            self.in_batches(
                batch_query(part.label, part.key, edit.updates),
                partial(keyed_batch, part.keys, edit.updates),
                part.nodes,
            )
            for part in edit.by_label(nodes)
        )

    def in_batches(
        self, statement: Cypher, parameters: Callable[[np.ndarray], dict[str, Any]], nodes: np.ndarray
    ) -> int:
        return BatchWriter(self.lease, statement, parameters, self.options.batch_size).write(nodes)

    def complete(self, handover: Handover, rewritten: dict[str, int], **outcome: Any) -> None:
        counts = {"rewritten": list(rewritten), "rewritten_nodes": list(rewritten.values())}
        self._record("run/record_complete", records.describe(handover) | counts | outcome)
        self.journal.keep_only(handover.journals)

    def _record(self, file: str, record: dict[str, Any], **parameters: int) -> None:
        job = self.job | {"number": self.last.number + 1}
        self.lease.write(query(file), {**job, "record": record, **parameters})
