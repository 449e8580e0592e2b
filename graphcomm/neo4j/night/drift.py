"""How many of the last run's edges are gone.

The edge counts give a lower bound, which misses edges that were replaced by others. So a run also
records a random sample of its linked pairs, as hashes of the two keys, for the next run to look for.
"""

import zlib
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.lasting import look_up
from graphcomm.data.view import View

SAMPLE_SIZE = 1000
# The sample's estimate is lowered by this many standard errors, so that chance alone refuses no run.
MARGIN = 3.0


def sample_edges(graph: MultiViewGraph) -> list[int]:
    """Linked pairs, drawn in proportion to `n_edges`. A membership stands for a pair within its group."""
    random = np.random.default_rng(0)
    views = [view for view in graph.views.values() if view.n_edges]
    if not views:
        return []
    counts = random.multinomial(SAMPLE_SIZE, np.array([view.n_edges for view in views]) / graph.n_edges)
    pairs = np.concatenate([_draw(view, count, random) for view, count in zip(views, counts, strict=True)])
    hashes = _hashes(graph.nodes[position] for position in pairs.ravel().tolist())
    return ((hashes[0::2] << 32) | hashes[1::2]).tolist()


def share_gone(graph: MultiViewGraph, edges_before: int, sample: Sequence[int]) -> float:
    """At least this share of the earlier edges is in no view of `graph`."""
    fewer = 1 - graph.n_edges / edges_before if edges_before else 0.0
    if not sample:
        return max(fewer, 0.0)
    hashes, owners, counts = np.unique(_hashes(graph.nodes), return_index=True, return_counts=True)
    packed = np.array(sample, np.int64)
    found, pairs = look_up(hashes, owners, np.column_stack([packed >> 32, packed]) & 0xFFFFFFFF)
    pairs = pairs[found.all(axis=1)]
    # Keys such as 1 and "1" share a hash, and a pair that cannot be told from others is not known to be gone.
    linked = np.isin(pairs, owners[counts > 1]).sum(axis=1) > 0
    for view in graph.views.values():
        found, local = look_up(view.nodes, np.arange(len(view.nodes)), pairs)
        if (unsettled := found.all(axis=1) & ~linked).any():
            linked[unsettled] = _are_linked(view, *local[unsettled].T)
    gone = 1 - linked.sum() / len(sample)
    return float(max(fewer, gone - MARGIN * np.sqrt(gone * (1 - gone) / len(sample)), 0.0))


def _draw(view: View, count: int, random: np.random.Generator) -> np.ndarray:
    in_groups = random.binomial(count, view.groups.nnz / view.n_edges)
    entries = random.integers(view.edges.nnz, size=count - in_groups)
    edges = np.column_stack([_rows_of(view.edges, entries), view.edges.indices[entries]])
    entries = random.integers(view.groups.nnz, size=in_groups)
    groups = _rows_of(view.groups, entries)
    start, size = view.groups.indptr[groups], view.groups.indptr[groups + 1] - view.groups.indptr[groups]
    others = start + (entries - start + random.integers(1, size)) % size
    return view.nodes[np.concatenate([edges, view.groups.indices[np.column_stack([entries, others])]])]


def _rows_of(matrix: csr_array, entries: np.ndarray) -> np.ndarray:
    return np.searchsorted(matrix.indptr, entries, "right") - 1


def _are_linked(view: View, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    linked = view.edges[first, second] > 0
    if view.groups.nnz:
        linked |= view.groups[:, first].multiply(view.groups[:, second]).sum(axis=0) > 0
    return linked


def _hashes(keys: Iterable[Hashable]) -> np.ndarray:
    return np.fromiter(map(zlib.crc32, map(str.encode, map(str, keys))), np.int64)
