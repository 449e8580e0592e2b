import json
from dataclasses import astuple
from datetime import date
from uuid import UUID

import numpy as np
import pytest

import graphcomm as gcm
from graphcomm.synthetic import planted_views
from tests.results import result_of


@pytest.mark.parametrize(
    "nodes",
    [
        [1, "1", (1, 2), 2**70, ("a", (2.5, None)), "007", "作者\0"],
        [b"\xff", frozenset({1}), UUID(int=5), date(2020, 1, 2), True, 2.0],
        [-(2**63), 2**63 - 1],
        [0, 2**63],
        [],
    ],
)
def test_node_ids_come_back_as_they_were(nodes, tmp_path):
    result_of(range(len(nodes)), nodes).save(tmp_path / "result")
    assert repr(gcm.load(tmp_path / "result").nodes) == repr(nodes)


def test_a_loaded_result_is_the_saved_one_and_keeps_ids_lasting(tmp_path):
    graph = planted_views(400, change=0.2).graph
    result = gcm.detect(graph, previous={node: 2**40 + node % 3 for node in range(9)})
    result.save(tmp_path / "last.npz")
    loaded = gcm.load(tmp_path / "last.npz")
    assert loaded.to_frame().equals(result.to_frame())
    np.testing.assert_equal(loaded.levels, result.levels)
    np.testing.assert_equal(astuple(loaded.changes), astuple(result.changes))
    for field in ("view_weights", "view_modularity", "modularity", "settings", "next_id", "next_view_ids"):
        assert getattr(loaded, field) == getattr(result, field)
    assert gcm.detect(graph, previous=loaded).to_frame().equals(result.to_frame())


def test_details_come_back(tmp_path):
    details = {"exemplars": [(1, 2), "a"], "feature_weights": {"text": np.arange(3.0)}}
    result_of([0], details=details).save(tmp_path / "result")
    np.testing.assert_equal(gcm.load(tmp_path / "result").details, details)


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "result"
    result_of([4]).save(path)
    with pytest.raises(gcm.InputError, match="cannot save"):
        result_of([5], [object()]).save(path)
    assert gcm.load(path).labels.tolist() == [4]


def test_newer_damaged_and_pickled_files_are_refused(tmp_path):
    path = tmp_path / "result.npz"
    with pytest.raises(gcm.InputError, match="cannot read"):
        gcm.load(path)
    result_of([0, 1]).save(path)
    for content in (path.read_bytes()[:-40], b"", b"node,community\n"):
        path.write_bytes(content)
        with pytest.raises(gcm.InputError, match="damaged"):
            gcm.load(path)
    np.savez(path, header=np.array([{"format_version": 1}], object))
    with pytest.raises(gcm.InputError, match="damaged"):
        gcm.load(path)
    np.savez(path, header=np.frombuffer(json.dumps({"format_version": 99}).encode(), np.uint8))
    with pytest.raises(gcm.InputError, match=r"format version 99.*upgrade"):
        gcm.load(path)
