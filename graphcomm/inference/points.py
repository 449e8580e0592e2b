"""Feature views as one cloud of points, and partitions of such a cloud. The feature methods share these."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from graphcomm.data.features import Features, unit_rows
from graphcomm.data.ids import compact, inverse
from graphcomm.data.view import View
from graphcomm.errors import InputError
from graphcomm.kernels.kmeans import fit_kmeans
from graphcomm.kernels.leiden import leiden
from graphcomm.kernels.linkage import Dendrogram, average_linkage, components
from graphcomm.kernels.neighbours import (
    closest,
    content_order,
    group_means,
    nearest_neighbours,
    usual_neighbours,
)
from graphcomm.kernels.network import Network, indicator
from graphcomm.kernels.projection import principal_components
from graphcomm.kernels.quality import tally

JOINT_COLUMNS = 128
# Costly fits look at a sample of this many points.
SAMPLE = 5000
# From this count on, the greedy form of k-means++ costs more than all the rest.
_GREEDY_COUNT = 100
_WARD_CANDIDATES = 8
_COUNTS_TRIED = 64


class Block(NamedTuple):
    """A view's features: row i describes the node at position ``nodes[i]``."""

    nodes: np.ndarray
    rows: Features
    weight: float = 1.0


def joint_points(blocks: Sequence[Block], n_nodes: int, limit: int | None = JOINT_COLUMNS) -> np.ndarray:
    """The views side by side, each with a variance equal to its weight, on at most ``limit`` principal axes.

    Sparse rows are compared by direction, since their length is mostly a matter of how much was
    recorded. A node that a view lacks takes the mean row of its neighbours in the other views.
    """
    parts = []
    for block in blocks:
        if sp.issparse(block.rows):
            part = unit_rows(principal_components(unit_rows(block.rows), JOINT_COLUMNS))
        else:
            part = principal_components(block.rows, limit) if limit else block.rows - block.rows.mean(axis=0)
        if len(blocks) > 1:
            part *= np.sqrt(block.weight / (np.vdot(part, part) / len(part) or 1))
        parts.append(part)
    if any(len(block.nodes) < n_nodes for block in blocks):
        links = sp.csr_array((n_nodes, n_nodes))
        for block, part in zip(blocks, parts, strict=True):
            placed = indicator(block.nodes, n_nodes)
            links += block.weight * (placed.T @ neighbour_graph(part) @ placed)
        parts = [_filled(part, block.nodes, links) for block, part in zip(blocks, parts, strict=True)]
    if len(parts) == 1:
        return parts[0]
    return principal_components(np.hstack(parts), limit) if limit else np.hstack(parts)


def _filled(rows: np.ndarray, nodes: np.ndarray, links: sp.csr_array) -> np.ndarray:
    """Spread rows outward along the links. Nodes that are never reached stay at the mean, which is 0."""
    filled, known = np.zeros((links.shape[0], rows.shape[1])), np.zeros(links.shape[0])
    filled[nodes], known[nodes] = rows, 1
    while len(reached := np.flatnonzero((links @ known > 0) & (known == 0))):
        near = links[reached]
        filled[reached], known[reached] = near @ filled / (near @ known)[:, None], 1
    return filled


def neighbour_graph(points: np.ndarray) -> sp.csr_array:
    return nearest_neighbours(points, usual_neighbours(len(points))).graph()


def require_distinct(points: np.ndarray, count: int) -> None:
    distinct = len(distinct_rows(points)[0])
    if distinct < count:
        raise InputError(f"the features have only {distinct:,} distinct rows, too few for {count:,} clusters")


