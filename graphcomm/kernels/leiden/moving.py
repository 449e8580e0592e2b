"""Leiden's first two phases, local moving and refinement, as repeated sweeps."""

import time

import numpy as np

from graphcomm.kernels.leiden.shares import Shares
from graphcomm.kernels.leiden.sweep import CHUNKS_PER_BATCH, NOMINEES, OPEN, Plan, Scratch, State, sweep
from graphcomm.kernels.network import Network
from graphcomm.kernels.runtime import MIN_BLOCK, checkpoint, in_steps, n_threads, run_threads

MAX_SWEEPS = 30
# A batch is this share of the nodes at most, so that few of a node's neighbours move along with it.
BATCHES_PER_SWEEP = 64
MAX_CHUNK = 256
# Once fewer nodes than this move in a sweep, it pays to track whose neighbours did.
QUIET_SHARE = 0.15

NO_INERTIA = np.empty(0)


def _shuffled(n_nodes: int, rng: np.random.Generator) -> np.ndarray:
    """The nodes, shuffled just enough to part neighbours. A large graph's rows stay in short runs, which
    memory delivers far faster."""
    run = min(1 + n_nodes // 5_000, 16)
    turns = rng.integers(16, size=-(-n_nodes // run), dtype=np.uint8)
    order = (
        np.argsort(turns, kind="stable").astype(np.int32)[:, None] * run + np.arange(run, dtype=np.int32)
    ).ravel()
    return order[order < n_nodes]


class Mover:
    """Moves the nodes of one network. Its `strength` must hold masses: see `sweep`."""

    def __init__(self, network: Network, rng: np.random.Generator, inertia: np.ndarray = NO_INERTIA) -> None:
        self.network, self.rng, self.inertia = network, rng, inertia
        n_nodes = network.n_nodes
        self.order = _shuffled(n_nodes, rng)
        self.work_per_node = 1 + (len(network.indices) + NOMINEES * len(network.groups.members)) // n_nodes
        room = int(np.diff(network.indptr).max()) + NOMINEES
        self.scratches = [
            Scratch(
                np.zeros(n_nodes, np.float32),
                np.empty(room, np.uint32),
                np.empty(NOMINEES + 32, np.int32),
                np.zeros(n_nodes, np.int32),
            )
            for _ in range(
                min(n_threads(), CHUNKS_PER_BATCH) if self.work_per_node * n_nodes > MIN_BLOCK else 1
            )
        ]

    def move(self, labels: np.ndarray, tolerance: float, *, settled: bool, keep_count: bool = False) -> float:
        """Move nodes, in place, until a sweep gains no more than `tolerance`. Returns the whole gain.

        `settled` says that few moves are expected, and `keep_count` that no community may begin or end.
        """
        state = self._state(labels)._replace(inertia=self.inertia, keep_count=keep_count)
        queue, wake, total = self.order, settled, 0.0
        for _ in range(MAX_SWEEPS):
            gain, n_moves, queue = self._sweep(state, queue, wake)
            total += gain
            if gain <= tolerance or not len(queue):
                break
            wake = wake or n_moves < QUIET_SHARE * len(labels)
        return total

    def refine(self, labels: np.ndarray) -> np.ndarray:
        """Cut each community into connected parts: a node that is still alone joins its best part."""
        parts = np.arange(len(labels), dtype=np.int32)
        self._sweep(self._state(parts)._replace(parent=labels), self.order, wake=False)
        return parts

    def _state(self, labels: np.ndarray) -> State:
        n_nodes = len(labels)
        sizes = np.bincount(labels, minlength=n_nodes).astype(np.int32)
        empty = np.flatnonzero(sizes == 0)[::-1]
        unused = np.empty(n_nodes + 1, np.int32)
        unused[: len(empty)], unused[-1] = empty, len(empty)
        mass = np.bincount(labels, self.network.strength, n_nodes)
        return State(labels, mass, sizes, unused, np.empty(0, np.int32), NO_INERTIA, False)

    def _sweep(self, state: State, queue: np.ndarray, wake: bool) -> tuple[float, int, np.ndarray]:
        """The gain and the number of moves of one sweep, and the nodes that the next must visit."""
        shares = Shares.of(self.network.groups, state.labels)
        chunk = min(max(len(self.order) // (BATCHES_PER_SWEEP * CHUNKS_PER_BATCH), 1), MAX_CHUNK)
        batch = chunk * CHUNKS_PER_BATCH
        salt, outcome = int(self.rng.integers(2**31)), np.zeros(2)
        choices = np.empty(batch, np.int32), np.empty(batch, np.int32), np.empty(batch)
        again = np.full(len(self.order), not wake)
        for first, stop in in_steps(len(queue), len(queue) * self.work_per_node):
            part = queue[first:stop]
            counters = np.zeros(OPEN + 8, np.int64)
            counters[OPEN] = CHUNKS_PER_BATCH
            self._run(state, shares, Plan(part, chunk, salt, wake, counters, *choices, outcome))
            if wake:
                again[part] = False
                again |= self._woken(part)
        if wake and self.network.has_groups:  # Any member's move concerns the whole group.
            again[self.network.groups.members] = True
        return outcome[0], int(outcome[1]), self.order[again[self.order]] if wake else self.order

    def _run(self, state: State, shares: Shares, plan: Plan) -> None:
        def take_part(scratch: Scratch) -> None:
            while not sweep(self.network, state, shares, plan, scratch):
                checkpoint()
                time.sleep(0)

        is_large = len(plan.queue) * self.work_per_node > MIN_BLOCK
        run_threads(take_part, self.scratches if is_large else self.scratches[:1])

    def _woken(self, visited: np.ndarray) -> np.ndarray:
        """Which nodes had a neighbour move after they last chose. Clears the record."""
        woken = self.scratches[0].woken
        for scratch in self.scratches[1:]:
            np.maximum(woken, scratch.woken, out=woken)
            scratch.woken.fill(0)
        woken[visited] -= np.arange(len(visited), dtype=np.int32)
        stale = woken > 0
        woken.fill(0)
        return stale
