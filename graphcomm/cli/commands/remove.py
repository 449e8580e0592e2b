"""``graphcomm remove``: take out what graphcomm wrote to Neo4j."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from graphcomm.cli import console, flags, neo4j_flags
from graphcomm.errors import InputError


@flags.group("server", neo4j_flags.server_options)
def remove(
    server: dict[str, Any],
    job_file: Annotated[Path | None, Argument(metavar="[JOB.toml]", help="The job to remove.")] = None,
    label: neo4j_flags.Labels = None,
    property: Annotated[
        str | None, Option(metavar="NAME", help="The property that was written; community by default.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="Remove every job, or every job on --label.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would be removed.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Remove the properties, community nodes, records and undo data that graphcomm wrote, and no more."""
    from graphcomm.neo4j.jobs.job import Job, read_job_file
    from graphcomm.neo4j.jobs.remove import remove as remove_from
    from graphcomm.neo4j.selection import named

    in_file, server = read_job_file(job_file, server)
    if job_file is None and label is None and not everything:
        raise InputError("say what to remove: give a job file, --label or --all")
    labels = None
    if job_file or label is not None:
        # A mistyped key or an empty shell variable must not widen the removal, or turn it on another job.
        job = Job.parse(
            in_file | {"key": "id"} | flags.given(label=neo4j_flags.one_or_list(label), property=property)
        ).writing
        labels, property = job.label, property if everything else job.property

    with neo4j_flags.connect(server) as connection:
        removals = remove_from(connection.driver, labels, property, connection.database, dry_run=dry_run)
    if as_json:
        status = "dry_run" if dry_run else "complete"
        console.print_json({"status": status, "removed": [vars(removal) for removal in removals]})
        return
    for removal in removals:
        console.say(
            f"{'Would remove' if dry_run else 'Removed'} {', '.join(removal.properties) or 'nothing'} "
            f"from {removal.nodes:,} {named(removal.label)} nodes, "
            + f"{removal.community_nodes:,} community nodes, " * bool(removal.community_nodes)
            + "and the run records"
        )
    if not removals:
        console.say("No run has recorded anything to remove")
