"""One partition from several that you already have."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from graphcomm.data.graph import node_ids
from graphcomm.data.ids import canonical_order, inverse, number_by_size
from graphcomm.data.partitions import plain_partition
from graphcomm.data.result import Result
from graphcomm.errors import InputError
from graphcomm.guards.validation import Count, validated
from graphcomm.kernels.neighbours import content_order
from graphcomm.kernels.runtime import serial_libraries
from graphcomm.methods.cecwoc.voting import Voting, combine, vote_shares


@dataclass(frozen=True, eq=False)
class CombinedPartition:
    """What `combine_partitions` returns.

    Attributes:
        nodes: Every node that a partition names, in order of first appearance.
        labels: Result, numbered from 0 by falling size; -1 for a node that no partition labels.
        confidence: Per node, the weighted share of its cluster mates in the partitions that have its label.
        weights: The say that each partition had, the largest being 1.
    """

    nodes: list[Hashable]
    labels: np.ndarray
    confidence: np.ndarray
    weights: np.ndarray

    def to_frame(self) -> pd.DataFrame:
        """The columns node, community and confidence."""
        nodes = pd.Series(self.nodes, dtype=object).infer_objects()
        return pd.DataFrame({"node": nodes, "community": self.labels, "confidence": self.confidence})


class _Options(Voting):
    n_communities: Count | None
    seed: int = Field(ge=0)


def combine_partitions(
    partitions: Iterable[Any] | pd.DataFrame,
    n_communities: int | None = None,
    *,
    nodes: Iterable[Hashable] | None = None,
    seed: int = 0,
    **voting: Any,
) -> CombinedPartition:
    """The consensus of several partitions, such as the runs of a method that differs from run to run.

    Args:
        partitions: Each is a sequence of labels, a mapping or Series of node to label, a list of sets
            as NetworkX returns, or a result of `detect`. A DataFrame holds one in each column. Labels
            need not correspond between partitions. A missing value, -1 or a node left out casts no vote.
        n_communities: By default, nodes are joined while most of the partitions put them together.
        nodes: The ids that sequences of labels refer to; by default their positions.
        seed: For the groups, and for ties when there are many nodes.
        **voting: `weighting` ("cecwoc", "woce", "eac" or "lwea"), `n_groups`, `weighted_vote`, `decay`
            and `reassign`, as for ``method="cecwoc"``.

    >>> combine_partitions([[0, 0, 0, 1, 1], [7, 7, 7, 3, 3], ["a", "a", "b", "b", "b"]]).labels
    array([0, 0, 0, 1, 1])
    """
    options = validated(_Options, {"n_communities": n_communities, "seed": seed, **voting})
    ids, table = _label_table(partitions, None if nodes is None else list(nodes))
    # Ties must not follow the order of the nodes or of the partitions, nor the labels' values.
    order = canonical_order(ids)
    order = order[(table[:, order] >= 0).any(axis=0)]
    if not len(order) or len(order) < (options.n_communities or 1):
        raise InputError(
            f"the partitions label {len(order):,} nodes, too few for {options.n_communities or 1} communities"
        )
    codes = np.array([pd.factorize(np.where(row < 0, np.nan, row))[0] for row in table[:, order]])
    by_content = content_order(codes)
    with serial_libraries():
        found = combine(codes[by_content], options.n_communities, options, options.seed)
    if found.labels.max() + 1 < (options.n_communities or 1):
        raise InputError(
            f"the partitions tell only {found.labels.max() + 1:,} sets of nodes apart; "
            "lower n_communities, or add finer partitions"
        )
    labels, confidence = np.full(len(ids), -1), np.zeros(len(ids))
    labels[order], confidence[order] = (
        number_by_size(found.labels),
        vote_shares(codes[by_content], found.labels, found.weights),
    )
    return CombinedPartition(
        ids, labels, confidence, found.weights[inverse(by_content)] / found.weights.max()
    )


def _label_table(partitions: Any, nodes: list[Hashable] | None) -> tuple[list[Hashable], np.ndarray]:
    """The nodes, and partitions × nodes codes with -1 for no vote."""
    if isinstance(partitions, pd.DataFrame | Mapping):
        partitions = [partition for _, partition in partitions.items()]
    position: dict[Hashable, int] = {}
    columns = []
    lengths = set()
    for number, partition in enumerate(partitions):
        try:
            named, labels = _named_labels(partition)
            values = pd.Series(labels, dtype=object)
            codes = pd.factorize(values.mask(values.isin([-1, ""])))[0]
        except (TypeError, ValueError) as error:
            raise InputError(f"partition {number}: {error}; pass a list of partitions") from None
        if named is None:
            lengths.add(len(codes))
        ids = node_ids(nodes if named is None else named, len(codes))
        columns.append(([position.setdefault(node, len(position)) for node in ids], codes))
    if not columns:
        raise InputError("no partitions were given; pass at least one")
    if len(lengths) > 1:
        raise InputError(f"the partitions differ in length {sorted(lengths)}; mark a missing node with -1")
    table = np.full((len(columns), len(position)), -1)
    for row, (positions, codes) in zip(table, columns, strict=True):
        row[positions] = codes
    return list(position), table


def _named_labels(partition: Any) -> tuple[list[Hashable] | None, list[Any]]:
    """A partition's nodes, if it names them, and their labels."""
    partition = plain_partition(partition)
    if isinstance(partition, Result):
        return partition.nodes, partition.labels.tolist()
    if isinstance(partition, Mapping):
        return list(partition), list(partition.values())
    return None, list(partition)
