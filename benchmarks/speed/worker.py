"""Run one case in this process, and print its figures as JSON."""

import gc
import json
import pickle
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

import graphcomm as gcm
from benchmarks.peers import PEERS
from benchmarks.speed.bench import ENOUGH_SECONDS, peak_bytes
from benchmarks.speed.calls import CALLS
from benchmarks.speed.cases import METHODS, Case


def load(path: Path) -> Any:
    with path.open("rb") as stream:
        return pickle.load(stream)


def prepare(case: Case, path: Path) -> Callable[[], Any]:
    """Load the input as the interface's user would already have it, and return what is timed."""
    if case.interface == "peer":
        return PEERS[case.method](load(path), 0)
    if case.interface == "call":
        return CALLS[case.method](load(path))
    options = METHODS[case.method]
    held: Any = path if case.interface == "files" else load(path)
    if case.interface == "networkx":
        import networkx as nx

        held = nx.from_pandas_edgelist(held, edge_attr=["view", "weight"], create_using=nx.MultiGraph)

        def as_sets() -> gcm.Communities:
            result = gcm.detect(gcm.from_networkx(held), **options)
            result.communities()
            return result

        return as_sets
    build = {"matrices": "from_adjacency", "tables": "from_edges", "files": "read"}.get(case.interface)
    return lambda: gcm.detect(getattr(gcm, build)(held) if build else held, **options)


def timed(case: Case, path: Path) -> tuple[float, Any]:
    """One run on a fresh copy of the input, so that it finds nothing cached."""
    run = prepare(case, path)
    gc.collect()
    started = time.perf_counter()
    found = run()
    seconds = time.perf_counter() - started
    if case.interface == "call":
        return seconds, float("nan")
    return seconds, found if case.interface == "peer" else found.modularity


def measure(case: Case, path: Path, small: Path, repeats: int) -> dict[str, float]:
    timed(case, small)  # Loads libraries and kernels.
    idle = psutil.Process().memory_info().rss
    times: list[float] = []
    while len(times) < repeats and sum(times) < ENOUGH_SECONDS:
        seconds, found = timed(case, path)
        times.append(seconds)
    peak = peak_bytes(resource.getrusage(resource.RUSAGE_SELF))
    if case.interface == "peer":
        found = gcm.modularity(gcm.from_adjacency(load(path)), found)
    return {"seconds": min(times), "peak_bytes": peak, "idle_bytes": idle, "modularity": found}


if __name__ == "__main__":
    case, path, small, repeats = sys.argv[1:]
    print(json.dumps(measure(Case(*json.loads(case)), Path(path), Path(small), int(repeats))))
