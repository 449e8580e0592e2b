"""Further memberships."""

import itertools
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphcomm as gcm
from graphcomm.files.results.previous import read_output, read_table
from graphcomm.synthetic import planted_overlap


def cliques(view="all"):
    """Four cliques of ten."""
    return [(a, b, view) for a, b in itertools.combinations(range(40), 2) if a // 10 == b // 10]


@pytest.fixture(scope="module")
def bridged():
    """Node 0 is also in the second clique."""
    return gcm.detect(gcm.from_edges(cliques() + [(0, n, "all") for n in range(10, 17)], nodes=["alone"]))


@pytest.mark.parametrize(("share", "mixing", "least"), [(0.1, 0.2, 0.93), (0.5, 0.3, 0.85)])
def test_planted_overlap_is_found(share, mixing, least):
    planted = planted_overlap(3000, share, [mixing] * 3, seed=20)
    result = gcm.detect(planted.graph)
    assert gcm.compare(result, planted.cover)["onmi"] > least
    # Most of what is missed lies in the nodes' own communities.
    assert gcm.compare(replace(result, labels=planted.labels), planted.cover)["onmi"] > 0.95


@pytest.mark.parametrize(("mixing", "degree"), [(0.2, 5), (0.5, 5), (0.3, 30), (1.0, 5)])
def test_a_graph_without_overlap_has_hardly_any(mixing, degree):
    result = gcm.detect(planted_overlap(1500, 0, [mixing] * 3, degree=degree, seed=21).graph)
    assert result.memberships["node"].duplicated().sum() < 15


def test_memberships_list_the_own_community_and_then_the_further_one(bridged):
    table, own, other = bridged.memberships, bridged.labels[0], bridged.labels[10]
    assert table["node"].tolist() == [0, *range(40), "alone"]
    assert table["community"].tolist() == [own, other, *bridged.labels[1:]]
    assert table["share"].tolist() == pytest.approx([9 / 16, 7 / 16] + [1] * 40, abs=0.03)
    assert {0, *range(10, 20)} in bridged.communities(overlap=True)
    assert bridged.explain(0)["membership"].to_dict() == dict(zip([own, other], table["share"], strict=False))


def test_a_view_is_evidence():
    """The same few ties are chance when spread over the views, and a membership when they are all of one."""
    edges = planted_overlap(1500, 0.1, [0.3] * 3, degree=12, seed=22).edges
    labels = gcm.detect(gcm.from_edges(edges)).labels
    guests = np.flatnonzero(labels > 2)[:30]
    edges = edges[(edges["view"] != "v2") | ~(edges["source"].isin(guests) | edges["target"].isin(guests))]
    hosts = np.random.default_rng(0).choice(np.flatnonzero(labels == 0), 5 * len(guests))

    def joined(views):
        visits = pd.DataFrame({"source": guests.repeat(5), "target": hosts, "view": views})
        result = gcm.detect(gcm.from_edges(pd.concat([edges, visits])))
        return len(set(guests) & result.communities(overlap=True)[0])

    assert joined("v2") > joined(["v0", "v1"] * 75) + 10


def test_large_groups_count():
    rows = [(node, (node // 30, copy)) for node in range(120) for copy in range(6)]
    rows += [(0, (1, copy)) for copy in range(5)]
    table = gcm.detect(gcm.from_affiliations(rows)).memberships
    assert table.loc[table["node"].duplicated(), "node"].tolist() == [0]


def test_memberships_have_the_lasting_ids_and_are_saved(bridged, tmp_path):
    result = gcm.detect(bridged.graph, previous={n: 100 + n // 10 for n in range(40)}, min_size=2)
    assert result.memberships["community"].tolist()[:3] == [100, 101, 100]
    assert "alone" not in result.memberships["node"].tolist()
    result.save(tmp_path / "result.npz")
    assert gcm.load(tmp_path / "result.npz").memberships.equals(result.memberships)


def test_compare_scores_covers(bridged):
    cover = bridged.communities(overlap=True)
    assert (
        gcm.compare(bridged, cover) == gcm.compare(bridged.memberships, cover) == {"onmi": pytest.approx(1)}
    )
    assert 0.8 < gcm.compare(bridged.communities(), cover)["onmi"] < 1
    # NetworKit's OverlappingNMIDistance gives the same.
    found = gcm.compare([{0, 1, 2, 3}, {3, 4, 5, 6, 7}], [{0, 1, 2}, {2, 3, 4}, {5, 6, 7}])
    assert found["onmi"] == pytest.approx(0.32158057)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "json", "graphml", "gexf"])
def test_further_communities_reach_the_files(bridged, tmp_path, suffix):
    gcm.write(bridged, path := tmp_path / f"out.{suffix}", write_overlap=True)
    found, other = read_table(path, "community")[0]["community_also"], int(bridged.labels[10])
    assert found[0] == ([other] if suffix in ("parquet", "json") else str(other))
    assert not any(found[1:])
    assert read_output(path).replaceable
    assert bridged.to_frame(write_overlap=True)["community_also"].tolist() == [[other]] + [[]] * 40


def test_further_communities_reach_networkx(bridged):
    G = nx.empty_graph(bridged.nodes)
    gcm.to_networkx(bridged, G, write_overlap=True)
    assert nx.get_node_attributes(G, "community_also") == {0: [bridged.labels[10]]}
    gcm.to_networkx(bridged, G)
    assert not nx.get_node_attributes(G, "community_also")
