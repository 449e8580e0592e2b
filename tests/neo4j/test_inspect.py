import json
import tomllib

import numpy as np
import pytest

import graphcomm as gcm
from graphcomm.neo4j import inspection
from tests.neo4j.graphs import VENUE_VIEWS, store_authorship, store_edges, store_nodes
from tests.neo4j.test_load import command

pytestmark = pytest.mark.usefixtures("neo4j_environment")

PAPERS = [(author % 30, paper, "XY"[paper % 2]) for paper in range(40) for author in (paper, paper + 2)]


@pytest.fixture
def driver(blank_driver):
    return blank_driver


@pytest.fixture
def bibliography(driver):
    store_authorship(driver, [dict(zip(("author", "paper", "venue"), row, strict=True)) for row in PAPERS])


def test_the_printed_job_runs_and_inspect_writes_nothing(driver, bibliography, tmp_path):
    text = command("inspect")
    assert tomllib.loads(text) == {
        "label": "Author",
        "key": "id",
        "property": "community",
        "views": VENUE_VIEWS,
    }
    assert "30 Author nodes" in text
    assert "MiB of memory" in text
    assert not driver.execute_query("MATCH (n) WHERE NOT (n:Author OR n:Paper) RETURN n").records
    (tmp_path / "job.toml").write_text(text)
    assert json.loads(command("enrich", tmp_path / "job.toml", "--json"))["nodes_written"] == 30
    assert command("inspect") == text  # What the run wrote is ours to write again.


def test_sizes_are_exact_or_for_a_large_view_counted(bibliography, monkeypatch):
    sizes = json.loads(command("inspect", "--json"))["sizes"]
    assert sizes == [{"view": venue, "nodes": 15, "edges": 40} for venue in "XY"]
    monkeypatch.setattr(inspection, "READ_ROWS", 10)
    assert json.loads(command("inspect", "--json"))["sizes"] == [
        {"view": "WROTE", "nodes": None, "edges": 80}
    ]


def test_venue_nodes_split_the_views(driver, bibliography):
    driver.execute_query(
        "MATCH (p:Paper) MERGE (v:Venue {name: p.venue}) CREATE (p)-[:IN]->(v) REMOVE p.venue"
    )
    (view,) = tomllib.loads(command("inspect"))["views"]
    assert view["split_by"] == {"type": "IN", "label": "Venue", "property": "name"}


def test_an_awkward_database_still_gets_a_job_that_works(driver):
    odd = 'a "b"\n\x1b[2J\\ 作者'
    ring = {"source": range(40), "target": [*range(1, 40), 0], "kind": ["x", "y"] * 20}
    for type in (odd, "CALLS"):
        store_edges(driver, ring, odd, type)
    store_edges(driver, ring | {"weight": "heavy"}, odd, "BROKEN")
    driver.execute_query("MATCH (n) SET n.community = 'theirs', n.uid = n.id REMOVE n.id")
    text = command("inspect")
    job = tomllib.loads(text)
    assert (job["label"], job["key"], job["property"]) == (odd, "elementId()", "community2")
    assert "Left out 'BROKEN" in text
    assert "'uid'" in text
    assert list(gcm.enrich(driver, **job).result.view_labels) == [
        "CALLS_x",
        "CALLS_y",
        f"{odd}_x",
        f"{odd}_y",
    ]


def test_embeddings_are_the_view_where_nothing_links_the_nodes(driver):
    assert "no labelled nodes" in command("inspect", exit_code=2)
    store_nodes(driver, range(9))
    assert "nothing links" in command("inspect", exit_code=2)
    assert "did you mean 'Node'" in command("inspect", "--label", "node", exit_code=2)
    driver.execute_query("MATCH (n) SET n.embedding = [1.0, toFloat(n.id)]")
    assert tomllib.loads(command("inspect"))["views"] == [{"features": "embedding"}]


def store_entities(driver, n_nodes=400, n_labels=4, n_types=90):
    """Entities whose relationship types are free text, and documents that mention them."""
    rng = np.random.default_rng(0)
    for label in range(n_labels):
        store_nodes(driver, range(label, n_nodes, n_labels), f"Kind{label}")
    rows = rng.integers([n_nodes, n_nodes, n_types], size=(3 * n_nodes, 3)).tolist()
    driver.execute_query(
        "MATCH (n) WITH n ORDER BY n.id WITH collect(n) AS nodes UNWIND $rows AS row "
        "WITH nodes[row[0]] AS a, nodes[row[1]] AS b, 'T' + row[2] AS type CREATE (a)-[:$(type)]->(b) "
        "CREATE (:Document)-[:MENTIONS]->(a)",
        rows=rows,
    )


def test_an_entity_graph_gets_one_short_job_for_all_its_entities(driver):
    store_entities(driver)
    driver.execute_query("CREATE CONSTRAINT FOR (n:Kind3) REQUIRE n.code IS UNIQUE")
    driver.execute_query("MATCH (n:Kind3) SET n.code = n.id REMOVE n.id")
    text = command("inspect")
    job = tomllib.loads(text)
    keys = {"Kind0": "id", "Kind1": "id", "Kind2": "id", "Kind3": "code"}
    assert job == {"label": list(keys), "key": keys, "property": "community", "views": [{"type": "*"}]}
    assert len(text.splitlines()) < 20
    assert "for --label: 'Document'" in text
    assert len(gcm.from_neo4j(driver, job["label"], job["key"], job["views"]).nodes) == 400

    assert gcm.enrich(driver, **job, method="leiden").nodes_written == 400

    views = tomllib.loads(command("inspect", "--label", "Document"))["views"]
    assert [view["via"] for view in views] == list(keys)
    chosen = tomllib.loads(command("inspect", "--label", "Kind1", "--label", "Kind0"))
    assert (chosen["label"], chosen["key"]) == (["Kind1", "Kind0"], "id")
    driver.execute_query("MATCH (n) WHERE NOT n:Document SET n:Entity")
    common = tomllib.loads(command("inspect"))
    assert (common["label"], common["views"]) == ("Entity", [{"type": "*"}])
