from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphcomm import InputError
from graphcomm.data.lasting import EarlierIds, carry_ids
from tests.results import result_of

TOP = 2**63 - 1
any_id = st.sampled_from([-1, 0, 1, 2, 7, -5, -(2**63), 2**62, TOP - 1, TOP])
partition = st.lists(st.integers(-1, 5), min_size=12, max_size=12)


def carried(labels, previous, **fields):
    result = result_of(labels, **fields)
    return carry_ids(result, EarlierIds.of(previous, result.nodes))


def inherited_slowly(ids, labels):
    overlaps = Counter(pair for pair in zip(ids, labels, strict=True) if -1 not in pair)
    heirs = {}
    for old, new in sorted(overlaps, key=lambda pair: (-overlaps[pair], pair)):
        if new not in heirs and old not in heirs.values():
            heirs[new] = old
    return heirs


@given(st.lists(any_id, min_size=12, max_size=12), partition, st.permutations(range(12)))
def test_ids_go_to_the_largest_overlap_whatever_the_order_of_nodes(ids, labels, order):
    result = carried(labels, dict(enumerate(ids)))
    renaming = set(zip(labels, result.labels.tolist(), strict=True))
    assert len(renaming) == len(set(labels)) == len(set(result.labels))
    assert {new: old for new, old in renaming if old in ids and old != -1} == inherited_slowly(ids, labels)
    assert all((new == -1) == (old == -1) for new, old in renaming)
    shuffled = carried([labels[node] for node in order], dict(enumerate(ids)), nodes=order)
    assert shuffled.labels.tolist() == result.labels[list(order)].tolist()


@given(st.lists(any_id, min_size=12, max_size=12), st.lists(st.tuples(partition, partition), max_size=6))
def test_a_retired_id_never_returns(ids, nights):
    previous, alive = dict(enumerate(ids)), {"consensus": set(ids) - {-1}, "a": set()}
    retired = {"consensus": set(), "a": set()}
    for labels, in_view in nights:
        previous = carried(labels, previous, views={"a": in_view})
        for name, now in (("consensus", previous.labels), ("a", previous.view_labels["a"])):
            now = set(now.tolist()) - {-1}
            assert not now & retired[name]
            retired[name] |= alive[name] - now
            alive[name] = now
        assert 0 <= previous.next_id <= TOP


def test_changes_name_what_happened():
    before = [10, 10, 10, 10, 10, 20, 20, 30, 40, 40]
    result = carried([0, 0, 0, 1, 1, 2, 2, 2, 3, 3], dict(enumerate(before)) | {"gone": 50})
    assert result.labels.tolist() == [10, 10, 10, 51, 51, 20, 20, 20, 40, 40]
    changes = result.changes
    assert (changes.new, changes.split, changes.merged, changes.ended) == ((51,), (10,), (20,), (30, 50))
    assert changes.moved_nodes.tolist() == [3, 4, 7]
    assert changes.moved_share == 0.3


def test_views_keep_their_own_ids_and_counters_while_absent():
    first = carried([0, 0, 1, 1], {}, views={"a": [0, 1, 1, -1], "b": [0, 1, 2, 3]})
    second = carried([1, 1, 0, 0], first, views={"a": [1, 0, 0, 2]})
    assert second.view_labels["a"].tolist() == [0, 1, 1, 2]
    third = carried([0, 0, 1, 1], second, views={"b": [0, 0, 0, 1]})
    assert third.view_labels["b"].tolist() == [4, 4, 4, 5]


def test_views_that_repeat_the_consensus_share_its_ids():
    result = carried([0, 0, 1, 1], {0: 8, 1: 8}, views={"a": [-1, 0, 1, 1]})
    assert result.view_labels["a"].tolist() == [-1, 8, 9, 9]


def test_nodes_without_an_id_do_not_start_together():
    previous = pd.Series({"a": 7.0, "b": np.nan, "c": -3.0, "d": -1.0})
    assert EarlierIds.of(previous, list("abcde")).start().tolist() == [1, -1, 0, -1, -1]


@pytest.mark.parametrize("previous", [{0: "x"}, {0: 2**63}, {0: 1.5}, {0: float("inf")}, [0, 1], "last.npz"])
def test_unusable_earlier_ids_are_refused(previous):
    with pytest.raises(InputError, match="previous"):
        EarlierIds.of(previous, [0, 1])