def distinct_rows(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The position of one row of each value, and for every row which of those it equals."""
    order = content_order(points)
    ordered = points[order]
    is_new = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    return order[is_new], (np.cumsum(is_new) - 1)[inverse(order)]


def kmeans(
    points: np.ndarray, count: int, seed: int, start: np.ndarray | None = None
) -> tuple[np.ndarray, float]:
    """Labels and their squared error, by one run of k-means from the labels ``start`` or k-means++."""
    sample = points[np.random.default_rng(seed).permutation(len(points))[: max(SAMPLE, 5 * count)]]
    if start is None:
        centres = fit_kmeans(sample, count, seed, greedy=count < _GREEDY_COUNT).cluster_centers_
    else:
        centres = group_means(points, start)
        if len(sample) == len(points):  # A sample would only blur centres that were measured on all.
            centres = fit_kmeans(points, centres).cluster_centers_
    nearest = closest(points, centres, 1)
    return compact(nearest.nearby.ravel(), count)[1], nearest.distance.sum()


def merge_tree(graph: sp.csr_array, labels: np.ndarray) -> Dendrogram:
    """Keep joining the two clusters with the most links for their volumes: links / (vol · vol)."""
    members = indicator(labels)
    links = sp.csr_array(members.T @ graph @ members)
    volumes = np.maximum(links.sum(axis=1), 1e-12)
    per_volume = sp.diags_array(1 / volumes)
    return average_linkage(sp.eye_array(len(volumes), format="csr"), volumes, per_volume @ links @ per_volume)


def merged_to_count(points: np.ndarray, graph: sp.csr_array, parts: np.ndarray, count: int) -> np.ndarray:
    """Join at least ``count`` parts into exactly so many: along the graph, and then by distance."""
    tree = merge_tree(graph, parts)
    labels = tree.cut(min(tree.n_leaves - count, len(tree.pairs)))[parts]
    if labels.max() < count:
        return labels
    # Ward's rule: join the two whose union adds least to the squared error.
    centres, sizes = group_means(points, labels), np.bincount(labels).astype(float)
    while len(sizes) > count:
        near = closest(centres, centres, min(_WARD_CANDIDATES, len(sizes) - 1), skip_self=True)
        costs = near.distance / (1 / sizes[:, None] + 1 / sizes[near.nearby])
        first = np.argsort(costs.min(axis=1), kind="stable")[: max(1, (len(sizes) - count) // 4)]
        pairs = np.column_stack([first, near.nearby[first, costs[first].argmin(axis=1)]])
        joined = components(pairs, len(sizes))
        centres = group_means(centres * sizes[:, None], joined) / group_means(sizes, joined)[:, None]
        labels, sizes = joined[labels], np.bincount(joined, sizes)
    return labels


def graph_communities(graph: sp.csr_array, at_least: int, seed: int, resolution: float = 1.0) -> np.ndarray:
    """Leiden's communities, at a resolution that is doubled until there are enough."""
    network = Network.of(graph)
    while (labels := leiden(network, resolution, seed=seed)).max() + 1 < at_least:
        resolution *= 2
    return labels


def natural_partition(
    points: np.ndarray, graph: sp.csr_array, seed: int, parts: np.ndarray | None = None
) -> np.ndarray:
    """A partition with a count of its own choosing, which keeps each of ``parts`` whole.

    Modularity alone cuts a large round cluster in pieces, and the silhouette alone prefers two halves
    to ten clusters. So Leiden's communities are merged as far as raises the product of the two.
    """
    members = indicator(np.arange(len(points)) if parts is None else parts)
    links = sp.csr_array(members.T @ graph @ members)
    network = Network.of(sp.csr_array(links - sp.diags_array(links.diagonal())), links.sum(axis=1))
    fine = leiden(network, seed=seed, rounds=2)[members.indices]
    tree = merge_tree(graph, fine)
    if tree.n_leaves <= 2:
        return fine
    counts = np.geomspace(tree.n_leaves, max(tree.n_leaves - len(tree.pairs), 2), _COUNTS_TRIED).round()
    cuts = [tree.cut(int(merges))[fine] for merges in np.unique(tree.n_leaves - counts)]
    sample = np.random.default_rng(seed).permutation(len(points))[:SAMPLE]
    view = View.of_edges(np.arange(len(points)), graph)
    return max(cuts, key=lambda cut: max(tally(view, cut).modularity, 0) * _silhouette(points, cut, sample))


def _silhouette(points: np.ndarray, labels: np.ndarray, sample: np.ndarray) -> float:
    """The mean silhouette of the sample, on root-mean-square distances, which follow from the centres."""
    centres = group_means(points, labels)
    own = np.square(points[sample] - centres[labels[sample]]).sum(axis=1)
    spread = group_means(np.einsum("ij,ij->i", points, points), labels) - np.square(centres).sum(axis=1)
    spread = spread.clip(0)
    # In one more dimension, each centre stands as far off as its cluster is wide.
    near = closest(np.pad(points[sample], ((0, 0), (0, 1))), np.column_stack([centres, np.sqrt(spread)]), 2)
    inside = np.sqrt(own + spread[labels[sample]])
    outside = np.sqrt(np.where(near.nearby[:, 0] == labels[sample], near.distance[:, 1], near.distance[:, 0]))
    return max(0.0, np.mean((outside - inside) / np.maximum(np.maximum(inside, outside), 1e-300)))
