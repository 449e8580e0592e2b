"""Sending updates in batches, on a few threads."""

import logging
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from queue import SimpleQueue
from typing import Any

import numpy as np

from graphcomm.neo4j.batch_size import BatchSize
from graphcomm.neo4j.keys import key_of
from graphcomm.neo4j.night.updates import NOWHERE, Updates
from graphcomm.neo4j.queries import Cypher, query, quote
from graphcomm.neo4j.write.lease import RELEASE_SECONDS, Lease

logger = logging.getLogger(__name__)

BATCH_SIZE = 10_000
# Under this many nodes, a transaction costs more than another thread saves.
MIN_SHARE = 1_000


def batch_query(label: str | None, key: str, updates: Updates) -> Cypher:
    """The statement that writes one batch of `updates` to nodes of `label`, or of any or none."""
    assignments = [f"n.{quote(name)} = $lists[{index}][row]" for index, name in enumerate(updates.dense)]
    assignments += ["n += $maps[row]"] if updates.sparse else []
    of_label = Cypher(f":{quote(label)}" if label else "")
    return query(
        "write/batch", of_label=of_label, key=key_of(key, "n"), assignments=Cypher(", ".join(assignments))
    )


def keyed_batch(keys: Sequence[Hashable], updates: Updates, nodes: np.ndarray) -> dict[str, Any]:
    """The parameters of `batch_query`. Each node gets all its changes in one transaction."""
    return {
        "keys": [keys[position] for position in nodes.tolist()],
        "lists": updates.lists(nodes),
        "maps": updates.maps(nodes) if updates.sparse else [],
    }


class BatchWriter:
    """Runs a `statement` that returns ``found``, with the `parameters` for each batch of nodes."""

    def __init__(
        self,
        lease: Lease,
        statement: Cypher,
        parameters: Callable[[np.ndarray], dict[str, Any]],
        batch_size: int = BATCH_SIZE,
    ) -> None:
        self.lease, self.statement, self.parameters = lease, statement, parameters
        self.batch_size = batch_size
        self._lock = threading.Lock()

    def write(self, nodes: np.ndarray) -> int:
        """Write these nodes, and return how many of them were still there."""
        if not len(nodes):
            return 0
        n_threads = min(self.lease.writers, -(-len(nodes) // MIN_SHARE))
        rounds = -(-len(nodes) // (n_threads * self.batch_size))
        share = -(-len(nodes) // (n_threads * rounds))  # Equal shares, so that all finish together.
        self._batch, self._stopped = BatchSize(share), False
        self._waiting = [nodes]
        outcomes: SimpleQueue[tuple[int, int] | Exception] = SimpleQueue()
        # Daemons, so that a batch which the server holds up cannot delay the exit. The lease fences it off.
        threads = [
            threading.Thread(target=self._work, args=[slot, outcomes], daemon=True)
            for slot in range(1, n_threads + 1)
        ]
        sent = found = 0
        try:
            for thread in threads:
                thread.start()
            while sent < len(nodes):
                if isinstance(outcome := outcomes.get(), Exception):
                    raise outcome
                sent, found = sent + outcome[0], found + outcome[1]
                logger.info("Wrote %s of %s nodes", f"{sent:,}", f"{len(nodes):,}")
        finally:
            with self._lock:
                self._stopped = True
            deadline = time.monotonic() + RELEASE_SECONDS
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(max(0.0, deadline - time.monotonic()))
        return found

    def _work(self, slot: int, outcomes: SimpleQueue) -> None:
        try:
            while len(batch := self._next_batch()):
                with self._batch.attempt(len(batch), divisible=len(batch) > 1):
                    outcomes.put((len(batch), self._send(batch, slot)))
                    continue
                with self._lock:  # It was too large.
                    self._waiting.append(batch)
        except Exception as error:
            outcomes.put(error)

    def _next_batch(self) -> np.ndarray:
        with self._lock:
            if self._stopped or not self._waiting:
                return NOWHERE.nodes
            nodes, size = self._waiting.pop(), self._batch.size
            if len(nodes) > size:
                self._waiting.append(nodes[size:])
            return nodes[:size]

    def _send(self, nodes: np.ndarray, slot: int) -> int:
        return self.lease.write(self.statement, self.parameters(nodes), slot)[0]["found"]
