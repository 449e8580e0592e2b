"""Tables that would pass for a plain list of edges, and mean something else."""

import networkx as nx
import numpy as np
import pytest

import graphcomm as gcm
from tests.files.graphs import edges


@pytest.mark.parametrize(
    "text",
    [
        "person,project,from,to\na,p,2020-01-01,2021-01-01\nb,p,2020-02-01,\n",
        "member,team,start,end\na,p,2020,2021\nb,p,2019,2021\n",
        "author1,author2,Start,End\na,b,1/2/2020,3/4/2021\n",
        "from,to,user,event\na,b,u,e\n",
    ],
)
def test_a_period_is_not_an_edge(saved, text):
    assert gcm.read(saved("t.csv", text)).nodes == ["a", "b"]


def test_ids_may_look_like_years(saved):
    assert gcm.read(saved("t.csv", "from,to\n2001,2002\n")).nodes == ["2001", "2002"]


@pytest.mark.parametrize("delimiter", " ,\t")
def test_what_networkx_writes(tmp_path, delimiter):
    G = nx.MultiGraph()
    G.add_edge("C#", "b", weight=np.float64(2.5), layer="x, y")
    G.add_edge("b", "c")
    nx.write_edgelist(G, path := tmp_path / "g.edgelist", delimiter=delimiter)
    assert edges(gcm.read(path)) == {("x, y", "C#", "b"): 2.5, ("all", "b", "c"): 1}


def test_what_psql_prints(saved):
    text = " source | target | edge_weight\n--------+--------+------\n a | b | 2\n(1 row)\n"
    assert edges(gcm.read(saved("t.txt", text))) == {("all", "a", "b"): 2}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "source,target\n1.23457E+15,5\n", "a spreadsheet has rounded"),
        ("t.csv", ",who,whom\n0,a,b\n1,c,d\n", "its columns are '', 'who', 'whom'"),
        ("t.txt", "a b {}\nauthor 1 author 2 {}\n", "line 2.*if ids hold spaces"),
        ("t.csv", ",a,b,c\n0,5,6,2\n1,6,7,3\n2,5,7,1\n", "its columns are"),
        ("t.txt", "Oslo Bern\nOslo San Remo\n", "If ids hold spaces"),
        ("t.txt", "Ann Lee Bo Day\nBo Day Cy Fox\n", "does not show which is which"),
        ("t.txt", "a b c\nb c a\na c b\n", "does not show which is which"),
        ("t.txt", "4 5\n1 2\n2 3\n1 3\n3 0\n0 1\n", "could count the nodes and edges"),
        ("t.csv", ",a,b,c\na,0,1,1\nb,1,0\nc,1,0,0\n", "line 3: a row of this matrix"),
        ("t.txt", "7.0 1.0 2.0\n7.0 2.0 3.0\n7.0 3.0 1.0\n", "For view, source, target"),
        (
            "t.txt",
            "".join(f"1 {a} {b}\n" for a in range(50, 90) for b in range(2, 9)),
            "For source, view, target",
        ),
        ("t.txt", "".join(f"{n} 1 {n + 500}\n" for n in range(400)), "For time, source, target"),
        ("t.csv", "a,b,Remarks\nb,c,checked\na,c,checked\n", "does not show which is which"),
        ("t.txt", "".join(f"{n + 99} {n % 50} {n % 3}\n" for n in range(400)), "For time, source, target"),
        ("t.xls", "", "save it as .xlsx"),
    ],
)
def test_the_message_names_the_cause(saved, name, text, message):
    with pytest.raises(gcm.InputError, match=message):
        gcm.read(saved(name, text))
