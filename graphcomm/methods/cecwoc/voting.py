"""From a pool of partitions to one: weights, groups, two stages of average linkage, and a last vote."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from pydantic import BaseModel, ConfigDict, Field

from graphcomm.data.features import scale_rows
from graphcomm.inference.points import kmeans
from graphcomm.kernels.linkage import Dendrogram, average_linkage
from graphcomm.methods.cecwoc.pool import Pool, labelled
from graphcomm.methods.cecwoc.similarity import Weighting, cluster_similarity, partition_weights

# Linkage takes quadratic time at worst, so only the largest microclusters take part in it.
MOST_LEAVES = 4000
# A cluster under this share of the mean size is a few outliers, and does not use up the count.
OUTLIER_SHARE = 0.05


class Voting(BaseModel):
    """How a pool is combined. The paper's form is ``n_groups=5, weighted_vote=False, reassign=False``."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    weighting: Weighting = "cecwoc"
    n_groups: int = Field(1, ge=1)
    weighted_vote: bool = True
    decay: float = Field(0.8, ge=0, le=1)
    reassign: bool = True


class Consensus(NamedTuple):
    labels: np.ndarray
    weights: np.ndarray  # per partition


def combine(partitions: np.ndarray, count: int | None, voting: Voting, seed: int) -> Consensus:
    """The consensus of partitions × objects labels, where -1 casts no vote.

    Without a count, sets are joined while most of the pool puts their objects together. There are
    fewer than ``count`` clusters only if the pool tells fewer objects apart.
    """
    pool = Pool.of(partitions)
    weights = partition_weights(pool, voting.weighting)
    groups = _group_partitions(pool, voting.n_groups, seed)
    if len(groups) == 1:
        labels = _link(pool, weights, count, voting, seed)
    else:
        verdicts = [
            _link(Pool.of(partitions[group]), weights[group], count, voting, seed) for group in groups
        ]
        say = np.array([weights[group].sum() if voting.weighted_vote else 1.0 for group in groups])
        labels = _link(
            Pool.of(np.array(verdicts)), say, count, voting.model_copy(update={"weighting": "eac"}), seed
        )
    return Consensus(labels, weights)


def vote_shares(partitions: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Per object, the share of its cluster mates that have its label, as a weighted mean over the pool."""
    support, heard = np.zeros(len(labels)), np.zeros(len(labels))
    for own, weight in zip(partitions, weights, strict=True):
        voted = np.flatnonzero(own >= 0)
        cell = np.unique(own[voted].astype(np.int64) * len(labels) + labels[voted], return_inverse=True)[1]
        support[voted] += weight * (np.bincount(cell)[cell] / np.bincount(own[voted])[own[voted]])
        heard[voted] += weight
    return support / np.maximum(heard, 1e-300)


def _group_partitions(pool: Pool, n_groups: int, seed: int) -> list[np.ndarray]:
    """The paper's groups: k-means on each partition's agreement with all the others."""
    if n_groups == 1:
        return [np.arange(pool.n_partitions)]
    profiles = pool.agreement.round(6)
    n_groups = min(n_groups, len(np.unique(profiles, axis=0)))
    group = min((kmeans(profiles, n_groups, seed + run) for run in range(5)), key=lambda run: run[1])[0]
    return [np.flatnonzero(group == number) for number in np.unique(group)]


def _link(pool: Pool, weights: np.ndarray, count: int | None, voting: Voting, seed: int) -> np.ndarray:
    """One stage of average linkage. Returns a label per object."""
    leaves = _leaves(pool, count or 1, seed)
    # A majority is counted in plain votes: links between clusters would raise every pair's share.
    weighting = voting.weighting if count else "eac"
    similarity = cluster_similarity(pool, weights, weighting, voting.decay)
    # Partitions that leave an object out must not count as votes against its being with any other.
    heard = np.maximum(pool.membership @ weights[pool.partition] / weights.sum(), 1e-12)
    tree = average_linkage(
        scale_rows(pool.membership[leaves], heard[leaves] ** -0.5), pool.sizes[leaves], similarity
    )
    labels = np.full(len(pool.sizes), -1)
    if count:
        labels[leaves] = _cut_to_count(tree, pool.sizes[leaves], count, OUTLIER_SHARE * voting.reassign)
    else:
        labels[leaves] = tree.cut(int(np.sum(tree.similarity > 0.5 + 1e-9)))
    votes = _votes(pool, weights, labels)
    # What gets no vote stays alone or, under a count, joins the largest cluster.
    largest = np.bincount(labels[labels >= 0], pool.sizes[labels >= 0]).argmax()
    unplaced = np.where(labels >= 0, labels, largest if count else len(labels) + np.arange(len(labels)))
    elected = np.where(np.diff(votes.indptr) > 0, votes.argmax(axis=1), unplaced)
    stays = (labels >= 0) & (not voting.reassign)
    while count and len(lost := np.setdiff1d(labels[labels >= 0], np.where(stays, labels, elected))):
        stays |= np.isin(labels, lost)
    return np.unique(np.where(stays, labels, elected), return_inverse=True)[1][pool.microcluster]


def _leaves(pool: Pool, count: int, seed: int) -> np.ndarray:
    """The largest microclusters, and the largest in each base cluster of two or more objects."""
    if len(pool.sizes) <= MOST_LEAVES:
        return np.arange(len(pool.sizes))
    order = np.lexsort((np.random.default_rng(seed).random(len(pool.sizes)), -pool.sizes))
    by_cluster = pool.membership[order].tocsc().sorted_indices()
    heads = by_cluster.indices[by_cluster.indptr[:-1][pool.cluster_sizes > 1]]
    return np.union1d(order[: max(MOST_LEAVES, 2 * count)], order[heads])


def _cut_to_count(tree: Dendrogram, sizes: np.ndarray, count: int, outlier_share: float) -> np.ndarray:
    """The ``count`` largest clusters of the highest cut with so many of a useful size; else -1."""
    useful = outlier_share * sizes.sum() / count
    change = (tree.sizes.sum(axis=1) >= useful) - (tree.sizes >= useful).sum(axis=1)
    n_useful = np.count_nonzero(sizes >= useful) + np.concatenate([[0], np.cumsum(change)])
    enough = np.flatnonzero(n_useful >= count)
    labels = tree.cut(enough[-1] if len(enough) else min(max(len(sizes) - count, 0), len(tree.pairs)))
    rank = np.argsort(np.argsort(-np.bincount(labels, sizes), kind="stable"))[labels]
    return np.where(rank < count, rank, -1)


def _votes(pool: Pool, weights: np.ndarray, labels: np.ndarray) -> sp.csr_array:
    """Microclusters × labels. Each base cluster splits its partition's weight as its members are labelled."""
    make_up = pool.membership.T @ (sp.diags_array(pool.sizes) @ labelled(labels))
    per_member = weights[pool.partition] / np.maximum(make_up.sum(axis=1), 1)
    return sp.csr_array(pool.membership @ (sp.diags_array(per_member) @ make_up)).sorted_indices()
