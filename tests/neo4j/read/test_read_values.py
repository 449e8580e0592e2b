"""The values that name views and groups."""

from datetime import UTC, date, datetime

import pytest

import graphcomm as gcm
from tests.neo4j.graphs import edges, groups, links, store_edges, store_nodes

ROWS = "MATCH (a)-[r]->(b) RETURN a.id AS source, b.id AS target, r.kind AS view"
SPLIT_VIEWS = [{"type": "R", "split_by": "kind"}, {"cypher": ROWS}]


@pytest.mark.parametrize("gap", [float("nan"), "", []])
def test_a_gap_names_no_view(driver, gap):
    store_edges(driver, {"source": [1, 2, 3], "target": [2, 3, 4], "kind": ["X", gap, gap]}, type="R")
    for view in (*SPLIT_VIEWS, SPLIT_VIEWS[0] | {"only": ["X"]}):
        graph = gcm.from_neo4j(driver, "Node", views=[view])
        assert links(graph) == {"X": edges((1, 2, 1))}
        assert graph.notes[0].startswith("2 rows")


@pytest.mark.parametrize(
    ("stored", "other", "spellings"),
    [
        ("2020.0", "2020.5", [2020, "2020", 2020.0, "2020.0"]),
        ("2020", "2021", [2020.0]),
        ("true", "1", [True, "true", "True"]),
        ("1", "true", [1, "1"]),
        ("date('2020-01-02')", "date('2020-01-03')", [date(2020, 1, 2), "2020-01-02"]),
        (
            "datetime('2020-01-02T03:00Z')",
            "datetime('2020-01-02T04:00Z')",
            [datetime(2020, 1, 2, 3, tzinfo=UTC), "2020-01-02T03:00:00Z", "2020-01-02T04:00+01:00"],
        ),
        ("localdatetime('2020-01-02T03:00')", "'x'", [datetime(2020, 1, 2, 3), "2020-01-02T03:00"]),
        ("[1, 2]", "[1]", [[1, 2]]),
    ],
)
def test_only_selects_a_value_of_any_type(driver, stored, other, spellings):
    driver.execute_query(
        f"CREATE (:Node {{id: 1}})-[:R {{kind: {stored}}}]->(:Node {{id: 2}})"
        f"-[:R {{kind: {other}}}]->(:Node {{id: 3}})"
    )
    for view in SPLIT_VIEWS:
        both = links(gcm.from_neo4j(driver, "Node", views=[view]))
        (name,) = (name for name, found in both.items() if found == edges((1, 2, 1)))
        for listed in (*spellings, name):
            graph = gcm.from_neo4j(driver, "Node", views=[view | {"only": [listed]}])
            assert links(graph) == {name: edges((1, 2, 1))}


def test_empty_text_is_no_group_name_weight_or_feature(driver):
    store_edges(driver, {"source": ["a", "b"], "target": ["b", "c"], "view": "R", "weight": ["", 2]})
    store_nodes(driver, "de")
    driver.execute_query(
        "MATCH (n) WITH n, n.id < 'c' AS given SET n.name = '', "
        "n.title = CASE WHEN given THEN 'T' ELSE '' END, "
        "n.email = CASE WHEN given THEN 'x' ELSE '' END, n.x = CASE WHEN given THEN [1.0] ELSE '' END "
        "CREATE (n)-[:HAS]->(:Card {email: n.email})"
    )
    views = [
        "R",
        {"group_by": "email"},
        {"type": "HAS", "via": "Card", "group_by": "email", "name": "card"},
        {"cypher": "MATCH (n:Node) RETURN n.id AS node, n.email AS group"},
        {"features": "x"},
    ]
    graph = gcm.from_neo4j(driver, "Node", views=views)
    shared = dict.fromkeys(["email", "card", "cypher"], groups("ab"))
    assert links(graph) == shared | {"R": edges(("a", "b", 1), ("b", "c", 2)), "x": edges(("a", "b", 1))}
    assert graph.names == {"a": "T", "b": "T"}
    assert [note[:2] for note in graph.notes] == ["3 "] * 4 + ["vi"]


def test_a_value_that_thousands_share_is_pointed_out_or_left_out(driver):
    driver.execute_query(
        "UNWIND range(0, 2003) AS id "
        "CREATE (:Node {id: id, phone: CASE WHEN id < 4 THEN id / 2 ELSE 'unknown' END})"
    )
    (note,) = gcm.from_neo4j(driver, "Node", views=[{"group_by": "phone"}]).notes
    assert note.startswith("view 'phone': 2,000 nodes share 'unknown'; set max_group_size")

    by_query = {"cypher": "MATCH (n:Node) RETURN n.id AS node, n.phone AS group"}
    views = [{"group_by": "phone"}, by_query, {"group_by": "phone", "name": "all", "max_group_size": 2000}]
    graph = gcm.from_neo4j(driver, "Node", views=views, max_group_size=50)
    assert links(graph)["phone"] == links(graph)["cypher"] == groups([0, 1], [2, 3])
    assert graph.views["all"].n_edges == 2004
    counted = "1 groups of more than 50 members were left out, with 2,000 memberships; the largest, 'unknown'"
    assert [counted in note for note in graph.notes] == [True, True]

    run = gcm.enrich(driver, "Node", views=[{"group_by": "phone"}], max_group_size=50, dry_run=True)
    assert max(map(len, run.result.communities())) == 2
