"""Several views partitioned in one run of Leiden, each with its own null model and resolution."""

from collections.abc import Sequence

import numpy as np

from graphcomm.data.ids import as_partition
from graphcomm.inference.resolution import MAX_CLIMBS, NARROW_BAND, STEADY, STEP
from graphcomm.kernels.leiden import leiden
from graphcomm.kernels.network import Network, offsets, side_by_side
from graphcomm.kernels.quality import Fit, links


class Bundle:
    """Networks side by side. Labels run over all of their nodes, and resolutions over the networks."""

    def __init__(self, networks: Sequence[Network], inertia: float, rng: np.random.Generator) -> None:
        self.whole, self.inertia, self.rng = side_by_side(networks), inertia, rng
        self.first = offsets(np.array([network.n_nodes for network in networks]))
        self.view = np.repeat(np.arange(len(networks)), np.diff(self.first))
        self.totals = np.maximum(np.bincount(self.view, self.whole.strength), 1e-30)

    def join(self, labels: Sequence[np.ndarray]) -> np.ndarray:
        return as_partition(np.concatenate(labels) + self.first[self.view])

    def split(self, labels: np.ndarray) -> list[np.ndarray]:
        return [as_partition(part) for part in np.split(labels, self.first[1:-1])]

    def partition(self, resolutions: np.ndarray, start: np.ndarray | None) -> np.ndarray:
        per_node = (resolutions * self.totals.sum() / self.totals)[self.view]
        return leiden(self.whole, per_node, start=start, seed=self.rng, inertia=self.inertia)

    def fit(self, labels: np.ndarray) -> Fit:
        strength, totals = self.whole.strength, self.totals
        shares = np.bincount(labels, strength)[labels] / totals[self.view]
        cut = np.bincount(self.view, links(self.whole, labels).cut)
        return Fit(1 - cut / totals, np.bincount(self.view, strength * shares) / totals, totals / 2)

    def climb(self, labels: np.ndarray, resolutions: np.ndarray, is_open: np.ndarray) -> np.ndarray:
        """Raise the open `resolutions`, in place, toward what their partitions ask for. Returns the labels.

        A view stops where the next step would cost it much modularity.
        """
        found = self.fit(labels)
        floor = NARROW_BAND * found.modularity()
        for climb in range(MAX_CLIMBS):
            asked = np.maximum(found.resolution / STEP, np.sqrt(found.resolution))
            if climb:
                is_open = is_open & (asked > STEADY * resolutions)
            if not is_open.any():
                break
            finer = self.partition(np.where(is_open, asked, resolutions), labels)
            found = self.fit(finer)
            is_open = is_open & (found.modularity() >= floor)
            labels = as_partition(np.where(is_open[self.view], finer + len(labels), labels))
            resolutions[is_open] = asked[is_open]
        return labels
