"""One order for node ids and one numbering for communities, whatever order they arrived in."""

from collections.abc import Collection, Hashable, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

NO_ID = -1
"""The label of a node under ``min_size`` or outside a view. Every other 64-bit integer is an id."""


def canonical_order(nodes: Sequence[Hashable]) -> np.ndarray:
    """The positions that sort `nodes`: numbers, then strings, then tuples, then the rest by `repr`."""
    kinds = set(map(type, nodes))
    if kinds <= {int}:
        with suppress(OverflowError):
            return np.argsort(np.fromiter(nodes, np.int64, len(nodes)), kind="stable")
    keys: Sequence[Any] = nodes if kinds == {str} else [_sort_key(node) for node in nodes]
    return np.array(sorted(range(len(nodes)), key=keys.__getitem__), dtype=np.int64)


def _sort_key(node: Hashable) -> tuple[int, Any]:
    if isinstance(node, Real):
        return 0, node
    if isinstance(node, str):
        return 1, node
    if isinstance(node, tuple):
        return 2, tuple(map(_sort_key, node))
    if isinstance(node, frozenset):
        return 3, tuple(sorted(map(_sort_key, node)))
    return 4, (type(node).__name__, repr(node))


def is_gap(value: Any) -> bool:
    """Whether `value` stands for no value: None, empty text, NaN, or pandas' NA or NaT."""
    if isinstance(value, str | bytes):
        return not value
    same = value == value
    # NA answers every comparison with itself.
    return value is None or (not same if isinstance(same, bool | np.bool_) else same is value)


def has_gap(values: Collection[Any]) -> bool:
    """Whether any of `values` `is_gap`; quick for the usual kinds of id."""
    return "" in values if set(map(type, values)) <= {int, str} else any(map(is_gap, values))


def scrambled(words: Any) -> Any:
    """A hash of each uint64, after SplitMix64's finaliser. Kernels compile it for a single one."""
    mixed = words * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return mixed ^ mixed >> np.uint64(32)


def inverse(order: np.ndarray) -> np.ndarray:
    """Where each item went: the permutation that undoes `order`."""
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order), dtype=np.int32)
    return rank


def compact(values: np.ndarray, bound: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct `values` (all in ``range(bound)``), ascending, and each value's rank among them."""
    if 16 * len(values) < bound:  # A small view must not pay for the whole graph.
        distinct, ranks = np.unique(values, return_inverse=True)
        return distinct.astype(np.int32), ranks.astype(np.int32)
    present = np.zeros(bound, np.bool_)
    present[values] = True
    distinct = np.flatnonzero(present)
    ranks = np.empty(bound, np.int32)
    ranks[distinct] = np.arange(len(distinct), dtype=np.int32)
    return distinct.astype(np.int32), ranks.take(values)


def number_by_size(labels: np.ndarray, min_size: int = 1) -> np.ndarray:
    """Renumber non-negative labels from 0 by falling size, with -1 for communities under `min_size`.

    Of two equally large communities, the one that holds the earlier node comes first.
    """
    sizes = np.bincount(labels)
    first = np.full(len(sizes), len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    numbers = inverse(np.lexsort((first, -sizes))).astype(np.int64)
    numbers[sizes < min_size] = -1
    return numbers[labels]


def ranked(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`compact` for integers of any size. Small ones, which community ids mostly are, need no sorting."""
    if len(ids) and ids.min() >= 0 and (largest := int(ids.max())) < 4 * len(ids):
        distinct, ranks = compact(ids, largest + 1)
        return distinct.astype(ids.dtype), ranks
    distinct, ranks = np.unique(ids, return_inverse=True)
    return distinct, ranks.astype(np.int32)


def intersection(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Labels from 0 under which nodes are together only if they are in both partitions."""
    return ranked(one.astype(np.int64) * (int(other.max(initial=0)) + 1) + other)[1]


def as_partition(labels: np.ndarray) -> np.ndarray:
    """Community ids of any size as int32 labels from 0, with each -1 a community of its own."""
    if (placed := labels != -1).all():
        return ranked(labels)[1]
    distinct, ranks = ranked(labels[placed])
    partition = np.cumsum(~placed, dtype=np.int32) + np.int32(len(distinct) - 1)
    partition[placed] = ranks
    return partition


def split_like(joined: np.ndarray, parts: Sequence[np.ndarray]) -> list[np.ndarray]:
    """`joined`, cut into pieces as long as `parts`."""
    return np.split(joined, np.cumsum([len(part) for part in parts]))[:-1] if parts else []
