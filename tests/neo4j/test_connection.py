import signal
import threading
import time
import traceback

import neo4j
import pytest
import typer

import graphcomm as gcm
from graphcomm.cli.console import exit_codes
from graphcomm.neo4j.connection import (
    Connection,
    TransactionTimeoutError,
    TransactionTooLargeError,
    has_fallback,
    open_driver,
    require_supported,
)
from tests.neo4j.relay import relay
from tests.neo4j.server import free_port

SECRET = "-".join(["not", "for", "print"])


def told(error):
    """All that a traceback of the error would show."""
    return "".join(traceback.format_exception(error.value))


def test_a_wrong_password_is_one_error_that_does_not_show_it(server):
    with (
        neo4j.GraphDatabase.driver(server.uri, auth=("neo4j", SECRET)) as driver,
        pytest.raises(gcm.ServerError, match="refused the login") as error,
    ):
        gcm.from_neo4j(driver, "Node")
    assert SECRET not in told(error)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_server_that_never_answered_is_not_waited_for(scheme, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: pytest.fail("waited"))
    with (
        open_driver(f"{scheme}://127.0.0.1:{free_port()}") as driver,
        pytest.raises(gcm.ServerError, match="cannot connect"),
    ):
        gcm.from_neo4j(driver, "Node")


def test_a_lost_connection_is_tried_again(driver):
    attempts = []

    def work(tx):
        attempts.append(tx.run("CREATE (:Node)").consume())
        if len(attempts) == 1:  # Have the server drop this very connection.
            driver.execute_query(
                "SHOW TRANSACTIONS YIELD connectionId, metaData WHERE metaData.app = 'graphcomm'",
                result_transformer_=lambda result: dropped.extend(result.value()),
            )
            driver.execute_query("CALL dbms.killConnections($ids)", ids=dropped)
        return tx.run("MATCH (n:Node) RETURN count(n)").single()[0]

    dropped = []
    assert Connection(driver).transact(work, write=True) == 1
    assert len(attempts) == 2


@pytest.mark.parametrize("resets", [0, 3])
def test_stale_pooled_connections_and_resets_while_reconnecting_are_tried_again(server, resets):
    with relay(server) as between, between.driver() as driver:
        connection = Connection(driver)
        (connection.read if resets else driver.execute_query)("RETURN 1")
        between.reset(also_the_next=resets)
        assert connection.read("RETURN 2")[0][0] == 2


@pytest.mark.parametrize("after_messages", [0, 1, 2])
def test_a_reset_at_any_step_of_connecting_is_a_server_error(server, after_messages):
    with relay(server) as between, between.driver() as driver:
        between.reset(also_the_next=99, after_messages=after_messages)
        with pytest.raises(gcm.ServerError, match=r"connect(ion)? to Neo4j"):
            Connection(driver, patience=0.1).read("RETURN 1")


def test_a_bare_socket_error_is_a_lost_connection(driver):
    attempts = []

    def work(tx):
        attempts.append(tx)
        raise ConnectionResetError("reset by peer")

    with pytest.raises(gcm.ServerError, match="lost the connection"):
        Connection(driver, patience=0.1).transact(work, write=False)
    assert len(attempts) > 1


def test_a_read_leaves_a_bookmark_for_the_next(driver):
    with driver.session() as session:
        session.run("CREATE (:Node)").consume()
        latest = session.last_bookmarks().raw_values
    assert not latest & set(driver.execute_query_bookmark_manager.get_bookmarks())
    Connection(driver).read("MATCH (n) RETURN count(n)")
    assert latest <= set(driver.execute_query_bookmark_manager.get_bookmarks())


def test_a_read_cannot_write(driver):
    with pytest.raises(gcm.GraphcommError, match="read access mode"):
        Connection(driver).read("CREATE (:Node)")


def test_another_product_is_told_what_is_needed(server):
    with (
        relay(server, replacing=(b"Neo4j/", b"Other/")) as between,
        between.driver() as driver,
        pytest.raises(gcm.ServerError, match=r"needs Neo4j 5\.26 or later, and this server is 'Other/"),
    ):
        gcm.from_neo4j(driver, "Node")


def test_servers_are_judged_by_the_name_that_they_give():
    for agent in ("Neo4j/5.26.0", "Neo4j/5.27-aura", "Neo4j/2025.01.0"):
        require_supported(agent)
    for agent in ("Neo4j/5.20.0", "Neo4j/5.9.0", "Neo4j/5.26.0 compatible graph database server", None):
        with pytest.raises(gcm.ServerError, match=r"needs Neo4j 5\.26"):
            require_supported(agent)


