import pickle
import tracemalloc
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import graphcomm as gcm
from graphcomm.data.result import ViewLabels, ViewPart

RING = gcm.from_networkx(nx.ring_of_cliques(16, 5))


def test_levels_names_and_scores_are_options():
    result = gcm.detect(replace(RING, names={3: "three"}), "leiden")
    assert list(result.to_frame()) == ["node", "community", "confidence", "modularity", "community_in_all"]
    frame = result.to_frame(write_levels=True, write_scores=False, write_views=[], names=True)
    assert len(result.levels) > 1
    assert list(frame)[:4] == ["node", "community", "name", "community_level_0"]
    assert np.array_equal(frame.iloc[:, 3:].T, result.levels)
    assert frame["name"].dropna().to_dict() == {3: "three"}


def test_many_small_views_cost_only_their_nodes():
    n, small = 50_000, gcm.detect(RING, "leiden")
    parts = {f"v{i}": ViewPart(np.arange(3) + 7 * i, np.array([0, -1, i])) for i in range(1000)}
    per_node = dict.fromkeys(["labels", "confidence", "community_modularity"], np.zeros(n, int))
    result = replace(small, nodes=list(range(n)), view_labels=ViewLabels(n, parts), **per_node)
    tracemalloc.start()
    frame = result.to_frame()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n * len(parts)  # Dense columns take eight times that.
    assert np.array_equal(frame["community_in_v900"], result.view_labels["v900"])
    assert result.to_frame(write_views=["v900"])["community_in_v900"].dtype == np.int64


def test_a_sweep_is_a_list_a_table_and_a_plot():
    results = gcm.sweep(RING, [{"method": "leiden", "resolution": r} for r in (2, 3, 100)])
    assert isinstance(results, list)
    table = pickle.loads(pickle.dumps(results)).to_frame()
    assert list(table)[:2] == ["resolution", "communities"]
    assert table[["communities", "largest"]].to_numpy().tolist() == [[16, 5], [16, 5], [80, 1]]
    assert table["agreement"][1:].tolist() == pytest.approx([1, 0], abs=1e-6)
    assert results.plot().axes[0].lines[0].get_xydata().tolist() == [[2, 16], [3, 16], [100, 80]]
    assert "<table" in results._repr_html_()
    with pytest.raises(gcm.InputError, match="did you mean 'resolution'"):
        results.plot("resolutoin")


def test_a_sweep_of_several_options_labels_each_run():
    results = gcm.sweep(RING, [{"method": "leiden", "resolution": 2}, {"method": "comlsc"}])
    labels = [label.get_text() for label in results.plot().axes[0].get_xticklabels()]
    assert labels == ["leiden, 2.0", "comlsc, auto"]
    assert "<svg" in gcm.sweep(RING, [{"method": "leiden"}]).plot().svg()
    assert gcm.sweep(RING, []).to_frame().empty
