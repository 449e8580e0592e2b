"""The order in which nodes are visited."""

import numpy as np

from graphcomm.kernels.runtime import kernel, scramble

TURNS, LONGEST_RUN = 16, 32


def visiting_order(n_nodes: int, salt: int) -> np.ndarray:
    """The nodes, shuffled just enough to part neighbours.

    A large graph's rows stay in short runs, which memory delivers far faster.
    """
    order = np.empty(n_nodes, np.int32)
    _shuffle(salt, min(1 + n_nodes // 5_000, LONGEST_RUN), order, np.zeros(TURNS + 1, np.int32))
    return order


@kernel
def _shuffle(salt: int, run: int, order: np.ndarray, cursor: np.ndarray) -> None:
    """Deal runs of nodes into turns at random."""
    n_nodes = len(order)
    for first in range(0, n_nodes, run):
        cursor[_turn(salt, first) + 1] += min(run, n_nodes - first)
    for turn in range(TURNS):
        cursor[turn + 1] += cursor[turn]
    for first in range(0, n_nodes, run):
        turn = _turn(salt, first)
        for node in range(first, min(first + run, n_nodes)):
            order[cursor[turn] + node - first] = node
        cursor[turn] += min(run, n_nodes - first)


@kernel(inline=True)
def _turn(salt: int, node: int) -> np.int64:
    return np.int64(scramble(np.uint64((salt << 31) + node)) % np.uint64(TURNS))
