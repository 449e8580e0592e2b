"""What `to_neo4j` writes, leaves and clears."""

import json
from dataclasses import replace

import numpy as np
import pytest

import graphcomm as gcm
from graphcomm.data.properties import node_properties
from graphcomm.neo4j.night.updates import Updates
from graphcomm.neo4j.write.batches import batch_query
from tests.neo4j.graphs import store_nodes
from tests.neo4j.jobs.database import assert_holds, column, everything, nodes, run_records, users_part, value
from tests.results import result_of


@pytest.fixture
def four(driver):
    store_nodes(driver, range(4))


def write(driver, labels, *, keys=None, views=None, **options):
    return gcm.to_neo4j(result_of(labels, keys, views), driver, "Node", **options)


def test_a_first_write_keeps_the_ids_and_records_the_run(driver, four):
    result = result_of([5, 5, -(2**63), -1], views={"a": [0, 1, 1, -1]}, settings={"method": "comlsc"})
    run = gcm.to_neo4j(result, driver, "Node")
    assert_holds(driver, result)
    assert (run.nodes_written, run.nodes_missing, set(run.seconds)) == (3, 0, {"read", "detect", "write"})
    (record,) = run_records(driver)
    assert (record["format_version"], record["status"], record["modularity"]) == (1, "complete", 0.5)
    assert (record["views"], record["view_weights"], record["next_id"]) == (["a"], [1.0], 6)
    assert json.loads(record["settings"]) == result.settings
    assert record["started"] <= record["finished"]
    assert value(driver, "MATCH (n:!GraphcommUndo) RETURN count(n)") == 4 + 1


def test_stored_ids_are_carried_over_per_view_too(driver, four):
    write(driver, [0, 0, 1, 1], views={"a": [0, 1, 1, 1]})
    run = write(driver, [1, 1, 0, 0], views={"a": [1, 0, 0, 0]})
    assert (run.nodes_written, run.result.labels.tolist()) == (0, [0, 0, 1, 1])
    assert column(driver, "community_in_a") == {0: 0, 1: 1, 2: 1, 3: 1}


def test_counters_and_ownership_outlive_the_history(driver, four):
    for _ in range(3):
        write(driver, [0, 0, 0, 1], history=2)
        write(driver, [0, 0, 0, 0], history=2)
    assert write(driver, [0, 0, 0, 1], history=2).result.labels.tolist() == [0, 0, 0, 4]
    assert [record["number"] for record in run_records(driver)] == [6, 7]


def test_what_no_longer_holds_is_cleared_and_then_no_longer_ours(driver, four):
    write(driver, [0, 0, 1, 1], views={"a": [0, 1, 1, 1], "b": [0, 0, 0, 0]})
    run = write(driver, [0, 0, -1], views={"a": [-1, 0, 0]}, max_change=1)
    assert_holds(driver, run.result)
    assert (nodes(driver)[3], run.nodes_cleared) == ({"id": 3}, 1)
    driver.execute_query("MATCH (n:Node {id: 0}) SET n.community_in_b = 'mine'")
    write(driver, [0, 0, 1, 1], max_change=1)
    assert column(driver, "community_in_b") == {0: "mine"}
    with pytest.raises(gcm.RefusedError, match="community_in_b"):
        write(driver, [0, 0, 1, 1], views={"b": [0, 0, 0, 0]})


@pytest.mark.parametrize("name", ["community", "community_confidence", "community_in_a"])
def test_a_property_that_is_not_ours_needs_overwrite(driver, four, name):
    driver.execute_query(f"MATCH (n:Node) WHERE n.id > 1 SET n.{name} = [n.id, 7]")
    before = everything(driver)
    with pytest.raises(gcm.RefusedError, match=f"'{name}'.*overwrite"):
        write(driver, [0, 0, 1], views={"a": [0, 0, 0]})
    assert everything(driver) == before
    assert_holds(driver, write(driver, [0, 0, 1], views={"a": [0, 0, 0]}, overwrite=True).result)


def test_ownership_is_per_label_and_property(driver, four):
    driver.execute_query("CREATE (:Other {id: 0, community: 'mine'})")
    write(driver, [0, 0, 1, 1])
    write(driver, [0, 1, 1, 1], property="team")
    with pytest.raises(gcm.RefusedError):
        write(driver, [0, 0, 1, 1], property="team_modularity")
    assert (column(driver)[1], column(driver, "team")[1], column(driver, label="Other")) == (
        0,
        1,
        {0: "mine"},
    )


