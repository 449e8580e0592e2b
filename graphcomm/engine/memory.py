"""Refuse at the start a job that would be killed for lack of memory half-way through."""

from contextlib import suppress
from pathlib import Path

import psutil

from graphcomm.errors import InputError

# Kernels index with 32 bits, and store each edge from both ends.
MAX_EDGES = 1_000_000_000

# Peak bytes, from benchmarks/speed with a margin: the graph as held, and what a method adds to it.
GRAPH_BYTES_PER_EDGE, GRAPH_BYTES_PER_NODE = 30, 150
METHOD_BYTES = {  # per edge, per node
    "leiden": (60, 200),
    "comlsc": (130, 500),
    "spectral": (80, 4_500),
    "cecwoc": (130, 2_000),
    "fwnmf": (130, 4_000),
    "tensor_ap": (130, 5_000),
}


def estimate(n_nodes: int, n_edges: int, method: str = "comlsc") -> int:
    """The peak bytes of holding a graph of this size and running `method` on it."""
    return n_edges * GRAPH_BYTES_PER_EDGE + n_nodes * GRAPH_BYTES_PER_NODE + working(n_nodes, n_edges, method)


def working(n_nodes: int, n_edges: int, method: str) -> int:
    """The bytes that `method` needs beyond the graph itself."""
    if n_edges > MAX_EDGES:
        raise InputError(f"the graph has {n_edges:,} edges and the limit is {MAX_EDGES:,}; select fewer")
    per_edge, per_node = METHOD_BYTES[method]
    return n_edges * per_edge + n_nodes * per_node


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
