"""Taking runs back."""

import numpy as np
import pytest

import graphcomm as gcm
from graphcomm.neo4j.write import journal
from graphcomm.neo4j.write.turn import Turn
from tests.neo4j.graphs import store_edges, store_nodes
from tests.neo4j.jobs.database import (
    between_read_and_write,
    column,
    everything,
    nodes,
    run_records,
    users_part,
    value,
)
from tests.results import result_of

NIGHTS = [[0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 1, 1], [0, 0, 2, 2, 1, 1], [0, 3, 2, 2, 1, 1], [0, 3, 2, 4, 1, 1]]
# One of each kind that a property can hold.
VALUES = [
    "datetime('2020-01-01T00:00Z')",
    *("7", "7.0", "true", "'7'", "''", "[]", "[1, 2]", "[1.0]", "['a']", "1.0 / 0.0", "$bytes"),
    *("date('2020-02-29')", "[date('2020-02-29')]", "localtime('01:02:03.000000004')", "time('01:02-03:30')"),
    *("localdatetime('1920-01-01T01:02:03.000000004')", "datetime('2020-01-01T01:02:03.000000004+05:45')"),
    *(
        "datetime('2020-10-25T02:30+01:00[Europe/Berlin]')",
        "datetime('2020-10-25T02:30+02:00[Europe/Berlin]')",
    ),
    *(
        "duration('P14M-3DT-4.000000005S')",
        "point({x: 1, y: 2})",
        "point({longitude: 1, latitude: 2, height: 3})",
    ),
]


@pytest.fixture
def six(driver):
    store_nodes(driver, range(6))


def write(driver, labels, *, keys=None, views=None, **options):
    return gcm.to_neo4j(result_of(labels, keys, views), driver, "Node", **{"max_change": 1} | options)


def undo(driver, **options):
    return gcm.undo(driver, label="Node", **options)


def kept_runs(driver):
    return sorted(value(driver, "MATCH (undo:GraphcommUndo) RETURN collect(DISTINCT undo.number)"))


def test_after_a_bad_night_is_undone_the_repaired_data_writes_nothing(driver, edges):
    gcm.enrich(driver, "Node")
    before = nodes(driver)
    driver.execute_query("MATCH ()-[r:v1]->() DELETE r")
    noise = edges[edges.view == "v0"].assign(view="noise")
    store_edges(driver, noise.assign(target=np.random.default_rng(0).permutation(noise.target)))
    bad = gcm.enrich(driver, "Node", max_change=1, n_communities=3, where="n.id > 20")
    assert bad.changes.moved and bad.nodes_cleared

    written = everything(driver)
    dry = undo(driver, dry_run=True)
    assert (everything(driver), dry.nodes_written) == (written, 0)
    done = undo(driver)
    assert nodes(driver) == before
    assert (done.number, done.undid, done.rewritten) == (3, 2, bad.rewritten)
    assert done.nodes_written == dry.nodes_to_write == bad.nodes_written + bad.nodes_cleared
    first, _, record = run_records(driver)
    assert (record["status"], record["undid"], record["nodes_written"]) == ("complete", 2, done.nodes_written)
    assert all(record[name] == first[name] for name in ("edges", "views", "modularity", "properties"))

    with pytest.raises(gcm.RefusedError):  # The checks compare with the good night again.
        gcm.enrich(driver, "Node")
    driver.execute_query("MATCH ()-[r:noise]->() DELETE r")
    store_edges(driver, edges[edges.view == "v1"])
    assert gcm.enrich(driver, "Node").rewritten == {}


def test_the_last_three_runs_are_undone_in_turn_and_no_more_are_kept(driver, six):
    states = []
    for labels in NIGHTS:
        states.append(nodes(driver))
        write(driver, labels, history=1)
    assert kept_runs(driver) == [3, 4, 5]
    for number in (5, 4, 3):
        assert (undo(driver).undid, nodes(driver)) == (number, states[number - 1])
    assert kept_runs(driver) == []
    with pytest.raises(gcm.InputError, match="no run to undo"):
        undo(driver)


