"""``graphcomm undo``: take back the last run of a job."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from graphcomm.cli import console, flags, neo4j_flags
from graphcomm.errors import InputError


@flags.group("server", neo4j_flags.server_options)
def undo(
    server: dict[str, Any],
    job_file: Annotated[Path | None, Argument(metavar="[JOB.toml]", help="The job that ran.")] = None,
    label: neo4j_flags.Labels = None,
    property: Annotated[
        str | None, Option(metavar="NAME", help="The property that was written; community by default.")
    ] = None,
    dry_run: Annotated[bool | None, Option("--dry-run", help="Only say what would be put back.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Also replace values that someone has set since the run.")
    ] = False,
    option: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="A key of the job, such as batch_size. Repeatable."),
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Put back what the last run changed in Neo4j. Repeat it to go further back."""
    from graphcomm.neo4j.jobs.job import Job, read_job_file
    from graphcomm.neo4j.jobs.undo import undo as undo_last

    if job_file is None and label is None:
        raise InputError("say what to undo: give a job file or --label")
    in_file, server = read_job_file(job_file, server)
    given = flags.assignments("--option", option or []) | flags.given(
        label=neo4j_flags.one_or_list(label), property=property, dry_run=dry_run
    )
    # A job's own `overwrite` is about its first run, and must not cost anyone an edit here. The run's
    # own key is stored with it.
    job = Job.parse(in_file | {"overwrite": overwrite, "key": "id"} | given).writing
    with neo4j_flags.connect(server) as connection:
        options: dict[str, Any] = dict(job) | {"database": job.database or connection.database}
        done = undo_last(connection.driver, **options)
    if as_json:
        console.print_json(done.to_dict())
    else:
        console.say(done.summary())
