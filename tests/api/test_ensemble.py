import numpy as np
import pandas as pd
import pytest

import graphcomm as gcm

RUNS = [[0, 0, 0, 1, 1, 1], [5, 5, 5, 2**62, 2**62, 2**62], ["x", "x", "y", "y", "y", "y"]]
NODES = list("abcdef")


@pytest.mark.parametrize(
    "form",
    [
        lambda runs: runs,
        lambda runs: pd.DataFrame(dict(enumerate(runs)), index=NODES),
        lambda runs: [dict(zip(NODES, run, strict=True)) for run in runs],
        lambda runs: [
            [{node for node, own in zip(NODES, run, strict=True) if own == label} for label in set(run)]
            for run in runs
        ],
    ],
)
def test_every_form_of_partition_gives_the_majority(form):
    found = gcm.combine_partitions(form(RUNS), nodes=NODES)
    frame = found.to_frame().set_index("node").loc[NODES]
    assert frame["community"].tolist() == [0, 0, 0, 1, 1, 1]
    assert frame["confidence"].idxmin() == "c"
    assert found.weights.argmin() == 2


def test_results_of_detect_combine():
    graph = gcm.from_edges(pd.DataFrame({"source": list("abcdef"), "target": list("bcaefd")}))
    results = [gcm.detect(graph, method="leiden", seed=seed) for seed in range(2)]
    found = gcm.combine_partitions(results)
    assert found.nodes == graph.nodes
    assert np.array_equal(found.labels, results[0].labels)


def test_a_missing_label_is_no_vote():
    runs = [[0, 0, 1, 1, None], [0, -1, 1, np.nan, -1], [0, None, 1, 1, None]]
    assert gcm.combine_partitions(runs).labels.tolist() == [0, 0, 1, 1, -1]


def test_order_of_nodes_and_partitions_does_not_matter():
    rng = np.random.default_rng(0)
    runs, order = rng.integers(3, size=(5, 60)), rng.permutation(60)
    plain = gcm.combine_partitions(runs, 4)
    shuffled = gcm.combine_partitions(9 - runs[::-1, order], 4, nodes=order)
    assert np.array_equal(shuffled.labels, plain.labels[order])
    assert np.array_equal(shuffled.weights, plain.weights[::-1])


@pytest.mark.parametrize(
    ("partitions", "options", "message"),
    [
        ([], {}, "no partitions"),
        ([0, 1, 1], {}, "pass a list of partitions"),
        ([[0, 1], [0, 1, 1]], {}, "differ in length"),
        ([[{1, 2}, {2, 3}]], {}, "overlap"),
        (RUNS, {"n_communities": 7}, "6 nodes"),
        (RUNS, {"n_communities": 4}, "only 3 sets"),
        (RUNS, {"weighting": "best"}, "weighting"),
        (RUNS, {"decai": 0.5}, "decai"),
    ],
)
def test_bad_input_is_named(partitions, options, message):
    with pytest.raises(gcm.GraphcommError, match=message):
        gcm.combine_partitions(partitions, **options)
