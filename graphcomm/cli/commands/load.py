"""``graphcomm load``: put a file into Neo4j."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from graphcomm.cli import console, flags, neo4j_flags
from graphcomm.cli.job_text import job_text


def name_options(
    label: Annotated[
        str | None, Option(metavar="NAME", help="The nodes' label: Author for memberships, Node for edges.")
    ] = None,
    type: Annotated[
        str | None,
        Option(metavar="NAME", help="The relationship type: WROTE for memberships, the view for edges."),
    ] = None,
    via: Annotated[str | None, Option(metavar="NAME", help="The groups' label: Paper.")] = None,
    split_by: Annotated[
        str | None, Option(metavar="NAME", help="The property that holds the view: venue.")
    ] = None,
) -> dict[str, Any]:
    return flags.given(label=label, type=type, via=via, split_by=split_by)


@flags.group("server", neo4j_flags.server_options)
@flags.group("reading", flags.read_options)
@flags.group("names", name_options)
def load(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="dblp.xml(.gz), or any file that detect reads.")
    ],
    names: dict[str, Any],
    reading: dict[str, Any],
    server: dict[str, Any],
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace stored values that the files contradict.")
    ] = False,
    as_json: flags.Json = False,
) -> None:
    """Load DBLP or a network file into Neo4j, and print the job file that reads it.

    Nodes are merged on the property id, under a uniqueness constraint, so a load can be run again.
    A load that would change a stored value is refused with exit code 3, and loads nothing.
    """
    from graphcomm.files import format_of, read_rows
    from graphcomm.files.bibliographies.dblp import publications
    from graphcomm.neo4j.load import Names, load_publications, load_rows
    from graphcomm.neo4j.merging import KEY

    def read_publications() -> Iterator[Any]:
        for file in files:
            yield from publications(file, reading.get("venues"), reading.get("years"))

    # All groups are stored. The limit goes to the job, which can change it later.
    limit = flags.given(max_group_size=reading.pop("max_group_size", None))
    with neo4j_flags.connect(server) as connection:
        connection.read("RETURN 1")  # A wrong password should not wait for a long file.
        is_dblp = all(format_of(file, reading.get("format")) == "dblp" for file in files)
        if is_dblp and reading.keys() <= {"format", "venues", "years"}:
            loaded = load_publications(connection, read_publications, Names(**names), overwrite)
        else:
            loaded = load_rows(connection, read_rows(files, **reading), Names(**names), overwrite)
    job = (
        {"label": loaded.label, "key": KEY, "views": loaded.views}
        | limit
        | flags.given(database=server["database"])
    )
    if as_json:
        console.print_json(
            {"relationships": loaded.rows, "created": loaded.created, "notes": loaded.notes, "job": job}
        )
    else:
        new = (
            f"{loaded.created['nodes']:,} nodes and {loaded.created['relationships']:,} relationships are new"
        )
        console.say(job_text(job, [f"Loaded {loaded.rows:,} relationships; {new}.", *loaded.notes]))
