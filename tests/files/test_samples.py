"""Real files, against counts taken from their text by other means."""

import html
import re

import networkx as nx
import pytest

import graphcomm as gcm
from graphcomm.files import read_rows
from tests.files.graphs import edges


@pytest.mark.parametrize(
    ("name", "n_nodes", "n_views", "a_row"),
    [
        ("CS-Aarhus_multiplex.edges", 61, 5, r"^\d"),
        ("london_transport_multiplex.edges", 369, 3, r"^\d"),
        ("HighTech.paj", 21, 3, r"^ *\d+ +\d+ \d+$"),
        ("LondonTube.net", 352, 14, r"^(\d+: )?\d+ +\d+"),
        ("PADGB.GraphML", 16, 1, "<edge "),
        ("PADGM.GraphML", 16, 1, "<edge "),
        ("epl-2013-2014.graphml", 33, 4, "<edge "),
        ("edge_data.gexf", 4, 1, "<edge "),
        ("v1_3.gexf", 2, 1, "<edge "),
        ("apoc_export_movies.csv", 8, 3, "^,"),
        ("aucs.mpx", 61, 5, r"^U\d+,U\d+,"),
        ("florentine.mpx", 15, 2, ",(marriage|business)$"),
        ("monastery.mpx", 18, 10, r"^\w+_\d+,\w+_\d+,"),
        ("tailorshop.mpx", 39, 4, ",KAPF"),
    ],
)
def test_counts(shared_data, name, n_nodes, n_views, a_row):
    path = shared_data / "formats" / name
    graph = gcm.read(path)
    assert (len(graph.nodes), len(graph.views)) == (n_nodes, n_views)
    assert len(read_rows(path).table) == len(re.findall(a_row, path.read_text(), re.MULTILINE))


def test_graphml_agrees_with_networkx(shared_data):
    path = shared_data / "formats" / "epl-2013-2014.graphml"
    expected = {(kind, *sorted(ends)) for *ends, kind in nx.read_graphml(path).edges(data="labelE")}
    assert edges(gcm.read(path)).keys() == expected


@pytest.mark.parametrize("name", ["allTagsData.xml", "dblp_excerpt.xml"])
def test_dblp(shared_data, name):
    path = shared_data / "formats" / "dblp" / name
    text = re.sub(r"<www .*?</www>", "", path.read_text(), flags=re.DOTALL)
    authors = {html.unescape(author) for author in re.findall(r"<author[^>]*>(.*?)</author>", text)}
    assert set(gcm.read(path).nodes) == authors


def test_the_dblp_fragment_has_no_root(shared_data):
    with pytest.raises(gcm.InputError, match="root element"):
        gcm.read(shared_data / "formats" / "dblp" / "dblp_records_fragment.xml")
