"""Classical Leiden under NetworkX's arguments, as the nested partitions that its functions speak of."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

import networkx as nx
import numpy as np

from graphcomm.api.communities import Communities
from graphcomm.api.detect import detect
from graphcomm.networkx.conversion import from_networkx
from graphcomm.scores.partitions import modularity

# NetworkX allows a resolution of 0, at which each connected component is one community.
_LEAST_RESOLUTION = 1e-12


def leiden(G: nx.Graph, weight: str | None, resolution: float, seed: int) -> Communities:
    # To NetworkX, a weight that no edge has is 1 and no mistake.
    weighted = weight is not None and any(weight in attributes for *_, attributes in G.edges(data=True))
    graph = from_networkx(G, view=None, weight=weight if weighted else None, display=None)
    resolution = resolution or _LEAST_RESOLUTION
    return detect(graph, method="leiden", resolution=resolution, view_weights="equal", seed=seed)


def partitions(result: Communities, threshold: float) -> Iterator[list[set[Hashable]]]:
    """The levels from the finest to the result's own, or to the first that gains at most `threshold`."""
    assert result.graph is not None
    before = modularity(result.graph, np.arange(len(result.nodes)), resolution=result.resolution)
    for labels in result.levels:
        level = replace(result, labels=labels)
        yield level.communities()
        after = modularity(result.graph, labels, resolution=result.resolution)
        if level.n_communities <= result.n_communities or after - before <= threshold:
            return
        before = after
