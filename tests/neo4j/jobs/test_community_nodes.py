"""The tree in the database: paths, and a node per community."""

import json
import tomllib

import pytest
from typer.testing import CliRunner

import graphcomm as gcm
from graphcomm.cli import application
from tests.neo4j.graphs import links, store_edges
from tests.neo4j.jobs.database import (
    assert_shows_tree,
    column,
    community_nodes,
    everything,
    run_records,
    value,
)
from tests.report.reading import report_data

pytestmark = pytest.mark.usefixtures("edges")
JOB = {"label": "Node", "method": "leiden", "max_size": 15, "community_nodes": "Community"}


def enrich(driver, **options):
    return gcm.enrich(driver, **JOB | options)


def upheaval(driver, **options):
    return enrich(driver, max_size=6, warm_start=False, seed=5, max_change=1, where="n.id > 30", **options)


def picture(driver):
    """The nodes and relationships that a user sees, whatever their element ids."""
    seen = "WHERE NOT n:GraphcommRun|GraphcommUndo"
    shown = "[label IN ['Node', 'Community', 'Topic'] WHERE label IN labels(n)], properties(n)"
    rows = value(driver, f"MATCH (n) {seen} RETURN collect([{shown}, [(n)-[:IN_COMMUNITY]->(c) | c.id]])")
    return sorted(json.dumps(row, sort_keys=True) for row in rows)


def ids_of(driver, condition):
    return sorted(value(driver, f"MATCH (c:Community) WHERE {condition} RETURN collect(c.id)"))


def test_a_node_holds_its_row_of_the_table_with_keywords(driver, tmp_path):
    driver.execute_query("MATCH (n:Node) SET n.about = 'topic' + (n.id / 20), n.name = 'N' + n.id")
    run = enrich(
        driver,
        text="n.about + $more // Any expression.",
        parameters={"more": " and more"},
        report=tmp_path / "report.html",
    )
    table = run.result.describe(column(driver, "about"))
    assert community_nodes(driver) == table.to_dict("index")
    assert sorted(report_data(tmp_path / "report.html")["communities"]["keywords"]) == sorted(table.keywords)
    assert all(table.keywords.map(len)) and table.leaders.iloc[0][0].startswith("N")
    assert_shows_tree(driver, run.result)
    changed = json.loads(json.dumps(run.to_dict()))["changed_communities"]
    assert [(row["id"], row["event"]) for row in changed] == [(id, "new") for id in table.index]


@pytest.mark.parametrize("nodes", ["Community", None])
def test_ids_last_on_every_level_and_each_change_is_reported_once(driver, nodes):
    options = {"write_levels": True, "community_nodes": nodes, "undo_history": 1}
    first = enrich(driver, **options).result
    assert column(driver, "community_path") == dict(zip(first.nodes, first.tree.paths(), strict=True))
    assert run_records(driver)[-1]["next_id"] > first.tree.ids.max()
    for _ in range(2):
        again = enrich(driver, **options)
        assert (again.rewritten, again.to_dict()["changed_communities"]) == ({}, [])
    ends = first.members(int(first.labels[0]))[:2]
    store_edges(driver, {"source": ends[:1], "target": ends[1:], "view": "v0"})
    run = enrich(driver, **options)
    before, after = first.describe().digest, run.result.describe().digest
    assert set(run.changes.communities.index) == {
        id for id, _ in before.to_dict().items() ^ after.to_dict().items()
    }
    assert 0 < len(run.changes.communities) < len(before) / 4
    assert run.rewritten.get("community nodes", 0) < len(before) / 2
    assert enrich(driver, **options).changes.communities.empty


def test_a_change_on_a_night_without_the_tree_still_reaches_the_digests(driver):
    first = enrich(driver).result
    ends = first.members(0)[:2]
    store_edges(driver, {"source": ends[:1], "target": ends[1:], "view": "v0"})
    enrich(driver, community_nodes=None)
    assert 0 in enrich(driver).changes.communities.index
    assert community_nodes(driver)[0]["digest"] != first.describe().digest[0]


def test_an_ended_community_stays_only_if_it_holds_anything_of_a_users(driver):
    enrich(driver)
    ids = sorted(community_nodes(driver))
    for id, addition in zip(
        ids,
        [
            "SET c.summary = 'mine'",
            "SET c:Reviewed",
            "CREATE (c)-[:ABOUT]->(:Document)",
            "CREATE (:Document)-[:IN_COMMUNITY]->(c)",
        ],
        strict=False,
    ):
        driver.execute_query(f"MATCH (c:Community {{id: $id}}) {addition}", id=id)
    before = picture(driver)
    enrich(driver, community_nodes=None)
    assert ids_of(driver, "true") == ids_of(driver, "c.ended AND c.size IS NULL") == ids[:4]
    assert value(driver, "MATCH ()-[r:IN_COMMUNITY]->() RETURN count(r)") == 1
    enrich(driver)
    assert picture(driver) == before


def test_hand_edits_are_mended(driver):
    enrich(driver)
    before = picture(driver)
    for edit in [
        "MATCH (c:Community {id: 0}) DETACH DELETE c",
        "MATCH (c:Community {id: 1}) SET c.size = 'many', c.ended = true",
        "MATCH (c:Community {id: 2}) REMOVE c:Community",
        "MATCH (c:Community {id: 3}) CREATE (copy:Community:GraphcommCommunity) SET copy = properties(c)",
        "MATCH (n:Node), (c:Community {id: 4}) WHERE n.id % 50 = 0 CREATE (n)-[:IN_COMMUNITY]->(c)",
        "MATCH (n:Node)-[r:IN_COMMUNITY]->() WHERE n.id % 50 = 1 DELETE r",
    ]:
        driver.execute_query(edit)
    run = enrich(driver)
    assert (run.nodes_written, picture(driver)) == (0, before)


