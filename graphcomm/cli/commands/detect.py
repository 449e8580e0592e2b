"""``graphcomm detect``: communities from files."""

import logging
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from graphcomm.cli import console, flags
from graphcomm.errors import InputError

if TYPE_CHECKING:
    from graphcomm.api.communities import Communities
    from graphcomm.data.graph import MultiViewGraph
    from graphcomm.files.results.previous import EarlierOutput

logger = logging.getLogger(__name__)

STANDARD_OUTPUT = Path("-")
_COMMUNITIES_SHOWN = 10


@flags.group("options", flags.detect_options)
@flags.group("reading", flags.read_options)
def detect(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Several files are several views.")],
    reading: dict[str, Any],
    options: dict[str, Any],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .csv, .tsv, .parquet, .json, .graphml or .gexf file to write; - prints CSV.",
        ),
    ] = None,
    write_view: Annotated[
        list[str] | None,
        Option(metavar="VIEW", help="Give only this view a column. Repeatable; '' for none."),
    ] = None,
    report: flags.Report = None,
    previous: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the ids of this saved result or earlier output.")
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Save the result, for a later --previous.")
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Find the communities in one or more files.

    Reads tables of edges or memberships (CSV, TSV, Parquet, Excel, APOC exports), GraphML, GEXF, Pajek,
    multinet .mpx, layer-node-node .edges and DBLP XML, compressed or not.
    """
    import graphcomm
    from graphcomm.detection.options import DetectOptions
    from graphcomm.files.results import outputs, writing

    printing = output == STANDARD_OUTPUT
    if printing and as_json:
        raise InputError("-o - and --json both print to standard output; choose one")
    output = None if printing else output
    views = [name for name in write_view if name] if write_view else None
    DetectOptions.parse(options)
    earlier = _check_files(files, previous, output, report, save)

    started = time.perf_counter()
    graph = graphcomm.read(files, **reading)
    outputs.NAMES.chosen_views(graph.views, views)
    logger.info(
        "Read %s nodes and %s edges in %d views",
        f"{len(graph.nodes):,}",
        f"{graph.n_edges:,}",
        len(graph.views),
    )
    read = time.perf_counter()
    result = graphcomm.detect(graph, previous=_lined_up(earlier, graph), **options)
    detected = time.perf_counter()

    if printing:
        writing.write_csv(outputs.Output(result, views), sys.stdout.buffer)
    # The saved result goes last: after a failure, the next run starts from the ids that were last delivered.
    writers = [(output, lambda path: writing.write(result, path, write_views=views))]
    for path, write in [*writers, (report, result.report), (save, result.save)]:
        if path:
            logger.info("Writing %s", path)
            write(path)
    seconds = {"read": read - started, "detect": detected - read, "write": time.perf_counter() - detected}

    written = flags.given(output=output, report=report, save=save)
    if as_json:
        changes = result.changes.counts() if result.changes else None
        outcome = {"edges": graph.n_edges, "changes": changes, "seconds": seconds, "written": written}
        console.print_json({"status": "complete", **outputs.Output(result).totals(), **outcome})
    elif not printing:
        _print_outcome(result, list(written.values()))


def _print_outcome(result: "Communities", written: list[Path]) -> None:
    console.say(result.summary())
    if result.changes:
        console.say(
            "Since the earlier run: {moved:,} nodes moved; {new:,} communities are new, "
            "{split:,} split, {merged:,} merged and {ended:,} ended".format(**result.changes.counts())
        )
    if written:
        console.say(f"Wrote {', '.join(map(str, written))}")
        return
    from graphcomm.report import tables
    from graphcomm.report.survey import Survey

    largest = tables.communities(Survey(result), _COMMUNITIES_SHOWN)
    console.print_table(
        ["community", "nodes", "leading members"],
        [(row["tag"].id, row["size"], ", ".join(row["leaders"])) for row in largest],
    )
    console.say(
        "\nTo keep every node's community, add -o communities.csv; for pictures, --report report.html"
    )


def _check_files(
    files: list[Path], previous: Path | None, output: Path | None, report: Path | None, save: Path | None
) -> "EarlierOutput | Communities | None":
    """Refuse bad paths before the work starts, and open `previous`, which a run may renew in place."""
    from graphcomm.api.communities import load
    from graphcomm.files.results.previous import is_output, read_output
    from graphcomm.files.results.writing import output_format
    from graphcomm.files.tables.layered import name_files
    from graphcomm.guards.destinations import check_destinations, same_file

    check_destinations(
        [output, report, save], [*files, *(x for file in files for x in name_files(file).values())]
    )
    if output:
        output_format(output)
    if save and is_output(save):
        raise InputError(f"--save writes a file for --previous, such as state.npz; for {save}, use -o")
    if previous is None:
        return None
    renewed = output if is_output(previous) else save
    if renewed and same_file(renewed, previous) and not previous.exists():
        logger.info("%s does not exist yet, so this is a first run", previous)
        return None
    earlier = read_output(previous) if is_output(previous) else load(previous)
    replaceable = getattr(earlier, "replaceable", True)
    check_destinations(
        [path for path in (output, report, save) if path != renewed or not replaceable], [previous]
    )
    return earlier


def _lined_up(earlier: "EarlierOutput | Communities | None", graph: "MultiViewGraph") -> Any:
    from graphcomm.files.results.previous import EarlierOutput

    return earlier.lined_up(graph.nodes) if isinstance(earlier, EarlierOutput) else earlier
