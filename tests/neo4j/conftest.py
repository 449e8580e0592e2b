import os
from contextlib import ExitStack

import neo4j
import pytest

from tests.neo4j.server import clear_database, neo4j_server


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"server", "capped_server"} & {*item.fixturenames}:
            item.add_marker(pytest.mark.neo4j)


@pytest.fixture(autouse=True)
def no_user_database(monkeypatch):
    """Hide the NEO4J_* variables, so that no test can reach the database that they name."""
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def server():
    """The server that all tests share. A test that stops it starts it again."""
    with neo4j_server() as running:
        yield running


@pytest.fixture(scope="session")
def shared_driver(server):
    with server.driver() as opened:
        yield opened


@pytest.fixture
def blank_driver(shared_driver):
    """A driver to an empty database without a schema."""
    clear_database(shared_driver)
    return shared_driver


@pytest.fixture
def driver(shared_driver):
    """A driver to an empty database in which the id of a :Node is unique.

    That constraint outlives the test, since a change of schema makes the server plan every query anew.
    """
    clear_database(shared_driver, keep=["node_id"])
    if not shared_driver.execute_query("SHOW CONSTRAINTS YIELD name").records:
        shared_driver.execute_query("CREATE CONSTRAINT node_id FOR (n:Node) REQUIRE n.id IS UNIQUE")
    return shared_driver


@pytest.fixture
def neo4j_environment(server, no_user_database, monkeypatch):
    """Point the command line at the test server."""
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def capped_server():
    """A second server, which gives a transaction 2 MiB."""
    with neo4j_server(settings={"db.memory.transaction.max": "2m"}) as running:
        yield running


@pytest.fixture
def capped_driver(capped_server):
    with capped_server.driver() as opened:
        clear_database(opened)
        yield opened


@pytest.fixture
def full_pool(driver):
    """Other transactions hold all the memory that transactions share, until this is called."""
    # A query that has rows left to send keeps what it has collected.
    holding = "UNWIND range(1, $n) AS i WITH collect($text) AS held UNWIND range(1, 9) AS i RETURN held[i]"
    with ExitStack() as others:
        n = 2**14
        while n:
            session = others.enter_context(driver.session(fetch_size=1))
            try:
                session.begin_transaction().run(holding, n=n, text="x" * 2**14).peek()
            except neo4j.exceptions.TransientError:
                session.close()
                n //= 4
        yield others.close
