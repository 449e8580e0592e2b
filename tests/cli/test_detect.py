import csv
import json
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import graphcomm as gcm
from graphcomm.cli import application

LEFT, RIGHT = ["=a", "b", "c", "007"], ["w", "x", "y", "[red]z"]
ROWS = [
    (a, b, view) for view in ("calls", "mail") for side in (LEFT, RIGHT) for a, b in combinations(side, 2)
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_edges([*ROWS, ("c", "w", "calls")])


def save_edges(rows):
    pd.DataFrame(rows, columns=["source", "target", "view"]).to_csv("edges.csv", index=False)


def detect(*arguments, code=0, file="edges.csv"):
    outcome = CliRunner().invoke(application(), ["detect", file, *arguments], catch_exceptions=False)
    assert outcome.exit_code == code, outcome.output
    return outcome


def ids(path="out.csv"):
    with Path(path).open() as file:
        return {row["node"].removeprefix("'"): int(row["community"]) for row in csv.DictReader(file)}


def test_the_command_writes_what_the_library_finds():
    outcome = detect("-o", "out.csv", "--report", "out.html")
    expected = gcm.detect(gcm.read("edges.csv"))
    assert ids() == dict(zip(expected.nodes, expected.labels, strict=True))
    assert Path("out.csv").read_text().startswith("node,community,")
    assert "2 communities among 8 nodes" in outcome.stdout
    assert "Reading edges.csv" in outcome.stderr
    assert "<html" in Path("out.html").read_text()


def test_standard_output_holds_only_what_was_asked_for():
    detect("-o", "out.csv")
    assert detect("-o", "-").stdout == Path("out.csv").read_text()
    outcome = detect("--json", "--quiet")
    assert (json.loads(outcome.stdout)["communities"], outcome.stderr) == (2, "")
    assert json.loads(detect("--json", "--weight", "cost", code=2).stdout)["status"] == "invalid"


def test_flags_reach_detect():
    flags = ["--view-weights", "calls=1", "--view-weights", "mail=0.5", "--resolution", "0.9", "--seed", "3"]
    outcome = json.loads(detect(*flags, "--option", "borrow=false", "--min-size", "2", "--json").stdout)
    assert outcome["view_weights"] == {"calls": 1, "mail": 0.5}
    assert (
        outcome["settings"].items() >= {"resolution": 0.9, "seed": 3, "borrow": False, "min_size": 2}.items()
    )
    assert json.loads(detect("--method", "leiden", "-k", "3", "--json").stdout)["communities"] == 3


def test_linked_nodes_are_found_among_integer_ids():
    pd.DataFrame({"source": [1, 3], "target": [2, 4]}).to_parquet("edges.parquet")
    detect("--must-link", "2, 3", "--method", "leiden", "-o", "out.csv", file="edges.parquet")
    assert ids()["2"] == ids()["3"]


@pytest.mark.parametrize("keeping", [("--save", "state.npz", "-o", "out.csv"), ("-o", "out.csv")])
def test_ids_last_from_night_to_night(keeping):
    night = ["--previous", keeping[1], *keeping]
    detect(*night)
    first = ids()
    save_edges([*ROWS, *((a, b, "mail") for a, b in combinations("123456", 2))])
    assert "0 nodes moved; 1 communities are new" in detect(*night).stdout
    assert ids() == first | dict.fromkeys("123456", 2)


def test_ids_from_a_table_made_elsewhere():
    table = "Node;Community;team\n" + "".join(f"{n};{40 + (n in RIGHT)};t\n" for n in LEFT + RIGHT)
    Path("teams.csv").write_text(table)
    detect("--previous", "teams.csv", "-o", "out.csv")
    assert (ids()["007"], ids()["x"]) == (40, 41)
    assert "overwrite the input" in detect("--previous", "teams.csv", "-o", "teams.csv", code=2).stderr


@pytest.mark.parametrize("flag", ["-o", "--report", "--save"])
@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
def test_an_input_is_never_overwritten(flag, link):
    before = Path("edges.csv").read_bytes()
    if link:
        link(Path("other.csv"), "edges.csv")
    assert "overwrite the input" in detect(flag, "other.csv" if link else "./edges.csv", code=2).stderr
    assert Path("edges.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "absent/out.csv"], "there is no folder"),
        (["-o", "."], "it is a folder"),
        (["-o", "out.docx"], "end its name in one of"),
        (["-o", "x.json", "--report", "x.json"], "the same file"),
        (["--save", "x.csv"], "use -o"),
        (["--previous", "absent.npz"], "absent.npz"),
        (["--method", "lieden"], "did you mean 'leiden'"),
        (["--option", "borow=false"], "did you mean 'borrow'"),
        (["--option", "borrow"], "NAME=VALUE"),
        (["--option", "previous=1"], "no option 'previous'"),
        (["--must-link", "a"], "two nodes"),
        (["--years", "then"], "2000-2009"),
        (["-o", "-", "--json"], "choose one"),
    ],
)
def test_bad_flags_are_refused_before_the_work(arguments, message):
    errors = detect(*arguments, code=2).stderr
    assert message in errors
    assert "Reading" not in errors


def test_a_failed_run_leaves_the_output_whole():
    Path("out.csv").write_text("old")
    detect("-o", "out.csv", "-k", "99", code=2)
    assert Path("out.csv").read_text() == "old"


def test_names_cannot_drive_the_terminal():
    save_edges([("a\x1b[2J", "b", "[bold]\x1b]0;title\x07")])
    outcome = detect()
    assert "[bold]\\x1b]0;title\\x07" in outcome.stdout
    assert "\x1b" not in outcome.output


def test_a_folder_is_not_a_file():
    assert "cannot read ." in detect(file=".", code=2).stderr
