"""GraphML, GEXF, Pajek, multinet and .edges."""

import networkx as nx
import pytest

import graphcomm as gcm
from graphcomm.files.networks import markup
from tests.files.graphs import edges


@pytest.mark.parametrize(("suffix", "write"), [("graphml", nx.write_graphml), ("gexf", nx.write_gexf)])
def test_what_networkx_writes(tmp_path, suffix, write):
    network = nx.MultiDiGraph()
    network.add_node("alone", name="On its own")
    network.add_edge("007", "7", layer="calls", weight=2.0)
    network.add_edge("7", "007", layer="calls", weight=3.0, cost=4.0)
    network.add_edge("7", "a&b")
    write(network, path := tmp_path / f"g.{suffix}")
    graph = gcm.read(path)
    assert edges(graph) == {("calls", "007", "7"): 5, ("all", "7", "a&b"): 1}
    assert (graph.nodes, graph.names) == (["007", "7", "a&b", "alone"], {"alone": "On its own"})
    assert edges(gcm.read(path, view="", weight="cost"))["all", "007", "7"] == 5
    assert edges(gcm.read(path.rename(tmp_path / "g.xml"))) == edges(graph)
    with pytest.raises(gcm.InputError, match="'price' is not there"):
        gcm.read(tmp_path / "g.xml", weight="price")


def test_graphml_defaults_nesting_and_apoc_types(saved):
    text = """<graphml><key id="w" for="edge" attr.name="Weight"><default>2</default></key><graph>
        <node id="a"><data key="name">Outer</data><graph><node id="b"/><node id="c"/>
        <edge source="b" target="c" label="KNOWS"/></graph></node>
        <edge source="a" target="d" label="OWNS"><data key="w">0.5</data></edge></graph></graphml>"""
    graph = gcm.read(saved("g.graphml", text))
    assert edges(graph) == {("KNOWS", "b", "c"): 2, ("OWNS", "a", "d"): 0.5}
    assert graph.names == {"a": "Outer"}


PAJEK = """% a comment
*Network Office
*Vertices 4
1 "Ann A" 0.1 0.2
2 b
3 "c"
4 "alone"
*Arcs :1 "asks"
1 2 2.5 c Red
2 1 c Blue
2: 1 3
*Edgeslist :2 "likes"
2 1 3
*Matrix :3 "pays"
0 0 4 0
0 0 0 0
0 0 0 0
0 0 0 0
*Edges :4 "hates"
*Partition Floor
*Vertices 4
1
1
2
2
"""


def test_pajek(saved):
    graph = gcm.read(saved("g.paj", PAJEK))
    assert graph.nodes == ["Ann A", "alone", "b", "c"]
    assert list(graph.views) == ["asks", "hates", "likes", "pays"]
    assert edges(graph) == {
        ("asks", "Ann A", "b"): 3.5,
        **{("likes", *pair): 1 for pair in [("Ann A", "b"), ("Ann A", "c"), ("b", "c")]},
        ("pays", "Ann A", "c"): 4,
    }
    assert edges(gcm.read(saved("g.paj", PAJEK), view="", weight=""))["all", "Ann A", "b"] == 3


def test_pajek_vertices_with_one_label_stay_apart(saved):
    graph = gcm.read(saved("g.net", '*vertices 3\n1 "Bank"\n2 "Bank"\n*edges\n1 2\n'))
    assert (graph.nodes, graph.names) == (["1", "2", "3"], {"1": "Bank", "2": "Bank"})


def test_pajek_networks_and_two_modes(saved):
    text = "*Network one\n*Vertices 3 1\n*Matrix\n0 2\n*Network two\n*Vertices 2\n*Edges\n1 2\n"
    assert edges(gcm.read(saved("g.paj", text))) == {("one", "1", "3"): 2, ("two", "1", "2"): 1}


def test_multinet(saved):
    text = """-- a comment
#LAYERS\nwork,DIRECTED\nplay,UNDIRECTED\nrest,UNDIRECTED
#EDGE ATTRIBUTES\nwork,rank,numeric\nwork,weight,numeric\nplay,weight,numeric
#ACTORS\nalone,53
#EDGES\na, b, work, 7, 2\nb,c,play,3
"""
    graph = gcm.read(path := saved("g.mpx", text))
    assert edges(graph) == {("work", "a", "b"): 2, ("play", "b", "c"): 3}
    assert (graph.nodes, list(graph.views)) == (["a", "alone", "b", "c"], ["play", "rest", "work"])
    assert edges(gcm.read(path, weight="rank")) == {("work", "a", "b"): 7, ("play", "b", "c"): 1}


def test_multinet_edges_between_layers_are_counted(saved):
    graph = gcm.read(saved("g.mpx", "#TYPE multilayer\n#EDGES\na,x,b,x\na,x,c,y\n"))
    assert (edges(graph), graph.nodes) == ({("x", "a", "b"): 1}, ["a", "b", "c"])
    assert "1 edges between layers" in graph.notes[0]


