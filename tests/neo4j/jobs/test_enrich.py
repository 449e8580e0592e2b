"""Whole jobs on generated graphs: selections, bad nights, bad input."""

import logging

import neo4j
import numpy as np
import pandas as pd
import pytest

import graphcomm as gcm
from graphcomm.neo4j.read.graph import Draft
from graphcomm.synthetic import planted_views
from tests.neo4j.graphs import store_edges, store_nodes
from tests.neo4j.jobs.database import (
    assert_holds,
    between_read_and_write,
    column,
    everything,
    locked,
    nodes,
    run_records,
    value,
)
from tests.neo4j.server import free_port

IDS_ONLY = {
    "method": "leiden",
    "resolution": 1,
    "view_weights": "equal",
    "write_views": [],
    "write_scores": False,
}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"write_views": []},
        {"write_views": ["v1"]},
        {"write_scores": False},
        {"min_size": 30},
        {"method": "leiden"},
        {"method": "spectral", "n_communities": 5},
        {"key": "elementId()"},
        {"where": "n.id % 5 > 0", "parameters": None},
        {"warm_start": False},
    ],
    ids=str,
)
def test_unchanged_data_writes_to_no_node(driver, edges, options):
    first = gcm.enrich(driver, "Node", **options)
    assert first.nodes_written >= len(column(driver)) > 0
    with locked(driver):  # A write to any node would now wait, and time out.
        for _ in range(2):
            again = gcm.enrich(driver, "Node", tolerance=0, max_change=0, timeout=120, **options)
            assert (again.nodes_written, again.changes.moved) == (0, 0)
    assert [record["status"] for record in run_records(driver)] == ["complete"] * 3


def test_a_first_run_writes_what_detect_finds(driver, edges):
    run = gcm.enrich(driver, "Node")
    assert_holds(driver, run.result)
    assert column(driver) == dict(gcm.detect(gcm.from_edges(edges)).to_frame()[["node", "community"]].values)
    assert min(run.seconds.values()) > 0


def test_a_dry_run_writes_nothing_and_foretells_the_real_one(driver, edges):
    before = everything(driver)
    dry = gcm.enrich(driver, "Node", dry_run=True)
    assert (everything(driver), dry.nodes_written) == (before, 0)
    real = gcm.enrich(driver, "Node")
    assert (dry.nodes_to_write, dry.result.labels.tolist()) == (
        real.nodes_written,
        real.result.labels.tolist(),
    )


def test_a_fresh_search_keeps_the_ids(driver, edges):
    gcm.enrich(driver, "Node")
    driver.execute_query("MATCH (n:Node) SET n.community = -1000 - n.community")
    run = gcm.enrich(driver, "Node", warm_start=False, seed=1)
    assert run.changes.moved_share < 0.1
    assert np.median(run.result.labels) < -1000


def test_another_programs_ids_are_adopted_without_steering_the_search(driver, edges):
    fresh = gcm.enrich(driver, "Node", dry_run=True).result
    driver.execute_query("MATCH (n:Node) SET n.community = 9223372036854775807")
    run = gcm.enrich(driver, "Node", overwrite=True)
    assert set(map(frozenset, run.result.communities())) == set(map(frozenset, fresh.communities()))
    assert run.result.labels.max() == 2**63 - 1
    assert_holds(driver, run.result)


def test_nodes_outside_the_selection_have_no_label(driver, edges):
    options = {"where": "n.id < $below", "max_change": 1}
    assert_holds(driver, gcm.enrich(driver, "Node", parameters={"below": 350}, **options).result)
    assert max(column(driver)) < 350
    driver.execute_query("MATCH (n:Node) WHERE n.id IN [1, 2] REMOVE n.id")
    labelled = value(driver, "MATCH (n:Node) RETURN count(n.community)")
    run = gcm.enrich(driver, "Node", parameters={"below": 300}, **options)
    assert run.nodes_cleared == labelled - len(run.result.nodes)
    outside = "MATCH (n:Node) WHERE n.id IS NULL OR n.id >= 300 UNWIND keys(n) AS name"
    assert sorted(value(driver, f"{outside} RETURN collect(DISTINCT name)")) == ["id", "note"]


