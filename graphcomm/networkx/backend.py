"""The object that NetworkX dispatches to when a call says ``backend="graphcomm"``."""

from collections import deque
from collections.abc import Hashable, Iterator
from inspect import signature
from itertools import islice
from math import inf
from random import Random
from typing import Any

import networkx as nx

from graphcomm.api.communities import Communities
from graphcomm.networkx import dendrogram

Partition = list[set[Hashable]]

# The metrics of NetworkX's Leiden that are answered, each with the options of `detect` that maximise it.
METRICS: dict[str, dict[str, str]] = {"modularity": {}, "cpm": {"objective": "cpm"}}

_NO_GAIN = 1e-7  # NetworkX's default threshold.
_NEARLY_GREEDY = 0.01  # Its default theta.
_DISPATCH_ARGUMENTS = ("backend", "backend_kwargs")
# These assert the lists, counts or levels that NetworkX's own random order of visits gives for one seed.
_TESTS_OF_ONE_RANDOM_ORDER = {
    "test_leiden.py::test_comms_change_after_aggregation",
    "test_leiden.py::test_cpm_node_weights_on_G",
    "test_leiden.py::test_expected_stable_across_code_changes_cpm",
    "test_leiden.py::test_expected_stable_across_code_changes_qmod",
    "test_leiden.py::test_partitions_yields_copy",
    "test_leiden.py::test_resolution_kwarg_cpm[Graph]",
    "test_leiden.py::test_undirected_selfloops[cpm]",
    "test_louvain.py::test_karate_club_partition",
    "test_louvain.py::test_multigraph",
    "test_louvain.py::test_none_weight_param",
    "test_louvain.py::test_petersen",
    "test_louvain.py::test_undirected_selfloops",
}


def louvain_partitions(
    G: nx.Graph,
    weight: str | None = "weight",
    resolution: float = 1,
    threshold: float = _NO_GAIN,
    seed: Random | None = None,
) -> Iterator[Partition]:
    """Yield nested partitions, fine to coarse, until one gains no more than `threshold` in modularity."""
    return dendrogram.partitions(_detect(G, weight, resolution, seed), threshold)


def louvain_communities(
    G: nx.Graph,
    weight: str | None = "weight",
    resolution: float = 1,
    threshold: float = _NO_GAIN,
    max_level: int | None = None,
    seed: Random | None = None,
) -> Partition:
    """The last of `louvain_partitions`, or the one at `max_level`."""
    return _last(_detect(G, weight, resolution, seed), threshold, max_level)


def leiden_partitions(
    G: nx.Graph,
    weight: str | None = "weight",
    resolution: float = 1,
    seed: Random | None = None,
    *,
    metric: str = "modularity",
    theta: float = 0,
) -> Iterator[Partition]:
    """Yield every level of one Leiden run, fine to coarse. NetworkX passes `metric` from 3.7 on."""
    return dendrogram.partitions(_detect(G, weight, resolution, seed, metric), -inf)


def leiden_communities(
    G: nx.Graph,
    weight: str | None = "weight",
    resolution: float = 1,
    max_level: int | None = None,
    seed: Random | None = None,
    *,
    metric: str = "modularity",
    theta: float = 0,
) -> Partition:
    """The last of `leiden_partitions`, or the one at `max_level`."""
    return _last(_detect(G, weight, resolution, seed, metric), -inf, max_level)


def _last(result: Communities, threshold: float, max_level: int | None) -> Partition:
    if max_level is not None and max_level <= 0:
        raise ValueError("max_level argument must be a positive integer or None")
    if max_level is None and threshold <= _NO_GAIN:  # The finer levels need not be worked out.
        return result.communities()
    return deque(islice(dendrogram.partitions(result, threshold), max_level), maxlen=1).pop()


def _detect(
    G: nx.Graph, weight: str | None, resolution: float, seed: Random | None, metric: str = "modularity"
) -> Communities:
    # Our "converted" graph is G itself, so NetworkX's cache holds nothing of use, and would only warn.
    (getattr(G, "__networkx_cache__", None) or {}).get("backends", {}).pop("graphcomm", None)
    return dendrogram.leiden(G, weight, resolution, seed or Random(), **METRICS[metric])


class Backend:
    """NetworkX's backend protocol. Louvain is answered by Leiden, which maximises the same modularity."""

    leiden_communities = staticmethod(leiden_communities)
    leiden_partitions = staticmethod(leiden_partitions)
    louvain_communities = staticmethod(louvain_communities)
    louvain_partitions = staticmethod(louvain_partitions)

    @staticmethod
    def convert_from_nx(G: nx.Graph, **_: Any) -> nx.Graph:
        """Hand G through. NetworkX caches what this returns, and a copy would miss ``G[u][v][key] = w``."""
        return G

    @staticmethod
    def convert_to_nx(result: Any, **_: Any) -> Any:
        return result

    @staticmethod
    def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
        """True, or why not. The defaults are those of the installed NetworkX, and differ between versions."""
        call = signature(getattr(nx.community, name)).bind(*args, **kwargs)
        call.apply_defaults()
        asked = {key: value for key, value in call.arguments.items() if key not in _DISPATCH_ARGUMENTS}
        if others := asked.keys() - signature(getattr(Backend, name)).parameters.keys():
            return f"graphcomm does not know the argument {min(others)!r}"
        if asked["G"].is_directed():
            return "graphcomm ignores direction, and NetworkX does not"
        if asked.get("metric", "modularity") not in METRICS:
            return f"graphcomm maximises only {' or '.join(METRICS)}"
        if asked.get("theta", 0) > _NEARLY_GREEDY:
            return "graphcomm refines greedily, and a larger theta asks for chance"
        return 0 <= asked["resolution"] < inf or "graphcomm needs a resolution of 0 or more"

    @staticmethod
    def on_start_tests(items: list[Any]) -> None:
        """Called when NetworkX's own tests run with ``NETWORKX_TEST_BACKEND=graphcomm``."""
        import pytest

        for item in items:
            if f"{item.path.name}::{item.name}" in _TESTS_OF_ONE_RANDOM_ORDER:
                item.add_marker(pytest.mark.xfail(reason="expects NetworkX's own random order of visits"))
