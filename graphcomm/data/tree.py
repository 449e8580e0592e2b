"""The communities of all levels, as one tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.ids import NO_ID


@dataclass(frozen=True, eq=False)
class Tree:
    """Nested partitions. An id names one set of nodes, on however many levels that set is a community.

    Attributes:
        levels: Levels × nodes ids, from fine to coarse; ``NO_ID`` for a node that is in no community.
        main: Which of the levels is the result's `labels`.
        ids: The communities, ascending. The other arrays follow this order.
        sizes: How many members each had when the tree was made.
        digests: uint64 hashes of the members and the edges among them; 0 where that is not known.
    """

    levels: np.ndarray
    main: int
    ids: np.ndarray
    sizes: np.ndarray
    digests: np.ndarray

    @classmethod
    def of_ids(cls, levels: np.ndarray, main: int) -> "Tree":
        """From levels that hold the ids already."""
        ids, sizes = np.unique(levels[_is_first(levels)], return_counts=True)
        return cls(levels, main, ids, sizes, np.zeros(len(ids), np.uint64))

    @classmethod
    def of_partitions(cls, partitions: Sequence[np.ndarray], main: int, next_id: int) -> "Tree":
        """From nested labels from 0, and the main level's ids. Others get theirs from `next_id` on."""
        levels = np.tile(partitions[main].astype(np.int64), (len(partitions), 1))
        placed = np.flatnonzero(partitions[main] != NO_ID)
        for level in (*range(main + 1, len(levels)), *range(main - 1, -1, -1)):
            labels, nearer = (
                partitions[level][placed],
                levels[level + (level < main) - (level > main), placed],
            )
            codes, counts = np.unique(nearer, return_inverse=True, return_counts=True)[1:]
            is_new = np.bincount(labels)[labels] != counts[codes]
            new, ranks = np.unique(labels[is_new], return_inverse=True)
            nearer[is_new] = next_id + ranks
            levels[level, placed], next_id = nearer, next_id + len(new)
        return cls.of_ids(levels, main)

    def rows(self, ids: np.ndarray) -> np.ndarray:
        """Where each of these ids is in `ids`; -1 for ``NO_ID``."""
        return np.where(ids == NO_ID, -1, np.searchsorted(self.ids, ids)).astype(np.int32)

    @cached_property
    def membership(self) -> csr_array:
        """Communities × nodes, with a 1 for each member."""
        is_first = _is_first(self.levels)
        cells = self.rows(self.levels[is_first]), np.nonzero(is_first)[1]
        return csr_array((np.ones(len(cells[0])), cells), shape=(len(self.ids), self.levels.shape[1]))

    @cached_property
    def parents(self) -> np.ndarray:
        """The id of the smallest community that strictly holds each; ``NO_ID`` at the top."""
        parents, differs = np.full(len(self.ids), NO_ID), self.levels[:-1] != self.levels[1:]
        parents[self.rows(self.levels[:-1][differs])] = self.levels[1:][differs]
        return parents

    @cached_property
    def depths(self) -> np.ndarray:
        """How many communities strictly hold each."""
        depths, above = np.zeros(len(self.ids), np.int64), self.rows(self.parents)
        for _ in self.levels[1:]:
            depths = np.where(above < 0, 0, depths[above] + 1)
        return depths

    @cached_property
    def is_main(self) -> np.ndarray:
        return np.isin(self.ids, self.levels[self.main])

    def paths(self) -> list[list[int]]:
        """Per node, its ids from the top of the tree down."""
        is_first = _is_first(self.levels)[::-1].T
        ids, stops = self.levels[::-1].T[is_first].tolist(), np.cumsum(is_first.sum(axis=1)).tolist()
        return [ids[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]

    def moved(self, positions: np.ndarray, n_nodes: int) -> "Tree":
        """The tree in a graph where node i is at ``positions[i]``, or at -1 if it has left."""
        levels = np.full((len(self.levels), n_nodes), NO_ID)
        levels[:, positions[positions >= 0]] = self.levels[:, positions >= 0]
        return replace(self, levels=levels)

    def renamed(self, ids: np.ndarray) -> "Tree":
        """With these ids in place of `ids`."""
        order, levels = np.argsort(ids), np.append(ids, NO_ID)[self.rows(self.levels)]
        return Tree(levels, self.main, ids[order], self.sizes[order], self.digests[order])


def _is_first(levels: np.ndarray) -> np.ndarray:
    """Where a node's id is not the one that it has on the level before."""
    return (levels != NO_ID) & np.vstack([np.ones_like(levels[:1], np.bool_), levels[1:] != levels[:-1]])
