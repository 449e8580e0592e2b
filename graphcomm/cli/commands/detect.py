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
    import pandas as pd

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
    write_scores: Annotated[
        bool, Option("--write-scores/--no-write-scores", help="Write confidence and modularity.")
    ] = True,
    write_overlap: Annotated[
        bool, Option("--write-overlap", help="Add community_also: each node's further communities.")
    ] = False,
    write_levels: Annotated[
        bool, Option("--write-levels", help="Give each level of the tree a column.")
    ] = False,
    describe: Annotated[
        Path | None, Option(metavar="FILE", help="Write a table with a row per community of the tree.")
    ] = None,
    text: Annotated[
        Path | None, Option(metavar="FILE", help="A table of node and text, for the communities' keywords.")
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

    Reads tables of edges or memberships (CSV, TSV, Parquet, Excel), matrices, network files (GraphML, GEXF,
    GML, Pajek and others) and bibliographies, compressed or not.
    """
    import graphcomm
    from graphcomm.detection.options import DetectOptions
    from graphcomm.files.results import outputs, writing
    from graphcomm.files.results.text import read_text, text_of

    printing = output == STANDARD_OUTPUT
    if printing and as_json:
        raise InputError("-o - and --json both print to standard output; choose one")
    output = None if printing else output
    views = [name for name in write_view if name] if write_view else None
    DetectOptions.parse(options)
    written = flags.given(report=report, describe=describe, output=output, save=save)
    if text and not (describe or report) and (written or printing or as_json):
        raise InputError("--text gives the communities keywords; add --describe FILE or --report FILE.html")
    earlier = _check_files([*files, *filter(None, [text])], previous, written, write_scores)
    texts = read_text(text) if text else None

    started = time.perf_counter()
    graph = graphcomm.read(files, **reading)
    outputs.NAMES.chosen_views(graph.views, views)
    logger.info(
        "Read %s nodes and %s edges in %d views",
        f"{len(graph.nodes):,}",
        f"{graph.n_edges:,}",
        len(graph.views),
    )
    words = None if texts is None else text_of(graph.nodes, texts)
    read = time.perf_counter()
    result = graphcomm.detect(graph, previous=_lined_up(earlier, graph), **options)
    result = result.with_tree() if write_levels or describe else result
    detected = time.perf_counter()

    shown: dict[str, Any] = {
        "write_views": views,
        "write_scores": write_scores,
        "write_levels": write_levels,
        "write_overlap": write_overlap,
    }
    if printing:
        writing.write_csv(outputs.Output(result, **shown), sys.stdout.buffer)
    writers = {
        "report": lambda path: result.report(path, text=words),
        "describe": lambda path: writing.write(result, describe=path, text=words),
        "output": lambda path: writing.write(result, path, **shown),
        "save": result.save,
    }
    # The ids go last: after a failure, the next run starts from those that were last delivered.
    for kind, path in written.items():
        logger.info("Writing %s", path)
        writers[kind](path)
    seconds = {"read": read - started, "detect": detected - read, "write": time.perf_counter() - detected}

    if as_json:
        changes = result.changes.counts() if result.changes else None
        changed = result.changes.communities.reset_index().to_dict("records") if result.changes else None
        outcome = {"edges": graph.n_edges, "changes": changes, "changed_communities": changed}
        outcome |= {"seconds": seconds, "written": written}
        console.print_json({"status": "complete", **outputs.Output(result).totals(), **outcome})
    elif not printing:
        _print_outcome(result, list(written.values()), words)


def _print_outcome(result: "Communities", written: list[Path], words: dict[Any, Any] | None) -> None:
    console.say(result.summary())
    if result.changes:
        console.say(
            "Since the earlier run: {moved:,} nodes moved; {new:,} communities are new, "
            "{split:,} split, {merged:,} merged and {ended:,} ended".format(**result.changes.counts())
        )
        _print_changes(result.changes.communities)
    if written:
        console.say(f"Wrote {', '.join(map(str, written))}")
        return
    from graphcomm.report import tables
    from graphcomm.report.survey import Survey

    largest = tables.communities(Survey(result), _COMMUNITIES_SHOWN)
    columns = ["community", "nodes", "leading members"]
    rows = [[row["tag"].id, row["size"], ", ".join(row["leaders"])] for row in largest]
    if words is not None:
        keywords = result.describe(words)["keywords"]
        columns, rows = [*columns, "keywords"], [[*row, ", ".join(keywords[row[0]][:4])] for row in rows]
    console.print_table(columns, rows)
    console.say(
        "\nTo keep every node's community, add -o communities.csv; for pictures, --report report.html"
    )


def _print_changes(changed: "pd.DataFrame") -> None:
    """Those that gained and lost most come first."""
    if changed.empty:
        return
    most = changed.loc[(changed["gained"] + changed["lost"]).nlargest(_COMMUNITIES_SHOWN).index].copy()
    for column in ("came_from", "went_to"):
        most[column] = [", ".join(map(str, ids[:5])) + ", ..." * bool(ids[5:]) for ids in most[column]]
    columns = ["community", *(column.replace("_", " ") for column in most)]
    console.print_table(columns, most.itertuples(), title="The communities that changed")
    rest = len(changed) - len(most)
    console.say(f"... and {rest:,} more, which --json lists\n" if rest else "")


def _check_files(
    files: list[Path], previous: Path | None, written: dict[str, Path], write_scores: bool
) -> "EarlierOutput | Communities | None":
    """Refuse bad paths before the work starts, and open `previous`, which a run may renew in place."""
    from graphcomm.api.communities import load
    from graphcomm.files.results.descriptions import DESCRIBERS
    from graphcomm.files.results.previous import is_output, read_output
    from graphcomm.files.results.writing import output_format
    from graphcomm.files.tables.layered import name_files
    from graphcomm.guards.destinations import check_destinations, same_file

    check_destinations(written.values(), [*files, *(x for file in files for x in name_files(file).values())])
    output, save = written.get("output"), written.get("save")
    if output:
        output_format(output)
    if "describe" in written:
        output_format(written["describe"], DESCRIBERS)
    if save and is_output(save):
        raise InputError(f"--save writes a file for --previous, such as state.npz; for {save}, use -o")
    if previous is None:
        return None
    renewed = output if is_output(previous) else save
    if renewed and same_file(renewed, previous) and not previous.exists():
        logger.info("%s does not exist yet, so this is a first run", previous)
        return None
    earlier = read_output(previous, write_scores) if is_output(previous) else load(previous)
    replaceable = getattr(earlier, "replaceable", True)
    check_destinations([path for path in written.values() if path != renewed or not replaceable], [previous])
    return earlier


def _lined_up(earlier: "EarlierOutput | Communities | None", graph: "MultiViewGraph") -> Any:
    from graphcomm.files.results.previous import EarlierOutput

    return earlier.lined_up(graph.nodes) if isinstance(earlier, EarlierOutput) else earlier
