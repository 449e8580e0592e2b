"""The methods. One record here makes a method reachable from Python, the command line and job files."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from pydantic import BaseModel

from graphcomm.guards.memory import GRAPH, Footprint

if TYPE_CHECKING:
    from graphcomm.inference.problem import Solution


@dataclass(frozen=True)
class Method:
    """All that the rest of graphcomm knows about a method.

    Attributes:
        module: Imported on first use. It holds ``solve(problem, calibration, rng) -> Solution``, and
            ``Parameters``, a pydantic model of the method's own options.
        memory: The peak that it adds to the graph's, from benchmarks/speed with a margin.
        is_consensus: Whether its labels are those of `inference.consensus`, with nothing else to report.
        partitions_views: Whether each view gets a partition, and may get a count, of its own.
        takes_start, takes_resolution: Whether it can honour a warm start, and a given resolution.
    """

    module: str
    memory: Footprint
    is_consensus: bool = False
    partitions_views: bool = False
    takes_start: bool = True
    takes_resolution: bool = True

    @property
    def solve(self) -> Callable[..., "Solution"]:
        return import_module(self.module, __name__).solve

    @property
    def options(self) -> type[BaseModel]:
        return import_module(self.module, __name__).Parameters

    def peak_bytes(self, n_nodes: int, n_edges: int) -> int:
        """Of holding a graph of this size and running the method on it."""
        return GRAPH.bytes(n_nodes, n_edges) + self.memory.bytes(n_nodes, n_edges)


METHODS = {
    "comlsc": Method(".comlsc", Footprint(130, 1_200), is_consensus=True, partitions_views=True),
    "leiden": Method(".leiden", Footprint(100, 750), is_consensus=True),
    "spectral": Method(".spectral", Footprint(100, 4_500), takes_start=False, takes_resolution=False),
    "cecwoc": Method(".cecwoc", Footprint(130, 2_000)),
    "fwnmf": Method(".fwnmf", Footprint(130, 4_000)),
    "tensor_ap": Method(".tensor_ap", Footprint(130, 5_000)),
}
