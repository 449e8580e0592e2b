import pytest

import graphcomm


@pytest.mark.parametrize("name", graphcomm.__all__)
def test_every_public_name_loads_and_is_documented(name):
    assert getattr(graphcomm, name).__doc__
