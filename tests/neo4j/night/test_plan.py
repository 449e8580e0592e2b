import numpy as np

from graphcomm.data.properties import PropertyNames, node_properties
from graphcomm.neo4j.night.plan import Plan
from graphcomm.neo4j.night.stored import Found, Stored
from tests.results import result_of


def test_a_plan_tells_moved_cleared_missing_and_stray_nodes_apart():
    result = result_of([0, 1, 1], ["same", "moves", "missing"])
    held = {"c": [0] * 4, "c_modularity": [0.25] * 4, "c_confidence": [0.75] * 4}
    found = Found.of(["outside", "moves", None, "same"], np.arange(4), held)
    stored, strays = Stored.lined_up(result.nodes, found), Found.of(["4:a:2"], np.array([2]), {"c": [0]})
    job = {"label": "Node", "key": "id", "names": PropertyNames("c"), "tolerance": 0.02}
    plan = Plan.of(node_properties(result, "c"), stored, strays, **job)
    assert [stored.keys[node] for node in (*plan.selected, *plan.outside)] == ["moves", "outside"]
    assert (plan.n_cleared, plan.share_changed(moved=1)) == (2, 3 / 4)
    assert [stored.keys[node] for node in plan.main.copy.holders] == ["same", "moves"]
    assert plan.main.replaced["c"].values.tolist() == [0, 0]
