"""Reads that take many pages, and a database that changes between them."""

import threading

import numpy as np
import pandas as pd
import pytest

import graphcomm as gcm
from graphcomm.neo4j import pages
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.nodes import read_properties
from graphcomm.neo4j.read import graph as steps
from tests.neo4j.graphs import VENUE_VIEWS, edges, links, store_authorship, store_edges

AS_CYPHER = "MATCH (a:Node)-[r:R]->(b) RETURN a.id AS source, b.id AS target, r.weight AS weight"


def with_a_hub(n_nodes, n_rows):
    """Rows of which every other starts at node 0."""
    rng = np.random.default_rng(0)
    source = rng.integers(n_nodes, size=n_rows) * (np.arange(n_rows) % 2)
    return pd.DataFrame({"source": source, "target": rng.integers(n_nodes, size=n_rows), "view": "R"})


def as_authorship(table):
    return pd.DataFrame(
        {"author": table.target, "paper": table.source, "venue": (table.source % 3).astype(str)}
    )


def from_authorship(table):
    return gcm.from_affiliations(table, node="author", group="paper", view="venue")


@pytest.fixture
def sent(monkeypatch):
    """Each query that is read, with its parameters and records."""
    log, read = [], Connection.read

    def spy(self, query, parameters=None):
        log.append((query, parameters, records := read(self, query, parameters)))
        return records

    monkeypatch.setattr(Connection, "read", spy)
    return log


def test_pages_of_any_size_give_the_same_graph(driver, monkeypatch, sent):
    table = with_a_hub(300, 1_000)
    table["weight"] = pd.Series([None if row % 7 else row / 4 for row in range(len(table))], dtype=object)
    store_edges(driver, table)
    store_authorship(driver, authorship := as_authorship(table))
    for values in (150, 1_500):
        monkeypatch.setattr(pages, "PAGE_VALUES", values)
        sent.clear()
        for bound in (300, 60):
            chosen = {"where": "n.id < $bound", "parameters": {"bound": bound}}
            expected = links(gcm.from_edges(table[(table.source < bound) & (table.target < bound)]))["R"]
            graph = gcm.from_neo4j(driver, "Node", views=["R", {"cypher": AS_CYPHER}], **chosen)
            assert links(graph) == {"R": expected, "cypher": expected}
            graph = gcm.from_neo4j(driver, "Author", views=VENUE_VIEWS, **chosen)
            assert links(graph) == links(from_authorship(authorship[authorship.author < bound]))
        rows = [sum(len(r["first"]) for r in records) for query, _, records in sent if "AS first" in query]
        assert max(rows) < 1.5 * values / 3


def test_pages_seek_their_nodes_and_never_scan_all(driver, monkeypatch, sent):
    table = with_a_hub(200, 1_000)
    store_edges(driver, table)
    store_authorship(driver, as_authorship(table))
    gcm.from_neo4j(driver, "Node")
    monkeypatch.setattr(pages, "PAGE_VALUES", 60)
    gcm.from_neo4j(driver, "Node", where="n.id < 20")
    gcm.from_neo4j(driver, "Author", views=VENUE_VIEWS, where="n.id < 20")

    def operators(plan):
        return " ".join([plan["operatorType"], *map(operators, plan.get("children", ()))])

    paged = {query: parameters for query, parameters, _ in sent if "page_ids" in (parameters or {})}
    plans = {q: operators(driver.execute_query(f"EXPLAIN {q}", p).summary.plan) for q, p in paged.items()}
    assert any("RelationshipTypeScan" in plan for plan in plans.values())
    for query, plan in plans.items():
        assert "AllNodesScan" not in plan
        assert "$page_ids" not in query or ("NodeByIdSeek" in plan and "Scan" not in plan)


def test_pages_outlast_a_full_memory_pool_and_grow_again(driver, request, monkeypatch, sent):
    store_edges(driver, table := with_a_hub(200, 1_000))
    select = steps.select_nodes

    def fill_the_pool_and_select(*arguments):
        threading.Timer(3, request.getfixturevalue("full_pool")).start()
        return select(*arguments)

    monkeypatch.setattr("graphcomm.neo4j.connection.FALLBACK_SECONDS", 0)
    monkeypatch.setattr(steps, "select_nodes", fill_the_pool_and_select)
    assert links(gcm.from_neo4j(driver, "Node")) == links(gcm.from_edges(table))
    assert len(sent) < 60


def test_pages_shrink_to_fit_a_capped_server(capped_driver):
    table = with_a_hub(20_000, 30_000).assign(weight=0.5)
    store_edges(capped_driver, table)
    hub = {"type": "R", "via": "Node", "name": "shared"}
    graph = gcm.from_neo4j(capped_driver, "Node", views=["R", hub, {"cypher": AS_CYPHER}])
    expected = gcm.from_edges(table)
    assert graph.nodes == expected.nodes
    for name in ("R", "cypher"):
        assert (graph.views[name].edges != expected.views["R"].edges).nnz == 0
    assert (
        np.diff(graph.views["shared"].groups.indptr).max() == np.diff(expected.views["R"].edges.indptr).max()
    )
    keys, _, columns = read_properties(Connection(capped_driver), "Node", "id", ["id", "absent"])
    assert sorted(keys) == graph.nodes
    assert columns == {"id": keys, "absent": [None] * len(keys)}


@pytest.mark.parametrize(
    "change",
    [
        "DETACH DELETE n",
        # To a reader, this is what a new node with the old internal id looks like. Neo4j cannot be made to
        # reuse an id on demand.
        "SET n.id = 99 CREATE (n)-[:R]->(other)",
        "REMOVE n:Node SET n:Other CREATE (n)-[:R]->(other)",
    ],
)
@pytest.mark.parametrize("where", [None, "n.id < 9"])
def test_a_node_replaced_in_mid_read_lends_no_edges_to_its_key(driver, monkeypatch, change, where):
    store_edges(driver, {"source": [1, 2, 3], "target": [2, 3, 4], "view": "R"})
    select = steps.select_nodes

    def select_and_change(*arguments):
        nodes = select(*arguments)
        driver.execute_query(
            "MATCH (n:Node {id: 1}), (other:Node {id: 4}) CREATE (:Node {id: 5})-[:R]->(other) " + change
        )
        return nodes

    monkeypatch.setattr(steps, "select_nodes", select_and_change)
    graph = gcm.from_neo4j(driver, "Node", where=where)
    assert graph.nodes == [1, 2, 3, 4]
    assert links(graph) == {"R": edges((2, 3, 1), (3, 4, 1))}
    assert graph.notes[-1] == "1 nodes were deleted or changed key during the read, and have no edges"
