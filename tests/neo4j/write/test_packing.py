"""The values that only newer servers hold. The tests of undo send all others through a real one."""

from uuid import UUID

import numpy as np
import pytest
from neo4j.vector import Vector

import graphcomm as gcm
from graphcomm.neo4j.write.packing import pack, unpack


def test_values_come_back_as_they_were():
    values = [Vector([1.5, 2.0], "f32"), Vector([1], "i8"), UUID(int=7), {"array": [(1, "a")]}, np.arange(3)]
    assert repr(unpack(pack(values))) == repr(values)


def test_a_value_that_could_not_be_put_back_stops_the_run():
    with pytest.raises(gcm.RefusedError, match="cannot keep"):
        pack([object()])
