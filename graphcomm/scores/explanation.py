"""Why a node is in its community."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.ids import NO_ID, as_partition
from graphcomm.data.result import Result
from graphcomm.data.view import View
from graphcomm.detection.on_demand import as_solved
from graphcomm.inference.posterior import probabilities
from graphcomm.kernels.network import Network
from graphcomm.scores.profiles import display_name, trusted_factors

if TYPE_CHECKING:
    import pandas as pd

N_TIES = 5


def explain(result: Result, graph: MultiViewGraph, node: Hashable) -> "pd.DataFrame":
    """See `Communities.explain`."""
    import pandas as pd

    position, factors = graph.position(node), trusted_factors(result, graph)
    own = int(result.labels[position])
    tables = [
        pd.DataFrame({"view": name, **_ties(view, position)})
        for name, view in graph.views.items()
        if position in view.nodes
    ]
    ties = pd.concat(tables or [pd.DataFrame({"view": "", "node": np.empty(0, int), "weight": np.empty(0)})])
    ties = ties.assign(
        community=result.labels[ties["node"]],
        trusted=ties["weight"] * ties["view"].map(factors).astype(float),
    )
    trusted = (
        ties.groupby("community")["trusted"]
        .sum()
        .drop(NO_ID, errors="ignore")
        .sort_values(ascending=False, kind="stable")
    )
    index = pd.Index(
        [own] * (own != NO_ID) + [x for x in trusted.index if x != own], name="community", dtype=np.int64
    )
    by_node = ties.groupby(["community", "node"])["trusted"].sum().sort_values(ascending=False, kind="stable")
    strongest: dict[int, list[Hashable]] = {community: [] for community in index}
    for community, other in by_node.groupby("community").head(N_TIES).index:
        strongest.get(community, []).append(display_name(graph, other))
    by_view = ties.pivot_table("weight", "community", "view", "sum", 0.0).reindex(index, fill_value=0.0)
    columns = {
        "own": index == own,
        "share": trusted.reindex(index, fill_value=0.0) / (ties["trusted"].sum() or 1),
        "probability": _probabilities(result, graph, position, index.to_numpy()),
        "ties": list(strongest.values()),
    }
    return pd.DataFrame(columns, index).join(by_view.add_prefix("weight_in_"))


def _ties(view: View, position: int) -> dict[str, np.ndarray]:
    """The positions of a node's neighbours in a view, and its weight to each."""
    local, groups = int(np.searchsorted(view.nodes, position)), view.linking_groups
    weights = view.edges[[local]].toarray()[0] + (groups[:, [local]].T @ groups).toarray()[0]
    weights[local] = 0
    return {"node": view.nodes[weights > 0], "weight": weights[weights > 0]}


def _probabilities(
    result: Result, graph: MultiViewGraph, position: int, communities: np.ndarray
) -> np.ndarray:
    """The node's confidence for its own community. The others share the rest as the posterior does."""
    is_own, confidence = communities == result.labels[position], result.confidence[position]
    if is_own.all():
        return np.full(len(communities), confidence)
    problem, weights = as_solved(result, graph)
    network, ids = problem.stack.mix(weights), result.labels[problem.positions]
    node, labels = int(np.flatnonzero(problem.positions == position)[0]), as_partition(ids)
    odds = probabilities(network, labels, node, np.bincount(labels, _row(network, node)))
    odds[labels[node]] = 0
    distinct, first = np.unique(ids, return_index=True)
    others = odds[labels[first[np.searchsorted(distinct, communities)]]] / (odds.sum() or 1)
    return np.where(is_own, confidence, (1 - confidence) * others)


def _row(network: Network, node: int) -> np.ndarray:
    groups = network.groups.matrix()
    weights = network.pairs()[[node]].toarray()[0] + (groups[:, [node]].T @ groups).toarray()[0]
    weights[node] = 0
    return weights
