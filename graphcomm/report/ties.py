"""Who is tied to which community, with each view counted as far as the consensus trusted it."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array, vstack

from graphcomm.data.lasting import look_up
from graphcomm.data.view import View
from graphcomm.kernels.network import row_numbers
from graphcomm.kernels.quality import links


class Ties:
    """Sums of edge weights by community. Groups are never listed as pairs.

    Args:
        views: Each view, with the factor on its weights.
        ranks: Each node's community, numbered from 0, or -1.
        n_listed: How many of the communities `by_view` covers.

    Attributes:
        strength: Per node, the weight of its ties.
        inside: The part of that which stays in its own community.
        by_view: Listed communities × views: the weight inside each.
    """

    def __init__(self, views: Iterable[tuple[View, float]], ranks: np.ndarray, n_listed: int) -> None:
        self._views = list(views)
        self.strength, self.inside = np.zeros((2, len(ranks)))
        inner, crossing, groups = [], [], []
        for view, factor in self._views:
            own = ranks[view.nodes]
            inside = factor * (view.strength - links(view, own + 1).cut)  # To `links`, -1 would be absent.
            self.strength[view.nodes] += factor * view.strength
            self.inside[view.nodes] += inside
            listed = (own >= 0) & (own < n_listed)
            inner.append(csr_array(np.bincount(own[listed], inside[listed], n_listed)[None]))
            crossing.append(_crossing_edges(view, own, factor))
            if view.groups.nnz:
                scaled = np.sqrt(factor) * view.linking_groups
                shape = (scaled.shape[0], len(ranks))
                groups.append(csr_array((scaled.data, view.nodes[scaled.indices], scaled.indptr), shape))
        self.by_view = _stacked(inner, n_listed).T.tocsr()

        placed = np.flatnonzero(ranks >= 0)
        shape = (len(ranks), ranks.max(initial=-1) + 1)
        self._members = csr_array((np.ones(len(placed)), (placed, ranks[placed])), shape)
        self._crossing = csr_array(shape)
        if crossing:
            weight, node, community = map(np.concatenate, zip(*crossing, strict=True))
            self._crossing = csr_array((weight, (node, community)), shape)
        # Two members of weights y and z in a row of this matrix are linked by y·z.
        self._group_shares = _stacked(groups, len(ranks)) @ self._members

    def between(self, count: int) -> np.ndarray:
        """The weight between each two of the first `count` communities."""
        shares = self._group_shares[:, :count]
        weights = (self._members[:, :count].T @ self._crossing[:, :count] + shares.T @ shares).toarray()
        np.fill_diagonal(weights, 0)
        return weights

    def among(self, nodes: np.ndarray) -> np.ndarray:
        """The weight between each two of a few nodes."""
        weights = np.zeros((len(nodes),) * 2)
        for view, factor in self._views:
            is_here, local = look_up(view.nodes, np.arange(len(view.nodes)), nodes)
            groups = view.linking_groups[:, local[is_here]]
            pairs = view.edges[local[is_here]][:, local[is_here]] + groups.T @ groups
            weights[np.ix_(is_here, is_here)] += factor * pairs.toarray()
        np.fill_diagonal(weights, 0)
        return weights


def _crossing_edges(view: View, own: np.ndarray, factor: float) -> tuple[np.ndarray, ...]:
    """The weight, near end and far community of each edge that leads into another community."""
    near, far = row_numbers(view.edges.indptr), own[view.edges.indices]
    kept = np.flatnonzero((own[near] != far) & (far >= 0))
    return factor * view.edges.data[kept], view.nodes[near[kept]], far[kept]


def _stacked(rows: list[csr_array], n_columns: int) -> csr_array:
    return vstack([csr_array((0, n_columns)), *rows], format="csr")
