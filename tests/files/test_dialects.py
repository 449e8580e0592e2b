"""The ways in which other tools write the same small graph."""

import json

import pytest

import graphcomm as gcm
from graphcomm.files import read_rows
from tests.files.graphs import edges

PLAIN = {("all", "a", "b"): 1, ("all", "b", "c"): 1}
VIEWS = {("x", "a", "b"): 1, ("y", "b", "c"): 1}
WEIGHTS = {("all", "a", "b"): 2, ("all", "b", "c"): 1}
LINKS = [{"source": "a", "target": "b"}, {"source": "b", "target": "c"}]
PLACES = [{"source": 0, "target": 1, "value": 2}, {"source": 1, "target": 2}]
APOC = [
    {"id": str(n), "type": "relationship", "label": view, "start": {"id": a}, "end": {"id": b}}
    for n, (view, a, b) in enumerate(VIEWS)
]
PAJEK = "*Vertices 3\n1 a\n2 b\n3 c\n"


def graphml(attribute, *values):
    data = (f'<data key="k">{value}</data>' for value in values)
    return (
        f'<graphml><key id="k" attr.name="{attribute}"/><edge source="a" target="b">{next(data)}</edge>'
        f'<edge source="b" target="c">{next(data)}</edge></graphml>'
    )


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        *[
            ("t.csv", f"{header}\na,b\nb,c\n", PLAIN)
            for header in (
                "V1,V2",
                "from_uid,to_uid",
                "user_to,user_from",
                "startStationId,endStationId",
                "id(n),id(m)",
                "Vertex 1,Vertex 2",
                "character1,character2",
            )
        ],
        *[
            ("t.csv", f"{header}\na,x,b\nb,y,c\n", VIEWS)
            for header in (
                "subject,predicate,object",
                "p.id,TYPE(r),q.id",
                "V1,V2,V3",
                "source,interaction,target",
            )
        ],
        ("t.csv", '"","V1","V2","V3"\n"1","a","b",2\n"2","b","c",1\n', WEIGHTS),
        (
            "t.csv",
            "from_date,to_date,from_uid,to_uid\n2020-01-01,2020-01-02,a,b\n2020-01-02,2020-01-03,b,c\n",
            PLAIN,
        ),
        ("t.csv", "source,target,type,interaction\na,b,x,p\nb,c,y,q\n", VIEWS),
        ("t.csv", "source,target,interaction\na,b,0.5\nb,c,0.7\n", PLAIN),
        ("t.csv", "source,target,weight\na,b,2\nb,c,1\nTotal,2 edges,3\n", WEIGHTS),
        ("t.csv", "source,target\na,b\nb,c\nTotal,2\n", PLAIN),
        ("t.csv", "source,target\na,b\nTotal,b\n", {("all", "a", "b"): 1, ("all", "Total", "b"): 1}),
        ("t.txt", "#a #b\n#b c\n", {("all", "#a", "#b"): 1, ("all", "#b", "c"): 1}),
        ("t.txt", "a b\n# comment\nb c\n", PLAIN),
        ("t.csv", "source,target\n#,a\n", {("all", "#", "a"): 1}),
        ("t.adjlist", "#make.py --now\n# GMT noon\n# \na b\nb c\nc\n", PLAIN),
        ("t.csv", ",A,B,C\na,0e+00,1,0\nb,1,0,1\nc,0,1,0\n", PLAIN),
        ("t.txt", "#nodes 2\n1 2\n", {("all", "1", "2"): 1}),
        (
            "t.txt",
            "a b\nfrom to\nb to\n",
            {("all", "a", "b"): 1, ("all", "from", "to"): 1, ("all", "b", "to"): 1},
        ),
        *[
            (
                "t.csv",
                f"{a},{b}\n{b},{c}\n{c},{a}\n",
                {("all", *pair): 1 for pair in [(a, b), (b, c), (a, c)]},
            )
            for a, b, c in (("1.0", "2.0", "3.0"), ("a.org", "b.org", "c.org"))
        ],
        ("t.csv", "h1.org,h2.org\nh2.org,c\n", {("all", "h1.org", "h2.org"): 1, ("all", "c", "h2.org"): 1}),
        ("t.csv", "Id,Labels,name,Start,End,Type\na,:P,,,,\n,,,a,b,x\n,,,b,c,y\n", VIEWS),
        ("t.csv", "score1,score2,team1,team2\n1,2,a,b\n0,1,b,c\n", PLAIN),
        ("t.csv", "a.age,b.age,a.name,b.name\n1,2,a,b\n2,1,b,c\n", PLAIN),
        ("t.mtx", "3 3 2\n2 1\n3 2\n", {("all", "1", "2"): 1, ("all", "2", "3"): 1}),
        (
            "t.edges",
            "".join(f"{1 + n % 2},{2 + n % 2},{20 * n}\n" for n in range(8)),
            {("all", "1", "2"): 4, ("all", "2", "3"): 4},
        ),
        ("t.txt", "x a b\ny b c\n", VIEWS),
        ("t.txt", "a: b\nb: a c\nc: b\n", PLAIN),
        ("t.txt", '"a" "b" "c"\n"a" NA 2 0\n"b" 2 NA 1\n"c" 0 1 NA\n', WEIGHTS),
        ("t.csv", "Name,c,b,a,Total\na,,1,,1\nb,1,,,1\nc,,,,0\nTotal,1,1,0,2\n", PLAIN),
        ("t.csv", ",A.B,X7\nA B,0,1\n7,1,0\n", {("all", "7", "A B"): 1}),
        ("t.graphml", graphml("Edge Label", "x", "y"), VIEWS),
        ("t.graphml", graphml("Edge Label", "x", ""), PLAIN),
        ("t.graphml", graphml("Type", "Directed", "Undirected"), PLAIN),
        ("t.edgelist", "a b {'type': 'p', 'layer': 'x', 'view': 'x'}\nb c {'view': 'y'}\n", VIEWS),
        (
            "t.edgelist",
            "a b {'interaction': 'p'}\nb c {'layer': 'y'}\n",
            {("all", "a", "b"): 1, ("y", "b", "c"): 1},
        ),
        ("t.paj", PAJEK + "*Arcs\n1 2\n*Partition p\n*Vertices 3\n1\n1\n2\n*Arcs\n2 3\n", PLAIN),
        ("t.net", PAJEK + "*Matrix\n0 2\n0\n0 0 1\n0 0 0\n", WEIGHTS),
        ("t.txt", "# Infomap\n*Vertices\n0 a\n5 b\n9 c\n*Links\n0 5 2\n5 9\n", WEIGHTS),
        ("t.net", PAJEK + "*States\n7 1\n8 2\n9 2\n6 3\n*Links\n7 8\n9 6\n", PLAIN),
        ("t.net", PAJEK + "*Bipartite 3\n1 3\n", {("all", "a", "c"): 1}),
        ("t.net", "# a list of links\n0 1 2\n", {("all", "0", "1"): 2}),
        (
            "t.mtx",
            "%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n2 1 3\n",
            {("all", "1", "2"): 4},
        ),
        ("t.sif", "b pp a c\nd\n", {("pp", "a", "b"): 1, ("pp", "b", "c"): 1}),
        (
            "t.mpx",
            "#TYPE multilayer\n#EDGE ATTRIBUTES\nx,y,cost,numeric\nx,x,weight,numeric\n"
            "#EDGES\na,x,b,x,2\nb,x,c,x,NA\na,x,a,y,9\n",
            {("x", "a", "b"): 2, ("x", "b", "c"): 1},
        ),
        (
            "t.gml",
            'Creator "two\nlines"\ngraph\n[\n# note\n'
            'node [ id 0 label "&#97;" _pos "1, 2" graphics [ id 7 ] ] node [ id 1 label "b" ]\n'
            "edge [ source 0 target 1 ] edge [ source 0 target 1 ] ]",
            {("all", "a", "b"): 2},
        ),
        ("t.json", LINKS, PLAIN),
        ("t.json", {"nodes": [{"name": n, "group": 1} for n in "abc"], "links": PLACES}, WEIGHTS),
        (
            "t.json",
            {"graph": {"nodes": {"a": {}}, "edges": [{"from": "a", "to": "b"}, {"from": "b", "to": "c"}]}},
            PLAIN,
        ),
        (
            "t.json",
            {"nodes": [{"key": "a"}], "edges": [LINKS[0] | {"attributes": {"weight": 2}}, LINKS[1]]},
            WEIGHTS,
        ),
        ("t.json", {"elements": [{"data": {"id": "a"}}, *({"data": link} for link in LINKS)]}, PLAIN),
        ("t.json", {"nodes": [], "rels": APOC}, VIEWS),
        ("t.json", {"nodes": {}, "rels": {rel["id"]: rel for rel in APOC}}, VIEWS),
        ("t.json", [{"r": rel} for rel in APOC * 2], VIEWS),
        ("t.json", [{"n.name": a, "type(r)": view, "m.name": b} for view, a, b in VIEWS], VIEWS),
    ],
)
def test_the_edges(saved, name, content, expected):
    assert (
        edges(gcm.read(saved(name, content if isinstance(content, str) else json.dumps(content)))) == expected
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.edges", "1 2 1082040961\n"),
        ("t.txt", "1082040961 1 2\n1082040961 2 1\n"),
        ("out.t", "% asym positive\n1 2 1 1082040961\n"),
    ],
)
def test_a_time_keeps_its_role_and_is_no_weight(saved, name, text):
    row = read_rows(saved(name, text)).table.iloc[0]
    assert (row["source"], row["target"], row["time"], row.get("weight", 1)) == ("1", "2", "1082040961", 1)


def test_a_time_is_a_weight_or_a_view_on_request(saved):
    path = saved("t.txt", "1 2 1082040961\n")
    assert edges(gcm.read(path, weight=3)) == {("all", "1", "2"): 1082040961}
    assert edges(gcm.read(path, view=3)) == {("1082040961", "1", "2"): 1}
