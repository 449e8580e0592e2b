"""Timestamps in Neo4j become steps."""

import pytest

import graphcomm as gcm
from tests.neo4j.graphs import store_nodes

pytestmark = pytest.mark.filterwarnings("ignore::graphcomm.GraphcommWarning")
MOMENTS = ["2024-03-01T10:00:00Z", "2024-03-01T23:59:59.123456789Z", "2024-03-02T00:00:00Z"]
DAYS = {"2024-03-01": 2, "2024-03-02": 1}
CALLS = {"type": "CALLED", "time": "at", "every": "1D"}
CYPHER = "MATCH (a:Node)-[r:CALLED]->(b) RETURN a.id AS source, b.id AS target, r.at AS `called at`"
BY_CYPHER = {"cypher": CYPHER, "time": "called at", "every": "1D"}


def store_calls(driver, time):
    """Three calls at `time`, an expression of the datetime t, and one without a time."""
    store_nodes(driver, range(5))
    driver.execute_query(
        "UNWIND range(0, 3) AS i MATCH (a:Node {id: i}), (b:Node {id: 4}) WITH *, datetime($moments[i]) AS t "
        f"CREATE (a)-[:CALLED {{at: CASE WHEN i < 3 THEN {time} END, weight: i + 1}}]->(b)",
        moments=MOMENTS,
    )


def sizes(driver, *views, **options):
    graph = gcm.from_neo4j(driver, "Node", views=views, **options)
    return {name: view.n_edges for name, view in graph.views.items()}


@pytest.mark.parametrize(
    "time",
    [
        "t",
        "datetime({datetime: t, timezone: 'Asia/Tokyo'})",
        "localdatetime(t)",
        "date(t)",
        "toString(t)",
        "t.epochSeconds",
        "t.epochMillis",
    ],
)
def test_each_type_of_time(driver, time):
    store_calls(driver, time)
    assert sizes(driver, CALLS) == sizes(driver, BY_CYPHER) == DAYS


def test_names_weights_only_and_a_missing_time(driver):
    store_calls(driver, "t")
    graph = gcm.from_neo4j(driver, "Node", views=[CALLS | {"name": "calls ", "only": ["2024-03-01"]}])
    assert {name: view.edges.sum() / 2 for name, view in graph.views.items()} == {"calls 2024-03-01": 3}
    assert graph.notes == ("view 'CALLED': 1 rows have no time 'at' and were left out",)
    assert sizes(driver, CALLS, where="n.id > 0") == dict.fromkeys(DAYS, 1)


def test_shared_nodes_have_the_time(driver):
    store_nodes(driver, range(4))
    driver.execute_query(
        "UNWIND [[0, 1, 2019], [1, 2, 2020], [2, 3, 2021]] AS row "
        "CREATE (p:Paper {year: row[2], venue: 'x'}) CREATE (p)-[:IN]->(:Year {number: row[2]}) "
        "WITH * MATCH (a:Node) WHERE a.id IN row[..2] CREATE (a)-[:WROTE]->(p)"
    )
    papers, year = (
        {"type": "WROTE", "via": "Paper", "every": 2},
        {"type": "IN", "label": "Year", "property": "number"},
    )
    assert (
        sizes(driver, papers | {"time": "year"})
        == sizes(driver, papers | {"time": year})
        == {"2018": 2, "2020": 4}
    )
    assert sizes(driver, papers | {"time": "year", "group_by": "venue"}) == {"2018": 2, "2020": 3}


@pytest.mark.parametrize(
    ("time", "view", "message"),
    [
        ("time(t)", CALLS, "cannot be read"),
        ("duration('P1D')", BY_CYPHER, "cannot be read"),
        ("[2024, 3]", CALLS, "must hold numbers"),
        ("t", CALLS | {"time": "when"}, "when"),
        ("t", CALLS | {"split_by": "weight"}, "both split"),
        ("t", CALLS | {"time": None}, "no `time`"),
        ("t", CALLS | {"every": "day and night"}, "must be a period"),
    ],
)
def test_an_unclear_time_is_refused(driver, time, view, message):
    store_calls(driver, time)
    with pytest.raises(gcm.InputError, match=message):
        sizes(driver, view)
