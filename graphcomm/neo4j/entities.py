"""Databases with many relationship types: which are entity graphs, and which types matter to a label."""

import math
from collections import Counter
from typing import Any

from graphcomm.neo4j.catalog import Catalog
from graphcomm.neo4j.queries import query
from graphcomm.neo4j.selection import EVERY

# A label whose nodes relate in more ways than this has no schema from which to choose views.
MANY_KINDS = 32


def entity_labels(catalog: Catalog, labels: list[str]) -> list[str]:
    """Of these labels, enough to hold all entities, largest first; or none, if this is no entity graph."""
    if len(catalog.types) * len(catalog.labels) <= MANY_KINDS:
        return []
    kinds = {label: _kinds(catalog, label) for label in labels}
    if all(
        len({(kind["type"], *sorted(kind["others"])) for kind in found}) <= MANY_KINDS
        for found in kinds.values()
    ):
        return []
    n_types = len({kind["type"] for found in kinds.values() for kind in found})
    varied = [label for label, found in kinds.items() if found and _is_varied(found, n_types)]
    chosen: list[str] = []
    for label in sorted(varied, key=lambda label: -catalog.count_nodes(label)):
        # Entities often have one label in common, beside their own.
        if any(set(kind["own"]).isdisjoint(chosen) for kind in kinds[label]):
            chosen.append(label)
    return chosen


def likely_types(catalog: Catalog, label: str, least: int = 0) -> list[str]:
    """The types of which `label` may have `least` relationships. Each costs a query, so many are sampled."""
    if len(catalog.types) <= MANY_KINDS:
        return catalog.types
    sampled: Counter[str] = Counter()
    for kind in _kinds(catalog, label):
        sampled[kind["type"]] += kind["rows"]
    _, outgoing, incoming = catalog.count_relationships(EVERY, label)
    return sorted(
        type for type, rows in sampled.items() if 2 * rows * (outgoing + incoming) >= least * sampled.total()
    )


def _kinds(catalog: Catalog, label: str) -> list[Any]:
    return catalog.connection.read(query("inspect/kinds", label=label))


def _is_varied(kinds: list[Any], n_types: int) -> bool:
    """Documents and chunks have many relationships too, but of the same few types."""
    possible = min(n_types, sum(kind["rows"] for kind in kinds))
    return len({kind["type"] for kind in kinds}) >= math.sqrt(possible) / 2
