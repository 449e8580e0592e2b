"""The tree on the command line: levels, the table of communities, and what changed."""

import json
from itertools import combinations
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import graphcomm as gcm
from graphcomm.files.results.previous import read_output
from tests.cli.test_detect import detect, save_edges
from tests.report.reading import report_data

RING = [(f"n{a}", f"n{b}", "calls") for a, b in nx.ring_of_cliques(16, 5).edges]
PLAIN = ["--method", "leiden", "--resolution", "2"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_edges(RING)


def clique(name, size=5):
    return [(f"{name}{a}", f"{name}{b}", "calls") for a, b in combinations(range(size), 2)]


def night(output, *flags):
    """The members of each community in the output, and the change feed."""
    outcome = detect(*PLAIN, "-o", output, "--previous", output, "--write-levels", "--json", *flags)
    written = read_output(Path(output))
    members = {
        id: {written.nodes[at] for at in (written.tree.levels == id).any(axis=0).nonzero()[0]}
        for id in written.tree.ids.tolist()
    }
    return members, json.loads(outcome.stdout)["changed_communities"]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "json", "graphml", "gexf"])
def test_the_ids_of_every_level_last_and_none_comes_back(suffix):
    output = f"out.{suffix}"
    first, changed = night(output, "--no-write-scores")
    assert (len(first) > 16, changed) == (True, None)
    assert night(output) == (first, [])

    save_edges([*RING, *clique("a")])
    second, changed = night(output)
    (new,) = second.keys() - first.keys()
    assert first.items() < second.items()
    assert changed == [{"id": new, "event": "new", "gained": 5, "lost": 0, "came_from": [], "went_to": []}]

    save_edges(RING)
    assert [(row["id"], row["event"]) for row in night(output)[1]] == [(new, "ended")]
    save_edges([*RING, *clique("b")])
    assert night(output)[1][0]["id"] > new


@pytest.mark.parametrize("suffix", ["parquet", "json"])
def test_a_change_of_edges_alone_is_listed(suffix):
    first = night(f"out.{suffix}")[0]
    save_edges([*RING, ("n2", "n3", "calls")])
    second, changed = night(f"out.{suffix}")
    assert second == first
    assert {row["id"] for row in changed} == {id for id, nodes in first.items() if "n2" in nodes}
    save_edges(RING)
    printed = detect(*PLAIN, "--previous", f"out.{suffix}").stdout
    assert all(
        [str(row["id"]), "changed", "0", "0"] in map(str.split, printed.splitlines()) for row in changed
    )


def test_the_counter_covers_ids_that_only_the_table_of_communities_has():
    detect(*PLAIN, "-o", "out.csv", "--describe", "groups.csv")
    assert read_output(Path("out.csv")).totals["next_id"] > pd.read_csv("groups.csv")["id"].max() > 15


@pytest.mark.parametrize("column", ["community", "community_level_1"])
def test_levels_that_were_edited_apart_are_refused(column):
    night("out.csv")
    table = pd.read_csv("out.csv")
    table.loc[0, column] = table[column].iloc[-1]
    table.to_csv("out.csv", index=False)
    assert "not nested levels" in detect("--previous", "out.csv", code=2).stderr


@pytest.mark.parametrize(
    ("suffix", "read"), [("csv", pd.read_csv), ("parquet", pd.read_parquet), ("json", pd.read_json)]
)
def test_the_table_of_communities_has_keywords(suffix, read):
    save_edges([*clique("=a", 6), *clique("b")])
    Path("titles.csv").write_text("Node,Text\n=a0,On graphs\n=a0,Of graphs\nb1,The tables\nb2,\nother,x\n")
    detect("--method", "leiden", "--describe", f"groups.{suffix}", "--text", "titles.csv")
    table = read(f"groups.{suffix}")
    assert list(table) == ["id", *gcm.detect(gcm.read("edges.csv"), "leiden").describe({})]
    assert table["size"].tolist() == [6, 5]
    if suffix == "csv":
        assert table["keywords"].tolist() == ["graphs", "tables"]
        assert table["leaders"][0].startswith("'=a0; '=a1")
    else:
        assert list(map(list, table["keywords"])) == [["graphs"], ["tables"]]
        assert table["leaders"][0][0] == "=a0"
    assert "graphs" in detect("--method", "leiden", "--text", "titles.csv").stdout
    detect("--method", "leiden", "--text", "titles.csv", "--report", "report.html")
    assert report_data(Path("report.html"))["communities"]["keywords"] == [["graphs"], ["tables"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--describe", "groups.gexf"], "one of .csv, .tsv, .parquet, .json"),
        (["--describe", "t.csv", "--text", "t.csv"], "overwrite the input"),
        (["--describe", "x.csv", "-o", "x.csv"], "the same file"),
        (["--text", "t.csv", "-o", "x.csv"], "add --describe"),
        (["--text", "edges.csv"], "needs the columns node and text"),
        (["--text", "t.csv"], "none of this graph's nodes"),
    ],
)
def test_bad_flags_are_refused(arguments, message):
    Path("t.csv").write_text("node,text\nnobody,words\n")
    assert message in detect(*arguments, code=2).stderr