def test_layer_node_node_with_and_without_names(saved):
    path = saved("city_multiplex.edges", "1 1 2 2\n2 2 3 1\n")
    assert edges(gcm.read(path)) == {("1", "1", "2"): 2, ("2", "2", "3"): 1}
    saved("city_layers.txt", "layerID layerLabel\n1 Night bus\n2 Tram\n3 Ferry\n")
    saved("city_nodes.txt", "nodeID nodeLabel nodeLat nodeLong\n1 Old Town 1.5 2.5\n4 Pier 0 0\n")
    graph = gcm.read(path)
    assert edges(graph) == {("Night bus", "1", "2"): 2, ("Tram", "2", "3"): 1}
    assert (len(graph.nodes), len(graph.views), graph.names) == (4, 3, {"1": "Old Town", "4": "Pier"})
    assert edges(gcm.read(saved("g.edges", "x a b\nx b c\n"))) == {("x", "a", "b"): 1, ("x", "b", "c"): 1}


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


def test_elements_that_are_not_read_do_not_pile_up(saved, monkeypatch):
    monkeypatch.setattr(markup, "MAX_HELD", 1 << 22)
    edge, unknown = '<edge source="a" target="b"/>', "<x/>" * 500
    assert gcm.read(saved("g.graphml", f"<graphml>{(unknown + edge) * 200}</graphml>")).n_edges == 1
    for body in (
        unknown * 200,
        f"<graph>{edge}{unknown}</graph>" * 200,
        f"<node id='a'>{unknown * 200}</node>",
    ):
        with pytest.raises(gcm.InputError, match="no node, edge or record"):
            gcm.read(saved("g.graphml", f"<graphml>{body}</graphml>"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.graphml", "<gexf/>", "starts with <gexf>"),
        ("g.graphml", "<graphml>\n<graph>", "not well-formed"),
        ("g.graphml", '<graphml>\n<edge source="a"/></graphml>', "line 2: there is no target"),
        ("g.graphml", "<graphml><hyperedge/></graphml>", "hyperedges"),
        ("g.graphml", f'<!DOCTYPE g [<!ENTITY e0 "ha">{LAUGHS}]><graphml>&e9;</graphml>', "amplification"),
        ("g.graphml", '<!DOCTYPE g [<!ENTITY e SYSTEM "g.graphml">]><graphml>&e;</graphml>', "external"),
        ("g.gexf", '<gexf>\n<edge source="a" target="b" weight="-1"/></gexf>', r"line 2 \('a' - 'b'"),
        ("g.net", "*Vertices 2\n*Edges\n1 3\n", "line 3: there is no vertex 3"),
        ("g.net", "*Vertices 2\n*Edges\n1\n", "line 3: a link needs two"),
        ("g.net", "*Vertices 999999999999\n", "the limit"),
        ("g.net", "a b\n", r"no \*Vertices"),
        ("g.mpx", "#EDGES\na,b\n", "line 2: an edge is written"),
        ("g.net", "*Vertices 2\n*Matrix\n0 1\n", "needs 2 rows of 2"),
        ("g.net", "*Vertices 2\n*Matrix\n0\n1 1 0\n", "line 4: the matrix needs"),
        ("g.net", "*Vertices 1\n1 a\n2 b\n", "one vertex more"),
        ("g.net", "1 1 1 2 1\n", "without a heading"),
        ("g.paj", "*Network n\n*Vertices 9999999\n" * 30, "declares 299,999,970 nodes"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n99999999 99999999 0\n", "the limit"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 3 999999999\n", "more than it holds"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n", "not a Matrix Market"),
        ("out.g", "% sym dynamic\n1 2 +1 5\n1 2 -1 6\n", "removals"),
        ("g.gml", "graph [ node [ id 1 ]\nedge [ source 1 ] ]", "line 2: there is no target"),
        ("g.gml", "graph [ node [ id 1 ]", "ends before"),
        ("g.gml", "graph [ ] graph [ ]", "second graph"),
        ("g.json", '{"nodes": [],\n"links": [}', "line 2: this is not valid JSON"),
        ("g.json", '{"nodes": [{"node": "a", "community": 0}]}', "has no edges"),
        pytest.param("g.json", "[" * 500_000, "nests too deeply", id="deep"),
        ("g.sif", "a b\n", "line 1: a line is one node"),
        ("g.xlsx", "a,b", "not a workbook"),
        ("g.parquet", "a,b", "not a Parquet"),
        ("g.docx", "a,b", "--format"),
    ],
)
def test_bad_files(saved, name, text, message):
    with pytest.raises(gcm.InputError, match=message):
        gcm.read(saved(name, text))