def test_runs_that_change_nothing_are_undone_as_one_and_push_no_other_out(driver, six):
    for labels in [NIGHTS[0], NIGHTS[1], *[NIGHTS[2]] * 6]:
        write(driver, labels)
    assert kept_runs(driver) == [1, 2, 3, 4]
    assert [undo(driver).nodes_written for _ in range(4)] == [0, 2, 2, 6]


def test_an_undone_id_is_never_given_again(driver, six):
    given = []
    for _ in range(2):
        write(driver, NIGHTS[0], views={"a": NIGHTS[0]})
        for _ in range(2):
            write(driver, NIGHTS[1], views={"a": NIGHTS[1][::-1]})
            given.append((column(driver)[5], column(driver, "community_in_a")[0]))
            undo(driver)
        given.append((column(driver)[0], column(driver, "community_in_a")[0]))
        undo(driver)
        assert nodes(driver) == {id: {"id": id} for id in range(6)}
    assert all(len(set(ids)) == 6 for ids in zip(*given, strict=True))


@pytest.mark.parametrize("overwrite", [False, True])
def test_edits_before_the_run_come_back_and_edits_since_stay(driver, six, overwrite):
    write(driver, NIGHTS[0])
    driver.execute_query("MATCH (n:Node {id: 1}) SET n.community_confidence = 'before'")
    expected = nodes(driver)
    write(driver, NIGHTS[1])
    driver.execute_query("MATCH (n:Node) WHERE n.id IN [0, 5] SET n.community = 77, n.note = 'since'")
    expected[0] |= {"community": 77, "note": "since"}
    expected[5] |= {"community": 0 if overwrite else 77, "note": "since"}
    assert undo(driver, overwrite=overwrite).nodes_edited == (0 if overwrite else 1)
    assert nodes(driver) == expected


def test_a_name_stays_ours_while_an_edit_is_left_under_it(driver, six):
    write(driver, NIGHTS[0])
    driver.execute_query("MATCH (n:Node {id: 0}) SET n.community = 77")
    undo(driver)
    assert (column(driver), write(driver, NIGHTS[0]).nodes_written) == ({0: 77}, 6)


def test_deleted_nodes_are_counted_and_reloaded_ones_are_restored(driver, six):
    write(driver, NIGHTS[0])
    write(driver, NIGHTS[1])
    driver.execute_query("MATCH (n:Node) WHERE n.id > 3 DELETE n")
    store_nodes(driver, [9, 5])
    with pytest.warns(gcm.GraphcommWarning, match="1 nodes that run 2 changed are no longer there"):
        undo(driver)
    assert column(driver) == dict.fromkeys([0, 1, 2, 3, 5], 0)


def test_a_node_that_inherits_an_element_id_gets_nothing(driver, edges):
    gcm.enrich(driver, "Node", key="elementId()")
    gcm.enrich(driver, "Node", key="elementId()", n_communities=2, max_change=1)
    driver.execute_query("MATCH (n:Node) WHERE n.id < 50 SET n = {id: n.id}")  # As an heir would look.
    undo(driver)
    assert min(column(driver)) >= 50


def test_a_node_that_was_cleared_without_a_key_is_restored(driver, edges):
    gcm.enrich(driver, "Node")
    driver.execute_query("MATCH (n:Node) WHERE n.id < 5 REMOVE n.id")
    before = users_part(everything(driver)[0])
    assert gcm.enrich(driver, "Node", where="n.id IS NOT NULL").nodes_cleared > 1
    undo(driver)
    assert users_part(everything(driver)[0]) == before


