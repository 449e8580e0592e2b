import pytest

from graphcomm import InputError
from graphcomm.data.properties import node_properties
from tests.results import result_of


def test_only_members_get_a_property():
    columns = node_properties(result_of([-7, -1, 3], views={"a b": [-1, 0, 0]}), "team")
    assert {name: (c.nodes.tolist(), c.values.tolist()) for name, c in columns.items()} == {
        "team": ([0, 2], [-7, 3]),
        "team_modularity": ([0, 2], [0.25, 0.25]),
        "team_confidence": ([0, 2], [0.75, 0.75]),
        "team_in_a b": ([1, 2], [0, 0]),
    }


def test_past_64_views_only_those_named_or_already_written_are_written():
    views = {str(year): [0] for year in range(65)}
    assert len(node_properties(result_of([0], views=dict(list(views.items())[:64])))) == 3 + 64
    result = result_of([0], views=views)
    assert len(node_properties(result)) == 3
    assert list(node_properties(result, owned=["community_in_7"]))[3:] == ["community_in_7"]
    assert list(node_properties(result, write_views=[9]))[3:] == ["community_in_9"]


def test_a_mistyped_view_is_refused():
    with pytest.raises(InputError, match=r"write_views.*did you mean 'VLDB'"):
        node_properties(result_of([0], views={"VLDB": [0]}), write_views=["vldb"])
