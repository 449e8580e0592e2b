"""Slow, obvious forms of what the kernels compute, on dense matrices, and small inputs to try them on."""

import numpy as np
from hypothesis import strategies as st

import graphcomm as gcm
from graphcomm.kernels.stack import Stack


def dense_view(view):
    """A view's adjacency matrix in its own numbering, with its groups as the pairs that they stand for."""
    matrix = view.edges.toarray()
    for row in view.groups.toarray():
        pairs = np.outer(row, row) / (row.sum() - (row**2).sum() / row.sum())
        matrix += pairs - np.diag(pairs.diagonal())
    return matrix


def dense_graph(graph):
    matrix = np.zeros((len(graph.nodes),) * 2)
    for view in graph.views.values():
        matrix[np.ix_(view.nodes, view.nodes)] += dense_view(view)
    return matrix


def dense_network(network):
    groups = network.groups.matrix().toarray()
    through_groups = groups.T @ groups
    return network.pairs().toarray() + through_groups - np.diag(through_groups.diagonal())


def modularity(matrix, labels, resolution=1.0):
    matrix = matrix + np.diag(matrix.diagonal())
    strength = matrix.sum(axis=1)
    if not strength.any():
        return 0.0
    together = np.equal.outer(labels, labels)
    return (
        (matrix - resolution * np.outer(strength, strength) / strength.sum()) * together
    ).sum() / strength.sum()


def stack_of(graph):
    return Stack.of(len(graph.nodes), [view for view in graph.views.values() if len(view.nodes)])


def plain_network(graph):
    """The sum of a graph's views, up to a common factor."""
    stack = stack_of(graph)
    return stack.mix(stack.from_input_scale(np.ones(stack.n_views)))


def random_graph(seed, n_nodes=40):
    """Two views of weighted edges with loops and repeats, and one of groups both small and large."""
    rng = np.random.default_rng(seed)
    n_edges, n_memberships = rng.integers(1, 3 * n_nodes, 2)
    source, target = rng.integers(n_nodes, size=(2, n_edges))
    weight, view = rng.choice([0.5, 1, 3], n_edges), rng.choice(["a", "b"], n_edges)
    edges = gcm.from_edges(
        {"source": source, "target": target, "weight": weight, "view": view}, nodes=range(n_nodes)
    )
    memberships = {
        "node": rng.integers(n_nodes, size=n_memberships),
        "group": rng.geometric(0.4, n_memberships),
        "weight": rng.choice([1, 2], n_memberships),
    }
    return gcm.combine(edges, gcm.from_affiliations(memberships)) if seed % 3 else edges


seeds = st.integers(0, 10_000)


def random_labels(seed, n_nodes, n_labels=5):
    return np.unique(np.random.default_rng(seed).integers(n_labels, size=n_nodes), return_inverse=True)[
        1
    ].astype(np.int32)


def same_partition(one, other):
    return len(set(zip(one, other, strict=True))) == len(set(one)) == len(set(other))


def cliques(*sizes, ring=False):
    """A graph of separate cliques, or of cliques that single edges join in a ring, and their labels."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    matrix = np.equal.outer(labels, labels) - np.eye(len(labels))
    if ring:
        for last in np.cumsum(sizes) - 1:
            matrix[last, (last + 1) % len(labels)] = matrix[(last + 1) % len(labels), last] = 1
    return gcm.from_adjacency(matrix), labels