def test_a_node_deleted_in_mid_run_is_counted_and_has_no_heir(driver, edges, monkeypatch):
    def replace_nodes():
        driver.execute_query("MATCH (n:Node) WITH n ORDER BY n.id LIMIT 5 DETACH DELETE n")
        store_nodes(driver, range(1000, 1050))

    between_read_and_write(monkeypatch, replace_nodes)
    run = gcm.enrich(driver, "Node")
    assert (run.nodes_missing, run.nodes_written) == (5, len(run.result.nodes) - 5)
    assert_holds(driver, run.result)


def test_a_node_replaced_during_the_read_lends_its_edges_to_no_other(driver, edges, monkeypatch):
    def replace_and_reread(draft, reread=Draft.reread):
        driver.execute_query("MATCH (n:Node {id: $id}) SET n.id = 1000", id=gone)
        return reread(draft)

    gone = int(edges.source.iloc[0])
    monkeypatch.setattr(Draft, "reread", replace_and_reread)
    run = gcm.enrich(driver, "Node")
    assert {gone} in run.result.communities()
    assert (run.nodes_missing, nodes(driver)[1000].get("community")) == (1, None)


def test_a_night_without_most_edges_is_refused(driver, edges):
    gcm.enrich(driver, "Node")
    driver.execute_query("MATCH (a)-[r]->(b) WHERE (7 * a.id + b.id) % 10 < 6 DELETE r")
    before = everything(driver)
    for dry_run in (False, True):
        with pytest.raises(gcm.RefusedError, match="edges are gone"):
            gcm.enrich(driver, "Node", dry_run=dry_run)
    assert everything(driver) == before
    assert_holds(driver, gcm.enrich(driver, "Node", max_change=1).result, exact=False)
    assert gcm.enrich(driver, "Node").nodes_written == 0


def test_a_narrowed_selection_does_not_erase_the_other_nodes(driver, edges):
    store_nodes(driver, range(1000, 1600))  # They hold no edge, so only the count of cleared nodes can tell.
    gcm.enrich(driver, "Node")
    before = everything(driver)
    with pytest.raises(gcm.RefusedError, match="600 are outside the selection"):
        gcm.enrich(driver, "Node", where="n.id < 1000")
    assert everything(driver) == before


def test_a_night_without_one_view_is_refused(driver, edges):
    store_edges(driver, edges[::8].assign(view="v2"))
    gcm.enrich(driver, "Node")
    driver.execute_query("MATCH ()-[r:v2]->() DELETE r")
    before = everything(driver)
    with pytest.raises(gcm.RefusedError, match="view 'v2' are gone"):
        gcm.enrich(driver, "Node")
    assert everything(driver) == before
    with pytest.warns(gcm.GraphcommWarning, match="views are gone, with their ids: 'v2'"):
        run = gcm.enrich(driver, "Node", max_change=1)
    assert run.rewritten["community_in_v2"] and not column(driver, "community_in_v2")
    assert gcm.enrich(driver, "Node").nodes_written == 0


def test_a_surge_of_edges_is_refused(driver, edges):
    gcm.enrich(driver, "Node")
    store_edges(driver, planted_views(400, mixing=[1.0], degree=30).edges)
    with pytest.raises(gcm.RefusedError, match="surged"):
        gcm.enrich(driver, "Node")


@pytest.mark.parametrize("options", [{}, IDS_ONLY], ids=["default", "untested"])
def test_a_night_without_structure_is_refused(driver, options):
    store_edges(driver, planted_views(300, mixing=[0.05], degree=12, sizes=(20, 40)).edges)
    gcm.enrich(driver, "Node", **options)
    driver.execute_query("MATCH ()-[r]->() SET r.weight = 0.001")
    store_edges(driver, planted_views(300, mixing=[1.0], degree=8, seed=1).edges)
    with pytest.raises(gcm.RefusedError, match="had community structure and this one has none"):
        gcm.enrich(driver, "Node", **options)


def test_ids_only_clears_the_scores_and_asks_for_no_test_of_structure(driver, edges, monkeypatch):
    gcm.enrich(driver, "Node", **IDS_ONLY | {"write_scores": True})
    monkeypatch.setattr(gcm.Communities, "has_structure", property(lambda _: pytest.fail("tested")))
    run = gcm.enrich(driver, "Node", **IDS_ONLY)
    assert {name for node in nodes(driver).values() for name in node} == {"id", "note", "community"}
    assert (run.to_dict()["has_structure"], "Run 2 wrote" in run.summary()) == (None, True)


