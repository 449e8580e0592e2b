"""Runs that die in mid-write. A lock on the last node holds each one there."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import graphcomm as gcm
from tests.neo4j.jobs.database import (
    assert_holds,
    assert_shows_tree,
    blocked_batches,
    column,
    locked,
    nodes,
    run_records,
    value,
    wait_for,
)

SLOWLY = {"method": "leiden", "batch_size": 40, "writers": 1}
COMMAND = [sys.executable, "-m", "graphcomm", "enrich", "--label", "Node"]
COMMAND += [f"--option={name}={setting}" for name, setting in SLOWLY.items()]
SCRIPT = f"""
import graphcomm
from graphcomm.neo4j.connection import open_driver
with open_driver() as driver:
    graphcomm.enrich(driver, "Node", **{SLOWLY})
"""


@contextmanager
def started(command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def stuck_in_mid_write(driver, command, at="n.id > 390"):
    with locked(driver, at), started(command) as process:
        wait_for(lambda: blocked_batches(driver) or process.poll() is not None)
        assert process.poll() is None, process.stdout.read()
        yield process


def after_the_lease_expires(driver):
    live = "MATCH (lease:GraphcommLease {slot: 0}) WHERE lease.expires >= timestamp() RETURN count(*)"
    wait_for(lambda: not value(driver, live))


def expire_the_lease(driver):
    driver.execute_query("MATCH (lease:GraphcommLease) SET lease.expires = 0")


def own_properties(driver):
    return {
        key: {name: held for name, held in node.items() if not name.startswith(("community", "team"))}
        for key, node in nodes(driver).items()
    }


def test_a_killed_run_is_repaired_and_no_id_is_used_twice(driver, edges, neo4j_environment):
    mine = own_properties(driver)
    gcm.enrich(driver, "Node", method="leiden", n_communities=2)
    finer = ["--fresh", "--max-change=1"]
    with stuck_in_mid_write(driver, COMMAND + finer) as process:
        process.kill()
    cut_short, half_written = run_records(driver)[-1], column(driver)
    assert cut_short["status"] == "writing"
    assert len(set(half_written.values())) > 2 and max(half_written.values()) < cut_short["next_id"]

    # As if one of the new communities had not been reached: its id is spent, though no node shows it.
    spent = max(half_written.values())
    driver.execute_query("MATCH (n:Node {community: $id}) SET n.community = 0", id=spent)
    expire_the_lease(driver)
    run = gcm.enrich(driver, "Node", method="leiden", max_change=0.01)
    assert run.repaired
    assert_holds(driver, run.result, exact=False)
    assert spent not in run.result.labels
    assert min(run.changes.new) >= cut_short["next_id"]
    assert [record["status"] for record in run_records(driver)] == ["complete", "interrupted", "complete"]
    assert own_properties(driver) == mine


def test_a_run_killed_among_its_community_nodes_is_repaired(driver, edges, neo4j_environment):
    options = {"method": "leiden", "community_nodes": "Community", "write_levels": True, "max_change": 1}
    first = gcm.enrich(driver, "Node", **options).result
    driver.execute_query("MATCH (c:Community) SET c.summary = 'about ' + c.id")
    flags = ["--community-nodes=Community", "--write-levels", "--max-change=1", "--max-size=8"]
    unfinished = "MATCH (c:Community) WHERE c.digest IS NULL RETURN count(c)"
    with locked(driver, "n.main", "Community"), started(COMMAND + flags) as process:
        wait_for(lambda: value(driver, unfinished) or process.poll() is not None)
        assert process.poll() is None, process.stdout.read()
    assert value(driver, unfinished) > 0
    expire_the_lease(driver)
    run = gcm.enrich(driver, "Node", max_size=8, **options)
    assert run.repaired
    assert_shows_tree(driver, run.result)
    assert set(run.result.tree.ids) - set(first.tree.ids) <= set(run.changes.communities.index)
    assert value(driver, "MATCH (c:Community) RETURN count(c.summary)") == len(first.tree.ids)
    assert gcm.enrich(driver, "Node", max_size=8, **options).rewritten == {}


def test_a_killed_run_is_undone_and_a_killed_undo_is_finished(driver, edges, neo4j_environment):
    gcm.enrich(driver, "Node", method="leiden", n_communities=2)
    before = nodes(driver)
    with stuck_in_mid_write(driver, [*COMMAND, "--fresh", "--max-change=1"]) as process:
        process.kill()
    half_written = nodes(driver)
    expire_the_lease(driver)
    undo = [part.replace("enrich", "undo") for part in COMMAND]
    with stuck_in_mid_write(driver, undo, "200 < n.id < 210") as process:
        process.kill()
    assert before != nodes(driver) != half_written
    expire_the_lease(driver)
    assert (gcm.undo(driver, "Node").undid, nodes(driver)) == (2, before)
    assert [record["status"] for record in run_records(driver)] == [
        "complete",
        *["interrupted"] * 2,
        "complete",
    ]
    assert gcm.enrich(driver, "Node", method="leiden", n_communities=2).nodes_written == 0


@pytest.mark.parametrize("command", [COMMAND, [sys.executable, "-c", SCRIPT]], ids=["command", "script"])
def test_sigterm_stops_a_run_and_frees_the_lease(driver, edges, neo4j_environment, command):
    with stuck_in_mid_write(driver, command) as process:
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 143
        assert "Traceback" not in process.stdout.read()
    assert 0 < len(column(driver)) < len(nodes(driver))
    assert_holds(driver, gcm.enrich(driver, "Node", method="leiden").result)


def test_a_frozen_run_is_taken_over_and_writes_no_more_when_it_wakes(driver, edges, neo4j_environment):
    with started([*COMMAND, "--option=lease_seconds=2"]) as process:
        with locked(driver, "n.id > 390"):
            wait_for(lambda: blocked_batches(driver))
            process.send_signal(signal.SIGSTOP)
        # Its batch now holds the locks on the last nodes, and its client will never commit it.
        after_the_lease_expires(driver)
        run = gcm.enrich(driver, "Node", method="leiden", n_communities=2, max_change=1)
        process.send_signal(signal.SIGCONT)
        assert process.wait(60) == 4, process.stdout.read()
    assert_holds(driver, run.result, exact=False)


def test_of_two_jobs_started_together_one_is_busy(driver, edges, neo4j_environment):
    with started(COMMAND) as first, started(COMMAND) as second:
        with locked(driver, "n.id > 390"):
            wait_for(lambda: first.poll() is not None or second.poll() is not None)
        assert sorted([first.wait(120), second.wait(120)]) == [0, 4]
    assert len(column(driver)) == len(nodes(driver))
    assert [record["status"] for record in run_records(driver)] == ["complete"]


def test_a_server_restart_is_ridden_out_or_else_repaired(driver, edges, server):
    mine = own_properties(driver)
    with ThreadPoolExecutor(2) as pool:
        with locked(driver, "n.id > 390"):
            failing = pool.submit(gcm.enrich, driver, "Node", retry_seconds=0, **SLOWLY)
            patient = pool.submit(gcm.enrich, driver, "Node", property="team", retry_seconds=240, **SLOWLY)
            wait_for(lambda: blocked_batches(driver) == 2)
            server.kill()
        try:
            with pytest.raises(gcm.ServerError, match="lost the connection"):
                failing.result()
        finally:
            server.start()
        assert_holds(driver, patient.result().result, property="team")
    assert 0 < len(column(driver)) < len(mine)
    expire_the_lease(driver)
    run = gcm.enrich(driver, "Node", method="leiden")
    assert run.repaired
    assert_holds(driver, run.result)
    assert own_properties(driver) == mine
