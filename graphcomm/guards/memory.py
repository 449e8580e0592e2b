"""Refuse at the start a job that would be killed for lack of memory half-way through."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from graphcomm.errors import InputError

# Kernels index with 32 bits, and store each edge from both ends.
MAX_EDGES = 1_000_000_000
OWN_CGROUPS, CGROUP_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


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
    """The bytes still free on this machine, or under the tightest limit of a container, service or job."""
    free, own = int(psutil.virtual_memory().available), psutil.Process().memory_info().rss
    for limit_file in _limit_files():
        with suppress(OSError, ValueError):  # No such controller, or "max" for no limit.
            limit = int(limit_file.read_text())
            free = min(free, limit - max(own, _held(limit_file.parent)))
    return max(free, 0)


def _limit_files() -> Iterator[Path]:
    """Those of this process's cgroups and of all above them, in versions 1 and 2.

    A container may see only the end of its path, mounted as the root, which is among these too.
    """
    with suppress(OSError):
        for line in OWN_CGROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            group = Path(path.lstrip("/"))
            for level in (group, *group.parents):
                if not controllers:
                    yield CGROUP_ROOT / level / "memory.max"
                elif "memory" in controllers.split(","):
                    yield CGROUP_ROOT / controllers / level / "memory.limit_in_bytes"


def _held(group: Path) -> int:
    """What all the processes in a cgroup hold, less the file cache, which the kernel gives back."""
    with suppress(OSError):
        stat = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
        names = ("total_rss", "total_shmem") if "total_rss" in stat else ("anon", "shmem")
        return sum(int(stat.get(name, 0)) for name in names)
    return 0


def require(needed: float, what: str) -> None:
    """Raise unless `needed` bytes are free. `what` names the job, for the message."""
    if needed > 2**26 and needed > (free := available()):
        raise InputError(
            f"{what} needs about {needed / 2**30:.1f} GiB of memory, and {free / 2**30:.1f} GiB is free; "
            "select fewer nodes or views, or use a larger machine"
        )
