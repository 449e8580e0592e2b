"""How far one view may borrow another's edges.

View v trusts view u by the assortativity of its held-out edges under u's partition, over that of its other
edges under its own. Each partition is found in its view alone. Trust is capped at 1 and takes the larger of
the two directions, since a sparse view explains little however right it is.
"""

import numpy as np

from graphcomm.data.ids import intersection
from graphcomm.guards import memory
from graphcomm.inference.prediction import SURE, Folds, assortativity_error
from graphcomm.kernels.intrinsics import prefetch
from graphcomm.kernels.network import Network, load_ahead
from graphcomm.kernels.quality import Fit
from graphcomm.kernels.runtime import in_steps, kernel, run_blocks
from graphcomm.kernels.stack import Stack

# Trust below this is none, and a view borrows from no more views than this. Both bound the work.
LEAST_TRUST, MAX_LENDERS = 0.05, 8


def find_trust(stack: Stack, folds: Folds, labels: np.ndarray, own: np.ndarray) -> np.ndarray:
    """A symmetric views × views matrix with a zero diagonal.

    `labels` are those of the views' `folds`, and `own` is their assortativity on the edges that they saw.
    """
    n_views, n_layers = stack.n_views, len(stack.layer_node)
    memory.require(12 * n_views**2, f"comparing {n_views:,} views with each other")
    by_label = np.argsort(intersection(folds.blocks, labels), kind="stable")
    labels = np.where(folds.training.strength > 0, labels, -1)
    lower = np.empty((n_views, n_views), np.float32)
    # Among many views some agree by luck, and the largest of n normal draws is about √(2 ln n).
    caution = max(SURE, np.sqrt(2 * np.log(n_views)))

    def measure(first: int, stop: int) -> None:
        label_of = np.full(stack.network.n_nodes, -1, np.int32)
        link, touched = np.zeros(n_views), np.zeros(n_views + 2, np.int32)
        given = stack.network, stack.entry_view, stack.entry_fold
        for view in range(first, stop):
            sums = np.zeros((folds.n_folds, 4, n_views))
            for fold in range(folds.n_folds):
                layers = by_label[fold * n_layers :][stack.node_layers(view)]
                layers = layers[labels[layers] >= 0]
                nodes = stack.layer_node[layers - fold * n_layers]
                label_of[nodes] = labels[layers]
                for step in in_steps(len(nodes), stack.reach[view + 1] - stack.reach[view]):
                    _add_up(*given, fold, nodes, *step, label_of, link, touched, *sums[fold])
                label_of[nodes] = -1
            held, total, inside, squares = np.maximum(sums.transpose(1, 0, 2), 1e-30)
            fit = Fit(inside / held * (inside > 1e-30), squares / total**2, held / 2).pooled(n_views)
            lower[view] = np.maximum(fit.assortativity - caution * assortativity_error(fit), 0)

    run_blocks(measure, stack.reach)
    trust = np.minimum(lower / np.maximum(own, 1e-3, dtype=np.float32), 1)
    trust = np.maximum(trust, trust.T)
    np.fill_diagonal(trust, 0)
    trust[trust < LEAST_TRUST] = 0
    return trust


def lenders(trust: np.ndarray) -> np.ndarray:
    """One view's row of trust, with only the most trusted views left."""
    kept = np.zeros_like(trust)
    best = np.argsort(-trust, kind="stable")[:MAX_LENDERS]
    kept[best] = trust[best]
    return kept


def by_name(trust: np.ndarray, names: list[str]) -> dict[str, dict[str, float]]:
    """Each view's lenders, for a later run to go on with."""
    rows = dict(zip(names, map(lenders, trust), strict=False))
    return {
        name: {names[u]: round(float(row[u]), 3) for u in np.flatnonzero(row)} for name, row in rows.items()
    }


def from_names(kept: dict[str, dict[str, float]], names: list[str]) -> np.ndarray:
    """The matrix again, for the views that there now are. `kept` must know them all."""
    index = {name: view for view, name in enumerate(names)}
    trust = np.zeros((len(names),) * 2, np.float32)
    for name, view in index.items():
        for lender in kept[name].keys() & index.keys():
            trust[view, index[lender]] = kept[name][lender]
    return trust


@kernel
def _add_up(
    network: Network,
    entry_view: np.ndarray,
    entry_fold: np.ndarray,
    fold: int,
    nodes: np.ndarray,
    first: int,
    stop: int,
    label_of: np.ndarray,
    link: np.ndarray,
    touched: np.ndarray,
    held: np.ndarray,
    total: np.ndarray,
    inside: np.ndarray,
    squares: np.ndarray,
) -> None:
    """For every view, among `nodes` (sorted by label): the weight in `fold`, the whole weight, the part
    of the first that is inside communities, and the sum of the communities' squared strengths.

    `link` and `touched`, whose last place is its length, hold the community in hand between calls.
    """
    n_touched = touched[-1]
    for index in range(first, stop):
        load_ahead(network, label_of, nodes, index)
        if index + 6 < len(nodes):
            prefetch(entry_view, network.indptr[nodes[index + 6]])
        node = nodes[index]
        for entry in range(np.uint64(network.indptr[node]), np.uint64(network.indptr[node + 1])):
            label, view, weight = (
                label_of[np.uint32(network.indices[entry])],
                entry_view[entry],
                network.weights[entry],
            )
            if label >= 0 and weight > 0:
                touched[n_touched] = view
                n_touched += link[view] == 0
                link[view] += weight
                weight *= entry_fold[entry] == fold
                held[view] += weight
                inside[view] += weight * (label == label_of[node])
        if index + 1 == len(nodes) or label_of[nodes[index + 1]] != label_of[node]:
            for view in touched[:n_touched]:
                total[view] += link[view]
                squares[view] += link[view] ** 2
                link[view] = 0.0
            n_touched = 0
    touched[-1] = n_touched
