"""Nearest neighbours that do not depend on the order of the rows or on the number of threads.

Up to ``EXACT_ROWS`` rows, every pair is compared. Beyond that the rows are put in about 2√n cells by
k-means, and each is compared with the members of its nearest cells only, at a cost of O(n^1.5 d).
"""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from graphcomm.data.features import Features, dense, squared_lengths, unit_rows
from graphcomm.data.ids import inverse
from graphcomm.kernels.kmeans import fit_kmeans
from graphcomm.kernels.projection import principal_components
from graphcomm.kernels.runtime import checkpoint, kernel, run_threads

logger = logging.getLogger(__name__)

EXACT_ROWS = 20_000
SKETCH_COLUMNS = 128
_CANDIDATES_PER_NEIGHBOUR = 3
_PROBED_CELLS = 16
_LLOYD_STEPS = 3
# A cell this many times the mean size holds copies of one row, and a sample of them will do.
_CELL_OVERFLOW = 8
# A tile of distances fits the processor's cache, and takes far less than a second.
_TILE = 512
_QUERIES_PER_TASK = 4096


class Neighbours(NamedTuple):
    """For each row, other rows and their squared distances, nearest first. Both are rows × k."""

    nearby: np.ndarray
    distance: np.ndarray

    def graph(self) -> sp.csr_array:
        """The symmetric graph with weight 1 where two rows choose each other, and ½ where one does."""
        n, k = self.nearby.shape
        chosen = sp.csr_array((np.full(n * k, 0.5), self.nearby.ravel(), np.arange(n + 1) * k), shape=(n, n))
        return sp.csr_array(chosen + chosen.T).sorted_indices()


def usual_neighbours(n_rows: int) -> int:
    """Ten, or fewer where ten would link the small clusters of a small table to each other."""
    return min(10, int(np.sqrt(n_rows)))


def nearest_neighbours(rows: Features, k: int, *, unit: bool = False) -> Neighbours:
    """The ``k`` other rows nearest to each row in Euclidean distance, or all if there are fewer.

    Ties are settled by the rows' values, and by position only between equal rows. ``unit`` says that all
    rows have length 1. Sparse rows that do not are always compared pair by pair, since their
    lengths decide, and those lie mostly outside any few principal components.
    """
    n = rows.shape[0]
    k = min(k, n - 1)
    if k < 1:
        return Neighbours(np.empty((n, 0), np.int32), np.empty((n, 0)))
    order = content_order(rows)
    rows = rows[order]
    if n > EXACT_ROWS:
        logger.info("Finding the nearest neighbours of %d rows", n)
    if not sp.issparse(rows):
        rows -= rows.mean(axis=0)  # |a|² - 2a·b + |b|² cancels badly far from the origin
    if n <= EXACT_ROWS or (sp.issparse(rows) and not unit):
        found = closest(rows, rows, k, skip_self=True)
    else:
        found = _search_sketch(rows, k) if sp.issparse(rows) else _search_cells(rows, k)
    back = inverse(order)
    return Neighbours(order[found.nearby[back]].astype(np.int32), found.distance[back])


def content_order(rows: Features) -> np.ndarray:
    """An order of the rows that follows from their values alone. Equal rows keep their order."""
    if sp.issparse(rows):
        rows = rows @ np.random.default_rng(0).standard_normal((rows.shape[1], 1))
    rows = np.ascontiguousarray(rows)
    return np.argsort(rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel(), kind="stable")


def closest(queries: Features, rows: Features, k: int, skip_self: bool = False) -> Neighbours:
    """The ``k`` rows nearest to each query, exactly. ``skip_self`` says that the queries are the rows."""
    lengths = squared_lengths(rows)
    tiles = [(ids, _transposed(rows[ids])) for ids in _spans(rows.shape[0], _TILE)]

    def search(ids: np.ndarray) -> Neighbours:
        block, heaps, slots = queries[ids], _empty_heaps(len(ids), k), np.arange(len(ids))
        own = ids if skip_self else np.full(len(ids), -1)
        for members, columns in tiles:
            checkpoint()
            _offer(dense(block @ columns), lengths[members], members, own, slots, *heaps)
        return _finish(heaps, squared_lengths(block))

    return _stack(run_threads(search, _spans(queries.shape[0], _TILE)))


def _search_sketch(rows: sp.csr_array, k: int) -> Neighbours:
    """For sparse unit rows: candidates from their leading principal components, ranked by true distance."""
    sketch = unit_rows(principal_components(rows, SKETCH_COLUMNS))
    candidates = _search_cells(sketch, min(_CANDIDATES_PER_NEIGHBOUR * k, len(sketch) - 1)).nearby
    products = np.column_stack(run_threads(lambda others: (rows * rows[others]).sum(axis=1), candidates.T))
    found = _finish(Neighbours(candidates, 1 - 2 * products), np.ones(len(sketch)))
    return Neighbours(found.nearby[:, :k], found.distance[:, :k])


