"""The edges that a view is partitioned on: its own, promoted, and those that it borrows."""

import numpy as np

from graphcomm.kernels.network import Network
from graphcomm.kernels.runtime import in_steps, kernel
from graphcomm.kernels.stack import Stack
from graphcomm.methods.comlsc.trust import lenders


def view_network(
    stack: Stack, promoted: np.ndarray | None, trust: np.ndarray | None, view: int, place_of: np.ndarray
) -> Network:
    """One view's network. They are built one at a time, since all of them at once would be large.

    Args:
        stack, view: The views, and which of them.
        promoted: For each entry of the stack, its weight in its own view; None for the input weights.
        trust: How far each view borrows from each other; None for not at all.
        place_of: Scratch: -1 for every node, before and after.
    """
    layers = stack.node_layers(view)
    if promoted is None or (trust is not None and not trust[view].any()):
        return stack.alone(view)
    factors = np.zeros(stack.n_views, np.float32) if trust is None else lenders(trust[view])
    factors[view] = 1
    nodes, room = stack.layer_node[layers], stack.reach[view + 1] - stack.reach[view]
    indptr = np.zeros(len(nodes) + 1, np.int64)
    indices, weights = np.empty(room, np.int32), np.empty(room, np.float32)
    network = Network(indptr, indices, weights, stack.layer_strength[layers].copy(), stack.groups_of(view))
    place_of[nodes] = np.arange(len(nodes))
    given = stack.network, stack.entry_view, promoted, view, factors, nodes, place_of
    for first, stop in in_steps(len(nodes), room):
        _gather(*given, first, stop, network)
    place_of[nodes] = -1
    return network._replace(indices=indices[: indptr[-1]], weights=weights[: indptr[-1]])


@kernel
def _gather(
    stacked: Network,
    entry_view: np.ndarray,
    promoted: np.ndarray,
    view: int,
    factors: np.ndarray,
    nodes: np.ndarray,
    place_of: np.ndarray,
    first: int,
    stop: int,
    network: Network,
) -> None:
    """Fill `network` with the stack's entries among `nodes`, and add what they gained to its strengths."""
    used = np.uint64(network.indptr[first])
    for place in range(first, stop):
        node, gained = nodes[place], 0.0
        for entry in range(np.uint64(stacked.indptr[node]), np.uint64(stacked.indptr[node + 1])):
            source = entry_view[entry]
            other = place_of[np.uint32(stacked.indices[entry])] if factors[source] > 0 else -1
            if other >= 0:
                weight = promoted[entry] if source == view else stacked.weights[entry] * factors[source]
                network.indices[used], network.weights[used] = other, weight
                gained += weight - stacked.weights[entry] * (source == view)
                used += np.uint64(1)
        network.indptr[place + 1] = used
        network.strength[place] += gained
