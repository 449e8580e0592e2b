"""How many of the last run's edges are gone, overall and from each view.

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
# So many of the largest views have a sample of their own, of so many pairs.
SAMPLED_VIEWS = VIEW_SAMPLE_SIZE = 64
# The sample's estimate is lowered by this many standard errors, so that chance alone refuses no run.
MARGIN = 3.0


def sample_edges(graph: MultiViewGraph) -> list[int]:
    """Linked pairs, drawn in proportion to `n_edges`. A membership stands for a pair within its group."""
    random = np.random.default_rng(0)
    views = [view for view in graph.views.values() if view.n_edges]
    if not views:
        return []
    counts = random.multinomial(SAMPLE_SIZE, np.array([view.n_edges for view in views]) / graph.n_edges)
    return _packed(
        graph, np.concatenate([_draw(view, count, random) for view, count in zip(views, counts, strict=True)])
    )


def sample_views(graph: MultiViewGraph) -> dict[str, list[int]]:
    """The same for each of the largest views, since a small one has next to no share in that sample."""
    random = np.random.default_rng(0)
    largest = sorted(graph.views.items(), key=lambda named: -named[1].n_edges)[:SAMPLED_VIEWS]
    return {
        name: _packed(graph, _draw(view, VIEW_SAMPLE_SIZE, random)) for name, view in largest if view.n_edges
    }


class PairFinder:
    """Looks for an earlier run's sampled pairs in `graph`."""

    def __init__(self, graph: MultiViewGraph) -> None:
        self.graph = graph
        self._hashes, self._owners, counts = np.unique(
            _hashes(graph.nodes), return_index=True, return_counts=True
        )
        self._ambiguous = self._owners[counts > 1]

    def share_gone(self, edges_before: int, sample: Sequence[int]) -> float:
        """At least this share of the earlier edges is in no view."""
        fewer = 1 - self.graph.n_edges / edges_before if edges_before else 0.0
        if not sample:
            return max(fewer, 0.0)
        gone = 1 - self.linked(sample, self.graph.views.values()).mean()
        return float(max(fewer, gone - MARGIN * np.sqrt(gone * (1 - gone) / len(sample)), 0.0))

    def linked(self, sample: Sequence[int], views: Iterable[View]) -> np.ndarray:
        """Which pairs of the `sample` may still be linked in one of these `views`."""
        packed = np.array(sample, np.int64)
        found, pairs = look_up(
            self._hashes, self._owners, np.column_stack([packed >> 32, packed]) & 0xFFFFFFFF
        )
        present = found.all(axis=1)
        # Keys such as 1 and "1" share a hash, and a pair that looks like others is not known to be gone.
        linked = present & (np.isin(pairs, self._ambiguous).sum(axis=1) > 0)
        for view in views:
            found, local = look_up(view.nodes, np.arange(len(view.nodes)), pairs)
            if (unsettled := present & found.all(axis=1) & ~linked).any():
                linked[unsettled] = _are_linked(view, *local[unsettled].T)
        return linked


def _packed(graph: MultiViewGraph, pairs: np.ndarray) -> list[int]:
    hashes = _hashes(graph.nodes[position] for position in pairs.ravel().tolist())
    return ((hashes[0::2] << 32) | hashes[1::2]).tolist()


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