def _search_cells(rows: np.ndarray, k: int) -> Neighbours:
    centres = _cell_centres(rows)
    probes = closest(rows, centres, min(_PROBED_CELLS, len(centres))).nearby
    by_cell = np.argsort(probes[:, 0], kind="stable")
    largest = _CELL_OVERFLOW * len(rows) // len(centres) + k
    cells = np.split(by_cell, np.cumsum(np.bincount(probes[:, 0], minlength=len(centres)))[:-1])
    cells = [members[:: len(members) // largest + 1] for members in cells]
    lengths = squared_lengths(rows)

    def search(span: np.ndarray) -> Neighbours:
        ids = by_cell[span]
        block, heaps = rows[ids], _empty_heaps(len(ids), k)
        probed = probes[ids].ravel()
        askers = np.argsort(probed, kind="stable")
        wanted, starts = np.unique(probed[askers], return_index=True)
        for cell, slots in zip(wanted, np.split(askers // probes.shape[1], starts[1:]), strict=True):
            members = cells[cell]
            _offer(block[slots] @ rows[members].T, lengths[members], members, ids[slots], slots, *heaps)
        return _finish(heaps, lengths[ids])

    # Wide rows make shorter tasks, so that each stays under a second.
    per_task = max(_TILE, min(_QUERIES_PER_TASK, _QUERIES_PER_TASK * SKETCH_COLUMNS // rows.shape[1]))
    found, back = _stack(run_threads(search, _spans(len(rows), per_task))), inverse(by_cell)
    found = Neighbours(found.nearby[back], found.distance[back])
    _complete(found, rows)
    return found


def _cell_centres(rows: np.ndarray) -> np.ndarray:
    count = int(2 * np.sqrt(len(rows)))
    sample = rows[np.random.default_rng(0).permutation(len(rows))[: 64 * count]]
    return fit_kmeans(sample, sample[:count], steps=_LLOYD_STEPS).cluster_centers_


def _complete(found: Neighbours, rows: np.ndarray) -> None:
    """Search exactly, in place, for the rows whose cells held too few others."""
    short = np.flatnonzero(found.nearby[:, -1] < 0)
    if len(short):
        exact = closest(rows[short], rows, found.nearby.shape[1] + 1)
        others = np.argsort(exact.nearby == short[:, None], axis=1, kind="stable")[:, :-1]
        found.nearby[short] = np.take_along_axis(exact.nearby, others, axis=1)
        found.distance[short] = np.take_along_axis(exact.distance, others, axis=1)


def group_means(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean row of each label. Labels run from 0, with none left out."""
    share = 1 / np.bincount(labels)[labels]
    return sp.csr_array((share, (labels, np.arange(len(labels))))) @ rows


def _spans(n: int, size: int) -> Iterator[np.ndarray]:
    return (np.arange(start, min(start + size, n)) for start in range(0, n, size))


def _transposed(rows: Features) -> Features:
    return rows.T.tocsr() if sp.issparse(rows) else rows.T


def _empty_heaps(n: int, k: int) -> Neighbours:
    return Neighbours(np.full((n, k), -1, np.int32), np.full((n, k), np.inf))


def _finish(heaps: Neighbours, own_lengths: np.ndarray) -> Neighbours:
    order = np.argsort(heaps.distance, axis=1, kind="stable")
    distance = np.take_along_axis(heaps.distance, order, axis=1) + own_lengths[:, None]
    return Neighbours(np.take_along_axis(heaps.nearby, order, axis=1), np.maximum(distance, 0))


def _stack(parts: list[Neighbours]) -> Neighbours:
    return Neighbours(*(np.concatenate(field) for field in zip(*parts, strict=True)))


@kernel
def _offer(
    products: np.ndarray,
    lengths: np.ndarray,
    members: np.ndarray,
    own: np.ndarray,
    slots: np.ndarray,
    index: np.ndarray,
    distance: np.ndarray,
) -> None:
    """Offer each query the members of a tile. Query q keeps its best in the max-heap at ``slots[q]``.

    The heaps hold |b|² - 2a·b: the query's own length is the same for all its candidates.
    """
    k = index.shape[1]
    for query in range(len(slots)):
        kept, scores = index[slots[query]], distance[slots[query]]
        worst = scores[0]
        for column in range(len(members)):
            score = lengths[column] - 2 * products[query, column]
            if score >= worst or members[column] == own[query]:
                continue
            hole, child = 0, 1
            while child < k:
                if child + 1 < k and scores[child + 1] > scores[child]:
                    child += 1
                if scores[child] <= score:
                    break
                kept[hole], scores[hole] = kept[child], scores[child]
                hole, child = child, 2 * child + 1
            kept[hole], scores[hole] = members[column], score
            worst = scores[0]
