"""What the readers of all kinds of view share."""

import logging
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from graphcomm.guards import memory
from graphcomm.methods import METHODS
from graphcomm.neo4j.catalog import Catalog
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.nodes import Nodes
from graphcomm.neo4j.pages import Pager
from graphcomm.neo4j.selection import EVERY, ViewSpec

logger = logging.getLogger(__name__)


@dataclass
class Source:
    """One read of one selection, for a run of `method`.

    `notes` collects what was left out, and `outside` the type and count of relationships to other nodes.
    """

    pager: Pager
    catalog: Catalog
    nodes: Nodes
    method: str
    notes: list[str] = field(default_factory=list)
    outside: list[tuple[str, int]] = field(default_factory=list)
    _rows: dict[int, int] = field(default_factory=dict)

    @property
    def connection(self) -> Connection:
        return self.pager.connection

    @property
    def labels(self) -> list[str]:
        return self.nodes.selection.labels

    @property
    def subject(self) -> str:
        """The labels, for a message."""
        return " or ".join(map(repr, self.labels))

    @property
    def all_notes(self) -> list[str]:
        by_type: Counter[str] = Counter()
        for type, count in sorted(self.outside):
            by_type[type] += count
        if not (by_type := +by_type):
            return sorted(self.notes)
        most = ", ".join(f"{count:,} {type!r}" for type, count in by_type.most_common(3))
        about = "" if list(by_type) == [EVERY] else f" ({most}{', ...' * (len(by_type) > 3)})"
        outside = f"{by_type.total():,} relationships{about} lead to nodes outside the selection"
        return [*sorted(self.notes), f"{outside} and were left out"]

    @property
    def share(self) -> float:
        """The selected part of the labels' nodes."""
        return min(1.0, len(self.nodes.keys) / self.nodes.labelled)

    def parameters(self, spec: ViewSpec) -> dict[str, Any]:
        return self.nodes.selection.parameters | spec.parameters

    def require_memory(self, n_edges: int) -> None:
        n_nodes = len(self.nodes.keys)
        needed = METHODS[self.method].peak_bytes(n_nodes, n_edges)
        memory.require(needed, f"a graph of {n_nodes:,} nodes and {n_edges:,} edges")

    def tally(self, spec: ViewSpec, n_rows: int) -> None:
        """Note that a view has `n_rows` so far. This stops a read whose size could not be told beforehand."""
        self._rows[id(spec)] = n_rows
        total = sum(self._rows.copy().values())
        if total >= 1_000_000:
            logger.info("Read %s relationships so far", f"{total:,}")
        self.require_memory(total)
