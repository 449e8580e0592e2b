"""The queries that users paste, on labels set by hand."""

import pytest

import graphcomm as gcm
from graphcomm.neo4j.queries import FOLDER
from tests.neo4j.graphs import VENUE_VIEWS, store_authorship

PAPERS = ["abc", "ab", "de", "cd"]


@pytest.fixture
def explore(driver):
    rows = [{"author": a, "paper": p, "venue": "X"} for p, authors in enumerate(PAPERS) for a in authors]
    store_authorship(driver, rows)
    driver.execute_query(
        "UNWIND $rows AS row MATCH (a:Author {id: row[0]}) "
        "SET a.community = row[1], a.community_modularity = 0.25 - row[1] / 8.0, "
        "a.community_confidence = 1.0, a.community_in_X = row[2], a.`community_in_Y Z` = row[3]",
        rows=[["a", 0, 0, 7], ["b", 0, 0, 7], ["c", 0, 0, 8], ["d", 1, 1, 8], ["e", 1, 1, None]],
    )

    def run(name, **parameters):
        text = (FOLDER / "explore" / f"{name}.cypher").read_text(encoding="utf-8")
        return [tuple(record) for record in driver.execute_query(text, parameters | {"limit": 9}).records]

    return run


def test_largest_communities(explore):
    assert explore("largest_communities") == [(0, 3, 0.25, ["a", "b", "c"]), (1, 2, 0.125, ["d", "e"])]


def test_peers(explore):
    assert explore("peers", id="a") == [("b", 2, 1.0), ("c", 1, 1.0)]


def test_bridges(explore):
    assert explore("bridges") == [("c", 0, 1, 1), ("d", 1, 1, 1)]


def test_movers(explore):
    assert explore("movers", first="X", second="Y Z") == [("c", 0, 8, 2)]


def test_run_history(driver, explore):
    runs = [gcm.enrich(driver, "Author", views=VENUE_VIEWS, property="group") for _ in range(2)]
    latest, first = explore("run_history", label="Author", property="group")
    result = runs[1].result
    assert (first[:2], latest[:2]) == ((1, "complete"), (2, "complete"))
    assert first[2] < latest[2]
    assert latest[3:] == ("comlsc", 5, len(result.communities()), result.modularity, 0)