def test_a_night_with_rewired_edges_is_refused(driver, edges):
    gcm.enrich(driver, "Node")
    driver.execute_query("MATCH ()-[r]->() DELETE r")
    store_edges(driver, edges.assign(target=np.random.default_rng(0).permutation(edges.target)))
    before = everything(driver)
    with pytest.raises(gcm.RefusedError, match="max_change"):
        gcm.enrich(driver, "Node")
    assert everything(driver) == before


def test_a_night_on_which_most_nodes_move_is_refused(driver, edges):
    gcm.enrich(driver, "Node", method="leiden")
    before = everything(driver)
    with pytest.raises(gcm.RefusedError, match="would move"):
        gcm.enrich(driver, "Node", method="leiden", resolution=0.001)
    assert everything(driver) == before


def test_20000_rows_land_in_transactions_of_2_mib(capped_driver, caplog):
    store_edges(capped_driver, {"source": range(0, 20_000, 2), "target": range(1, 20_000, 2), "view": "R"})
    with caplog.at_level(logging.INFO, "graphcomm"):
        run = gcm.enrich(capped_driver, "Node", method="leiden")
    assert "short of transaction memory" in caplog.text
    stored = dict(capped_driver.execute_query("MATCH (n:Node) RETURN n.id, n.community").records)
    assert stored == dict(zip(run.result.nodes, run.result.labels.tolist(), strict=True))
    assert (run.nodes_written, gcm.enrich(capped_driver, "Node", method="leiden").nodes_written) == (
        20_000,
        0,
    )
    assert gcm.undo(capped_driver, "Node").nodes_written == 0
    assert gcm.undo(capped_driver, "Node", dry_run=True).nodes_to_write == 20_000
    assert gcm.remove(capped_driver, "Node")[0].nodes == 20_000


def test_any_characters_work_in_names(driver, edges):
    label, type, property = "作者 `x`", 'CO "AUTHOR" `', "it's `a` \\u0060 社区"
    venues = {"v0": "数据库 `) DETACH DELETE n //", "v1": "K\"D'D \\ <key>"}
    table = edges.assign(venue=edges.view.map(venues)).drop(columns="view")
    store_edges(driver, table, label, type)
    options = {"views": [{"type": type, "split_by": "venue"}], "property": property}
    run = gcm.enrich(driver, label, **options)
    assert set(run.result.view_labels) == set(venues.values())
    assert_holds(driver, run.result, label, property)
    assert gcm.enrich(driver, label, **options).nodes_written == 0
    gcm.remove(driver, label, property)
    assert all(list(node) == ["id"] for node in nodes(driver, label).values())


def test_each_mistake_gives_one_clear_error_and_writes_nothing(driver, edges, server, tmp_path):
    driver.execute_query("CREATE INDEX FOR (n:Twin) ON n.id")
    driver.execute_query("CREATE (:Twin {id: 1})-[:v0]->(:Twin {id: 1})")
    driver.execute_query("CALL db.awaitIndexes()")
    before = everything(driver)
    for options, message in [
        ({"label": "Nodes"}, "Nodes"),
        ({"views": ["V0"]}, "V0"),
        ({"label": "Twin"}, "duplicate key"),
        ({"key": "note"}, "no index"),
        ({"write_views": ["v9"]}, "v9"),
        ({"property": "note", "where": "n.note <> ''", "overwrite": True}, "an input"),
        ({"report": tmp_path / "nowhere" / "report.html"}, "report"),
        ({"database": "absent"}, "absent"),
    ]:
        with pytest.raises(gcm.GraphcommError, match=message):
            gcm.enrich(driver, **{"label": "Node"} | options)
    for uri, message in [(server.uri, "login"), (f"bolt://127.0.0.1:{free_port()}", "cannot connect")]:
        with (
            neo4j.GraphDatabase.driver(uri, auth=("neo4j", "wrong password")) as other,
            pytest.raises(gcm.ServerError, match=message),
        ):
            gcm.enrich(other, "Node")
    assert everything(driver) == before


def test_links_given_as_text_find_keys_that_are_numbers(driver, edges):
    labels = pd.Series(column(driver) if gcm.enrich(driver, "Node") else {})
    first, second = labels.idxmin(), labels.idxmax()
    gcm.enrich(driver, "Node", must_link=[(str(first), str(second))])
    assert column(driver)[first] == column(driver)[second]
