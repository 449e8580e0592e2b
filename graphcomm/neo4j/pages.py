"""Reading in pages: few records, bounded memory on the server, a few transactions at a time.

The driver's cost is per record, so a page is one record of columns. The server holds that record whole, so
pages are bounded, and are cut in two while the server has less memory for a transaction than they take.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import numpy as np

from graphcomm.neo4j.batch_size import BatchSize
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.queries import Cypher

T = TypeVar("T")

# About 50 MB of transaction memory.
PAGE_VALUES = 1_500_000
THREADS = 3
# Taking ids modulo a prime first evens out strides, as when two types are created in turn.
_PRIME = 100_003


class Page(NamedTuple):
    """The nodes to start from, or None to scan; and of the rows found, one of several disjoint slices.

    Slices go by id, so a row is in exactly one however the database changes between pages. SKIP would lose
    and repeat rows. `rows` holds how many each node gives, or the scan, over all slices.
    """

    ids: np.ndarray | None
    rows: np.ndarray
    slice: int = 0
    slices: int = 1

    @property
    def n_rows(self) -> int:
        return -(-int(self.rows.sum()) // self.slices)

    @property
    def is_divisible(self) -> bool:
        return self.n_rows > 1 and self.slices < _PRIME

    def halves(self) -> list["Page"]:
        if self.ids is not None and (half := len(self.ids) // 2):
            return [Page(self.ids[part], self.rows[part]) for part in (slice(half), slice(half, None))]
        return [Page(self.ids, self.rows, self.slice + step, 2 * self.slices) for step in (0, self.slices)]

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
    return [Page(ids, np.array([rows]), slice, slices) for slice in range(slices)]


def by_count(ids: np.ndarray, page_rows: int) -> list[Page]:
    """Pages for nodes that give one row each."""
    parts = np.array_split(ids, max(1, -(-len(ids) // page_rows)))
    return [Page(part, np.broadcast_to(1, len(part))) for part in parts]


def by_degree(ids: np.ndarray, degrees: np.ndarray, page_rows: int) -> list[Page]:
    """Pages for nodes that give `degrees` rows each. A hub gets pages of its own."""
    half = max(1, page_rows // 2)
    hubs, plain = np.flatnonzero(degrees > half), (degrees > 0) & (degrees <= half)
    pages = [page for hub in hubs for page in sliced(int(degrees[hub]), page_rows, ids[hub : hub + 1])]
    # A node costs a row too. Cutting at every half page leaves room for the node that straddles the cut.
    cuts = np.flatnonzero(np.diff(np.cumsum(degrees[plain] + 1) // half)) + 1
    parts = zip(np.split(ids[plain], cuts), np.split(degrees[plain], cuts), strict=True)
    return pages + [Page(part, rows) for part, rows in parts if len(part)]


class Pager:
    """Runs pages on threads, and remembers the page size that this server can take."""

    def __init__(self, connection: Connection, pool: ThreadPoolExecutor) -> None:
        self.connection, self._pool, self._values = connection, pool, BatchSize(PAGE_VALUES)

    def map(self, read: Callable[[Page], T], plan: Callable[[int], Iterable[Page]], width: int) -> list[T]:
        """Read the pages that `plan` makes, given the rows that one of `width` columns may hold."""

        def read_in_parts(page: Page) -> list[T]:
            values = page.n_rows * width
            if values <= self._values.size or not page.is_divisible:
                with self._values.attempt(values, page.is_divisible):
                    return [read(page)]
            return [part for half in page.halves() for part in read_in_parts(half)]

        pages = plan(max(1, PAGE_VALUES // width))
        return [part for parts in self._pool.map(read_in_parts, pages) for part in parts]


@contextmanager
def thread_pool(size: int = THREADS) -> Iterator[ThreadPoolExecutor]:
    """Threads that drop the waiting work on an error or Ctrl-C, and do not hold it up."""
    pool = ThreadPoolExecutor(size, "graphcomm-neo4j")
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
