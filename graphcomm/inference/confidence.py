"""How much a partition means: for each node, and as a whole."""

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.ids import as_partition
from graphcomm.inference.posterior import posterior
from graphcomm.inference.prediction import edge_unit, is_significant
from graphcomm.inference.problem import Calibration
from graphcomm.inference.splitting import naming_cost
from graphcomm.kernels.network import Network
from graphcomm.kernels.quality import Fit, links


def find_confidence(calibration: Calibration, labels: np.ndarray) -> np.ndarray:
    """Per node, the probability that it is in the right community. `labels` run from 0 without gaps.

    The posterior takes all other nodes to be placed rightly. The replicates show where they may not be.
    """
    network = calibration.network
    confidence = posterior(network, labels).confidence
    if calibration.replicates is not None:
        # The chance that two more searches would both leave the node where it is.
        confidence *= (
            np.mean([_support(network, labels, other) for other in calibration.replicates], axis=0) ** 2
        )
    if calibration.prediction.n_edges and not has_structure(calibration, labels):
        # The fit is then luck, but for the part of it that held-out edges bear out.
        borne_out = calibration.prediction.assortativity / max(Fit.of(network, labels).assortativity, 1e-9)
        by_chance = (np.bincount(labels) / len(labels))[labels]
        confidence = by_chance + (confidence - by_chance) * np.clip(borne_out, 0, 1)
    return confidence


def _support(network: Network, labels: np.ndarray, replicate: np.ndarray) -> np.ndarray:
    """1 where the replicate keeps a node with its community. Else its doubt, not to count that twice."""
    placed = posterior(network, replicate)
    return np.where(with_the_majority(labels, placed.likeliest), 1.0, 1 - abs(2 * placed.confidence - 1))


def with_the_majority(labels: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Per node, whether `other` puts it where it puts most of the node's community."""
    return csr_array((np.ones(len(labels)), (labels, other))).argmax(axis=1)[labels] == other


def has_structure(calibration: Calibration, labels: np.ndarray) -> bool:
    """Whether held-out edges follow the communities or, where too few can be held out, the partition
    describes the graph more briefly than chance does."""
    if is_significant(calibration.prediction):
        return True
    network, labels, whole = calibration.network, as_partition(labels), np.zeros(len(labels), np.int32)
    fit = Fit.by_block(links(network, labels), network.strength, labels, whole)
    return bool(fit.n_edges * fit.information > edge_unit(network) * naming_cost(labels, whole) + 1)
