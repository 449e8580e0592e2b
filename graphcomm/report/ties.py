"""Who is tied to which community, with each view counted as far as the consensus trusted it."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array, vstack

from graphcomm.engine.network import row_numbers
from graphcomm.engine.quality import links
from graphcomm.model.view import View


class Ties:
    """Sums of edge weights by community. Groups are never listed as pairs.

    Args:
        views: Each view, with the factor on its weights.
        ranks: Each node's community, numbered from 0, or -1.
        n_listed: Ties *to* a community are kept only for this many, which bounds every matrix here.

    Attributes:
        strength: Per node, the weight of its ties.
        inside: The part of that which stays in its own community.
        by_view: Listed communities × views: the weight inside each.
    """

    def __init__(self, views: Iterable[tuple[View, float]], ranks: np.ndarray, n_listed: int) -> None:
        self.ranks, self.n_listed = ranks, n_listed
        self.strength, self.inside = np.zeros((2, len(ranks)))
        inner, crossing, groups = [], [], []
        for view, factor in views:
            own = ranks[view.nodes]
            inside = factor * (view.strength - links(view, own + 1).cut)  # To `links`, -1 would be absent.
            self.strength[view.nodes] += factor * view.strength
            self.inside[view.nodes] += inside
            listed = self._is_listed(own)
            inner.append(csr_array(np.bincount(own[listed], inside[listed], n_listed)[None]))
            crossing.append(self._crossing_edges(view, own, factor))
            if view.groups.nnz:
                scaled = np.sqrt(factor) * view.linking_groups
                shape = (scaled.shape[0], len(ranks))
                groups.append(csr_array((scaled.data, view.nodes[scaled.indices], scaled.indptr), shape))
        self.by_view = _stacked(inner, n_listed).T.tocsr()

        listed = np.flatnonzero(self._is_listed(ranks))
        shape = (len(ranks), n_listed)
        self._members = csr_array((np.ones(len(listed)), (listed, ranks[listed])), shape)
        self._crossing = csr_array(shape)
        if crossing:
            weight, node, community = map(np.concatenate, zip(*crossing, strict=True))
            self._crossing = csr_array((weight, (node, community)), shape)
        # Two members of weights y and z in a row of this matrix are linked by y·z.
        self._groups = _stacked(groups, len(ranks))
        self._group_shares = self._groups @ self._members

    def between(self, count: int) -> np.ndarray:
        """The weight between each two of the first `count` communities."""
        shares = self._group_shares[:, :count]
        weights = (self._members[:, :count].T @ self._crossing[:, :count] + shares.T @ shares).toarray()
        np.fill_diagonal(weights, 0)
        return weights

    def outward(self, nodes: np.ndarray) -> np.ndarray:
        """`nodes` × listed communities: each node's weight to every community but its own."""
        weights = (self._crossing[nodes] + self._groups[:, nodes].T @ self._group_shares).toarray()
        return weights * (self.ranks[nodes, None] != np.arange(self.n_listed))

    def _is_listed(self, ranks: np.ndarray) -> np.ndarray:
        return (ranks >= 0) & (ranks < self.n_listed)

    def _crossing_edges(self, view: View, own: np.ndarray, factor: float) -> tuple[np.ndarray, ...]:
        """The weight, near end and far community of each edge that leads into another listed community."""
        near, far = row_numbers(view.edges.indptr), own[view.edges.indices]
        kept = np.flatnonzero((own[near] != far) & self._is_listed(far))
        return factor * view.edges.data[kept], view.nodes[near[kept]], far[kept]


def _stacked(rows: list[csr_array], n_columns: int) -> csr_array:
    return vstack([csr_array((0, n_columns)), *rows], format="csr")
