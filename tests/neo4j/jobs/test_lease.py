import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import graphcomm as gcm
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.write.lease import Lease
from tests.neo4j.jobs.database import between_read_and_write, blocked_batches, column, locked, value, wait_for


def lease_of(driver, property="community"):
    return Lease(Connection(driver), "Node", property)


def test_each_race_has_one_winner(driver):
    start, finish = threading.Barrier(6, timeout=60), threading.Barrier(6, timeout=60)

    def race(_):
        start.wait()
        try:
            with lease_of(driver).held():
                finish.wait()
                return 1
        except gcm.BusyError:
            finish.wait()
            return 0

    with ThreadPoolExecutor(6) as pool:
        assert [sum(pool.map(race, range(6))) for _ in range(8)] == [1] * 8
    assert value(driver, "MATCH (n) RETURN count(n)") == 0


def test_the_lease_is_renewed_while_its_owner_computes(driver):
    expiry = "MATCH (lease:GraphcommLease {slot: 0}) RETURN lease.expires"
    with Lease(Connection(driver), "Node", "community", seconds=2).held():
        first = value(driver, expiry)
        wait_for(lambda: value(driver, expiry) > first)


def test_a_batch_that_waits_too_long_times_out(driver):
    driver.execute_query("CREATE (:Node)")
    with locked(driver), lease_of(driver).held() as lease:
        lease.connection.timeout = 0.2
        with pytest.raises(gcm.ServerError, match="did not take a write within timeout"):
            lease.write("MATCH (n:Node) SET n.community = 1", {})


def test_the_lease_binds_only_its_own_property(driver, edges, monkeypatch):
    def try_others():
        for other in (gcm.enrich, gcm.remove):
            with pytest.raises(gcm.BusyError, match="another run"):
                other(driver, "Node")
        assert gcm.enrich(driver, "Node", dry_run=True).nodes_to_write > 0
        assert gcm.enrich(driver, "Node", property="team").nodes_written > 0

    between_read_and_write(monkeypatch, try_others)
    assert gcm.enrich(driver, "Node", lease_seconds=600).nodes_written > 0


def test_a_run_that_was_taken_over_writes_nothing(driver, edges, monkeypatch):
    def take_over():
        driver.execute_query("MATCH (lease:GraphcommLease) SET lease.expires = 0")
        gcm.enrich(driver, "Node", method="leiden", n_communities=2)

    between_read_and_write(monkeypatch, take_over)
    with pytest.raises(gcm.BusyError, match="lost its lease"):
        gcm.enrich(driver, "Node", lease_seconds=600)
    assert len(set(column(driver).values())) == 2


def test_a_batch_that_waits_for_a_takeover_is_rolled_back(driver):
    with lease_of(driver).held() as lease, driver.session() as session, ThreadPoolExecutor(1) as pool:
        successor = session.begin_transaction()
        successor.run("MATCH (lease:GraphcommLease) DELETE lease").consume()
        batch = pool.submit(lease.write, "CREATE (:Late)", {}, 1)
        wait_for(lambda: blocked_batches(driver))
        successor.commit()
        with pytest.raises(gcm.BusyError, match="lost its lease"):
            batch.result()
    assert value(driver, "MATCH (n) RETURN count(n)") == 0
