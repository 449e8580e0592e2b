import csv
import gzip
import json
from itertools import combinations

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import graphcomm as gcm
from graphcomm.files.results import writing
from graphcomm.files.results.outputs import defused, undefused
from graphcomm.files.results.previous import read_output
from tests.files.graphs import edges

AWKWARD = ["=SUM(A1)", "'=SUM(A1)", "@home", "-5", "007", "NA", 'say "hi", <b>&', "two\nlines", "社区"]
FORMATS = ["csv", "tsv", "csv.gz", "parquet", "json", "graphml", "gexf"]


@pytest.fixture(scope="module")
def result():
    rows = [(a, b, "x <&>", 0.1) for a, b in combinations(AWKWARD[:5], 2)]
    rows += [(a, b, "y", 2.0) for a, b in combinations(AWKWARD[5:], 2)]
    graph = gcm.from_edges([*rows, ("007", "007", "y", 1.0)], nodes=["alone"])
    return gcm.detect(gcm.MultiViewGraph(graph.nodes, graph.views, {"007": "=Bond"}), method="leiden")


@pytest.mark.parametrize("suffix", FORMATS)
def test_ids_come_back_from_every_format(result, tmp_path, suffix):
    gcm.write(result, path := tmp_path / f"out.{suffix}")
    output = read_output(path)
    earlier = output.lined_up(result.nodes)
    assert earlier.ids.tolist() == result.labels.tolist()
    assert earlier.views["y"].labels.tolist() == result.view_labels.parts["y"].labels.tolist()
    assert output.replaceable
    assert earlier.next_id == (result.next_id if suffix in ("parquet", "json") else 0)


def test_tables_hold_the_frame(result, tmp_path):
    gcm.write(result, tmp_path / "out.parquet")
    gcm.write(result, tmp_path / "out.json")
    document = json.loads((tmp_path / "out.json").read_text())
    for table in (pd.read_parquet(tmp_path / "out.parquet"), pd.DataFrame(document["nodes"])):
        assert table.pop("name").dropna().tolist() == ["=Bond"]
        pd.testing.assert_frame_equal(table, result.to_frame(), check_dtype=False)
    assert document["modularity"] == result.modularity


def test_formulas_stay_text(result, tmp_path):
    gcm.write(result, tmp_path / "out.csv.gz", write_views=["y"])
    with gzip.open(tmp_path / "out.csv.gz", "rt", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert header == ["node", "community", "confidence", "modularity", "name", "community_in_y"]
    assert {"'=SUM(A1)", "''=SUM(A1)", "'@home", "-5", "007", "'=Bond"} <= {c for row in rows for c in row}


@given(st.text("='+-@ \t1.a", max_size=6))
def test_defusing_is_safe_and_reversible(text):
    assert undefused(defused(text)) == text
    assert not defused(text).lstrip().startswith(("=", "+", "@"))


@pytest.mark.parametrize(("suffix", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_graphs_open_in_networkx_and_here(result, tmp_path, suffix, read):
    gcm.write(result, path := tmp_path / f"out.{suffix}")
    network = read(path)
    assert dict(network.nodes(data="community")) == dict(zip(result.nodes, result.labels, strict=True))
    assert nx.community.modularity(network, result.communities()) == pytest.approx(result.modularity)
    assert "community_in_y" not in network.nodes["alone"]
    assert edges(gcm.read(path)) == edges(result.graph)


def test_gexf_keeps_parallel_edges_apart_by_kind(tmp_path):
    graph = gcm.from_edges([("a", "b", "calls"), ("a", "b", "mail")])
    gcm.write(gcm.detect(graph, method="leiden"), path := tmp_path / "out.gexf")
    root = etree.parse(path).getroot()
    assert (root.tag, root.get("version")) == ("{http://gexf.net/1.3}gexf", "1.3")
    assert [edge.get("kind") for edge in root.iter("{*}edge")] == ["calls", "mail"]


def test_small_groups_become_pairs_and_large_ones_a_node(tmp_path):
    rows = [(n, "large") for n in range(500)] + [(n, "small") for n in range(3)]
    gcm.write(gcm.detect(gcm.from_affiliations(rows), method="leiden"), path := tmp_path / "out.graphml")
    network = nx.read_graphml(path)
    assert (len(network), network.number_of_edges(), network["0"]["1"]["weight"]) == (501, 503, 0.5)


def test_only_json_tells_ids_of_different_types_apart(tmp_path):
    result = gcm.detect(gcm.from_edges([(1, "1"), ((1, 2), 2**70)]), method="leiden")
    gcm.write(result, tmp_path / "out.json")
    records = json.loads((tmp_path / "out.json").read_text())["nodes"]
    assert [record["node"] for record in records] == [1, 2**70, "1", [1, 2]]
    with pytest.raises(gcm.InputError, match="same id as text"):
        gcm.write(result, tmp_path / "out.csv")


def test_a_failure_leaves_the_old_file_whole(result, tmp_path, monkeypatch):
    def fail(output, stream):
        stream.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setitem(writing.WRITERS, "csv", fail)
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        gcm.write(result, path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_the_file_that_was_read_is_not_overwritten(saved):
    path = saved("edges.csv", "source,target\na,b\n")
    with pytest.raises(gcm.InputError, match="overwrite the input"):
        gcm.write(gcm.detect(gcm.read(path).select("all"), method="leiden"), path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.csv", "id,cluster\na,1\n", "needs the columns node and community"),
        ("p.csv", "node,community\na,red\n", "'red'.*not a 64-bit integer"),
        ("p.csv", "node,community\na,1\na,2\n", "twice"),
        ("p.json", "[1]", "not an output"),
        ("p.json", '{"format_version": 2, "nodes": []}', "newer graphcomm"),
    ],
)
def test_bad_earlier_outputs(saved, name, text, message):
    with pytest.raises(gcm.InputError, match=message):
        read_output(saved(name, text))


@pytest.mark.parametrize("method", ["leiden", "comlsc"])
@pytest.mark.parametrize("suffix", FORMATS)
def test_a_retired_id_is_not_given_out_again(tmp_path, suffix, method):
    path = tmp_path / f"out.{suffix}"
    for cliques in (["abcd", "xyz"], ["abcd"], ["abcd"], ["abcd", "pqr"]):
        graph = gcm.from_edges([pair for clique in cliques for pair in combinations(clique, 2)])
        previous = read_output(path).lined_up(graph.nodes) if path.exists() else None
        gcm.write(result := gcm.detect(graph, method=method, previous=previous), path)
        assert read_output(path).replaceable
    assert result.labels.tolist() == result.view_labels["all"].tolist() == [0, 0, 0, 0, 2, 2, 2]
