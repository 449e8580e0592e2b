"""One rule for large groups, wherever groups are read."""

import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import graphcomm as gcm
from graphcomm.cli import application

# "c" is listed twice in "three", which still has three members.
TABLE = pd.DataFrame({"node": list("ababccabcd"), "group": ["two"] * 2 + ["three"] * 4 + ["four"] * 4})


@pytest.mark.parametrize(("limit", "memberships"), [(2, 2), (3, 5), (4, 9), (None, 9)])
def test_larger_groups_are_left_out_and_counted(tmp_path, limit, memberships):
    TABLE.to_csv(file := tmp_path / "groups.csv", index=False)
    for graph in (gcm.from_affiliations(TABLE, max_group_size=limit), gcm.read(file, max_group_size=limit)):
        assert (graph.nodes, graph.n_edges) == (list("abcd"), memberships)
        counted = f"with {9 - memberships} memberships; the largest, 'four', has 4"
        assert [counted in note for note in graph.notes] == [True] * (memberships < 9)


def test_a_value_that_thousands_share_is_pointed_out_unless_there_is_a_limit():
    table = {"node": range(3_000), "group": ["n/a"] * 2_998 + ["x"] * 2}
    with pytest.warns(gcm.GraphcommWarning, match="2,998 nodes share 'n/a'"):
        assert gcm.from_affiliations(table).n_edges == 3_000
    assert not gcm.from_affiliations(table, max_group_size=3_000).notes


@pytest.mark.parametrize("limit", [0, 1, True, 2.5, "3"])
def test_a_limit_that_is_no_size_is_refused(limit):
    with pytest.raises(gcm.InputError, match="max_group_size"):
        gcm.from_affiliations(TABLE, max_group_size=limit)


def test_the_flag_serves_memberships_and_not_edges(tmp_path):
    arguments = ["detect", str(file := tmp_path / "table.csv"), "--max-group-size", "3", "--json", "--quiet"]
    TABLE.to_csv(file, index=False)
    assert "1 groups of more than 3 members" in CliRunner().invoke(application(), arguments).stderr
    file.write_text("source,target\na,b\n")
    assert "these are edges" in json.loads(CliRunner().invoke(application(), arguments).stdout)["error"]
