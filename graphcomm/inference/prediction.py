"""The criterion behind all that is learned: how well a partition predicts edges that it has not seen.

A fold of the edges is held out, the rest is partitioned, and the held-out edges are scored under the
planted-partition model. docs/methods/consensus.md has the formulas.
"""

from typing import NamedTuple

import numpy as np

from graphcomm.inference.objective import Objective, optimise
from graphcomm.kernels.leiden import Seed
from graphcomm.kernels.network import Network, side_by_side
from graphcomm.kernels.quality import Fit, links
from graphcomm.kernels.stack import FOLDS
from graphcomm.kernels.subgraphs import held_links, hold_out

# Standard errors that make a difference sure.
SURE = 3.0
# Communities are clear if more of the edges follow them than follow chance.
CLEAR = 0.5
# Further folds are run while they take less work than this. One fold of a large graph is evidence enough.
SPARE_WORK = 400_000


class Folds(NamedTuple):
    """Copies of a network side by side, each with another fold held out. Labels run over all of them.

    Attributes:
        blocks: The separate graph of each node: its copy, and its block within that.
        n_folds: The number of copies.
    """

    training: Network
    held: Network
    blocks: np.ndarray
    n_folds: int
    objective: Objective = "modularity"

    @classmethod
    def of(
        cls, network: Network, entry_fold: np.ndarray, blocks: np.ndarray | None = None, count: int = 0
    ) -> "Folds":
        count = count or min(max(SPARE_WORK // network.size, 1), FOLDS)
        training, held = zip(*(hold_out(network, entry_fold, fold) for fold in range(count)), strict=True)
        blocks = np.zeros(network.n_nodes, np.int32) if blocks is None else blocks
        copies = (blocks + (blocks.max() + 1) * np.arange(count)[:, None]).ravel()
        return cls(side_by_side(training), side_by_side(held), copies, count)

    def partition(self, resolution: float, seed: Seed, start: np.ndarray | None = None) -> np.ndarray:
        return optimise(
            self.objective, self.training, resolution, self.blocks, start=start, seed=seed, rounds=1
        )

    def fit(self, labels: np.ndarray) -> Fit:
        """Per block, the fit of the edges that the partition was found on."""
        fit = Fit.by_block(links(self.training, labels), self.training.strength, labels, self.blocks)
        return fit.pooled(len(fit.n_edges) // self.n_folds)

    def predict(self, labels: np.ndarray, is_known: np.ndarray | None = None) -> Fit:
        """Per block, the fit of the held-out edges between nodes that the partition knew something of."""
        is_known = self.training.strength > 0 if is_known is None else is_known
        found = held_links(self.training, self.held, np.where(is_known, labels, np.int32(-1)))
        fit = Fit.by_block(
            found, (self.training.strength + self.held.strength) * is_known, labels, self.blocks
        )
        return fit._replace(n_edges=fit.n_edges / edge_unit(self.held)).pooled(
            len(fit.n_edges) // self.n_folds
        )


def edge_unit(network: Network) -> float:
    """The weight that counts as one edge. Uneven weights hold less evidence than as many equal ones."""
    weights = network.weights
    return max(
        float(np.square(weights).sum(dtype=np.float64) / max(weights.sum(dtype=np.float64), 1e-30)), 1.0
    )


def is_significant(fit: Fit) -> np.ndarray:
    """Whether a likelihood-ratio test finds the edges to follow the communities."""
    return 2 * fit.n_edges * fit.information > SURE**2


def assortativity_error(fit: Fit) -> np.ndarray:
    """The standard error of r. It is large for a view within one community, which cannot beat chance."""
    inside = (fit.inside * fit.n_edges + 1) / (fit.n_edges + 2)
    return np.sqrt(inside * (1 - inside) / (fit.n_edges + 1e-9)) / np.maximum(1 - fit.chance, 1e-9)
