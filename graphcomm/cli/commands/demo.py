"""``graphcomm demo``: the whole job on a generated network, with no server and no download."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from graphcomm.cli import console, flags

if TYPE_CHECKING:
    from graphcomm.api.communities import Communities

_COMMUNITIES_SHOWN = 6


def demo(
    authors: Annotated[int, Option(metavar="N", help="How many authors to generate.")] = 2000,
    seed: Annotated[int, Option(metavar="N", min=0, help="Another seed draws another network.")] = 0,
    report: flags.Report = None,
    as_json: flags.Json = False,
) -> None:
    """Find research groups in a generated co-authorship network.

    Writes them back to NetworkX, scores them beside plain Leiden, and makes a report, which goes to a
    temporary folder unless --report names a file.
    """
    import graphcomm as gcm
    from graphcomm.guards.destinations import check_destinations
    from graphcomm.synthetic.coauthors import NOISE_VENUES, coauthors

    check_destinations([report], [])
    bibliography = coauthors(authors, seed)
    G = bibliography.networkx()
    graph = gcm.from_networkx(G, view="venue")
    result = gcm.detect(graph)
    plain = gcm.detect(graph, method="leiden", resolution=1.0, view_weights="equal")
    gcm.to_networkx(result, G)
    report = report or Path(tempfile.mkdtemp(prefix="graphcomm-"), "demo.html")
    gcm.write_report(result, report, title="Research groups in a generated bibliography")

    truth = [bibliography.groups[str(author)] for author in graph.nodes]
    outcome = {
        "authors": len(truth),
        "papers": bibliography.authorship["paper"].nunique(),
        "groups": len(set(truth)),
        "noise_venues": NOISE_VENUES,
        "view_weights": result.view_weights,
        "accuracy": {
            name: {"communities": found.n_communities, "ami": gcm.compare(found.labels, truth)["ami"]}
            for name, found in (("graphcomm", result), ("plain Leiden", plain))
        },
        "report": report.resolve(),
    }
    if as_json:
        console.print_json(outcome)
        return
    _print_findings(outcome, result)
    author = max(G, key=G.degree)
    console.say(f"\nWritten back to NetworkX. G.nodes[{author!r}] holds:")
    for name, value in G.nodes[author].items():
        console.say(f"  {name} = {round(value, 3)}")
    console.say(f"\nReport: {report.resolve().as_uri()}")


def _print_findings(outcome: dict[str, Any], result: "Communities") -> None:
    from graphcomm.report import tables
    from graphcomm.report.survey import Survey

    survey = Survey(result)
    singles = sum(len(members) == 1 for members in result.communities())
    alone = f", of which {singles:,} are single authors" if singles > 1 else ""
    console.say(
        f"{outcome['authors']:,} authors in {outcome['groups']:,} research groups "
        f"wrote {outcome['papers']:,} papers at {len(result.view_weights)} venues.\n"
        f"At {' and '.join(outcome['noise_venues'])}, co-authors are drawn at random. "
        "graphcomm is told none of this."
    )
    console.print_table(
        ["community", "authors", "mostly at", "leading members"],
        [
            (row["tag"].id, row["size"], ", ".join(row["views"][:1]), ", ".join(row["leaders"][:3]))
            for row in tables.communities(survey, _COMMUNITIES_SHOWN)
        ],
        title=f"The largest of {result.n_communities:,} communities{alone}",
    )
    console.print_table(
        ["venue", "weight", "authors", "modularity"],
        [
            (row["name"], row["weight"], row["nodes"], row["modularity"])
            for row in tables.views(survey, len(result.view_weights))
        ],
        title="View weights, learned from the data",
    )
    console.print_table(
        ["method", "communities", "accuracy (AMI)"],
        [(name, score["communities"], score["ami"]) for name, score in outcome["accuracy"].items()],
        title="Accuracy against the true groups",
    )