def test_values_of_every_kind_that_were_overwritten_come_back_and_are_not_ours(driver):
    store_nodes(driver, range(len(VALUES)))
    each = f"WITH [{', '.join(VALUES)}] AS values MATCH (n:Node)"
    driver.execute_query(f"{each} SET n.community = values[n.id], n.was = values[n.id]", bytes=b"\0\xff")
    write(driver, [0] * len(VALUES), overwrite=True)
    undo(driver)
    same = "n.community = n.was AND valueType(n.community) = valueType(n.was)"
    assert value(driver, f"MATCH (n:Node) WHERE NOT coalesce({same}, false) RETURN collect(n.was)") == []
    assert repr(column(driver)) == repr(column(driver, "was"))
    with pytest.raises(gcm.RefusedError, match="did not write"):
        write(driver, [0] * len(VALUES))


def test_keys_of_every_kind_are_found_again(driver):
    keys = ["1", "'1'", "[1, 2]", "2.5", "date('2020-01-01')", "datetime('2020-01-01T00:00[Asia/Tokyo]')"]
    stored = value(
        driver, f"UNWIND [{', '.join(keys)}] AS key CREATE (:Node {{id: key}}) RETURN collect(key)"
    )
    stored[2] = tuple(stored[2])
    write(driver, range(7), keys=[*stored, frozenset("absent")])
    assert undo(driver).nodes_written == 6
    assert value(driver, "MATCH (n:Node) RETURN count(n.community)") == 0


def test_names_that_are_someone_elses_by_now_are_left_alone(driver, six):
    write(driver, NIGHTS[0], views={"a": [0, 0, 0, -1, -1, -1]})
    write(driver, NIGHTS[1])
    driver.execute_query("MATCH (n:Node {id: 5}) SET n.community_in_a = 'mine', n:Other")
    with pytest.raises(gcm.RefusedError, match="someone has used that name"):
        undo(driver)
    store_nodes(driver, [], "Other")
    driver.execute_query("MATCH (n:Other) REMOVE n.community_in_a")
    gcm.to_neo4j(result_of([0], [5]), driver, "Other", overwrite=True)
    with pytest.raises(gcm.RefusedError, match="has since written"):
        undo(driver)
    gcm.undo(driver, "Other")
    assert undo(driver).undid == 2


def test_an_undo_waits_its_turn(driver, edges, monkeypatch):
    def try_to_undo():
        with pytest.raises(gcm.BusyError):
            undo(driver)

    gcm.enrich(driver, "Node")
    between_read_and_write(monkeypatch, try_to_undo)
    assert gcm.enrich(driver, "Node").number == 2


def test_undo_data_that_no_record_lists_is_never_used(driver, six, monkeypatch):
    def die(*_, **__):
        raise KeyboardInterrupt

    write(driver, NIGHTS[0])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(journal, "PART_BYTES", 200)
        patch.setattr(Turn, "begin", die)
        write(driver, NIGHTS[4])
    assert undo(driver, dry_run=True).undid == 1
    write(driver, NIGHTS[1])
    assert value(driver, "MATCH (undo:GraphcommUndo) RETURN count(*)") == 2
    assert undo(driver).nodes_written == 2


@pytest.mark.parametrize(
    ("damage", "message"),
    [("DELETE u", "damaged"), ("SET u.data = $junk", "damaged"), ("SET u.format_version = 2", "upgrade")],
)
def test_damaged_undo_data_stops_an_undo_and_no_run(driver, six, monkeypatch, damage, message):
    monkeypatch.setattr(journal, "PART_BYTES", 500)
    write(driver, NIGHTS[0])
    assert undo(driver, dry_run=True).nodes_to_write == 6
    driver.execute_query(f"MATCH (u:GraphcommUndo) WHERE u.part <> 1 {damage}", junk=b"junk")
    with pytest.raises(gcm.RefusedError, match=message):
        undo(driver)
    driver.execute_query("MATCH (n:Node {id: 5}) DELETE n")
    assert write(driver, NIGHTS[1][:5]).nodes_written == 1
