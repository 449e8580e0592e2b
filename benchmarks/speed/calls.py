"""Calls that are timed but give no flat partition. Each builds its input from the views' matrices first."""

from collections.abc import Callable
from typing import Any

import graphcomm as gcm
from benchmarks.peers import Matrices, edges_of, summed

Call = Callable[[], Any]


def graspologic(matrices: Matrices) -> Call:
    from graspologic_native import hierarchical_leiden

    source, target, weight = edges_of(summed(matrices))
    edges = list(zip(map(str, source.tolist()), map(str, target.tolist()), weight.tolist(), strict=True))
    return lambda: hierarchical_leiden(edges, max_cluster_size=10, seed=0)


def from_networkx(matrices: Matrices) -> Call:
    import networkx as nx

    graph = nx.from_scipy_sparse_array(summed(matrices))
    return lambda: gcm.from_networkx(graph)


def to_scipy_sparse_array(matrices: Matrices) -> Call:
    import networkx as nx

    graph = nx.from_scipy_sparse_array(summed(matrices))
    return lambda: nx.to_scipy_sparse_array(graph)


CALLS = {call.__name__: call for call in (graspologic, from_networkx, to_scipy_sparse_array)}
