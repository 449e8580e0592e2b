"""The methods. One entry here makes a method reachable from Python, the command line and job files.

A method is a module with ``solve(problem: Problem) -> Solution`` and a pydantic model ``Parameters``
of its own options.
"""

from importlib import import_module
from types import ModuleType

METHODS = {
    "comlsc": "a partition per view, improved by the other views, and their consensus",
    "leiden": "the consensus only; the fastest",
    "spectral": "regularised spectral clustering",
    "cecwoc": "a weighted ensemble of many partitions",
    "fwnmf": "feature-weighted multi-view matrix factorisation",
    "tensor_ap": "affinity propagation, which also names each community's exemplar",
}
# These mostly need no linear algebra, so are spared the time that it takes to limit its threads.
GRAPH_METHODS = ("comlsc", "leiden")


def load_method(name: str) -> ModuleType:
    return import_module(f"graphcomm.methods.{name}")
