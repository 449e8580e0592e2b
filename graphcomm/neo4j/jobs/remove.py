"""Remove what graphcomm wrote to Neo4j."""

import math
from dataclasses import dataclass, replace

import neo4j
import numpy as np
from pydantic import BaseModel

from graphcomm.data.properties import Column
from graphcomm.guards.validation import validated
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.night.stored import Found
from graphcomm.neo4j.night.updates import Updates
from graphcomm.neo4j.nodes import read_properties
from graphcomm.neo4j.queries import query
from graphcomm.neo4j.selection import ELEMENT_ID, Name
from graphcomm.neo4j.write import Writer
from graphcomm.neo4j.write.batches import BatchWriter
from graphcomm.neo4j.write.reading import names_in_use
from graphcomm.neo4j.write.records import Successor
from graphcomm.neo4j.write.run import WriteOptions


@dataclass(frozen=True)
class Removal:
    """What was removed for one label and property: these `properties`, from this many `nodes`."""

    label: str
    property: str
    properties: list[str]
    nodes: int


class _Wanted(BaseModel):
    label: Name | None
    property: Name | None


def remove(
    driver: neo4j.Driver,
    label: str | None,
    property: str | None = "community",
    database: str | None = None,
    *,
    dry_run: bool = False,
) -> list[Removal]:
    """Remove the properties that runs on `label` and `property` recorded as theirs, and the run records.

    None stands for every label, or for every property. A property that no run recorded is never touched,
    nor one that another job has taken over. The id counters go with the records, so a later run numbers
    from 0 again. If the removal is cut short, call it again.
    """
    wanted = dict(validated(_Wanted, {"label": label, "property": property}))
    removals = []
    for job in Connection(driver, database).read(query("run/record_jobs"), wanted):
        # By element id, so that this works after the key or its index is gone. A node that inherits an id
        # meanwhile has none of our properties to lose.
        options = {**job.data(), "key": ELEMENT_ID, "database": database, "dry_run": dry_run}
        removals.append(_remove(Writer(driver, validated(WriteOptions, options))))
    return removals


def _remove(writer: Writer) -> Removal:
    label, property = writer.options.label, writer.options.property
    with writer.turn():
        owned = writer.last.properties
        in_use = names_in_use(writer.connection, label, owned)
        found = writer.find(in_use) if in_use else Found([], {})
        for other in writer.successors():
            _leave_to(other, found, writer.connection)
        updates = Updates.between(found.columns, {})
        if not writer.options.dry_run:
            # Each node is sent only the names that it loses, since it may hold others for a successor.
            exact = replace(updates, dense_share=math.inf)
            BatchWriter(writer.lease, label, ELEMENT_ID, found.keys, exact).write(updates.nodes)
            writer.lease.write(query("run/record_remove"), {"label": label, "property": property})
    return Removal(label, property, owned, len(updates.nodes))


def _leave_to(other: Successor, found: Found, connection: Connection) -> None:
    """Take out of `found` the values that are another job's by now."""
    theirs = set(read_properties(connection, other.label, ELEMENT_ID, [])[0])
    is_ours = np.array([key not in theirs for key in found.keys], np.bool_)
    for name in found.columns.keys() & set(other.names):
        nodes, values = found.columns[name]
        found.columns[name] = Column(nodes[is_ours[nodes]], values[is_ours[nodes]])
