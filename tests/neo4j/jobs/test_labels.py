"""One job on several labels."""

import pytest
from typer.testing import CliRunner

import graphcomm as gcm
from graphcomm.cli import application
from tests.neo4j.jobs.database import (
    assert_shows_tree,
    between_read_and_write,
    community_nodes,
    everything,
    locked,
    run_records,
    users_part,
    value,
)
from tests.results import result_of

JOB = {"label": ["Node", "Place"], "key": {"Node": "id", "Place": "code"}, "views": [{"type": "*"}]}


@pytest.fixture(autouse=True)
def places(driver, edges):
    """Every fourth node is a Place, whose code is the id of a Node, and some have both labels."""
    driver.execute_query("CREATE CONSTRAINT FOR (n:Place) REQUIRE n.code IS UNIQUE")
    driver.execute_query("MATCH (n:Node) WHERE n.id % 4 = 0 SET n:Place, n.code = n.id + 1")
    driver.execute_query("MATCH (n:Place) WHERE n.id > 40 REMOVE n:Node, n.id")


def stored(driver):
    identity = "CASE WHEN n:Node THEN ['Node', n.id] ELSE ['Place', n.code] END"
    rows = value(driver, f"MATCH (n) WHERE n.community IS NOT NULL RETURN collect([{identity}, n.community])")
    return {tuple(node): id for node, id in rows}


def found(run):
    return dict(zip(run.result.nodes, run.result.labels.tolist(), strict=True))


def test_a_job_is_written_undone_and_removed(driver):
    untouched = everything(driver)
    first = gcm.enrich(driver, **JOB)
    assert stored(driver) == found(first)
    assert gcm.enrich(driver, **JOB).nodes_written == 0
    assert gcm.enrich(driver, **JOB | {"label": ["Place", "Node"]}).changes.moved < 5
    before = users_part(everything(driver)[0])
    coarse = gcm.detect(gcm.from_neo4j(driver, **JOB), n_communities=2)
    run = gcm.to_neo4j(coarse, driver, JOB["label"], JOB["key"], max_change=1)
    assert stored(driver) == found(run) != found(first)
    gcm.undo(driver, "Place")
    assert users_part(everything(driver)[0]) == before
    assert [removal.label for removal in gcm.remove(driver, "Place")] == [["Node", "Place"]]
    assert everything(driver) == untouched


def test_community_nodes_hold_the_members_of_both_labels(driver):
    job = JOB | {"community_nodes": "Community", "write_levels": True, "max_size": 20}
    assert_shows_tree(driver, gcm.enrich(driver, **job).result)
    driver.execute_query("MATCH (c:Community) SET c.summary = 'about ' + c.id")
    before = community_nodes(driver)
    with locked(driver, label="Node|Place|Community"):  # A write to any of them would wait, and time out.
        assert gcm.enrich(driver, **job, timeout=120).rewritten == {}
    assert community_nodes(driver) == before


def test_nodes_that_lose_their_label_or_key_are_cleared(driver):
    gcm.enrich(driver, **JOB)
    driver.execute_query("MATCH (n:Place {code: 45}) REMOVE n:Place")
    driver.execute_query("MATCH (n:Place) WHERE n.code IN [49, 53] REMOVE n.code")
    run = gcm.enrich(driver, **JOB, where="coalesce(n.id, n.code) IS NOT NULL")
    assert (run.nodes_cleared, stored(driver)) == (3, found(run))


def test_a_job_gains_a_label_freely_and_loses_one_only_when_told(driver):
    gcm.enrich(driver, "Node", views=JOB["views"])
    before = stored(driver)
    driver.execute_query("MATCH (n:Place {code: 45}) SET n.community = 'mine'")
    with pytest.raises(gcm.RefusedError, match="did not write"):
        gcm.enrich(driver, **JOB)
    driver.execute_query("MATCH (n:Place {code: 45}) REMOVE n.community")
    run = gcm.enrich(driver, **JOB)
    assert (run.number, run.changes.labelled, stored(driver)) == (2, len(before), found(run))
    with pytest.raises(gcm.RefusedError, match="would lose its :Place nodes"):
        gcm.enrich(driver, "Node", views=JOB["views"])
    gcm.enrich(driver, "Node", views=JOB["views"], overwrite=True)
    assert stored(driver).keys() == before.keys()
    for expected in (found(run), before):
        gcm.undo(driver, "Node")
        assert stored(driver) == expected
    assert [record["label"] for record in run_records(driver)] == ["Node"] * 5


def test_two_jobs_are_not_merged(driver):
    driver.execute_query("MATCH (n:Node:Place) REMOVE n:Place")
    gcm.to_neo4j(result_of([0], [1]), driver, "Node")
    gcm.to_neo4j(result_of([0], [45]), driver, "Place", "code")
    with pytest.raises(gcm.RefusedError, match="each with its own ids"):
        gcm.enrich(driver, **JOB, overwrite=True)


def test_the_lease_keeps_out_every_job_that_shares_a_label(driver, monkeypatch):
    def try_others():
        for label in ("Place", ["Other", "Node"]):
            with pytest.raises(gcm.BusyError):
                gcm.undo(driver, label)

    between_read_and_write(monkeypatch, try_others)
    gcm.enrich(driver, **JOB)
    between_read_and_write(monkeypatch, try_others)
    assert gcm.enrich(driver, "Node", views=JOB["views"], overwrite=True).number == 2


def test_the_commands_take_labels_and_keys_in_turn(driver, neo4j_environment):
    labels = "--label Node --label Place"
    for command, count in [(f"enrich {labels} --key id --key code", 400), (f"undo {labels}", 0)]:
        done = CliRunner().invoke(application(), command.split(), catch_exceptions=False)
        assert (done.exit_code, len(stored(driver))) == (0, pytest.approx(count, rel=0.1))
