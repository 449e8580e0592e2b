"""Merging rows into Neo4j on their keys, and never replacing a stored value unasked."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import neo4j

from graphcomm.errors import InputError, RefusedError
from graphcomm.neo4j.batch_size import BatchSize
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.keys import indexes, unique_key_statement
from graphcomm.neo4j.queries import Cypher, query, quote

logger = logging.getLogger(__name__)

KEY = "id"
BATCH_ROWS = 10_000


class Part(NamedTuple):
    """Nodes of `label`, each a key and properties; or relationships to `other`, each two keys and properties.

    The property and value in `identity` tell parallel relationships apart.
    """

    label: str
    rows: Iterable[Sequence[Any]]
    type: str | None = None
    other: str | None = None
    identity: tuple[str, Any] | None = None

    @property
    def labels(self) -> list[str]:
        return [self.label, self.other or self.label]

    def statement(self, write: bool) -> Cypher:
        """The query that compares a batch with what is stored and, if `write`, stores it."""
        compare = query("load/compare", update=query("load/update") if write else Cypher(""))
        prefix = "load/" if write else "load/stored_"
        if self.type is None:
            return query(f"{prefix}nodes", label=self.label, compare=compare)
        identity = Cypher(f"{{{quote(self.identity[0])}: $identity[1]}}" if self.identity else "")
        ends = dict(zip(("label", "other"), self.labels, strict=True))
        return query(f"{prefix}relationships", type=self.type, identity=identity, compare=compare, **ends)


@dataclass
class Conflicts:
    """The stored values that rows contradict: by label or type and property, a count and an example."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, str], str] = field(default_factory=dict)

    def add(self, part: Part, records: list[neo4j.Record]) -> "Conflicts":
        for property, count, (keys, stored, new) in records:
            self.counts[where := (part.type or part.label, property)] += count
            example = f"{' - '.join(map(repr, keys))} with {stored!r}, and in this file with {new!r}"
            self.examples.setdefault(where, example)
        return self

    def described(self) -> list[str]:
        return [
            f"{count:,} {property!r} of {owner!r} (the database had {self.examples[owner, property]})"
            for (owner, property), count in self.counts.items()
        ]


class Merger:
    """Goes through the parts twice, so that bad input or a conflict is found before anything is written."""

    def __init__(self, connection: Connection, overwrite: bool) -> None:
        self.connection, self.overwrite = connection, overwrite
        self.relationships = 0
        self.created = Counter(nodes=0, relationships=0)
        self.replaced = Conflicts()
        self._batches = BatchSize(BATCH_ROWS)
        self._has_nodes = cache(lambda label: connection.read(query("read/count_nodes", label=label))[0][0])
        self._keyed: set[str] = set()

    def merge(self, parts: Callable[[], Iterable[Part]]) -> None:
        conflicts = Conflicts()
        for part in parts():
            self._check(part, conflicts)
        if conflicts.counts:
            raise RefusedError(
                f"the load would replace stored values, so nothing was loaded: "
                f"{'; '.join(conflicts.described())}. Give --overwrite to replace them or, if these are "
                "other things under the same ids, other names with --label, --type or --via"
            )
        for part in parts():
            self._in_batches(self._write, part, part.rows)

    def _check(self, part: Part, conflicts: Conflicts) -> None:
        text = part.statement(write=False)  # This also refuses a name that Neo4j cannot take.
        if self.overwrite or not all(map(self._has_nodes, part.labels)):
            return

        def compare(part: Part, batch: list[Any]) -> None:
            conflicts.add(part, self.connection.read(text, {"rows": batch, "identity": part.identity}))

        self._in_batches(compare, part, (row for row in part.rows if row[-1]))

    def _write(self, part: Part, batch: list[Any]) -> None:
        def work(tx: neo4j.Transaction) -> tuple[list[neo4j.Record], neo4j.SummaryCounters]:
            result = tx.run(part.statement(write=True), {"rows": batch, "identity": part.identity})
            if (records := list(result)) and not self.overwrite:
                raise InputError(
                    f"the load stopped at values that the files give twice, or that were changed meanwhile: "
                    f"{'; '.join(Conflicts().add(part, records).described())}. None was replaced, and what "
                    "came before is loaded; mend the files and load again, or give --overwrite"
                )
            return records, result.consume().counters

        records, made = self.connection.transact(work, write=True)
        self.replaced.add(part, records)
        self.created.update(nodes=made.nodes_created, relationships=made.relationships_created)
        if part.type:
            self.relationships += len(batch)
            logger.info("Loaded %s relationships", f"{self.relationships:,}")

    def _in_batches(self, send: Callable[[Part, list[Any]], None], part: Part, rows: Iterable[Any]) -> None:
        for waiting in batches(rows):
            for label in {*part.labels} - self._keyed:
                if KEY not in indexes(self.connection, label):
                    self.connection.write(unique_key_statement(label, KEY))
                self._keyed.add(label)
            while batch := waiting[: self._batches.size]:
                with self._batches.attempt(len(batch), len(batch) > 1):
                    send(part, batch)
                    del waiting[: len(batch)]


def batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH_ROWS)):
        yield batch
