"""Kernel ridge regression, which labels the nodes that no other view recognises.

Node i gets the label l that maximises a_i · F[neighbours, l]. Here a_i = k_i (K_i + λI)^-1 over its
strongest neighbours, and F is the indicator matrix with unit columns (Wu and Schölkopf 2006). Adjacency is
no valid kernel, so K is a Gaussian of the distance between nodes' profiles: their unit-length rows, cut to
the strongest neighbours, with the node itself added.
"""

import numpy as np

from graphcomm.kernels.network import Network
from graphcomm.kernels.runtime import kernel, run_blocks
from graphcomm.kernels.stack import Stack
from graphcomm.methods.comlsc.node_layers import NodeLayers

NEIGHBOURS = 6
RIDGE = 1.0
WIDTH = NEIGHBOURS + 1  # A profile: the node, then its neighbours.


def predict_labels(stack: Stack, layers: NodeLayers, labels: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The predicted label of each `chosen` node-layer; its own where it has no listed neighbour."""
    predicted = labels[chosen]
    given = stack.layer_node[chosen], stack.layer_view[chosen], labels[layers.order], np.bincount(labels)

    def predict(first: int, stop: int) -> None:
        profiles = np.empty((WIDTH, WIDTH), np.int32), np.empty((WIDTH, WIDTH))
        system = np.empty((NEIGHBOURS, WIDTH))
        _predict(stack.network, stack.entry_view, layers, *given, first, stop, *profiles, system, predicted)

    run_blocks(predict, np.arange(len(chosen) + 1) * WIDTH**2)
    return predicted


@kernel
def _predict(
    network: Network,
    entry_view: np.ndarray,
    layers: NodeLayers,
    nodes: np.ndarray,
    views: np.ndarray,
    labels: np.ndarray,
    sizes: np.ndarray,
    first: int,
    stop: int,
    near: np.ndarray,
    closeness: np.ndarray,
    system: np.ndarray,
    predicted: np.ndarray,
) -> None:
    """Row 0 of `near` and `closeness` is the node's profile, and row r that of its r-th neighbour."""
    for index in range(first, stop):
        view = views[index]
        count = _profile(network, entry_view, nodes[index], view, near, closeness, 0)
        for row in range(1, count + 1 if count > 1 else 0):
            _profile(network, entry_view, near[0, row], view, near, closeness, row)
        for row in range(count):
            system[row, count] = _similarity(near, closeness, 0, row + 1) if count > 1 else 1.0
            system[row, row] = 1 + RIDGE
            for column in range(row):
                system[row, column] = system[column, row] = _similarity(near, closeness, row + 1, column + 1)
        _solve(system, count)
        for row in range(1, count + 1):  # The neighbours' ids give way to their labels.
            place = layers.ptr[near[0, row]]
            while layers.views[place] != view:
                place += 1
            near[0, row] = labels[place]
        best = 0.0
        for row in range(1, count + 1):
            score = 0.0
            for other in range(1, count + 1):
                score += system[other - 1, count] * (near[0, other] == near[0, row])
            score /= np.sqrt(sizes[near[0, row]])
            if score > best:
                best, predicted[index] = score, near[0, row]


@kernel(inline=True)
def _profile(
    network: Network,
    entry_view: np.ndarray,
    node: int,
    view: int,
    near: np.ndarray,
    closeness: np.ndarray,
    row: int,
) -> int:
    """Write `node`'s profile in `view` to `row`, padded with zeros. Returns its number of neighbours."""
    count = 0
    # A row lists its entries view by view, so even a hub's are found by bisection. Only the first are read.
    start, end = network.indptr[node], network.indptr[node + 1]
    high = end
    while start < high:
        middle = (start + high) // 2
        start, high = (middle + 1, high) if entry_view[middle] < view else (start, middle)
    for entry in range(start, min(end, start + 2048)):
        weight = network.weights[entry]
        if entry_view[entry] != view:
            break
        if count == NEIGHBOURS and weight <= closeness[row, count]:
            continue
        count = min(count + 1, NEIGHBOURS)
        place = count
        while place > 1 and closeness[row, place - 1] < weight:
            near[row, place], closeness[row, place] = near[row, place - 1], closeness[row, place - 1]
            place -= 1
        near[row, place], closeness[row, place] = network.indices[entry], weight
    near[row, 0], closeness[row, 0] = node, closeness[row, 1] if count else 1.0
    length = 1e-300
    for place in range(count + 1):
        length += closeness[row, place] ** 2
    for place in range(WIDTH):
        closeness[row, place] = closeness[row, place] / np.sqrt(length) if place <= count else 0.0
    return count


@kernel(inline=True)
def _similarity(near: np.ndarray, closeness: np.ndarray, one: int, other: int) -> float:
    """exp(-‖x - y‖²) for two unit-length profiles."""
    product = 0.0
    for a in range(WIDTH):
        for b in range(WIDTH):
            if near[one, a] == near[other, b]:
                product += closeness[one, a] * closeness[other, b]
    return np.exp(2 * product - 2)


@kernel(inline=True)
def _solve(system: np.ndarray, size: int) -> None:
    """Gauss-Jordan elimination, leaving the solution in column `size`. Positive definite, so no pivoting."""
    for pivot in range(size):
        for column in range(size, pivot - 1, -1):
            system[pivot, column] /= system[pivot, pivot]
        for row in range(size):
            if row != pivot:
                for column in range(size, pivot - 1, -1):
                    system[row, column] -= system[row, pivot] * system[pivot, column]
