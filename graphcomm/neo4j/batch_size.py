"""How much to ask of one transaction: less while the server is short of memory, and then more again."""

import logging
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from graphcomm.neo4j.connection import TransactionTooLargeError, has_fallback

logger = logging.getLogger(__name__)


class BatchSize:
    """The `size` of the next batch, in any unit, from 1 to `largest`. Threads may share one.

    A batch that does not fit halves it, and one that fits doubles it. Where doubling has failed, the next
    try waits twice as long, so a fixed limit on the server costs few failed transactions.
    """

    def __init__(self, largest: int) -> None:
        self.size = self._largest = largest
        self._limit = math.inf
        self._streak, self._needed, self._has_grown = 0, 1, False
        self._lock = threading.Lock()

    @contextmanager
    def attempt(self, size: int, divisible: bool) -> Iterator[None]:
        """Around the sending of a batch. If it is too large but `divisible`, the block just ends early."""
        try:
            with has_fallback() if divisible else nullcontext():
                yield
        except TransactionTooLargeError:
            if not divisible:
                raise
            self._shrink(size)
        else:
            self._grow(size)

    def _shrink(self, failed: int) -> None:
        with self._lock:
            if self._has_grown:
                self._limit, self._needed = failed, 2 * self._needed
            self.size = max(1, min(self.size, failed // 2))
            self._streak, self._has_grown = 0, False
        logger.info("Neo4j is short of transaction memory; asking for less at a time")

    def _grow(self, passed: int) -> None:
        with self._lock:
            if self.size == self._largest or 2 * passed < self.size:  # A small rest proves nothing.
                return
            self._streak += 1
            if self._streak >= self._needed or 4 * self.size <= self._limit:
                self.size = min(2 * self.size, self._largest)
                self._streak, self._has_grown = 0, True
