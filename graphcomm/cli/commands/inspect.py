"""``graphcomm inspect``: propose a job for a database."""

from dataclasses import asdict
from typing import Annotated, Any

from typer import Option

from graphcomm.cli import console, flags, neo4j_flags
from graphcomm.cli.job_text import job_text


@flags.group("server", neo4j_flags.server_options)
def inspect(
    server: dict[str, Any],
    label: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="The nodes; by default chosen from the relationships. Repeatable."),
    ] = None,
    key: Annotated[
        str | None, Option(metavar="NAME", help="Their key; by default a unique property.")
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Look at a Neo4j database and print a job file for it, with the views' sizes and the memory needed.

    Nothing is written. Save the job with: graphcomm inspect > job.toml
    """
    from graphcomm.neo4j.inspection import propose_job

    with neo4j_flags.connect(server) as connection:
        proposal = propose_job(connection, label or [], key)
    if server["database"]:
        proposal.job["database"] = server["database"]
    if as_json:
        console.print_json(asdict(proposal) | {"memory_bytes": proposal.memory_bytes})
        return
    megabytes = -(-proposal.memory_bytes // 2**20)
    comments = [
        f"{proposal.nodes:,} {', '.join(proposal.labels)} nodes.",
        f"A run needs about {megabytes:,} MiB of memory, beyond what the program itself takes.",
        "",
        f"{'nodes':>11} {'edges':>13}  view",
    ]
    for size in proposal.sizes:
        nodes = "not read" if size["nodes"] is None else f"{size['nodes']:,}"
        comments.append(f"{nodes:>11} {size['edges']:>13,}  {size['view']}")
    console.say(job_text(proposal.job, [*comments, *(["", *proposal.notes] if proposal.notes else [])]))
