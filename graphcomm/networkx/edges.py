"""A NetworkX graph's edges as columns.

The time goes into fetching each edge's few small objects from memory. So they are visited in the order
of their addresses, and a neighbour's id is looked up only if it must be. Together that halves the time.
"""

from collections.abc import Hashable, Iterable
from itertools import chain, repeat
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

# The edges whose attributes fit the processor's cache.
_BATCH = 1024


class Edges(NamedTuple):
    """Each edge once, in no particular order.

    Attributes:
        source, target: The positions of its ends.
        place: Where its pair comes in the graph's own order.
        weight, view: Its values of these attributes, or None.
    """

    source: np.ndarray
    target: np.ndarray
    place: np.ndarray
    weight: list[Any]
    view: list[Any]


def edges_of(G: nx.Graph, positions: dict[Hashable, int], view: Hashable, weight: Hashable) -> Edges:
    # The length of a filtered view's row counts neighbours that it does not list.
    rows = {node: row if isinstance(row, dict) else dict(iter(row.items())) for node, row in G.adjacency()}
    owner = np.repeat(numbers(map(positions.__getitem__, rows)), numbers(map(len, rows.values())))
    entries = np.fromiter(chain.from_iterable(row.values() for row in rows.values()), object, len(owner))
    addresses = np.frombuffer(entries.tobytes(), np.uintp)
    place = np.argsort(addresses)
    n_loops = sum(node in row for node, row in rows.items())
    if not G.is_directed() and (pairs := _shared(addresses, place, n_loops)):
        place, target = pairs[0], owner[pairs[1]]
    else:
        target = numbers(map(positions.__getitem__, chain.from_iterable(rows.values())))
        place = place if G.is_directed() else place[(owner <= target)[place]]
        target = target[place]
    counts: list[int] = []
    weights: list[Any] = []
    views: list[Any] = []
    for start in range(0, len(place), _BATCH):
        batch = entries[place[start : start + _BATCH]].tolist()
        if G.is_multigraph():
            counts += map(len, batch)
            batch = [attributes for parallel in batch for attributes in parallel.values()]
        weights += _values(batch, weight)
        views += _values(batch, view)
    repeats = numbers(counts) if G.is_multigraph() else 1
    return Edges(owner[place].repeat(repeats), target.repeat(repeats), place.repeat(repeats), weights, views)


def _shared(addresses: np.ndarray, order: np.ndarray, n_loops: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Each linked pair's two places in the adjacency, found by the one object that both of them hold.

    None for a graph that does not keep an object per pair, such as a filtered view of a multigraph.
    """
    ordered = addresses[order]
    starts = np.flatnonzero(np.append(len(order) > 0, ordered[1:] != ordered[:-1]))
    sizes = np.diff(starts, append=len(order))
    if sizes.max(initial=0) > 2 or np.count_nonzero(sizes == 1) != n_loops:
        return None
    one, other = order[starts], order[starts + sizes - 1]
    return np.minimum(one, other), np.maximum(one, other)


def _values(batch: list[Any], key: Hashable) -> Iterable[Any]:
    return repeat(None, len(batch)) if key is None else [attributes.get(key) for attributes in batch]


def numbers(values: Iterable[int]) -> np.ndarray:
    return np.fromiter(values, np.int32)
