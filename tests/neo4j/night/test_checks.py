import pytest

import graphcomm as gcm
from graphcomm.neo4j.night.checks import check_edges
from graphcomm.neo4j.night.drift import sample_edges
from graphcomm.neo4j.night.handover import Handover
from graphcomm.synthetic import planted_views


def test_a_night_without_most_edges_is_refused():
    table = planted_views(500).edges
    before = gcm.from_edges(table)
    last = Handover(edges=before.n_edges, edge_sample=sample_edges(before))
    check_edges(gcm.from_edges(table[100:]), last, 0.5)
    with pytest.raises(gcm.RefusedError, match="edges are gone"):
        check_edges(gcm.from_edges(table[::3]), last, 0.5)
