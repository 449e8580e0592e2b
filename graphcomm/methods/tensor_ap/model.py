"""From points to exemplars, and from the exemplars' small clusters to communities."""

from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from scipy.spatial.distance import pdist

from graphcomm.data.features import as_features, dense
from graphcomm.errors import unknown
from graphcomm.guards.memory import require
from graphcomm.inference.points import (
    Block,
    distinct_rows,
    joint_points,
    merged_to_count,
    natural_partition,
    neighbour_graph,
    require_distinct,
)
from graphcomm.kernels.neighbours import group_means, nearest_neighbours
from graphcomm.methods.tensor_ap.distance import tensor_transform
from graphcomm.methods.tensor_ap.messages import Choice, Schedule, propagate

Width = Annotated[float, Field(ge=0)]

# Messages pass between all pairs of up to this many points, and beyond that to ever fewer neighbours.
EXACT_POINTS = 700
MESSAGES, FEWEST_CANDIDATES = 150_000, 32
_MEDIAN_SAMPLE = EXACT_POINTS


class Parameters(BaseModel):
    """The options of tensor affinity propagation. See docs/methods/tensor-ap.md."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    sigma: Width | list[Width] | dict[str, Width | list[Width]] | None = None
    preference: Annotated[float, Field(lt=0)] | None = None
    merge: bool = True
    damping: float = Field(0.8, ge=0.5, lt=1)
    stable_iter: int = Field(25, ge=1)
    max_iter: int = Field(1000, ge=1)


class Clustering(NamedTuple):
    labels: np.ndarray
    n_iter: int
    converged: bool


def tensor_points(
    blocks: Mapping[str, Block], n_nodes: int, options: Parameters, plain: Sequence[Block] = ()
) -> np.ndarray:
    """Points whose Euclidean distance is the tensor distance, summed over the modalities and ``plain``."""
    sigma = options.sigma
    for name in sigma if isinstance(sigma, dict) else ():
        if name not in blocks:
            raise unknown("feature view in sigma", name, blocks)
    blurred = list(plain)
    for name, block in blocks.items():
        width, shape = sigma.get(name) if isinstance(sigma, dict) else sigma, block.rows.shape
        rows = as_features(block.rows, f"view {name!r}")
        if len(shape) > 2 or np.any(width):
            require(24 * np.prod(shape, dtype=float), f"blurring view {name!r}")
            rows = tensor_transform(dense(rows).reshape(shape), width)
        blurred.append(block._replace(rows=rows))
    return joint_points(blurred, n_nodes, limit=None)


def cluster_points(points: np.ndarray, count: int | None, options: Parameters, seed: int) -> Clustering:
    """Affinity propagation, with its clusters merged to ``count`` or as `Parameters.merge` says."""
    require_distinct(points, count or 1)
    merging = bool(count or options.merge)
    choice = find_exemplars(points, options, seed, count or 1, whole=not merging)
    labels = np.unique(choice.exemplar, return_inverse=True)[1]
    if count:
        labels = merged_to_count(points, neighbour_graph(points), labels, count)
    elif options.merge:
        labels = natural_partition(points, neighbour_graph(points), seed, labels)
    return Clustering(labels, choice.n_iter, choice.converged)


def find_exemplars(
    points: np.ndarray, options: Parameters, seed: int, at_least: int = 1, whole: bool = False
) -> Choice:
    """Affinity propagation, by default at the median similarity. The preference rises until ``at_least``.

    Where points see only their neighbours, no cluster can outgrow a neighbourhood. With ``whole``,
    the exemplars then choose among themselves, weighted by their clusters, until all see each other.
    """
    if not len(points):
        return Choice(np.arange(0), 0, True)
    first, copy_of = distinct_rows(points)
    distinct, weights = points[first], np.bincount(copy_of).astype(float)
    if len(distinct) <= at_least:
        return Choice(first[copy_of], 0, True)
    sample = np.random.default_rng(seed).permutation(len(distinct))[:_MEDIAN_SAMPLE]
    preference = options.preference or -np.median(pdist(distinct[sample], "sqeuclidean"))
    schedule = Schedule(options.damping, options.stable_iter, options.max_iter)
    choice = _choose(distinct, weights, preference, schedule, seed, whole)
    while len(np.unique(choice.exemplar)) < at_least:
        preference /= 4
        choice = _choose(distinct, weights, preference, schedule, seed, whole)
    return choice._replace(exemplar=first[choice.exemplar[copy_of]])


def _choose(
    points: np.ndarray, weights: np.ndarray, preference: float, schedule: Schedule, seed: int, whole: bool
) -> Choice:
    if len(points) <= EXACT_POINTS:
        return propagate(nearest_neighbours(points, len(points)), weights, preference, schedule, seed)
    width = max(FEWEST_CANDIDATES, MESSAGES // len(points))
    near = nearest_neighbours(points, width)
    # An exemplar that costs more than its whole neighbourhood can save it makes the messages oscillate.
    reach = width / 8 * np.median(near.distance[:, -1] * weights)
    choice = propagate(near, weights, max(preference, -reach), schedule, seed)
    exemplars, cluster = np.unique(choice.exemplar, return_inverse=True)
    if not (whole and choice.converged and preference < -reach and len(exemplars) < len(points)):
        return choice
    coarse = _choose(points[exemplars], np.bincount(cluster, weights), preference, schedule, seed, whole)
    return Choice(exemplars[coarse.exemplar][cluster], choice.n_iter + coarse.n_iter, coarse.converged)


def most_typical(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Per label, the member most similar to the others in all, which is the one nearest to their mean."""
    offsets = points - group_means(points, labels)[labels]
    order = np.lexsort((np.einsum("ij,ij->i", offsets, offsets), labels))
    return order[np.searchsorted(labels[order], np.arange(labels.max() + 1))]
