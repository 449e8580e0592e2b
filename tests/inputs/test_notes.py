"""Whatever is left out or altered is a warning, in Python and on the command line."""

import json
import subprocess
import sys

import networkx as nx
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
