"""Several labels in one selection."""

import pytest

import graphcomm as gcm
from tests.neo4j.graphs import edges, groups, links
from tests.neo4j.server import clear_database

KEYS = {"Person": "name", "Place": "code"}
ANN, BOB, CITY, BOTH = ("Person", "a"), ("Person", "b"), ("Place", "a"), ("Person", "c")
ALL = edges((ANN, BOB, 1), (ANN, CITY, 3), (BOTH, CITY, 1))


@pytest.fixture(scope="class")
def entities(server):
    with server.driver() as driver:
        clear_database(driver)
        for label, key in KEYS.items():
            driver.execute_query(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.{key} IS UNIQUE")
        driver.execute_query("""
            CREATE (a:Person {name: 'a', zip: 1}), (b:Person {name: 'b'}), (city:Place {code: 'a', zip: 1}),
                   (both:Person:Place {name: 'c'}), (text:Text),
                   (a)-[:KNOWS]->(b), (a)-[:LIVES_IN {weight: 2}]->(city), (city)-[:HONOURS]->(a),
                   (both)-[:LIVES_IN]->(city), (text)-[:MENTIONS]->(b), (text)-[:MENTIONS]->(city)
        """)
        yield driver


def read(driver, *views, **options):
    return gcm.from_neo4j(driver, **{"label": list(KEYS), "key": KEYS, "views": views or None} | options)


class TestLabels:
    @pytest.mark.parametrize("expanded", [0, 10**9])
    @pytest.mark.parametrize(
        ("view", "expected"),
        [
            ({"type": "*"}, ALL),
            ("LIVES_IN", edges((ANN, CITY, 2), (BOTH, CITY, 1))),
            ({"type": "MENTIONS", "via": "Text"}, groups([BOB, CITY])),
            ({"group_by": "zip"}, groups([ANN, CITY])),
            ({"cypher": "RETURN ['Person', 'b'] AS source, ['Place', 'a'] AS target"}, edges((BOB, CITY, 1))),
        ],
    )
    def test_a_node_is_its_first_label_and_its_key(self, entities, monkeypatch, expanded, view, expected):
        monkeypatch.setattr("graphcomm.neo4j.read.links._EXPANDED", expanded)
        graph = read(entities, view)
        assert graph.nodes == [ANN, BOB, BOTH, CITY]
        assert list(links(graph).values()) == [expected]

    def test_types_are_the_default_views_and_other_nodes_are_counted(self, entities):
        graph = read(entities)
        assert list(graph.views) == ["HONOURS", "KNOWS", "LIVES_IN"]
        assert graph.notes[-1].startswith("2 relationships (2 'MENTIONS') lead to nodes outside")
        assert graph.names[BOB] == "b"
        assert gcm.detect(graph).nodes == graph.nodes

    def test_where_selects_among_all_labels(self, entities):
        assert links(read(entities, "*", where="n.zip = 1")) == {"all": edges((ANN, CITY, 3))}

    def test_one_key_serves_all_labels(self, entities):
        labels = [label for label, _ in read(entities, key="elementId()").nodes]
        assert labels == ["Person", "Person", "Person", "Place"]

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"label": ["Place", "Person"]}, "1 'Place' nodes have a null"),
            ({"label": ["Person", "Plac"], "key": "name"}, "did you mean 'Place'"),
            ({"key": "name"}, "'name' of 'Place' has no index"),
            ({"views": [{"cypher": "RETURN 'a' AS source, 'b' AS target"}]}, r"\[label, key\]"),
        ],
    )
    def test_a_mistake_gets_one_clear_error(self, entities, options, message):
        with pytest.raises(gcm.InputError, match=message):
            read(entities, **options)