def test_a_missing_privilege_is_no_failure_to_retry(driver):
    attempts = []

    def work(tx):  # The Community edition has no roles, so it never says this itself.
        attempts.append(tx)
        raise neo4j.exceptions.Neo4jError._hydrate_neo4j(
            code="Neo.ClientError.Security.Forbidden", message="Show indexes is not allowed."
        )

    with pytest.raises(gcm.ServerError, match=r"not allowed.*SHOW INDEX") as error:
        Connection(driver).transact(work, write=False)
    with pytest.raises(typer.Exit) as ended, exit_codes(as_json=False):
        raise error.value
    assert (len(attempts), ended.value.exit_code) == (1, 2)


def test_a_full_memory_pool_is_waited_for(driver, full_pool):
    needs_memory = "UNWIND range(1, 200000) AS i RETURN size(collect(i))"
    with pytest.raises(TransactionTooLargeError), has_fallback():
        Connection(driver).read(needs_memory)
    started = time.monotonic()
    threading.Timer(0.6, full_pool).start()
    assert Connection(driver).read(needs_memory)[0][0] == 200_000
    assert time.monotonic() - started > 0.6


def test_an_error_in_the_work_rolls_it_back(driver):
    def work(tx):
        tx.run("CREATE (:Node)").consume()
        raise gcm.BusyError

    connection = Connection(driver)
    with pytest.raises(gcm.BusyError):
        connection.transact(work, write=True)
    assert connection.read("MATCH (n) RETURN n") == []


def test_a_failed_result_is_judged_by_its_cause(driver):
    def work(tx):
        unread = tx.run("UNWIND range(1, 5000) AS i RETURN i")
        with pytest.raises(neo4j.exceptions.ClientError):
            tx.run("RETURN 1 / 0").consume()
        list(unread)

    with pytest.raises(gcm.GraphcommError, match=r"rejected a query.*zero"):
        Connection(driver).transact(work, write=False)


def test_an_interrupt_stays_an_interrupt_and_commits_nothing(driver):
    caller_left, workers = threading.Event(), []

    def work(tx):
        workers.append(threading.current_thread())
        tx.run("CREATE (:Node)").consume()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        caller_left.wait()

    connection = Connection(driver)
    with pytest.raises(KeyboardInterrupt):
        connection.transact(work, write=True)
    caller_left.set()
    workers[0].join()
    assert connection.read("MATCH (n) RETURN n") == []


def test_a_slow_transaction_times_out(driver):
    endless = "UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b CALL db.labels() YIELD label RETURN 1"
    with pytest.raises(TransactionTimeoutError, match="raise `timeout`"):
        Connection(driver, timeout=0.01).read(endless)


def test_waiting_for_a_lock_times_out(driver):
    driver.execute_query("CREATE (:Node)")
    with driver.session() as session, session.begin_transaction() as holder:
        holder.run("MATCH (n:Node) SET n.x = 1").consume()
        with pytest.raises(TransactionTimeoutError):
            Connection(driver, timeout=0.3).write("MATCH (n:Node) SET n.x = 2")


def test_a_closed_or_missing_driver_is_a_clear_error(server):
    driver = server.driver()
    driver.close()
    for unusable in (driver, server.uri):
        with pytest.raises(gcm.GraphcommError, match=r"(?i)driver"):
            gcm.from_neo4j(unusable, "Node")


def test_the_password_comes_from_the_environment_or_a_file(server, neo4j_environment, monkeypatch, tmp_path):
    with open_driver() as driver:
        assert Connection(driver).read("RETURN 1")[0][0] == 1
    (tmp_path / "password").write_text(server.password + "\r\n", encoding="utf-8-sig")
    monkeypatch.setenv("NEO4J_PASSWORD", SECRET)
    monkeypatch.setenv("NEO4J_PASSWORD_FILE", str(tmp_path / "password"))
    with open_driver() as driver:
        assert Connection(driver).read("RETURN 1")[0][0] == 1


@pytest.mark.parametrize(
    "given",
    [
        {"uri": f"bolt://neo4j:{SECRET}@127.0.0.1"},
        {"uri": f"bolt://neo4j:{SECRET}/x@127.0.0.1"},
        {"uri": f"bolt://127.0.0.1:{SECRET}"},
        {"uri": f"bolt://127.0.0.1?password={SECRET}"},
        {"uri": SECRET},
        {"password_file": SECRET},
    ],
)
def test_a_misplaced_password_is_refused_and_not_shown(given):
    with pytest.raises(gcm.InputError) as error, open_driver(**given):
        pass
    assert SECRET not in told(error)
