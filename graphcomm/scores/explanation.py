"""Why nodes are in their communities."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.ids import NO_ID, as_partition
from graphcomm.data.result import Result
from graphcomm.detection.on_demand import as_solved
from graphcomm.inference.posterior import probabilities
from graphcomm.kernels.network import indicator
from graphcomm.scores.profiles import display_name, trusted_factors

if TYPE_CHECKING:
    import pandas as pd

N_TIES = 5
_CELLS = 1_000_000  # Of nodes × communities, weighed at a time.


class Evidence(NamedTuple):
    """What speaks for where some nodes are. Nodes are positions, and views are numbered in the graph's order.

    Attributes:
        candidates: node, community, own, share, probability. By node: its own first, then by share.
        ties: node, other, community, trusted. By node, the strongest first.
        by_view: node, community, view, weight, trusted.
    """

    candidates: "pd.DataFrame"
    ties: "pd.DataFrame"
    by_view: "pd.DataFrame"


def explain(result: Result, graph: MultiViewGraph, node: Hashable) -> "pd.DataFrame":
    """See `Communities.explain`."""
    candidates, ties, by_view = evidence(result, graph, np.array([graph.position(node)]))
    table, names = candidates.drop(columns="node").set_index("community"), list(graph.views)
    strongest: dict[int, list[Hashable]] = {community: [] for community in table.index}
    for tie in ties.groupby("community").head(N_TIES).itertuples():
        strongest.get(tie.community, []).append(display_name(graph, tie.other))
    by_view["view"] = [f"weight_in_{names[view]}" for view in by_view["view"]]
    weights = by_view.pivot_table("weight", "community", "view", "sum", 0.0)
    held = slice(*np.searchsorted(result.cover.nodes, graph.position(node) + np.arange(2)))
    shares = dict(zip(result.cover.communities[held], result.cover.shares[held], strict=True))
    table["membership"] = [shares.get(community, 0.0) for community in table.index]
    return table.assign(ties=list(strongest.values())).join(weights.reindex(table.index, fill_value=0.0))


def evidence(result: Result, graph: MultiViewGraph, nodes: np.ndarray) -> Evidence:
    """For distinct `nodes`, at a cost that grows with their neighbours."""
    import pandas as pd

    ties, keys = neighbours(result, graph, nodes), ["node", "community"]
    ties["community"] = result.labels[ties["other"]]
    by_view = ties.groupby([*keys, "view"], as_index=False)[["weight", "trusted"]].sum()
    homes = pd.DataFrame({"node": nodes, "community": result.labels[nodes], "trusted": 0.0})
    table = pd.concat([by_view[homes.columns], homes]).groupby(keys, as_index=False).sum()
    table["own"] = table["community"] == result.labels[table["node"]]
    table["share"] = (table["trusted"] / table.groupby("node")["trusted"].transform("sum")).fillna(0.0)
    table = table[table["community"] != NO_ID].drop(columns="trusted")
    table = table.sort_values(["node", "own", "share"], ascending=[True, False, False], ignore_index=True)
    table["probability"] = _probabilities(result, graph, *(table[key].to_numpy() for key in keys))
    ties = ties.groupby(["node", "other", "community"], as_index=False)["trusted"].sum()
    return Evidence(table, ties.sort_values(["node", "trusted"], ascending=[True, False]), by_view)


def neighbours(result: Result, graph: MultiViewGraph, nodes: np.ndarray) -> "pd.DataFrame":
    """A row per tie of these nodes in each view: node, other, view, the input's weight, and as trusted."""
    import pandas as pd

    is_asked, factors = np.zeros(len(graph.nodes), np.bool_), trusted_factors(result, graph)
    is_asked[nodes] = True
    parts = [(np.empty(0, np.int32),) * 3 + (np.empty(0),) * 2]
    for number, (name, view) in enumerate(graph.views.items()):
        if len(local := np.flatnonzero(is_asked[view.nodes])):
            ties = _rows(view.edges, view.linking_groups, local).tocoo()
            ends = view.nodes[local[ties.row]], view.nodes[ties.col]
            parts.append((*ends, np.full(ties.nnz, number, np.int32), ties.data, ties.data * factors[name]))
    columns = map(np.concatenate, zip(*parts, strict=True))
    return pd.DataFrame(dict(zip(["node", "other", "view", "weight", "trusted"], columns, strict=True)))


def _rows(pairs: csr_array, groups: csr_array, nodes: np.ndarray) -> csr_array:
    """The weights from each of `nodes` to every other node."""
    weights = csr_array(pairs[nodes] + groups[:, nodes].T @ groups)
    weights.data[weights.indices == nodes.repeat(np.diff(weights.indptr))] = 0
    weights.eliminate_zeros()
    return weights


def _probabilities(
    result: Result, graph: MultiViewGraph, nodes: np.ndarray, communities: np.ndarray
) -> np.ndarray:
    """A node's confidence for its own community. The others share the rest as the posterior does."""
    found, rivals = result.confidence[nodes], np.flatnonzero(communities != result.labels[nodes])
    if not len(rivals):
        return found
    problem, weights = as_solved(result, graph)
    network, ids = problem.stack.mix(weights), result.labels[problem.positions]
    labels, (distinct, first) = as_partition(ids), np.unique(ids, return_index=True)
    place = np.zeros(len(graph.nodes), np.int64)
    place[problem.positions] = np.arange(len(ids))
    torn, row = np.unique(place[nodes[rivals]], return_inverse=True)
    column = labels[first[np.searchsorted(distinct, communities[rivals])]]
    links = _rows(network.pairs(), network.groups.matrix(), torn) @ indicator(labels)
    weigh, step = probabilities(network, labels), _CELLS // links.shape[1] + 1
    for start in range(0, len(torn), step):
        block, here = torn[start : start + step], np.flatnonzero(row // step == start // step)
        odds = weigh(block, links[start : start + step].toarray())
        odds[np.arange(len(block)), labels[block]] = 0
        rest = odds.sum(axis=1).clip(1e-300)[row[here] - start]
        found[rivals[here]] = (1 - found[rivals[here]]) * odds[row[here] - start, column[here]] / rest
    return found