def test_a_name_that_two_jobs_want_belongs_to_the_one_that_took_it_over(driver, four):
    write(driver, [0, 0, 1, 1], views={"modularity": [0, 0, 0, 1]})
    with pytest.raises(gcm.RefusedError, match="community_in_modularity"):
        write(driver, [0, 1, 1, 1], property="community_in")
    write(driver, [0, 1, 1, 1], property="community_in", overwrite=True)
    for views in ({"modularity": [0, 0, 0, 1]}, None):  # It would rewrite the name, or clear it.
        with pytest.raises(gcm.RefusedError, match="job on 'community_in' of :Node has since written"):
            write(driver, [0, 0, 1, 1], views=views)
    gcm.remove(driver, "Node")
    assert column(driver) == {}
    assert_holds(driver, write(driver, [0, 1, 1, 1], property="community_in").result, property="community_in")
    assert write(driver, [0, 1, 1, 1], property="community_in").nodes_written == 0


def test_two_jobs_do_not_fight_over_a_node_that_comes_to_have_both_labels(driver, four):
    store_nodes(driver, [7, 8], "Other")
    write(driver, [0, 0, 1, 1])
    gcm.to_neo4j(result_of([0, 1], [7, 8]), driver, "Other")
    assert write(driver, [0, 0, 1, 1]).nodes_written == 0
    driver.execute_query("MATCH (n:Other {id: 8}) SET n:Node")
    write(driver, [0, 0, 1, 1, 0], keys=[0, 1, 2, 3, 8])
    before = everything(driver)
    with pytest.raises(gcm.RefusedError, match="job on 'community' of :Node has since written"):
        gcm.to_neo4j(result_of([0, 1], [7, 8]), driver, "Other")
    assert everything(driver) == before
    gcm.remove(driver, "Other")
    assert (column(driver, label="Other"), nodes(driver, "Other")[7]) == ({8: 0}, {"id": 7})


