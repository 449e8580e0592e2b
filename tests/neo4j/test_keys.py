import pytest

import graphcomm as gcm
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.keys import check_key
from graphcomm.neo4j.nodes import read_properties
from tests.neo4j.graphs import store_edges


@pytest.fixture
def driver(blank_driver):
    return blank_driver


def refusal(driver, message, **options):
    with pytest.raises(gcm.InputError, match=message) as refused:
        gcm.from_neo4j(driver, "Node", **options)
    with pytest.raises(gcm.InputError, match=message):
        check_key(Connection(driver), "Node", "id")
    return str(refused.value)


def test_an_unindexed_key_is_refused_with_a_statement_that_mends_it(driver):
    driver.execute_query("CREATE (:Node {id: 1})-[:R]->(:Node {id: 2})")
    driver.execute_query(refusal(driver, "has no index").split("run: ")[1])
    assert gcm.from_neo4j(driver, "Node").nodes == [1, 2]


@pytest.mark.parametrize("missing", [None, "", float("nan")])
def test_a_null_key_is_refused_if_selected(driver, missing):
    store_edges(driver, {"source": [1], "target": [2], "view": "R"})
    driver.execute_query("CREATE (:Node {id: $missing})", missing=missing)
    assert gcm.from_neo4j(driver, "Node", where="n.id > 0").nodes == [1, 2]
    driver.execute_query(refusal(driver, "1 'Node' nodes have a null, empty or NaN key").split("one: ")[1])
    assert len(gcm.from_neo4j(driver, "Node").nodes) == 3


@pytest.mark.parametrize("indexed", [False, True])
def test_a_duplicate_key_is_refused_even_outside_the_selection(driver, indexed):
    driver.execute_query("CREATE (:Node {id: 1})-[:R]->(:Node {id: 2}), (:Node {id: 1.0, twin: true})")
    if indexed:
        driver.execute_query("CREATE INDEX FOR (n:Node) ON n.id")
        driver.execute_query("CALL db.awaitIndexes()")
    message = refusal(driver, "duplicate key: 2 'Node' nodes have id = 1", where="n.twin IS NULL")
    driver.execute_query("MATCH (n {twin: true}) DELETE n")
    if indexed:  # A plain index will do.
        check_key(Connection(driver), "Node", "id")
    for statement in message.split("run: ")[1].split("; "):
        driver.execute_query(statement)
    assert gcm.from_neo4j(driver, "Node").nodes == [1, 2]


def test_true_beside_1_is_refused_with_a_statement_that_mends_it(driver):
    store_edges(driver, {"source": [1], "target": [2], "view": "R"})
    driver.execute_query("CREATE (:Node {id: true})")
    with pytest.raises(gcm.InputError, match="keys true and 1") as refused:
        gcm.from_neo4j(driver, "Node")
    driver.execute_query(str(refused.value).split("run: ")[1])
    assert gcm.from_neo4j(driver, "Node").nodes == [1, 2, "true"]


@pytest.mark.parametrize(
    "twins",
    [
        "datetime('2020-01-01T12:00Z'), datetime('2020-01-01T13:00+01:00')",
        "datetime('2020-01-01T13:00+01:00'), datetime('2020-01-01T13:00[Europe/Paris]')",
        "time('12:00Z'), time('13:00+01:00')",
    ],
)
def test_one_instant_in_two_zones_is_never_one_node(driver, twins):
    store_edges(driver, {"source": [1], "target": [2], "view": "R"})
    driver.execute_query(f"UNWIND [{twins}] AS id CREATE (:Node {{id: id}})")
    with pytest.raises(gcm.InputError, match="one id in Python"):
        read_properties(Connection(driver), "Node", "id", [])
    with pytest.raises(gcm.InputError, match=r"keys .*13:00.* are one id in Python") as refused:
        gcm.from_neo4j(driver, "Node")
    driver.execute_query(str(refused.value).split("run: ")[1])
    assert len(gcm.from_neo4j(driver, "Node").nodes) == 4


def test_datetime_keys_are_read_and_written(driver):
    store_edges(driver, {"source": [0, 1, 2], "target": [1, 2, 3], "view": "R"})
    zones = ["Z", "+01:00", "[Europe/Paris]", "[UTC]"]
    driver.execute_query("MATCH (n) SET n.id = datetime('200' + n.id + '-01-01T12:00' + $z[n.id])", z=zones)
    gcm.enrich(driver, "Node")
    assert driver.execute_query("MATCH (n:Node) RETURN count(n.community)").records[0][0] == 4
