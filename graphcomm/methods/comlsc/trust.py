"""How far one view may borrow another's edges.

lift(A, P) = (f - e)/(1 - e) says how well a partition P explains a view A, over the nodes in both. View v
trusts view u by lift(A_v, P_u) / lift(A_v, P_v), where each P is found in its view alone. Trust is capped
at 1 and takes the larger of the two directions, since a sparse view explains little however right it is.
"""

import numpy as np

from graphcomm.guards import memory
from graphcomm.kernels.intrinsics import prefetch
from graphcomm.kernels.network import Members, Network, load_ahead
from graphcomm.kernels.runtime import in_steps, kernel, run_blocks
from graphcomm.kernels.stack import Stack

# The lift is lowered by this many standard errors, which shrinks trust where two views share little.
# Among many views some will agree by luck, so there it is √(2 ln views) if that is more.
CAUTION = 2.0
# Trust below this is none, and a view borrows from no more views than this. Both bound the work.
LEAST_TRUST, MAX_LENDERS = 0.05, 8


def find_trust(stack: Stack, labels: np.ndarray) -> np.ndarray:
    """A symmetric views × views matrix with a zero diagonal, from a label per node-layer."""
    n_views = stack.n_views
    memory.require(12 * n_views**2, f"comparing {n_views:,} views with each other")
    members = Members.of(labels, len(labels))
    lift = np.empty((n_views, n_views), np.float32)

    def measure(first: int, stop: int) -> None:
        label_of = np.full(stack.network.n_nodes, -1, np.int32)
        link, touched = np.zeros(n_views), np.zeros(n_views + 2, np.int32)
        for view in range(first, stop):
            part, sums = stack.node_layers(view), np.zeros((4, n_views))
            nodes = stack.layer_node[part]
            label_of[nodes] = labels[part]
            ordered = stack.layer_node[members.nodes[part]]
            for step in in_steps(len(nodes), stack.reach[view + 1] - stack.reach[view]):
                _add_up(stack.network, stack.entry_view, ordered, *step, label_of, link, touched, *sums)
            label_of[nodes] = -1
            lift[view] = _cautious_lift(*sums)

    run_blocks(measure, stack.reach)
    own = np.maximum(lift.diagonal(), 1e-3)
    trust = np.minimum(lift / own, 1)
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
    return np.maximum(trust, trust.T)


def _cautious_lift(
    entries: np.ndarray, total: np.ndarray, inside: np.ndarray, squares: np.ndarray
) -> np.ndarray:
    total, n_edges = np.maximum(total, 1e-30), entries / 2
    share, chance = inside / total, squares / total**2
    smoothed = (share * n_edges + 1) / (n_edges + 2)
    error = np.sqrt(smoothed * (1 - smoothed) / np.maximum(n_edges, 1e-9))
    return np.maximum(share - chance - max(CAUTION, np.sqrt(2 * np.log(len(total)))) * error, 0) / np.maximum(
        1 - chance, 1e-9
    )


@kernel
def _add_up(
    network: Network,
    entry_view: np.ndarray,
    nodes: np.ndarray,
    first: int,
    stop: int,
    label_of: np.ndarray,
    link: np.ndarray,
    touched: np.ndarray,
    entries: np.ndarray,
    total: np.ndarray,
    inside: np.ndarray,
    squares: np.ndarray,
) -> None:
    """For every view, among `nodes` (sorted by label): its entries, its weight, the part inside
    communities, and the sum of the communities' squared strengths.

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
                entries[view] += 1
                inside[view] += weight * (label == label_of[node])
        if index + 1 == len(nodes) or label_of[nodes[index + 1]] != label_of[node]:
            for view in touched[:n_touched]:
                total[view] += link[view]
                squares[view] += link[view] ** 2
                link[view] = 0.0
            n_touched = 0
    touched[-1] = n_touched
