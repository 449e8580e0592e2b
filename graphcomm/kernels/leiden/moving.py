"""Leiden's first two phases, local moving and refinement, as sweeps on threads."""

import time
from typing import NamedTuple

import numpy as np

from graphcomm.kernels.leiden.moves import NOMINEES
from graphcomm.kernels.leiden.order import visiting_order
from graphcomm.kernels.leiden.shares import share_table
from graphcomm.kernels.leiden.state import CHOICE, COMMUNITY, Partition, Rules, Scratch
from graphcomm.kernels.leiden.sweep import OPEN, PROGRESS, Plan, sweep
from graphcomm.kernels.network import Network
from graphcomm.kernels.runtime import checkpoint, n_threads, per_step, run_threads

# A batch is this share of the nodes at most, so that few of a node's neighbours move along with it.
BATCHES_PER_SWEEP = 64
MIN_BATCH, MAX_BATCH = 4, 8192
# Several chunks each even out the threads' work, but one of fewer entries is not worth handing over.
CHUNKS_PER_THREAD, MIN_CHUNK = 4, 1000

NO_INERTIA = np.empty(0)


class Level(NamedTuple):
    """A network whose `strength` holds masses, with its nodes' inertia and the order to visit them in."""

    network: Network
    inertia: np.ndarray
    order: np.ndarray


class Mover:
    """Moves nodes on `network` or on any level above it. It holds the memory that they take turns to use."""

    def __init__(self, network: Network, rng: np.random.Generator, tolerance: float) -> None:
        n_nodes = network.n_nodes
        self.tolerance, self.salt = tolerance, int(rng.integers(2**30))
        self.communities, self.unused = np.empty(n_nodes, COMMUNITY), np.empty(n_nodes + 2, np.int32)
        self.choices = np.empty(MAX_BATCH, CHOICE)
        self.queues = tuple(np.empty((3, n_nodes + 1), np.int32))
        # Only the first level's rows can repeat a neighbour.
        self.longest_row = int((network.indptr[1:] - network.indptr[:-1]).max(initial=n_nodes))
        self.scratches: list[Scratch] = []

    def level(self, network: Network, inertia: np.ndarray) -> Level:
        return Level(network, inertia, visiting_order(network.n_nodes, self._next_salt()))

    def move(
        self,
        level: Level,
        labels: np.ndarray,
        *,
        haste: float = 0.0,
        gain: float = 0.0,
        keep_count: bool = False,
    ) -> float:
        """Move nodes, in place, as `Rules` describes. Returns the `gain` so far plus what that adds."""
        rules = Rules(False, keep_count, level.inertia, self.tolerance, haste, self._next_salt())
        return self._sweep(level, labels, rules, gain)

    def refine(self, level: Level, labels: np.ndarray) -> np.ndarray:
        """Cut each community into connected parts: a node that is still alone joins its best part."""
        parts = np.arange(len(labels), dtype=np.int32)
        self.communities["parent"][: len(labels)] = labels
        self._sweep(level, parts, Rules(True, False, NO_INERTIA, np.inf, 0.0, self._next_salt()), 0.0)
        return parts

    def _next_salt(self) -> int:
        self.salt += 1
        return self.salt

    def _sweep(self, level: Level, labels: np.ndarray, rules: Rules, gain: float) -> float:
        network, n_nodes, work = level.network, len(labels), level.network.size
        batch = min(max(n_nodes // BATCHES_PER_SWEEP, MIN_BATCH), MAX_BATCH)
        n_chunks = min(max(batch * work // (n_nodes * MIN_CHUNK), 1), batch, CHUNKS_PER_THREAD * n_threads())
        chunk = -(-batch // n_chunks)
        counters, progress = np.zeros(OPEN + 8, np.int64), np.zeros(1, PROGRESS)
        counters[OPEN], progress["total"] = 1, gain  # The taker of this empty chunk sets up the first sweep.
        plan = Plan(level.order, batch, chunk, counters, progress, self.choices, *self.queues)
        partition = Partition(labels, self.communities, self.unused, share_table(network.groups))
        most_chunks = per_step(-(-n_nodes // chunk), work)

        def take_part(scratch: Scratch) -> None:
            while not sweep(network, partition, rules, plan, scratch, most_chunks):
                checkpoint()
                time.sleep(0)

        run_threads(take_part, self._scratches(min(n_threads(), n_chunks)))
        return progress["total"].item()

    def _scratches(self, count: int) -> list[Scratch]:
        n_nodes = len(self.communities)
        while len(self.scratches) < count:
            link, seen = np.zeros(n_nodes, np.float32), np.empty(self.longest_row + NOMINEES, np.uint32)
            nominees = np.empty(NOMINEES + 32, np.int32)  # Padded, so that threads share no cache line.
            self.scratches.append(Scratch(link, seen, nominees, np.empty(n_nodes, np.int32)))
        return self.scratches[:count]
