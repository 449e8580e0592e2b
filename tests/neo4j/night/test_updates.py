import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphcomm.data.properties import Column, PropertyNames
from graphcomm.neo4j.night.updates import Updates, within_tolerance

tables = st.dictionaries(st.sampled_from("abcd"), st.dictionaries(st.integers(0, 30), st.integers(-2, 1)))


def columns(table):
    return {
        name: Column(np.array(sorted(held), int), np.array([held[node] for node in sorted(held)]))
        for name, held in table.items()
    }


def cells(table):
    return {(node, name): value for name, held in table.items() for node, value in held.items()}


@given(tables, tables, st.integers(1, 9))
def test_updates_turn_the_stored_into_the_wanted_and_touch_no_other_node(stored, wanted, size):
    updates = Updates.between(columns(stored), columns(wanted))
    database = cells(stored)
    assert set(updates.nodes) == {node for (node, _), _ in database.items() ^ cells(wanted).items()}
    for start in range(0, len(updates.nodes), size):
        batch = updates.nodes[start : start + size]
        lists, maps = updates.lists(batch), updates.maps(batch)
        for row, node in enumerate(batch):
            values = {name: each[row] for name, each in zip(updates.dense, lists, strict=True)} | maps[row]
            database |= {(node, name): value for name, value in values.items()}
    assert {cell: value for cell, value in database.items() if value is not None} == cells(wanted)


def test_a_node_that_a_batch_leaves_out_passes_nothing_to_its_neighbour():
    updates = Updates.between({}, columns({"all": dict.fromkeys(range(20), 0), "few": {1: 7, 3: 8}}))
    assert updates.maps(np.array([0, 2, 3])) == [{}, {}, {"few": 8}]


def test_lists_are_compared_and_sent_whole():
    stored = Column.of([[1, 2], [3], None, [4.0], [5]])
    wanted = Column.of_lists(np.array([3, 0, 1, 2, 1, 0]), np.array([4, 1, 3, 7, 8, 2]))
    updates = Updates.between({"a": stored}, {"a": wanted})
    assert updates.nodes.tolist() == [1, 2, 3, 4]
    assert updates.lists(updates.nodes) == [[[3, 8], [7], [4], None]]


def scores(ids, terms, confidence):
    values = {"c": ids, "c_modularity": terms, "c_confidence": confidence}
    return columns({name: dict(enumerate(each)) for name, each in values.items()})


def test_scores_stay_while_close_and_a_community_has_one_term():
    stored = scores([1, 1, 2, 2, 3, 3], [0.1, 0.1, 0.2, 0.2, 0.3, 0.301], [0.5] * 6)
    exact = scores(
        [1, 1, 1, 2, 3, 3], [0.101, 0.101, 0.101, 0.19, 0.302, 0.302], [0.54, 0.56, 0.51, 0.5, 0.46, 0.44]
    )
    wanted = within_tolerance(exact, stored, PropertyNames("c"), 0.02)
    assert wanted["c_modularity"].values.tolist() == [0.1, 0.1, 0.1, 0.19, 0.302, 0.302]
    assert wanted["c_confidence"].values.tolist() == [0.5, 0.56, 0.51, 0.5, 0.5, 0.44]
    np.testing.assert_equal(within_tolerance(exact, stored, PropertyNames("c"), 0), exact)
