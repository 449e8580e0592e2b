"""The communities that each node is in, where there may be several."""

from typing import NamedTuple

import numpy as np


class Memberships(NamedTuple):
    """A row per membership, node by node: the node's own community, then further ones by falling share.

    Attributes:
        nodes: Positions in the result's nodes. One that is in no community has no row.
        communities: Ids of the main level.
        shares: Of the node's ties. Those of a node add up to 1.
    """

    nodes: np.ndarray
    communities: np.ndarray
    shares: np.ndarray

    @property
    def further(self) -> "Memberships":
        """Without each node's own community."""
        rows = np.flatnonzero(self.nodes[1:] == self.nodes[:-1]) + 1
        return Memberships(*(column[rows] for column in self))

    def renamed(self, before: np.ndarray, after: np.ndarray) -> "Memberships":
        """For a result whose labels `before` have become `after`."""
        ids, first = np.unique(before, return_index=True)
        return self._replace(communities=after[first[np.searchsorted(ids, self.communities)]])
