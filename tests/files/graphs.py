"""Graphs as plain values, for comparing."""

from scipy.sparse import triu


def edges(graph):
    """{(view, node, node): weight}, with the nodes in order."""
    found = {}
    for name, view in graph.views.items():
        upper = triu(view.edges).tocoo()
        for a, b, weight in zip(*upper.coords, upper.data, strict=True):
            ends = sorted([graph.nodes[view.nodes[a]], graph.nodes[view.nodes[b]]])
            found[name, *ends] = weight
    return found


def groups(graph):
    """{view: sorted lists of members}."""
    return {
        name: sorted(sorted(graph.nodes[view.nodes[m]] for m in row) for row in view.groups.tolil().rows)
        for name, view in graph.views.items()
    }
