"""The queries that users paste, on labels set by hand."""

import pytest

import graphcomm as gcm
from graphcomm.neo4j.queries import FOLDER
from tests.neo4j.graphs import VENUE_VIEWS, store_authorship
from tests.neo4j.jobs.database import column

WITH_NODES = {"views": VENUE_VIEWS, "property": "group", "community_nodes": "Community", "max_size": 2}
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


def test_place_node(driver, explore):
    weights = {"X": 1, "Y": 3}
    store_authorship(driver, [{"author": a, "paper": 8, "venue": "Y"} for a in "de"])
    gcm.enrich(driver, "Author", views=VENUE_VIEWS, view_weights=weights, overwrite=True, n_communities=2)
    papers = [("X", "nab"), ("Y", "ne"), ("Z", "na")]
    rows = [
        {"author": a, "paper": 10 + p, "venue": v} for p, (v, authors) in enumerate(papers) for a in authors
    ]
    store_authorship(driver, rows)
    ids = column(driver, label="Author")
    assert explore("place_node", id="n") == [(ids["e"], pytest.approx(0.75)), (ids["a"], pytest.approx(0.25))]


def test_drill_down(driver, explore):
    table = gcm.enrich(driver, "Author", **WITH_NODES).result.describe()
    for id in (-1, *table.index):
        parts = table[table.parent == id].sort_values("size", ascending=False, kind="stable")
        assert explore("drill_down", id=id) == [
            (part, row["size"], row.leaders, None, (table.parent == part).sum())
            for part, row in parts.iterrows()
        ]
    assert table.depth.max() > 0


def test_stale_summaries(driver, explore):
    table = gcm.enrich(driver, "Author", **WITH_NODES).result.describe()
    assert table.depth[[row[0] for row in explore("stale_summaries")]].tolist() == sorted(table.depth)[::-1]
    driver.execute_query("MATCH (c:Community) SET c.summary_digest = c.digest")
    assert explore("stale_summaries") == []
    store_authorship(driver, [{"author": a, "paper": 9, "venue": "X"} for a in "de"])
    changed = gcm.enrich(driver, "Author", **WITH_NODES).changes.communities
    assert (
        {row[0] for row in explore("stale_summaries")}
        == set(changed.index[changed.event != "ended"])
        != set()
    )
