"""One relation among some of a graph's nodes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from graphcomm.data.ids import inverse, scrambled


@dataclass(frozen=True, eq=False, repr=False)
class View:
    """An undirected, weighted relation: explicit edges, groups that stand for pairs, or both.

    Everything but `nodes` is numbered within the view, so that a view costs what it holds however
    large the graph is.

    Attributes:
        nodes: Ascending positions, in the graph's nodes, of those that have an edge here.
        edges: Symmetric weights with sorted rows. The diagonal holds self-loops.
        groups: Membership weights, a row per group. See `pair_scale` for the pairs that they stand for.
        features: The rows from which the edges were derived, if they were.
    """

    nodes: np.ndarray
    edges: csr_array
    groups: csr_array
    features: Any = None

    @classmethod
    def of_edges(cls, nodes: np.ndarray, edges: csr_array, features: Any = None) -> "View":
        return cls(nodes, edges, csr_array((0, len(nodes))), features)

    @classmethod
    def of_groups(cls, nodes: np.ndarray, groups: csr_array) -> "View":
        return cls(nodes, csr_array((len(nodes), len(nodes))), _in_content_order(groups))

    @cached_property
    def loops(self) -> np.ndarray:
        """The weight of each node's self-loop."""
        return self.edges.diagonal()

    @property
    def links(self) -> csr_array:
        """`edges` without the self-loops."""
        return self.edges - diags_array(self.loops, format="csr") if self.loops.any() else self.edges

    @cached_property
    def n_edges(self) -> int:
        """Distinct linked pairs, self-loops included, plus memberships."""
        return int(self.edges.nnz + np.count_nonzero(self.loops)) // 2 + int(self.groups.nnz)

    @cached_property
    def unit(self) -> float:
        """The mean weight of an edge or membership. Learned view weights apply to multiples of it."""
        count = self.edges.nnz + self.groups.nnz
        return float(self.edges.data.sum() + self.groups.data.sum()) / count if count else 1.0

    @cached_property
    def pair_scale(self) -> np.ndarray:
        """Per group, the c with which members of weights x and y are linked by c·x·y.

        c = 1 / (Σx - Σx²/Σx). For s members of weight 1 that is 1/(s-1), and for any weights a
        group adds Σx to the total strength.
        """
        return self.groups.sum(axis=1) / self._by_membership(self.groups.data * self._rest).sum(axis=1)

    @cached_property
    def linking_groups(self) -> csr_array:
        """`groups`, scaled so that two members are linked by the product of their weights."""
        if not self.groups.nnz:
            return self.groups
        return self._by_membership(self.groups.data * self._per_member(np.sqrt(self.pair_scale)))

    @cached_property
    def strength(self) -> np.ndarray:
        """Each node's weighted degree. A self-loop counts twice, as in NetworkX."""
        strength = self.edges @ np.ones(len(self.nodes)) + self.loops
        if self.groups.nnz:
            strength += self._by_membership(self.groups.data * self._rest).T @ self.pair_scale
        return strength

    @cached_property
    def _rest(self) -> np.ndarray:
        """Per membership, the weight of the group's other members."""
        return self._per_member(self.groups.sum(axis=1)) - self.groups.data

    def _per_member(self, per_group: np.ndarray) -> np.ndarray:
        return np.repeat(per_group, np.diff(self.groups.indptr))

    def _by_membership(self, values: np.ndarray) -> csr_array:
        return csr_array((values, self.groups.indices, self.groups.indptr), shape=self.groups.shape)

    def moved(self, new_position: np.ndarray) -> "View":
        """The same view in a graph whose node i has moved to ``new_position[i]``."""
        nodes = new_position[self.nodes].astype(np.int32, copy=False)
        if (nodes[1:] > nodes[:-1]).all():
            same = replace(self)
            vars(same).update(vars(self), nodes=nodes)  # What is cached is local, and still holds.
            return same
        order = np.argsort(nodes)
        rank = inverse(order)
        return View(
            nodes[order],
            _with_columns_moved(self.edges[order], rank),
            _in_content_order(_with_columns_moved(self.groups, rank)),
            None if self.features is None else self.features[order],
        )

    def among(self, is_kept: np.ndarray) -> "View":
        """The view among the graph's nodes that are marked. A group keeps the members that are."""
        kept = np.flatnonzero(is_kept[self.nodes])
        edges, groups = self.edges[kept][:, kept], self.groups[:, kept]
        groups = groups[np.flatnonzero(np.diff(groups.indptr) > 1)]
        linked = np.flatnonzero(np.diff(edges.indptr) + np.bincount(groups.indices, minlength=len(kept)))
        features = None if self.features is None else self.features[kept[linked]]
        return View(
            self.nodes[kept[linked]], edges[linked][:, linked], _in_content_order(groups[:, linked]), features
        )

    def __repr__(self) -> str:
        links = "memberships" if self.groups.nnz else "edges"
        return f"<View: {len(self.nodes):,} nodes, {self.n_edges:,} {links}>"


def _with_columns_moved(matrix: csr_array, rank: np.ndarray) -> csr_array:
    moved = csr_array((matrix.data.copy(), rank[matrix.indices], matrix.indptr), shape=matrix.shape)
    moved.sort_indices()
    return moved


def _in_content_order(groups: csr_array) -> csr_array:
    """Order groups by a hash of their members, so that neither group ids nor row order reach the labels."""
    if not groups.nnz:
        return groups
    hashes = scrambled(groups.indices.astype(np.uint64) + np.uint64(1))
    starts = groups.indptr[:-1]
    by_weights = np.add.reduceat(groups.data * (hashes / 2.0**64), starts)
    return groups[np.lexsort((by_weights, np.add.reduceat(hashes, starts)))]
