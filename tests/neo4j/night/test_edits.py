import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphcomm.neo4j.night.edits import Edit, reverse
from graphcomm.neo4j.night.stored import Found

KEYS = list("pqrstu")
values = st.sampled_from([None, 1, 2, 1.0, True, "1", [1], [1.0], float("nan")])
tables = st.fixed_dictionaries({name: st.lists(values, min_size=6, max_size=6) for name in "ab"})


def found(table):
    return Found.of(KEYS, np.arange(6), table)


def written(table, updates, nodes):
    table = {name: list(column) for name, column in table.items()}
    for node in nodes:
        for name, value in updates.maps(np.array([node]))[0].items():
            table[name][node] = value
    return table


@given(tables, tables, st.integers(0, 6), st.integers(0, 6))
def test_an_edit_is_reversed_exactly_wherever_it_and_its_reversal_were_cut_short(
    before, after, first, second
):
    edit = Edit.of("Node", "id", found(before), found(after).columns)
    now = {name: after[name][:first] + before[name][first:] for name in before}
    for stop in (second, 6):
        reversal = reverse(edit, found(now))
        assert not reversal.edited
        now = written(now, reversal.edit.updates, reversal.edit.updates.nodes[:stop])
    assert repr(now) == repr(before)
