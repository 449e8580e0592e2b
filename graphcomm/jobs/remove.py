"""Remove what graphcomm wrote to Neo4j."""

from dataclasses import dataclass

import neo4j

from graphcomm.adapters.neo4j.connection import Connection
from graphcomm.adapters.neo4j.nodes import read_properties
from graphcomm.adapters.neo4j.queries import query
from graphcomm.adapters.neo4j.selection import ELEMENT_ID
from graphcomm.adapters.neo4j.write import Writer
from graphcomm.adapters.neo4j.write.batches import BatchWriter
from graphcomm.adapters.neo4j.write.run import WriteOptions
from graphcomm.adapters.neo4j.write.stored import Stored, names_in_use
from graphcomm.adapters.neo4j.write.updates import Updates
from graphcomm.options import validated


@dataclass(frozen=True)
class Removal:
    """What was removed for one label and property: these `properties`, from this many `nodes`."""

    label: str
    property: str
    properties: list[str]
    nodes: int


def remove(
    driver: neo4j.Driver,
    label: str | None,
    property: str | None = "community",
    database: str | None = None,
    *,
    dry_run: bool = False,
) -> list[Removal]:
    """Remove the properties that runs on `label` and `property` recorded as theirs, and the run records.

    None stands for every label, or for every property. A property that no run recorded is never touched.
    The id counters go with the records, so a later run numbers from 0 again. If the removal is cut short,
    call it again.
    """
    wanted = {"label": label, "property": property}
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
        found, values = read_properties(writer.connection, label, ELEMENT_ID, in_use) if in_use else ([], {})
        stored = Stored.lined_up([], found, values, writer.names)
        updates = Updates.between(stored.columns, {})
        if not writer.options.dry_run:
            BatchWriter(writer.lease, label, ELEMENT_ID, stored.keys, updates).write(updates.nodes)
            writer.lease.write(query("run/record_remove"), {"label": label, "property": property})
    return Removal(label, property, owned, len(updates.nodes))
