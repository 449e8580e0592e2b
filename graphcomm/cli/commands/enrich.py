"""``graphcomm enrich``: run a job against Neo4j."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from graphcomm.cli import console, flags, neo4j_flags
from graphcomm.errors import InputError


def job_options(
    label: neo4j_flags.Labels = None,
    key: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="Their unique, indexed property; id by default. One, or one per --label."
        ),
    ] = None,
    view: Annotated[
        list[str] | None,
        Option(
            metavar="TYPE",
            help='A relationship type, or a view in JSON: \'{"type": "WROTE", "via": "Paper"}\'. '
            "Repeatable. By default, each type between the nodes.",
        ),
    ] = None,
    where: Annotated[
        str | None, Option(metavar="CYPHER", help="Only the nodes n for which this holds.")
    ] = None,
    parameter: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="A $parameter of the job's Cypher. Repeatable.")
    ] = None,
    max_group_size: flags.MaxGroupSize = None,
    property: Annotated[
        str | None, Option(metavar="NAME", help="The property to write; community by default.")
    ] = None,
    write_views: Annotated[
        list[str] | None,
        Option("--write-view", metavar="VIEW", help="Write only this view's ids. Repeatable; '' for none."),
    ] = None,
    write_scores: Annotated[
        bool | None,
        Option("--write-scores/--no-write-scores", help="Write modularity and confidence, as by default."),
    ] = None,
    write_levels: Annotated[
        bool | None, Option("--write-levels", help="Write each node's ids from the top of the tree down.")
    ] = None,
    write_overlap: Annotated[
        bool | None, Option("--write-overlap", help="Write each node's further communities.")
    ] = None,
    community_nodes: Annotated[
        str | None, Option(metavar="LABEL", help="Keep a node with this label for each community.")
    ] = None,
    text: Annotated[
        str | None, Option(metavar="CYPHER", help="The text of a node n, for the communities' keywords.")
    ] = None,
    dry_run: Annotated[bool | None, Option("--dry-run", help="Do everything but write.")] = None,
    overwrite: Annotated[
        bool | None, Option("--overwrite", help="Take over properties that graphcomm did not write.")
    ] = None,
    max_change: Annotated[
        float | None,
        Option(metavar="SHARE", help="Refuse if more of the nodes or edges change; 0.5 by default."),
    ] = None,
    tolerance: Annotated[
        float | None, Option(metavar="SHARE", help="Leave scores that are off by less; 0.02 by default.")
    ] = None,
    report: flags.Report = None,
) -> dict[str, Any]:
    """The keys of a job file that have a flag of their own. ``--option`` sets any other."""
    return flags.given(
        label=neo4j_flags.one_or_list(label),
        key=_key(label or [], key) if key else None,
        views=[_view(text) for text in view] if view else None,
        where=where,
        parameters=flags.assignments("--parameter", parameter) if parameter else None,
        max_group_size=max_group_size,
        property=property,
        write_views=[name for name in write_views if name] if write_views else None,
        write_scores=write_scores,
        write_levels=write_levels,
        write_overlap=write_overlap,
        community_nodes=community_nodes,
        text=text,
        dry_run=dry_run,
        overwrite=overwrite,
        max_change=max_change,
        tolerance=tolerance,
        report=report,
    )


@flags.group("server", neo4j_flags.server_options)
@flags.group("detection", flags.detect_options)
@flags.group("options", job_options)
def enrich(
    options: dict[str, Any],
    detection: dict[str, Any],
    server: dict[str, Any],
    job_file: Annotated[Path | None, Argument(metavar="[JOB.toml]", help="Flags override its keys.")] = None,
    as_json: flags.Json = False,
) -> None:
    """Read a graph from Neo4j, find its communities, and write them back under ids that last.

    Exit codes: 0 done, 1 failed, 2 bad input, 3 refused by a safety check, 4 busy, 130 and 143 stopped.
    """
    from graphcomm.neo4j.jobs.enrich import run_job
    from graphcomm.neo4j.jobs.job import Job, read_job_file

    if job_file is None and "label" not in options:
        raise InputError("give a job file or --label; `graphcomm inspect` prints a job file to start from")
    in_file, server = read_job_file(job_file, server)
    values = in_file | options | detection
    if isinstance(in_file.get("parameters"), dict):
        values["parameters"] = in_file["parameters"] | options.get("parameters", {})
    with neo4j_flags.connect(server) as connection:
        job = Job.parse({"database": connection.database} | values)
        if job_file and job.report and job.report.exists() and job.report.samefile(job_file):
            raise InputError(f"the report would replace the job file {job_file}; give it another name")
        run = run_job(connection.driver, job)
    if as_json:
        console.print_json(run.to_dict())
    else:
        console.say(run.summary())


def _key(labels: list[str], keys: list[str]) -> str | dict[str, str]:
    if keys[1:] and len(keys) != len(labels):
        raise InputError(f"give one --key, or one per --label; got {len(keys)} for {len(labels)} labels")
    return dict(zip(labels, keys, strict=True)) if keys[1:] else keys[0]


def _view(text: str) -> Any:
    if not text.lstrip().startswith("{"):
        return text
    if isinstance(view := flags.parse_value(text), str):
        raise InputError(
            f'--view takes a type, or JSON such as {{"type": "WROTE", "via": "Paper"}}; got {text}'
        )
    return view
