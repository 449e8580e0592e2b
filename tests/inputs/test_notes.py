"""Whatever is left out or altered is a warning, in Python and on the command line."""

import json
import subprocess
import sys
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import graphcomm as gcm

ROWS = [("a", "b", "x"), ("b", "c", "x"), ("c", "a", None)]
NOTE = "1 rows have no 'view' and were left out"


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text("source,target,view\na,b,x\nb,c,x\nc,a,\n")
    return path


def test_each_note_is_one_warning_at_the_line_of_the_call(table):
    G = nx.Graph([(source, target, {"view": view}) for source, target, view in ROWS])
    for build, given in [(gcm.from_edges, ROWS), (gcm.from_networkx, G), (gcm.read, table)]:
        with pytest.warns(gcm.GraphcommWarning) as caught:
            graph = build(given)
        assert [str(warning.message) for warning in caught] == list(graph.notes)
        assert [warning.filename for warning in caught] == [__file__]


def test_a_quiet_command_warns_once_and_says_so_in_its_json(table):
    command = [sys.executable, "-m", "graphcomm", "detect", table, "--quiet", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    (line,) = done.stderr.splitlines()
    assert line.endswith(f"WARNING {NOTE}")
    outcome = json.loads(done.stdout)
    assert (outcome["notes"], outcome["edges"], outcome["has_structure"]) == ([NOTE], 2, False)
    assert outcome["resolution"] > 0


def notes_of(build, *arguments, **options):
    with pytest.warns(gcm.GraphcommWarning) as caught:
        graph = build(*arguments, **options)
    assert tuple(str(warning.message) for warning in caught) == graph.notes
    return graph, " | ".join(graph.notes)


@pytest.mark.parametrize("form", [dict, pd.DataFrame, pa.table, partial(pd.DataFrame, dtype="category")])
def test_accounts_without_an_email_are_not_linked(form):
    table = form({"node": list("abcdef"), "email": ["", "x@", "", None, "x@", ""]})
    graph, notes = notes_of(gcm.from_affiliations, table, group="email")
    assert notes == "4 rows have no 'email' and were left out"
    assert graph.nodes == list("abcdef")
    assert graph.views["email"].nodes.tolist() == [1, 4]


def test_gaps_in_every_column_of_memberships_at_once():
    rows = [("a", 1, "x", 2), ("b", 1, "x", ""), ("c", "", "x", 0), ("d", 1, "", 1), ("e", None, "y", 1)]
    graph, notes = notes_of(gcm.from_affiliations, rows)
    assert notes == (
        "1 rows have no 'view' and were left out | 1 rows have no weight, and weigh 1 | "
        "2 rows have no 'group' and were left out"
    )
    assert graph.views["x"].groups.toarray().tolist() == [[2, 1]]
    assert graph.views["y"].n_edges == 0


def test_empty_text_is_no_view_no_weight_and_no_name():
    rows = [(0, 1, "x", 3), (1, 2, "x", ""), (2, 3, "x", 0), (3, 0, "", 1), (0, 2, "unweighted", None)]
    G = nx.Graph([(source, target, {"view": view, "weight": w}) for source, target, view, w in rows])
    nx.set_node_attributes(G, {0: "", 1: "Ada"}, "name")
    for build, given, kind in [(gcm.from_edges, rows, "rows"), (gcm.from_networkx, G, "edges")]:
        graph, notes = notes_of(build, given)
        assert notes == (
            f"1 {kind} have no 'view' and were left out | 1 {kind} have no weight, and weigh 1 | "
            f"1 {kind} have weight 0 and were left out"
        )
        assert list(graph.views) == ["unweighted", "x"]
        assert graph.views["x"].strength.tolist() == [3, 4, 1]
    assert graph.names == {1: "Ada"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gcm.from_edges([("a", ""), ("b", "")]), "'target' has no value in 2 rows"),
        (lambda: gcm.from_affiliations([("", 1), ("b", 1)]), "'node' has no value in 1 rows"),
        (lambda: gcm.from_adjacency(np.eye(2), nodes=["a", ""]), "gap"),
        (lambda: gcm.from_networkx(nx.Graph([("a", ""), ("b", "")])), "the node '', which is a missing"),
        (lambda: gcm.modularity(gcm.from_edges([(0, 1)]), ["", ""]), "labels are missing"),
    ],
)
def test_empty_text_is_no_id(call, message):
    with pytest.raises(gcm.InputError, match=message):
        call()


def test_empty_text_is_no_class_and_no_vote():
    assert gcm.compare({0: 0, 1: 0, 2: 1, 3: 2}, {0: "x", 1: "x", 2: "", 3: ""})["ari"] == 1
    assert gcm.combine_partitions([["x", "x", "", ""]]).labels.tolist() == [0, 0, -1, -1]


@pytest.mark.parametrize("gap", [None, "", pd.NA])
def test_an_empty_cell_of_a_matrix_is_no_edge(gap):
    cells = np.array([[gap, 2, gap], [2, gap, gap], [gap, gap, gap]], object)
    assert gcm.from_adjacency(cells).views["all"].strength.tolist() == [2, 2]


def test_what_happens_to_matrices_is_noted():
    assert "not symmetric" in notes_of(gcm.from_adjacency, [[0, 1], [2, 0]])[1]
    assert "1 rows have nothing" in notes_of(gcm.from_features, [[1, 2], [0, 0], [2, 3]], metric="cosine")[1]
