import pytest

from graphcomm.errors import InputError
from graphcomm.guards.validation import validated
from graphcomm.neo4j.selection import Selection


@pytest.mark.parametrize(
    ("views", "message"),
    [
        ([], "views"),
        ([7], r"views\[0\]: a view is a relationship type"),
        ([{"via": "Paper"}], r"views\[0\].type is missing"),
        (["A", {"type": "B", "splitby": "venue"}], r"views\[1\].splitby"),
        ([{"type": "A", "only": ["x"]}], "no `split_by`"),
        ([{"type": "A", "group_by": "venue"}], r"views\[0\].group_by"),
        (
            [{"type": "A", "via": "B", "split_by": {"type": "IN", "label": "C"}}],
            "split_by.property is missing",
        ),
    ],
)
def test_a_faulty_view_is_named(views, message):
    with pytest.raises(InputError, match=message):
        validated(Selection, {"label": "Author", "views": views})


def test_the_inputs_are_all_that_the_selection_names():
    views = ["A", {"type": "B", "via": "C", "group_by": "venue", "weight": "share"}, {"features": "vector"}]
    selection = Selection(label="Author", key="orcid", views=views)
    assert selection.input_properties == {"orcid", "weight", "venue", "share", "vector"}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"label": []}, "label"),
        ({"label": ["A", "A"]}, "twice"),
        ({"label": ["A", "B"], "key": {"A": "id"}}, "one for each"),
        ({"label": ["A"], "key": {"A": "id", "b": "id"}}, "one for each"),
        ({"label": "A", "key": {"A": "id"}}, "one name"),
    ],
)
def test_each_label_needs_one_key(given, message):
    with pytest.raises(InputError, match=message):
        validated(Selection, given)
