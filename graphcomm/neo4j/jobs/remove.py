"""Remove what graphcomm wrote to Neo4j."""

from collections.abc import Sequence
from dataclasses import dataclass

import neo4j
import numpy as np
from pydantic import BaseModel

from graphcomm.guards.validation import validated
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.night.communities import CommunityEdits
from graphcomm.neo4j.night.edits import Edit
from graphcomm.neo4j.night.stored import NOTHING, Found
from graphcomm.neo4j.night.updates import NOWHERE
from graphcomm.neo4j.queries import query
from graphcomm.neo4j.selection import ELEMENT_ID, Labels, Name, listed
from graphcomm.neo4j.write.communities import CommunityNodes
from graphcomm.neo4j.write.reading import find, names_in_use
from graphcomm.neo4j.write.records import Rival
from graphcomm.neo4j.write.run import WriteOptions
from graphcomm.neo4j.write.turn import Turn


@dataclass(frozen=True)
class Removal:
    """What was removed for one label and property: these `properties`, from this many `nodes`.

    Of its `community_nodes`, those that hold anything of a user's stay, marked as ended.
    """

    label: str | list[str]
    property: str
    properties: list[str]
    nodes: int
    community_nodes: int = 0


class _Wanted(BaseModel):
    label: Labels | None
    property: Name | None


def remove(
    driver: neo4j.Driver,
    label: str | Sequence[str] | None,
    property: str | None = "community",
    database: str | None = None,
    *,
    dry_run: bool = False,
) -> list[Removal]:
    """Remove the properties that runs on `label` and `property` recorded as theirs, and their records.

    None stands for every label, or for every property. A job on several labels goes as a whole.
    A property that no run recorded is never touched, nor one that another job has taken over. The community
    nodes go too. The undo data and the id counters go with the records, so a later run numbers from 0 again.
    If the removal is cut short, call it again.
    """
    wanted = dict(validated(_Wanted, {"label": label, "property": property}))
    removals = []
    for job in Connection(driver, database).read(query("run/record_jobs"), wanted):
        # By element id, so that this works after the key or its index is gone. A node that inherits an id
        # meanwhile has none of our properties to lose.
        options = {**job.data(), "key": ELEMENT_ID, "database": database, "dry_run": dry_run}
        removals.append(_remove(Turn(driver, validated(WriteOptions, options))))
    return removals


def _remove(turn: Turn) -> Removal:
    label, property = turn.options.label, turn.options.property
    with turn.taken():
        owned = turn.last.properties
        found = turn.find(owned) if names_in_use(turn.connection, listed(label), owned) else NOTHING
        strays = turn.find_strays(found)
        for other in turn.successors():
            found = _leaving_to(other, found, turn.connection)
        edits = [Edit.clearing(label, found), Edit.clearing(None, strays)]
        n_communities = _remove_communities(turn, edits[0]) if turn.last.community_job else 0
        if not turn.options.dry_run:
            for edit in edits:
                turn.send(edit)
            turn.lease.write(query("run/record_remove"), turn.job)
            turn.journal.keep_only([])
    return Removal(label, property, owned, sum(len(edit.updates.nodes) for edit in edits), n_communities)


def _remove_communities(turn: Turn, members: Edit) -> int:
    communities = CommunityNodes(turn, turn.last)
    held = communities.read(turn.last.community_properties, members.copy)
    if not turn.options.dry_run:
        communities.write(CommunityEdits.of(held, members, None, NOWHERE, 0))
        communities.release()
    return len(held.nodes.keys)


def _leaving_to(other: Rival, found: Found, connection: Connection) -> Found:
    """`found` without the values that are another job's by now."""
    ours = np.flatnonzero(~np.isin(found.ids, find(connection, other.label, ELEMENT_ID, []).ids))
    return found._replace(
        columns={name: held.on(ours) if name in other.names else held for name, held in found.columns.items()}
    )
