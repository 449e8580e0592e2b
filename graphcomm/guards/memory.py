"""Refuse at the start a job that would be killed for lack of memory half-way through."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from graphcomm.errors import InputError

# Kernels index with 32 bits, and store each edge from both ends.
MAX_EDGES = 1_000_000_000


class Footprint(NamedTuple):
    """Peak bytes, as a linear function of a graph's size."""

    per_edge: int
    per_node: int

    def bytes(self, n_nodes: int, n_edges: int) -> int:
        if n_edges > MAX_EDGES:
            raise InputError(f"the graph has {n_edges:,} edges and the limit is {MAX_EDGES:,}; select fewer")
        return n_edges * self.per_edge + n_nodes * self.per_node


GRAPH = Footprint(per_edge=30, per_node=150)


def available() -> int:
    """The bytes still free on this machine, or in this container if that is less."""
    free = int(psutil.virtual_memory().available)
    for limit_file in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):  # No such controller, or "max" for no limit.
            free = min(free, int(Path(limit_file).read_text()) - psutil.Process().memory_info().rss)
    return free


def require(needed: float, what: str) -> None:
    """Raise unless `needed` bytes are free. `what` names the job, for the message."""
    if needed > 2**26 and needed > (free := available()):
        raise InputError(
            f"{what} needs about {needed / 2**30:.1f} GiB of memory, and {free / 2**30:.1f} GiB is free; "
            "select fewer nodes or views, or use a larger machine"
        )
