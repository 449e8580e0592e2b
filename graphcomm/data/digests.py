"""A hash of each community's members and of the edges among them, whatever their order."""

import zlib
from collections.abc import Iterable

import numpy as np
from scipy.sparse import coo_array

from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.ids import scrambled
from graphcomm.data.tree import Tree


def community_digests(graph: MultiViewGraph, tree: Tree) -> np.ndarray:
    """Each is a sum of hashes, so an edge is added once, to its finest community, and then handed upward."""
    digests, rows = (
        np.zeros(len(tree.ids) + 1, np.uint64),
        tree.rows(tree.levels),
    )  # The last is for no community.
    keys = _text_hashes(map(repr, graph.nodes))
    np.add.at(digests, rows[0], keys)
    whole = np.zeros_like(digests)
    for view, salt in zip(graph.views.values(), _text_hashes(graph.views), strict=True):
        own, own_keys = rows[:, view.nodes], scrambled(keys[view.nodes] ^ salt)
        edges = view.edges.tocoo()
        one, other, weights = (values[edges.row <= edges.col] for values in (*edges.coords, edges.data))
        hashes = scrambled(own_keys[one] + own_keys[other] + _weight_hashes(weights))
        for level in own:
            is_inside = level[one] == level[other]
            np.add.at(digests, level[one[is_inside]], hashes[is_inside])
            one, other, hashes = one[~is_inside], other[~is_inside], hashes[~is_inside]
        if view.groups.nnz:
            _add_groups(view.linking_groups.tocoo(), own, own_keys, whole)
    parents = tree.rows(tree.parents)
    for depth in range(int(tree.depths.max(initial=0)), 0, -1):
        children = np.flatnonzero(tree.depths == depth)
        np.add.at(digests, parents[children], digests[children])
    return np.maximum(digests + whole, 1)[:-1]


def _add_groups(groups: coo_array, levels: np.ndarray, keys: np.ndarray, digests: np.ndarray) -> None:
    """A group counts in each community that holds two or more of its members, by those members."""
    members = scrambled(keys[groups.col] + _weight_hashes(groups.data))
    for index, level in enumerate(levels):
        is_first = (level != levels[index - 1])[groups.col] | (not index)
        pairs = groups.row[is_first].astype(np.int64) * len(digests) + level[groups.col[is_first]] % len(
            digests
        )
        cells, cell, counts = np.unique(pairs, return_inverse=True, return_counts=True)
        sums = np.zeros(len(cells), np.uint64)
        np.add.at(sums, cell, members[is_first])
        np.add.at(digests, cells[counts > 1] % len(digests), scrambled(sums[counts > 1]))


def _text_hashes(texts: Iterable[str]) -> np.ndarray:
    encoded = (text.encode(errors="backslashreplace") for text in texts)
    return scrambled(
        np.fromiter((zlib.crc32(text) << 32 | zlib.adler32(text) for text in encoded), np.uint64)
    )


def _weight_hashes(weights: np.ndarray) -> np.ndarray:
    """In single precision, so that the order in which weights were added up leaves no trace."""
    with np.errstate(over="ignore"):
        return scrambled(weights.astype(np.float32).view(np.uint32).astype(np.uint64))
