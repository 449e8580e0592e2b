"""The base partitions of feature views: several algorithms, counts and seeds."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np
import scipy.sparse as sp
from pydantic import Field

from graphcomm.inference.points import (
    Block,
    graph_communities,
    joint_points,
    kmeans,
    natural_partition,
    neighbour_graph,
    require_distinct,
)
from graphcomm.kernels.runtime import run_all, serial_libraries
from graphcomm.methods.cecwoc.mixture import mixture_labels
from graphcomm.methods.cecwoc.preparation import project_constraints
from graphcomm.methods.cecwoc.voting import Voting

# A mixture costs count × columns² for each point, so it sees the leading axes, and no large count.
_MIXTURE_COLUMNS = 20
_MIXTURE_COUNT = 64


class Parameters(Voting):
    """The options of CECWOC. See docs/methods/cecwoc.md."""

    n_partitions: int = Field(20, ge=1, le=1000)
    pool: Literal["varied", "kmeans"] = "varied"
    standardise: bool = True


def feature_pool(
    blocks: Sequence[Block],
    n_nodes: int,
    count: int | None,
    pairs: tuple[np.ndarray, np.ndarray],
    options: Parameters,
    seed: int,
) -> tuple[np.ndarray, int]:
    """Partitions × nodes labels, and the count to combine them to. ``pairs`` are must- and cannot-links."""
    blocks = [_standardised(block) if options.standardise else block for block in blocks]
    points = joint_points(blocks, n_nodes)
    require_distinct(points, count or 1)
    points = project_constraints(points, *pairs)
    graph = neighbour_graph(points)
    count = count or int(natural_partition(points, graph, seed).max()) + 1
    kinds = ["kmeans"]
    if options.pool == "varied":
        kinds += ["leiden", "full", "tied"] if 1 < count <= _MIXTURE_COUNT else ["leiden"]
    seeds = np.random.default_rng(seed).integers(2**31, size=options.n_partitions).tolist()
    tasks = [(kinds[number % len(kinds)], member_seed) for number, member_seed in enumerate(seeds)]
    return np.array(run_all(partial(_member, points, graph, count), tasks)), count


def _standardised(block: Block) -> Block:
    if sp.issparse(block.rows):
        return block
    # A constant column's deviation is rounding error, which must not be blown up.
    return block._replace(
        rows=block.rows / np.where(np.ptp(block.rows, axis=0) > 0, block.rows.std(axis=0), np.inf)
    )


def _member(points: np.ndarray, graph: sp.csr_array, count: int, task: tuple[str, int]) -> np.ndarray:
    """One partition with at least ``count`` clusters: pieces can be joined again, but not taken apart."""
    kind, seed = task
    rng, n = np.random.default_rng(seed), len(points)
    with serial_libraries():
        if kind == "leiden":
            return graph_communities(graph, count, seed, 2 ** rng.uniform(-2, 0))
        most = max(2 * count, min(int(np.sqrt(n)), 100)) if kind == "kmeans" else 2 * count
        k = int(rng.integers(count, max(count, min(most, n // 2)) + 1))
        if kind == "kmeans":
            return kmeans(points, k, seed)[0]
        return mixture_labels(points[:, :_MIXTURE_COLUMNS], k, kind == "tied", seed)
