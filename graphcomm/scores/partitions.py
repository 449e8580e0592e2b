"""How well a partition fits a graph, and how well it matches another."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from graphcomm.data.graph import MultiViewGraph, require_graph
from graphcomm.data.ids import as_partition, is_gap
from graphcomm.data.partitions import named_nodes, plain_partition
from graphcomm.data.result import Result
from graphcomm.detection.on_demand import unborrowed_partitions
from graphcomm.errors import InputError
from graphcomm.kernels.quality import Tally, tally
from graphcomm.scores.agreement import mutual_information, view_agreement
from graphcomm.scores.covers import compare_covers, is_cover

if TYPE_CHECKING:
    import pandas as pd


def modularity(graph: MultiViewGraph, labels: Any, *, resolution: float = 1.0) -> float:
    """Newman's modularity of a partition, on the plain sum of the graph's views; 0.0 without edges.

    Args:
        graph: The graph.
        labels: A label per node, a mapping of node to label, a list of sets of nodes, or a result.
            A node labelled -1 is a community of its own.
        resolution: The factor on the weight expected by chance.
    """
    require_graph(graph)
    if not isinstance(resolution, Real):
        raise InputError(f"resolution must be a number, such as result.resolution, not {resolution!r}")
    total = _tallies(graph, as_partition(_codes(labels, graph.nodes)[0]))[1]
    return total.modularity - (resolution - 1) * float((total.shares**2).sum())


@dataclass(frozen=True, eq=False)
class Scores:
    """How well a partition fits a graph.

    Attributes:
        modularity: On the plain sum of the views.
        view_modularity: Of the same partition, on each view alone.
        communities: By label: size, modularity (its term of the total) and conductance (the weight that
            leaves it, over its strength or that of the rest, whichever is less).
        view_agreement: For a result, the adjusted Rand index between each two views, each partitioned alone,
            over the nodes in both; NaN where they share fewer than two. None for other partitions.
    """

    modularity: float
    view_modularity: dict[str, float]
    communities: "pd.DataFrame"
    view_agreement: "pd.DataFrame | None"


def score(graph: MultiViewGraph, labels: Any) -> Scores:
    """Score a partition, given in any of the forms that `modularity` takes."""
    import pandas as pd

    require_graph(graph)
    codes, names = _codes(labels, graph.nodes)
    partition = as_partition(codes)
    per_view, total = _tallies(graph, partition)
    smaller_side = np.minimum(total.strength, total.strength.sum() - total.strength)
    conductance = np.divide(total.cut, smaller_side, out=np.zeros(len(total.cut)), where=smaller_side > 0)
    columns = {"size": np.bincount(partition), "modularity": total.terms, "conductance": conductance}
    table = (
        pd.DataFrame(columns)
        .iloc[: len(names)]
        .set_axis(pd.Index(names, name="community", tupleize_cols=False))
    )
    agreement = None
    if isinstance(labels, Result):
        parts = unborrowed_partitions(labels, labels.graph or graph)
        agreement = pd.DataFrame(view_agreement(list(parts.values())), list(parts), list(parts))
    return Scores(
        total.modularity, {name: each.modularity for name, each in per_view.items()}, table, agreement
    )


def compare(labels: Any, known: Any) -> dict[str, float]:
    """How well a partition matches known classes: ``{"nmi", "ami", "ari", "rand"}``.

    Args:
        labels: A result, a mapping of node to label, a list of sets of nodes, or a label per node.
        known: The classes, in the same forms. If it names nodes, those that it omits are not scored.

    If either is a cover, the one score is ``{"onmi"}``, the overlapping NMI. A cover is a list of sets that
    overlap, or a table of node and community such as `memberships`. A result then counts with its overlap.
    """
    from sklearn import metrics

    labels, known = (list(x) if isinstance(x, Iterator) else x for x in (labels, known))
    if is_cover(labels) or is_cover(known):
        return {"onmi": compare_covers(labels, known)}
    labels = plain_partition(labels)
    named = named_nodes(labels)
    nodes = range(len(labels)) if named is None else named
    known = plain_partition(known, nodes)
    if (classified := named_nodes(known)) is not None:
        if named is None and list(classified) != list(nodes):
            raise InputError(
                "known names its nodes and labels does not; pass a result or a mapping as labels"
            )
        found = set(nodes)
        if isinstance(known, Mapping):
            classified = [node for node, label in known.items() if not is_gap(label)]
        if not (nodes := [node for node in classified if node in found]):
            raise InputError("none of the nodes in known has a label; check that the ids are of one type")
    pair = as_partition(_codes(known, nodes)[0]), as_partition(_codes(labels, nodes)[0])
    nmi, ami = mutual_information(*pair)
    ari, rand = metrics.adjusted_rand_score(*pair), metrics.rand_score(*pair)
    return {"nmi": nmi, "ami": ami, "ari": float(ari), "rand": float(rand)}


def _tallies(graph: MultiViewGraph, partition: np.ndarray) -> tuple[dict[str, Tally], Tally]:
    per_view = {name: tally(view, partition[view.nodes]) for name, view in graph.views.items()}
    return per_view, Tally.sum(list(per_view.values()), int(partition.max(initial=-1)) + 1)


def _codes(labels: Any, nodes: Any) -> tuple[np.ndarray, list[Any]]:
    """For each of `nodes` the rank of its label, or -1 for the label -1; and the labels by rank."""
    labels = plain_partition(labels, nodes)
    if isinstance(labels, Result):
        in_order = labels.nodes is nodes
        labels = labels.labels if in_order else dict(zip(labels.nodes, labels.labels.tolist(), strict=True))
    if isinstance(labels, Mapping):
        try:
            labels = [labels[node] for node in nodes]
        except KeyError as error:
            raise InputError(f"node {error} has no label; label every node, with -1 for one alone") from None
    if len(labels) != len(nodes):
        raise InputError(f"expected one label for each of the {len(nodes):,} nodes, in their order")
    if isinstance(labels, np.ndarray) and labels.dtype.kind in "iu":
        return np.where(labels == -1, -1, as_partition(labels)), np.unique(labels[labels != -1]).tolist()
    try:
        distinct = dict.fromkeys(labels)
    except TypeError as error:
        raise InputError(f"labels must be numbers, strings or tuples of them: {error}") from None
    if any(map(is_gap, distinct)):
        raise InputError("some labels are missing; label every node, with -1 for one alone")
    names = [label for label in distinct if label != -1]
    rank = dict(zip(names, range(len(names)), strict=True)) | {-1: -1}
    return np.fromiter(map(rank.__getitem__, labels), np.int64, len(nodes)), names
