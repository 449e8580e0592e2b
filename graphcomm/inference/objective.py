"""What Leiden maximises: modularity, or the Constant Potts Model (Traag, Van Dooren and Nesterov 2011)."""

from typing import Any, Literal

import numpy as np

from graphcomm.kernels.leiden import leiden
from graphcomm.kernels.network import Network

Objective = Literal["modularity", "cpm"]


def optimise(
    objective: Objective,
    network: Network,
    resolution: float | np.ndarray,
    blocks: np.ndarray | None = None,
    **search: Any,
) -> np.ndarray:
    """`leiden` under this objective. Under "cpm" the resolution is a weight per pair of nodes."""
    if objective == "modularity":
        return leiden(network, resolution, blocks=blocks, **search)
    # That is modularity with equal strengths, which no longer have to add up to the weight.
    density = resolution if blocks is None or np.ndim(resolution) == 0 else np.asarray(resolution)[blocks]
    return leiden(network._replace(strength=np.ones(network.n_nodes)), density * network.n_nodes, **search)
