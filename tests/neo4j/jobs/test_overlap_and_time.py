"""Further memberships and steps in time, from Neo4j and back."""

import numpy as np

import graphcomm as gcm
from graphcomm.synthetic import planted_overlap, planted_steps
from tests.neo4j.graphs import store_edges
from tests.neo4j.jobs.database import assert_holds, column


def further(result):
    table = result.memberships
    return table[table["node"].duplicated()].groupby("node")["community"].agg(list).to_dict()


def stored_further(driver):
    return {node: ids for node, ids in column(driver, "community_also").items() if ids is not None}


def test_further_communities_are_written_under_the_lasting_ids(driver, tmp_path):
    planted = planted_overlap(400, 0.1, sizes=(20, 60), seed=3)
    store_edges(driver, planted.edges)
    driver.execute_query("MATCH (n:Node) SET n.community = 100 + $ids[n.id]", ids=planted.labels.tolist())
    result = gcm.enrich(driver, label="Node", write_overlap=True, overwrite=True).result
    assert stored_further(driver) == (written := further(result))
    assert gcm.compare(result, planted.cover)["onmi"] > 0.9
    assert min(map(min, written.values())) >= 100
    assert gcm.enrich(driver, label="Node", write_overlap=True).nodes_written == 0

    gcm.enrich(driver, label="Node")
    assert not stored_further(driver)
    gcm.undo(driver, label="Node")
    assert stored_further(driver) == written

    gcm.detect(planted.graph).save(tmp_path / "result.npz")
    result = gcm.to_neo4j(gcm.load(tmp_path / "result.npz"), driver, "Node", write_overlap=True).result
    assert stored_further(driver) == further(result)
    assert min(map(min, further(result).values())) >= 100


def test_a_new_step_each_night_leaves_the_earlier_ones(driver):
    planted = planted_steps(400, [0.05] * 4, 0.2, degree=8, sizes=(20, 60), seed=3)
    edges = planted.edges.assign(at=lambda rows: 1709251200 + 86400 * rows["view"].cat.codes.astype(int))
    edges, is_tonight = edges.drop(columns="view"), edges["view"] == "v4"
    job = {"label": "Node", "views": [{"type": "CALLED", "time": "at", "every": "1D"}], "steps": True}
    store_edges(driver, edges[~is_tonight], type="CALLED")
    first = gcm.enrich(driver, **job).result
    stored = [column(driver, f"community_in_{step}") for step in first.steps]
    assert gcm.enrich(driver, **job).nodes_written == 0

    store_edges(driver, edges[is_tonight], type="CALLED")
    result = gcm.enrich(driver, **job).result
    assert result.steps == tuple(f"2024-03-0{day}" for day in range(1, 6))
    assert_holds(driver, result, exact=False)
    for step, before in zip(first.steps, stored, strict=True):
        assert len(before.items() - column(driver, f"community_in_{step}").items()) <= 2
    found = np.array([result.view_labels[step] for step in result.steps])
    truth = np.array(list(planted.view_labels.values()))[:, result.nodes]
    assert gcm.compare(found[found >= 0], truth[found >= 0])["ami"] > 0.97
