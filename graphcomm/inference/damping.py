"""Keep a few enormous weights from deciding the partition."""

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.view import View

# How far the 99th percentile of the nodes' heaviest edges may lie above their median.
SPREAD = 3.0


def damped(view: View) -> View:
    """`view` with heavy-tailed weights raised to a power below 1, and without self-loops.

    The tail is judged by each node's heaviest edge. Counts of mentions or calls have one. Similarities
    do not, however widely they range, and are left alone. Self-loops say nothing about who belongs with whom.
    """
    edges = view.links
    if edges.nnz and edges.data.max() > SPREAD * edges.data.min():
        heaviest = np.maximum.reduceat(edges.data, edges.indptr[:-1][np.diff(edges.indptr) > 0])
        usual, extreme = np.quantile(heaviest, [0.5, 0.99])
        if extreme > SPREAD * usual * (1 + 1e-9):
            power = np.log(SPREAD) / np.log(extreme / usual)
            edges = csr_array(((edges.data / usual) ** power, edges.indices, edges.indptr), shape=edges.shape)
    return view if edges is view.edges else View(view.nodes, edges, view.groups, view.features)
