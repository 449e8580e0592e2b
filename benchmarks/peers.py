"""Other libraries' community detection, each at its defaults, behind one signature.

``PEERS[name](matrices, seed)`` takes symmetric matrices of one shape by view name, builds the peer's own
graph, and returns a function of no arguments that runs the peer and returns a label per node. Building is
thereby left out of timings. leidenalg sees the views; the others see their sum. Infomap is asked for one
flat partition, as the others give.
"""

import random
from collections.abc import Callable, Mapping
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from scipy import sparse

Matrices = Mapping[str, sparse.csr_array]
Run = Callable[[], np.ndarray]


def summed(matrices: Matrices) -> sparse.csr_array:
    """The views added into one graph."""
    return reduce(add, matrices.values())


def edges_of(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Source, target and weight of each undirected edge, once."""
    upper = sparse.triu(matrix, format="coo")
    return upper.row, upper.col, upper.data.astype(np.float64)


def labels_of(communities: list[set[int]]) -> np.ndarray:
    """A label per node, from a partition of the nodes 0..n-1."""
    labels = np.empty(sum(map(len, communities)), dtype=np.int64)
    for label, members in enumerate(communities):
        labels[list(members)] = label
    return labels


def _igraph_of(matrix: sparse.csr_array) -> Any:
    import igraph

    source, target, weight = edges_of(matrix)
    graph = igraph.Graph(n=matrix.shape[0], edges=np.column_stack([source, target]))
    graph.es["weight"] = weight.tolist()
    return graph


def leidenalg_multiplex(matrices: Matrices, seed: int) -> Run:
    import leidenalg

    layers = [_igraph_of(matrix) for matrix in matrices.values()]

    def run() -> np.ndarray:
        membership, _ = leidenalg.find_partition_multiplex(
            layers, leidenalg.ModularityVertexPartition, weights="weight", seed=seed
        )
        return np.asarray(membership)

    return run


def igraph_leiden(matrices: Matrices, seed: int) -> Run:
    graph = _igraph_of(summed(matrices))

    def run() -> np.ndarray:
        random.seed(seed)  # igraph draws from Python's global generator
        return np.asarray(graph.community_leiden("modularity", weights="weight").membership)

    return run


def networkit_plm(matrices: Matrices, seed: int) -> Run:
    import networkit

    matrix = summed(matrices)
    source, target, weight = edges_of(matrix)
    graph = networkit.Graph(matrix.shape[0], weighted=True)
    graph.addEdges((weight, (source.astype(np.uint64), target.astype(np.uint64))))

    def run() -> np.ndarray:
        networkit.setSeed(seed, False)
        return np.asarray(networkit.community.PLM(graph).run().getPartition().getVector())

    return run


def infomap_flat(matrices: Matrices, seed: int) -> Run:
    import infomap

    matrix = summed(matrices)
    search = infomap.Infomap(silent=True, two_level=True, seed=seed + 1)  # its seeds start at 1
    search.add_nodes(range(matrix.shape[0]))
    search.add_links(zip(*(column.tolist() for column in edges_of(matrix)), strict=True))

    def run() -> np.ndarray:
        modules = search.run().modules()
        return np.array([modules[node] for node in range(matrix.shape[0])])

    return run


def networkx_louvain(matrices: Matrices, seed: int) -> Run:
    import networkx as nx

    graph = nx.from_scipy_sparse_array(summed(matrices))
    return lambda: labels_of(nx.community.louvain_communities(graph, seed=seed, backend="networkx"))


def infomap_multilayer(matrices: Matrices, seed: int) -> dict[str, np.ndarray]:
    """A partition per view, with Infomap's default coupling of layers."""
    import infomap

    search = infomap.Infomap(silent=True, two_level=True, seed=seed + 1)
    for layer, matrix in enumerate(matrices.values()):
        for link in zip(*(column.tolist() for column in edges_of(matrix)), strict=True):
            search.add_multilayer_intra_link(layer, *link)
    labels = np.full((len(matrices), summed(matrices).shape[0]), -1)
    for node in search.run().nodes(states=True):
        labels[node.layer_id, node.node_id] = node.module_id
    return dict(zip(matrices, labels, strict=True))


def leidenalg_slices(matrices: Matrices, seed: int, coupling: float) -> dict[str, np.ndarray]:
    """A partition per view, with each node tied to itself in every other view by `coupling`."""
    import igraph
    import leidenalg

    views = igraph.Graph.Full(len(matrices))
    views.es["weight"] = coupling
    views.vs["slice"] = slices = [_igraph_of(matrix) for matrix in matrices.values()]
    for graph in slices:
        graph.vs["id"] = list(range(graph.vcount()))
    layers, ties, _ = leidenalg.slices_to_layers(views)
    parts = [leidenalg.RBConfigurationVertexPartition(layer, weights="weight") for layer in layers]
    parts.append(leidenalg.CPMVertexPartition(ties, weights="weight", resolution_parameter=0))
    optimiser = leidenalg.Optimiser()
    optimiser.set_rng_seed(seed)
    optimiser.optimise_partition_multiplex(parts)
    return dict(zip(matrices, np.reshape(parts[0].membership, (len(matrices), -1)), strict=True))


def leidenalg_temporal(matrices: Matrices, seed: int, coupling: float) -> Run:
    """Steps × nodes, with each node tied to itself in the next step by `coupling`."""
    import leidenalg

    steps = [_igraph_of(matrix) for matrix in matrices.values()]
    for graph in steps:
        graph.vs["id"] = list(range(graph.vcount()))
    kind = leidenalg.RBConfigurationVertexPartition  # Unlike plain modularity, on the scale of the coupling.
    return lambda: np.array(
        leidenalg.find_partition_temporal(steps, kind, interslice_weight=coupling, seed=seed)[0]
    )


PEERS: dict[str, Callable[[Matrices, int], Run]] = {
    "leidenalg": leidenalg_multiplex,
    "igraph": igraph_leiden,
    "plm": networkit_plm,
    "infomap": infomap_flat,
    "networkx": networkx_louvain,
}
