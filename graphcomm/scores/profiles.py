"""What each community of a tree is like, and what it is about."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array, vstack
from scipy.special import gammaln, kl_div

from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.ids import NO_ID, is_gap
from graphcomm.data.result import Result
from graphcomm.data.tree import Tree
from graphcomm.data.view import View
from graphcomm.errors import InputError
from graphcomm.kernels.quality import links

N_LEADERS, N_VIEWS, N_KEYWORDS = 5, 3, 8


def profile(result: Result, graph: MultiViewGraph, tree: Tree) -> dict[str, Any]:
    """The columns of `describe` that need the edges, a value per community of the tree."""
    n_nodes, members = len(graph.nodes), tree.membership
    rows, strength = tree.rows(tree.levels), np.zeros(n_nodes)
    inner, trusted = np.zeros((2, *rows.shape))  # Per level and node, the weight that stays inside.
    by_view, factors = [], trusted_factors(result, graph)
    for name, view in graph.views.items():
        own = rows[:, view.nodes]
        staying = np.array([view.strength - links(view, level + 1).cut for level in own])
        strength[view.nodes] += view.strength
        inner[:, view.nodes] += staying
        trusted[:, view.nodes] += factors[name] * staying
        by_view.append(_by_member(tree, own, factors[name] * staying).sum(axis=1))
    whole, total = strength.sum() or 1, members @ strength
    inside = _by_member(tree, rows, inner).sum(axis=1)
    pairs, smaller_side = tree.sizes * (tree.sizes - 1.0), np.minimum(total, whole - total)
    leaders = _strongest(_by_member(tree, rows, trusted), N_LEADERS, np.argsort(graph.order))
    names = list(graph.views)
    return {
        "modularity": inside / whole - (total / whole) ** 2,
        "density": np.divide(inside, pairs, out=np.zeros(len(pairs)), where=pairs > 0),
        "conductance": np.divide(
            total - inside, smaller_side, out=np.zeros(len(total)), where=smaller_side > 1e-9 * whole
        ).clip(0),
        "significance": _significance(result, graph, tree, rows),
        "leaders": [[display_name(graph, at) for at in each] for each in leaders],
        "views": [
            [names[view] for view in each] for each in _strongest(_columns(by_view, len(total)), N_VIEWS)
        ],
    }


def keywords(nodes: Sequence[Hashable], tree: Tree, text: Mapping[Hashable, Any]) -> list[list[str]]:
    """Per community, the words of its members' text with the highest TF-IDF among the main communities."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    if not hasattr(text, "get"):
        raise InputError(f"text must be a mapping of node to text, not a {type(text).__name__}")
    values = [text.get(node) for node in nodes]
    texts = [
        " ".join(map(str, x)) if isinstance(x, list | tuple | set) else "" if is_gap(x) else str(x)
        for x in values
    ]
    if len(text) and not any(texts):
        raise InputError(f"text has nothing for any node, such as {nodes[0]!r}; key it by the nodes' ids")
    counter = CountVectorizer(stop_words="english", token_pattern=r"(?u)\b[^\W\d_][\w-]+\b")
    try:
        counts = tree.membership @ counter.fit_transform(texts)
    except ValueError:  # No word but stop words.
        return [[] for _ in tree.ids]
    weighting = TfidfTransformer().fit(counts[np.flatnonzero(tree.is_main)])
    words = counter.get_feature_names_out().tolist()
    return [[words[word] for word in each] for each in _strongest(weighting.transform(counts), N_KEYWORDS)]


def trusted_factors(result: Result, graph: MultiViewGraph) -> dict[str, float]:
    """What each view's input weights count for in the consensus. Learned weights are on a common scale."""
    is_learned = result.settings.get("view_weights") == "auto"
    return {
        name: result.view_weights[name] / (view.unit if is_learned else 1.0)
        for name, view in graph.views.items()
    }


def display_name(graph: MultiViewGraph, position: int) -> Hashable:
    """A node's name if it has one, or else its id."""
    return graph.names.get(graph.nodes[position], graph.nodes[position])


def _significance(result: Result, graph: MultiViewGraph, tree: Tree, rows: np.ndarray) -> np.ndarray:
    """In nats, how unlikely so many ties inside are given the degrees, less the cost of naming the nodes."""
    degrees, staying = np.zeros(len(graph.nodes)), np.zeros(rows.shape)
    for view in (_as_ties(view) for name, view in graph.views.items() if result.view_weights[name] > 0):
        degrees[view.nodes] += view.strength
        staying[:, view.nodes] += [np.subtract(*links(view, level + 1)) for level in rows[:, view.nodes]]
    observed, members = _by_member(tree, rows, staying).sum(axis=1) / 2, tree.membership
    expected = ((members @ degrees) ** 2 - members @ degrees**2) / (2 * degrees.sum() or 1)
    surprise = np.where(observed > expected, kl_div(observed, np.maximum(expected, 1e-300)), 0)
    n, sizes = len(degrees), tree.sizes
    return surprise - (gammaln(n + 1) - gammaln(sizes + 1) - gammaln(n - sizes + 1))


def _as_ties(view: View) -> View:
    """However heavy, an edge is one coincidence at most, and a group of s members is s - 1."""
    edges, groups, sizes = view.links.copy(), view.groups.copy(), np.diff(view.groups.indptr)
    edges.data = np.minimum(edges.data / np.median(edges.data), 1) if edges.nnz else edges.data
    groups.data = np.repeat(2 * (sizes - 1) / sizes, sizes)
    return View(view.nodes, edges, groups)


def _by_member(tree: Tree, rows: np.ndarray, values: np.ndarray) -> coo_array:
    """Communities × nodes, from a value per level and node. A community on several levels counts once."""
    is_first = (rows != NO_ID) & (np.diff(rows, axis=0, prepend=NO_ID) != 0)
    return coo_array(
        (values[is_first], (rows[is_first], np.nonzero(is_first)[1])), (len(tree.ids), rows.shape[1])
    )


def _columns(columns: list[np.ndarray], n_rows: int) -> csr_array:
    return vstack([csr_array((0, n_rows)), *(csr_array(column[None]) for column in columns)]).T


def _strongest(scores: Any, count: int, tie_break: np.ndarray | None = None) -> list[list[int]]:
    """The columns of each row's highest entries."""
    scores = coo_array(scores)
    order = np.lexsort(
        (
            scores.col if tie_break is None else tie_break[scores.col],
            -scores.data.astype(np.float32),
            scores.row,
        )
    )
    starts = np.searchsorted(scores.row[order], np.arange(scores.shape[0] + 1))
    kept = order[np.arange(len(order)) - starts[scores.row[order]] < count]
    columns, stops = scores.col[kept].tolist(), np.cumsum(np.minimum(np.diff(starts), count)).tolist()
    return [columns[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]
