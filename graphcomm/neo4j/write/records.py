"""The ``(:GraphcommRun)`` nodes, one per run.

Besides its totals, each record holds all that the next run must know: which properties are ours, and the
id counters. So the latest one is enough, and the history before it can be cut.
"""

from typing import Any, NamedTuple

from graphcomm import __version__
from graphcomm.errors import InputError, RefusedError
from graphcomm.guards.validation import validated
from graphcomm.neo4j.catalog import any_of
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.night.handover import Handover
from graphcomm.neo4j.queries import query
from graphcomm.neo4j.selection import listed, named

FORMAT_VERSION = 1


def job_name(labels: list[str]) -> str | list[str]:
    """What a job's own nodes hold as their ``label``."""
    return labels[0] if len(labels) == 1 else sorted(labels)


def latest(connection: Connection, labels: list[str], property: str) -> Handover:
    """What the last run left that wrote `property` to any of `labels`.

    No two jobs on one property have a label in common, since a run goes on from the job that it meets.
    """
    found = connection.read(query("run/record_latest"), {"labels": labels, "property": property})
    if not found:
        return Handover()
    record = found[0]["record"]
    label = named(record["label"])
    if found[1:]:
        raise RefusedError(
            f"one job writes {property!r} to {label} and another to {named(found[1]['record']['label'])}, "
            "each with its own ids; remove one of them, or choose another name for property"
        )
    version = record.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise RefusedError(
            f"the last run on {property!r} of {label} left a record of format version {version}, and this "
            f"graphcomm reads up to {FORMAT_VERSION}; upgrade it"
        )
    try:
        return validated(Handover, {"labels": listed(record["label"])} | record)
    except InputError as error:
        raise RefusedError(
            f"the last (:GraphcommRun) record on {property!r} of {label} is damaged ({error}); "
            "mend or delete that node"
        ) from None


class Rival(NamedTuple):
    """Another job that owns the properties `names`, as this one does, and whether it `ran_since` this one."""

    label: str | list[str]
    property: str
    names: list[str]
    ran_since: bool


def rivals(connection: Connection, property: str, last: Handover) -> list[Rival]:
    if not last.number:
        return []
    ours = {"label": job_name(last.labels), "property": property, "number": last.number}
    return [Rival(*job) for job in connection.read(query("run/record_rivals"), ours)]


def successors(connection: Connection, labels: list[str], property: str, last: Handover) -> list[Rival]:
    """Jobs can want the same name on a node with two labels, or as `community` and `community_in` do.

    On such nodes the name belongs to the job that ran last.
    """
    return [
        job
        for job in rivals(connection, property, last)
        if job.ran_since
        and connection.read(
            query("write/shared_node", label=any_of(*labels), other=any_of(*listed(job.label)))
        )
    ]


def describe(handover: Handover) -> dict[str, Any]:
    """The properties of a record that hands this on."""
    versions = {"format_version": FORMAT_VERSION, "graphcomm_version": __version__}
    return versions | handover.model_dump(exclude={"status"})