def test_a_result_for_a_few_nodes_does_not_erase_the_others(driver):
    store_nodes(driver, range(1000))
    write(driver, np.arange(1000) // 50)
    before = everything(driver)
    with pytest.raises(gcm.RefusedError, match="800 are outside the selection and would be cleared"):
        write(driver, np.arange(200) // 50)
    with pytest.raises(gcm.RefusedError, match="950 would move"):
        write(driver, [0] * 1000)
    assert everything(driver) == before
    with pytest.warns(gcm.GraphcommWarning, match="800 nodes outside the selection lose"):
        run = write(driver, np.arange(200) // 50, max_change=1)
    assert (run.nodes_cleared, run_records(driver)[-1]["notes"]) == (800, run.notes)


def test_nor_does_it_erase_another_programs_ids(driver, four):
    driver.execute_query("MATCH (n:Node) SET n.community = 'theirs'")
    with pytest.raises(gcm.RefusedError, match="would be cleared"):
        write(driver, [0], overwrite=True)


def test_a_result_without_its_graph_does_not_erase_a_view(driver, four):
    write(driver, [0, 0, 1, 1], views={"a": [0, 1, 1, 1], "b": [0, 0, 0, 0]})
    with pytest.raises(gcm.RefusedError, match="view 'b' are gone"):
        write(driver, [0, 0, 1, 1], views={"a": [0, 1, 1, 1]})


def test_a_node_that_loses_the_label_loses_what_we_wrote_and_nothing_else(driver):
    store_nodes(driver, range(12))
    store_nodes(driver, [99], "Other")
    write(driver, [0] * 12)
    gcm.to_neo4j(result_of([0], [99]), driver, "Other")
    for id, change in enumerate(
        [
            "SET n:Former",
            "",
            "SET n:Former, n.community = 'mine'",
            "SET n:Other",
            "SET n:Former, n.id = 'new'",
        ]
    ):
        driver.execute_query(f"MATCH (n:Node {{id: {id}}}) REMOVE n:Node {change}")
    driver.execute_query("MATCH (n:Node {id: 5}) CREATE (copy:Copy) SET copy = properties(n) DELETE n")
    before = everything(driver)[0]
    assert write(driver, [0] * 6, keys=range(6, 12)).nodes_cleared == 3
    held = value(driver, "MATCH (n:!Node) WHERE n.id IS NOT NULL RETURN collect([n.id, size(keys(n)) - 1])")
    assert dict(held) == {0: 0, 1: 0, 2: 1, 3: 3, "new": 3, 5: 3, 99: 3}

    gcm.undo(driver, "Node")
    assert users_part(everything(driver)[0]) == users_part(before)
    assert gcm.remove(driver, "Node")[0].nodes == 6 + 3


def test_the_key_is_never_written(driver, four):
    with pytest.raises(gcm.InputError, match="is the key"):
        write(driver, [0, 0, 1, 1], property="id", overwrite=True)


def test_a_value_that_someone_spoilt_is_mended(driver, four):
    write(driver, [0, 0, 1, 1])
    driver.execute_query("MATCH (n:Node {id: 1}) SET n.community = 'x', n.community_modularity = 0.0 / 0.0")
    run = write(driver, [0, 0, 1, 1])
    assert run.nodes_written == 1
    assert_holds(driver, run.result)


def test_scores_are_rewritten_only_past_the_tolerance(driver, four):
    first = write(driver, [0, 0, 1, 1]).result
    nudged = replace(
        first, community_modularity=np.array([0.254, 0.254, 0.26, 0.26]), confidence=first.confidence + 0.04
    )
    assert gcm.to_neo4j(nudged, driver, "Node").nodes_written == 2
    assert column(driver, "community_modularity") == {0: 0.25, 1: 0.25, 2: 0.26, 3: 0.26}
    assert gcm.to_neo4j(nudged, driver, "Node", tolerance=0).nodes_written == 4
    assert_holds(driver, nudged)


def test_keys_of_every_kind_are_matched_or_counted(driver):
    store_nodes(driver, [1, "1", [1, 2], 2.5])
    run = write(driver, range(6), keys=[1, "1", (1, 2), 2.5, 2**70, "absent"])
    assert (run.nodes_written, run.nodes_missing) == (4, 2)
    assert value(driver, "MATCH (n:Node {id: [1, 2]}) RETURN n.community") == 2


def test_the_view_id_of_a_missing_node_goes_to_no_other(driver):
    store_nodes(driver, [key for key in range(20) if key != 5])
    run = write(driver, [0] * 20, views={"small": [0 if key in (4, 5) else -1 for key in range(20)]})
    assert (run.nodes_missing, column(driver, "community_in_small")) == (1, {4: 0})


def test_a_result_that_matches_no_node_clears_nothing(driver, four):
    write(driver, [0, 0, 1, 1])
    before = everything(driver)
    with pytest.raises(gcm.InputError, match="both are numbers or both text"):
        write(driver, [0, 0, 1, 1], keys=list("0123"))
    assert everything(driver) == before


def test_many_small_views_land(driver):
    store_nodes(driver, range(300))
    views = {f"v{view}": np.where(np.arange(300) // 5 == view, view % 2, -1) for view in range(60)}
    assert_holds(driver, write(driver, np.arange(300) % 7, views=views, batch_size=64).result)


def test_a_result_that_did_not_converge_is_refused(driver, four):
    before = everything(driver)
    with pytest.raises(gcm.RefusedError, match="did not converge"):
        gcm.to_neo4j(result_of([0, 0, 1, 1], converged=False), driver, "Node")
    assert everything(driver) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [("format_version = 2", "version 2.*upgrade"), ("next_id = 'x'", "damaged.*next_id")],
)
def test_a_record_that_cannot_be_understood_is_refused(driver, four, change, message):
    write(driver, [0, 0, 1, 1])
    driver.execute_query(f"MATCH (run:GraphcommRun) SET run.{change}")
    with pytest.raises(gcm.RefusedError, match=message):
        write(driver, [0, 1, 1, 1])


@pytest.mark.parametrize(
    ("label", "key", "seek"),
    [
        ("Node", "id", "NodeUniqueIndexSeek"),
        ("Node", "elementId()", "NodeByElementIdSeek"),
        (None, "elementId()", "NodeByElementIdSeek"),
    ],
)
def test_a_batch_seeks_its_nodes(driver, four, label, key, seek):
    updates = Updates.between({}, node_properties(result_of([0] * 9, views={"a": [0] + [-1] * 8})))
    statement = batch_query(label, key, updates)
    steps = [
        driver.execute_query(f"EXPLAIN {statement}", {"keys": ["k"], "lists": [], "maps": []}).summary.plan
    ]
    for step in steps:
        steps += step.get("children", [])
    operators = " ".join(step["operatorType"] for step in steps)
    assert seek in operators
    assert "Scan" not in operators


def test_remove_takes_out_what_was_written_and_nothing_else(driver, four):
    driver.execute_query("MATCH (n:Node) SET n.community_in_mine = 1 CREATE (:Other {community: 1})")
    untouched = everything(driver)
    write(driver, [0, 1, 1, 1], property="team")
    with_team = everything(driver)
    write(driver, [0, 0, 1], views={"a": [0, 0, -1]})
    written = everything(driver)
    assert [removal.nodes for removal in gcm.remove(driver, None, None, dry_run=True)] == [3, 4]
    assert everything(driver) == written
    gcm.remove(driver, "Node")
    assert everything(driver) == with_team
    gcm.remove(driver, None, None)
    assert everything(driver) == untouched
    assert gcm.remove(driver, "Other") == []
    with pytest.raises(gcm.InputError, match="label"):
        gcm.remove(driver, [])


def test_remove_works_after_the_nodes_are_gone(driver, four):
    write(driver, [0, 0, 1, 1])
    driver.execute_query("MATCH (n:Node) DELETE n")
    gcm.remove(driver, "Node")
    assert run_records(driver) == []
