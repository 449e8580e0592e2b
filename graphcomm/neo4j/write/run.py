"""The options of a write to Neo4j, and its outcome."""

import builtins
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from graphcomm.api.communities import Communities
from graphcomm.data.changes import Changes
from graphcomm.data.properties import PropertyNames, run_totals
from graphcomm.guards.validation import Count
from graphcomm.neo4j.connection import RETRY_SECONDS, TRANSACTION_SECONDS
from graphcomm.neo4j.night.updates import TOLERANCE
from graphcomm.neo4j.selection import Keyed, Name
from graphcomm.neo4j.write.batches import BATCH_SIZE
from graphcomm.neo4j.write.lease import LEASE_SECONDS, WRITERS

_DAY = 86_400
_SHOWN = 8
Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Seconds = Annotated[float, Field(gt=0, le=7 * _DAY, strict=True)]
ViewNames = Annotated[list[Any], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]


class WriteOptions(Keyed):
    """See `graphcomm.enrich`."""

    property: Name = "community"
    database: Name | None = None
    write_views: ViewNames | None = None
    write_scores: StrictBool = True
    write_levels: StrictBool = False
    write_overlap: StrictBool = False
    community_nodes: Name | None = None
    text: Name | None = None
    dry_run: StrictBool = False
    overwrite: StrictBool = False
    max_change: Share | None = 0.5
    tolerance: Share = TOLERANCE
    history: Annotated[Count, Field(le=100_000)] = 100
    undo_history: Annotated[Count, Field(le=100)] = 3
    batch_size: Count = BATCH_SIZE
    writers: Annotated[Count, Field(le=32)] = WRITERS
    timeout: Seconds = TRANSACTION_SECONDS
    retry_seconds: Annotated[float, Field(ge=0, le=_DAY, strict=True)] = RETRY_SECONDS
    lease_seconds: Seconds = LEASE_SECONDS

    @model_validator(mode="after")
    def _community_nodes_are_apart(self) -> "WriteOptions":
        if self.text and not self.community_nodes:
            raise ValueError(
                "text: gives the keywords of community nodes, so name their label in community_nodes"
            )
        if (label := self.community_nodes) and (label in self.labels or label.startswith("Graphcomm")):
            raise ValueError(f"community_nodes: {label!r} is in use; choose a label such as 'Community'")
        return self

    @builtins.property
    def keeps_tree(self) -> bool:
        return self.write_levels or self.community_nodes is not None


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    """What `enrich` or `to_neo4j` did.

    Attributes:
        result: The communities, under the ids that the database has.
        changes: How they differ from the stored ones.
        has_structure: That of the result; None if `write_scores` is off and no check needed to know.
        properties: The names of the properties that hold them.
        rewritten: By property, the number of nodes on which it had to change. "community nodes" counts
            those that changed, and "IN_COMMUNITY" the nodes that were linked anew.
        notes: What was left out or altered, in reading, detecting and writing.
        nodes_to_write: The result's nodes on which a property had to change.
        nodes_written: Those that were written: none in a dry run.
        nodes_missing: The result's nodes that the database no longer had.
        nodes_cleared: Nodes outside the selection that lost their properties, or would in a dry run.
        number: The number of the run's record; None in a dry run.
        repaired: Whether the run before this one had been cut short.
        seconds: The time for "read", "detect" and "write".
    """

    result: Communities
    changes: Changes
    has_structure: bool | None
    properties: list[str]
    rewritten: dict[str, int]
    notes: list[str]
    nodes_to_write: int
    nodes_written: int = 0
    nodes_missing: int
    nodes_cleared: int
    number: int | None = None
    repaired: bool = False
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def dry_run(self) -> bool:
        return self.number is None

    def to_dict(self) -> dict[str, Any]:
        """Everything but the labels, as plain values."""
        own = {name: value for name, value in vars(self).items() if name != "result"}
        status = "dry_run" if self.dry_run else "complete"
        result = self.result
        totals = run_totals(result) | {
            "edges": result.graph.n_edges if result.graph else None,
            "resolution": float(result.resolution),
        }
        changed = self.changes.communities.reset_index().to_dict("records")
        changes = {"changes": self.changes.counts(), "changed_communities": changed}
        return {"status": status, **totals, **own, **changes}

    def summary(self) -> str:
        """A few lines for people."""
        # The result's own summary works out the tree and tests for structure, which ids alone do not need.
        has_scores = PropertyNames(self.properties[0]).modularity in self.properties
        lines = [self.result.summary() if has_scores else repr(self.result)]
        if self.changes.labelled:
            counts = self.changes.counts()
            moved, communities = counts.pop("moved"), ", ".join(f"{n:,} {kind}" for kind, n in counts.items())
            lines.append(f"Since the last run, {moved:,} nodes moved; communities: {communities}")
        if self.dry_run:
            wrote = f"Dry run: would write {self.nodes_to_write:,} nodes and clear {self.nodes_cleared:,}"
        else:
            wrote = f"Run {self.number} wrote {self.nodes_written:,} nodes and cleared {self.nodes_cleared:,}"
        lines.append(
            wrote + (f"; {self.nodes_missing:,} are not in the database" if self.nodes_missing else "")
        )
        if self.rewritten:
            shown = [f"{name} ({nodes:,})" for name, nodes in self.rewritten.items()]
            more = f" and {len(shown) - _SHOWN:,} more" if len(shown) > _SHOWN else ""
            lines.append(f"What changes: {', '.join(shown[:_SHOWN])}{more}")
        lines.append("Seconds: " + ", ".join(f"{step} {took:.1f}" for step, took in self.seconds.items()))
        return "\n".join(lines)