def test_undo_and_remove_take_the_tree_back(driver):
    states = [picture(driver)]
    first = enrich(driver, write_levels=True)
    driver.execute_query("MATCH (c:Community) WHERE c.id % 2 = 0 SET c.summary = 'about ' + c.id")
    driver.execute_query("MATCH (n:Node {id: 77}) REMOVE n:Node")
    states.append(picture(driver))
    stored = everything(driver)
    dry = upheaval(driver, community_nodes="Topic", dry_run=True)
    assert everything(driver) == stored
    run = upheaval(driver, community_nodes="Topic")
    assert_shows_tree(driver, run.result, "Topic")
    assert (run.rewritten, ids_of(driver, "true")) == (dry.rewritten, [])
    assert value(driver, "MATCH (c:Topic {ended: true}) RETURN count(c)") > 0
    assert gcm.undo(driver, "Node").rewritten == run.rewritten
    assert picture(driver) == states[1]
    driver.execute_query("MATCH (n:!Community {id: 77}) SET n:Node")
    assert enrich(driver, write_levels=True).rewritten == {}

    driver.execute_query("MATCH (c:Community) WHERE c.id > 0 REMOVE c.summary")
    assert gcm.remove(driver, "Node")[0].community_nodes == len(first.result.tree.ids)
    assert value(driver, "MATCH (c:Community) RETURN collect(properties(c))") == [
        {"summary": "about 0", "ended": True}
    ]
    assert len(set(picture(driver)) - set(states[0])) == 1
    assert_shows_tree(driver, enrich(driver).result)


def test_the_tree_of_the_run_before_outlasts_the_undo_history(driver):
    enrich(driver, undo_history=1)
    upheaval(driver, undo_history=1)
    gcm.undo(driver, "Node")
    assert enrich(driver).rewritten == {}


def test_a_saved_result_is_written_with_its_table_under_the_stored_ids(driver, tmp_path):
    enrich(driver)
    result = gcm.detect(gcm.from_neo4j(driver, "Node"), "leiden", max_size=8, seed=3)
    result.save(tmp_path / "result.npz")
    options = {"community_nodes": "Community", "max_change": 1, "tolerance": 0}
    run = gcm.to_neo4j(gcm.load(tmp_path / "result.npz"), driver, "Node", **options)
    assert_shows_tree(driver, run.result)
    assert gcm.to_neo4j(result, driver, "Node", **options).rewritten == {}


@pytest.mark.parametrize("own_links", [False, True])
def test_community_nodes_are_never_input(driver, neo4j_environment, own_links):
    def readings():
        selections = [
            {"views": views, "where": where} for views in (None, "*") for where in (None, "n.id < 20")
        ]
        graphs = [gcm.from_neo4j(driver, "Node", **selection) for selection in selections]
        proposal = CliRunner().invoke(application(), ["inspect"], catch_exceptions=False).stdout
        return [(links(graph), graph.notes) for graph in graphs], proposal, tomllib.loads(proposal)

    if own_links:
        driver.execute_query("MATCH (n:Node) WHERE n.id < 40 CREATE (n)-[:IN_COMMUNITY]->(:Club)")
    before = readings()
    enrich(driver)
    assert readings() == before
    for options in [{"label": "Community"}, {"label": "Node", "views": [{"type": "*", "via": "Community"}]}]:
        with pytest.raises(gcm.InputError, match="never read as input"):
            gcm.from_neo4j(driver, **options)


def test_contradictions_and_mistakes_write_nothing(driver):
    enrich(driver)
    driver.execute_query("MATCH (c:Community {id: 0}) SET c.keywords = 'mine' CREATE (:Club)")
    before, keys = everything(driver), sorted(column(driver))
    for options, error, message in [
        ({"must_link": [(keys[0], key) for key in keys[1:20]]}, gcm.InputError, "max_size"),
        ({"min_size": 20}, gcm.InputError, "max_size"),
        ({"n_communities": 2}, gcm.InputError, "max_size"),
        ({"community_nodes": "Node"}, gcm.InputError, "in use"),
        ({"community_nodes": "Club"}, gcm.RefusedError, "did not write"),
        ({"property": "team"}, gcm.RefusedError, "another label"),
        ({"community_nodes": None, "text": "n.note"}, gcm.InputError, "community_nodes"),
        ({"text": "m.note"}, gcm.InputError, "`text`"),
        ({"text": "n.nothing"}, gcm.InputError, "null or empty"),
        ({"text": "n.community"}, gcm.InputError, "an input"),
        ({"text": "n.note"}, gcm.RefusedError, "already have 'keywords'"),
    ]:
        with pytest.raises(error, match=message):
            enrich(driver, **options)
    assert everything(driver) == before
    assert enrich(driver).rewritten == {}


def test_community_nodes_land_in_transactions_of_2_mib(capped_driver):
    store_edges(capped_driver, {"source": range(0, 4000, 2), "target": range(1, 4000, 2), "view": "R"})
    written = enrich(capped_driver).rewritten["community nodes"]
    assert written == value(capped_driver, "MATCH (c:Community) RETURN count(c.digest)") >= 2000
    assert enrich(capped_driver).rewritten == {}
    gcm.remove(capped_driver, "Node")
    assert value(capped_driver, "MATCH (n:!Node) RETURN count(n)") == 0
