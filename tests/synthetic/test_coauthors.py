import networkx as nx
import pytest

import graphcomm as gcm
from graphcomm.synthetic.coauthors import FIELDS, NOISE_VENUES, coauthors


def test_the_seed_decides_the_draw():
    assert coauthors(300, seed=1).authorship.equals(coauthors(300, seed=1).authorship)
    assert not coauthors(300, seed=1).authorship.equals(coauthors(300, seed=2).authorship)


def test_fields_follow_the_groups_and_noise_venues_do_not():
    drawn = coauthors(1000)
    G = drawn.networkx()
    groups = list(nx.utils.groups(drawn.groups).values())
    for venue in [*FIELDS, *NOISE_VENUES]:
        view = nx.MultiGraph((u, v, data) for u, v, data in G.edges(data=True) if data["venue"] == venue)
        view.add_nodes_from(G)
        modularity = nx.community.modularity(view, groups)
        assert modularity > 0.4 if venue in FIELDS else abs(modularity) < 0.05


def test_the_graph_and_the_networkx_graph_are_the_same_network():
    drawn = coauthors(300)
    labels = [drawn.groups[author] for author in drawn.graph.nodes]
    expected = nx.community.modularity(drawn.networkx(), nx.utils.groups(drawn.groups).values())
    assert gcm.modularity(drawn.graph, labels) == pytest.approx(expected)


def test_too_few_authors_are_refused():
    with pytest.raises(gcm.InputError, match="at least 120"):
        coauthors(5)
