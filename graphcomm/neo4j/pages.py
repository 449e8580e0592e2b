"""Reading in pages: few records, bounded memory on the server, a few transactions at a time.

The driver's cost is per record, so a page is one record of columns. The server holds that record whole, so
pages are bounded, and shrink where the server allows a transaction less memory than they take.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import numpy as np

from graphcomm.neo4j.connection import Connection, TransactionTooLargeError
from graphcomm.neo4j.queries import Cypher

logger = logging.getLogger(__name__)
T = TypeVar("T")

# About 50 MB of transaction memory.
PAGE_VALUES = 1_500_000
SMALLEST_PAGE = 100
THREADS = 3
# Taking ids modulo a prime first evens out strides, as when two types are created in turn.
_PRIME = 100_003


class Page(NamedTuple):
    """The nodes to start from, or None to scan; and of the rows found, one of several disjoint slices.

    Slices go by id, so a row is in exactly one however the database changes between pages. SKIP would lose
    and repeat rows.
    """

    ids: np.ndarray | None = None
    slice: int = 0
    slices: int = 1

    def holds(self, variable: str) -> Cypher:
        if self.slices == 1:
            return Cypher("true")
        return Cypher(f"id({variable}) % {_PRIME} % $page_slices = $page_slice")

    @property
    def parameters(self) -> dict[str, Any]:
        ids = None if self.ids is None else self.ids.tolist()
        return {"page_ids": ids, "page_slice": self.slice, "page_slices": self.slices}


def sliced(rows: int, page_rows: int, ids: np.ndarray | None = None) -> list[Page]:
    """Enough slices to hold `rows`."""
    slices = max(1, -(-rows // page_rows))
    return [Page(ids, slice, slices) for slice in range(slices)]


def by_count(ids: np.ndarray, page_rows: int) -> list[Page]:
    """Pages for nodes that give one row each."""
    return [Page(part) for part in np.array_split(ids, max(1, -(-len(ids) // page_rows)))]


def by_degree(ids: np.ndarray, degrees: np.ndarray, page_rows: int) -> list[Page]:
    """Pages for nodes that give `degrees` rows each. A hub gets pages of its own."""
    half = max(1, page_rows // 2)
    hubs, plain = np.flatnonzero(degrees > half), (degrees > 0) & (degrees <= half)
    pages = [page for hub in hubs for page in sliced(int(degrees[hub]), page_rows, ids[hub : hub + 1])]
    # A node costs a row too. Cutting at every half page leaves room for the node that straddles the cut.
    cuts = np.flatnonzero(np.diff(np.cumsum(degrees[plain] + 1) // half)) + 1
    return pages + [Page(part) for part in np.split(ids[plain], cuts) if len(part)]


class Pager:
    """Runs pages on threads, and remembers the page size that this server can take."""

    def __init__(self, connection: Connection, pool: ThreadPoolExecutor) -> None:
        self.connection, self._pool, self._values = connection, pool, PAGE_VALUES

    def map(self, read: Callable[[Page], T], pages: Iterable[Page]) -> list[T]:
        return list(self._pool.map(read, pages))

    def fitting(self, read: Callable[[int], T], width: int) -> T:
        """Call `read` with the rows that a page of `width` columns may hold, and fewer until they fit."""
        values = self._values
        while True:
            try:
                return read(max(1, values // width))
            except TransactionTooLargeError:
                if values <= SMALLEST_PAGE:
                    raise
                values = self._values = min(values // 4, self._values)
                logger.debug("Neo4j is short of transaction memory; reading %d values a page", values)


@contextmanager
def thread_pool(size: int = THREADS) -> Iterator[ThreadPoolExecutor]:
    """Threads that drop the waiting work on an error or Ctrl-C, and do not hold it up."""
    pool = ThreadPoolExecutor(size, "graphcomm-neo4j")
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
