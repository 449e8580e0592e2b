import numpy as np

import graphcomm as gcm
from graphcomm.engine.count import to_count
from graphcomm.synthetic import planted_views
from tests.reference import plain_network


def test_merging_at_a_low_resolution_does_not_leave_the_count_to_a_crumb():
    planted = planted_views(600, [0.1], degree=12, sizes=(200, 200))
    triangle = gcm.from_edges({"source": [0, 600, 601, 602], "target": [600, 601, 602, 600]})
    network = plain_network(gcm.combine(planted.graph, triangle))
    labels = to_count(network, np.append(planted.labels, [3, 3, 3]), 3, resolution=0.05)
    assert gcm.compare(labels[:600], planted.labels)["ari"] > 0.95
