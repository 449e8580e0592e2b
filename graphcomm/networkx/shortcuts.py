"""From a NetworkX graph to a list of sets, in one call."""

from collections.abc import Hashable
from typing import Any

from graphcomm.api.detect import detect
from graphcomm.data.graph import MultiViewGraph
from graphcomm.networkx.conversion import Graphs, from_networkx


def communities(
    G: Graphs | MultiViewGraph,
    view: Hashable | None = "view",
    weight: Hashable | None = "weight",
    **options: Any,
) -> list[set[Hashable]]:
    """The consensus communities of `G` as sets of nodes, largest first, as NetworkX's functions return.

    `G`, `view` and `weight` are those of `from_networkx`, and `options` those of `detect`.

    >>> import networkx as nx
    >>> communities(nx.barbell_graph(4, 0))
    [{0, 1, 2, 3}, {4, 5, 6, 7}]
    """
    graph = G if isinstance(G, MultiViewGraph) else from_networkx(G, view, weight, display=None)
    return sorted(detect(graph, **options).communities(), key=len, reverse=True)
