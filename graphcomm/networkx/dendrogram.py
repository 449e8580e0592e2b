"""Classical Leiden under NetworkX's arguments, as the nested partitions that its functions speak of."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from random import Random
from typing import Any

import networkx as nx
import numpy as np

from graphcomm.api.communities import Communities
from graphcomm.api.detect import detect
from graphcomm.errors import InputError
from graphcomm.networkx.conversion import convert
from graphcomm.scores.partitions import modularity

# NetworkX allows a resolution of 0, at which each connected component is one community.
_LEAST_RESOLUTION = 1e-12


def leiden(G: nx.Graph, weight: str | None, resolution: float, seed: Random, **objective: Any) -> Communities:
    try:
        graph = convert({"all": G}, view=None, weight=weight, display=None)[0]
    except InputError as error:
        # Such as a negative weight, which NetworkX takes. It then tries the next backend, or its own code.
        raise NotImplementedError(str(error)) from error
    return detect(
        graph,
        method="leiden",
        resolution=resolution or _LEAST_RESOLUTION,
        view_weights="equal",
        seed=seed.randrange(2**31 - 1),  # NetworkX's wrapper of a RandomState has few other methods.
        **objective,
    )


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
