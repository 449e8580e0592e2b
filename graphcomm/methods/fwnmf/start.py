"""What a factorisation starts from: non-negative views, a neighbour graph and a first partition."""

from collections.abc import Mapping

import numpy as np
import scipy.sparse as sp

from graphcomm.data.features import Features, unit_rows
from graphcomm.data.ids import as_partition
from graphcomm.errors import InputError
from graphcomm.inference.points import (
    Block,
    graph_communities,
    joint_points,
    kmeans,
    merged_to_count,
    natural_partition,
    neighbour_graph,
    require_distinct,
)
from graphcomm.kernels.neighbours import closest, group_means
from graphcomm.kernels.runtime import run_threads
from graphcomm.methods.fwnmf.model import FULL_RANK, Factorisation, Parameters, factorise

_RESTARTS = 8
_AS_GOOD = 1.05


def factorise_features(
    blocks: Mapping[str, Block],
    n_nodes: int,
    count: int | None,
    options: Parameters,
    seed: int,
    earlier: np.ndarray | None = None,
) -> Factorisation:
    """FWNMF-MC on feature views, started from a clustering of them side by side."""
    scaled = {
        name: block._replace(rows=non_negative(name, block.rows, options.scale))
        for name, block in blocks.items()
    }
    points = joint_points(list(scaled.values()), n_nodes)
    graph = neighbour_graph(points)
    start = _best_kmeans(points, graph, count, seed) if count else natural_partition(points, graph, seed)
    if earlier is not None:
        start = _earlier_if_as_good(points, earlier, start)
    return factorise(scaled, graph, start, options, seed)


def per_column(found: Factorisation, blocks: Mapping[str, Block]) -> dict[str, np.ndarray]:
    """A weight for each column of these views as they were given, before any was split by sign."""
    return {
        name: found.feature_weights[name].reshape(-1, block.rows.shape[1]).mean(axis=0)
        for name, block in blocks.items()
    }


def non_negative(name: str, rows: Features, scale: bool) -> Features:
    """Dense columns scaled to 0..1, or sparse rows to length 1 and split by sign into twice the columns."""
    if not scale:
        if rows.min() < 0:
            raise InputError(
                f"view {name!r} has negative values, which cannot be factorised; leave scale=True"
            )
        return rows
    if sp.issparse(rows):
        return unit_rows(sp.hstack([rows.maximum(0), (-rows).maximum(0)], "csr") if rows.min() < 0 else rows)
    shifted = rows - rows.min(axis=0)
    ranges = shifted.max(axis=0)
    shifted /= np.where(ranges > 0, ranges, 1)
    return shifted


def _earlier_if_as_good(points: np.ndarray, earlier: np.ndarray, fresh: np.ndarray) -> np.ndarray:
    """The earlier labels, new nodes at their nearest centre, if they match `fresh` in count and error."""
    known = earlier >= 0
    centres = group_means(points[known], as_partition(earlier[known]))
    warm = closest(points, centres, 1).nearby.ravel()
    warm[known] = as_partition(earlier[known])
    errors = [np.square(points - group_means(points, labels)[labels]).sum() for labels in (warm, fresh)]
    return warm if warm.max() == fresh.max() and errors[0] <= _AS_GOOD * errors[1] else fresh


def _best_kmeans(points: np.ndarray, graph: sp.csr_array, count: int, seed: int) -> np.ndarray:
    """The best of several runs, one of which starts from the graph's communities.

    That one wins when there are many clusters, where random starts always put two centres in some.
    """
    require_distinct(points, count)
    communities = merged_to_count(points, graph, graph_communities(graph, count, seed), count)
    starts = [communities] + [None] * (_RESTARTS if count <= FULL_RANK else 0)
    runs = run_threads(lambda run: kmeans(points, count, seed + run[0], run[1]), enumerate(starts))
    complete = [run for run in runs if run[0].max() + 1 == count]
    return min(complete, key=lambda run: run[1])[0] if complete else communities
