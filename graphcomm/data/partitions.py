"""The forms in which people hand over a partition."""

from collections.abc import Collection, Iterator, Mapping, Set
from typing import Any

from graphcomm.data.result import Result
from graphcomm.errors import InputError


def plain_partition(labels: Any, nodes: Any = None) -> Any:
    """A partition in one of three forms: a result, a mapping of node to label, or labels by position."""
    if isinstance(labels, Result | Mapping):
        return labels
    if hasattr(labels, "to_dict") and labels.ndim == 1:
        return _of_series(labels, nodes)
    if isinstance(labels, Iterator):
        labels = list(labels)
    if isinstance(labels, Set) and all(isinstance(pair, tuple) and len(pair) == 2 for pair in labels):
        return dict(labels)  # As NetworkX gives an attribute: G.nodes(data="club").
    if isinstance(labels, str) or not isinstance(labels, Collection) or getattr(labels, "ndim", 1) != 1:
        raise InputError(
            "expected a label for each node, a mapping of node to label, a list of sets of nodes "
            f"or a result, got {type(labels).__name__}"
        )
    if len(labels) and all(isinstance(members, Set | list) for members in labels):
        by_node = {node: label for label, members in enumerate(labels) for node in members}
        if len(by_node) < sum(map(len, labels)):
            raise InputError("the communities overlap; each node must be in exactly one")
        return by_node
    return labels


def _of_series(labels: Any, nodes: Any) -> Any:
    """A Series goes by its index, unless that only numbers the rows and the nodes have other ids."""
    rows = range(len(labels))
    if nodes is not None and len(nodes) == len(rows) and list(labels.index) == list(rows):
        if set(nodes) != set(rows):
            return labels.to_numpy()
        if not labels.iloc[list(map(int, nodes))].reset_index(drop=True).equals(labels):
            raise InputError(
                "the index 0, 1, ... of these labels may be node ids or row numbers; "
                "pass labels.to_dict() for ids, or labels.to_numpy() for the order of the graph's nodes"
            )
    if not labels.index.is_unique:
        raise InputError("the index of these labels repeats; give each node one label")
    return labels.to_dict()


def named_nodes(labels: Any) -> Collection[Any] | None:
    """The nodes of a plain partition, or None if it goes by position."""
    if isinstance(labels, Result):
        return labels.nodes
    return labels if isinstance(labels, Mapping) else None
