"""Views as steps in time."""

import io
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import graphcomm as gcm
from graphcomm.cli import application
from graphcomm.synthetic import planted_steps

GROUPS = np.repeat(np.arange(6), 40)


def drawn(steps, degree=10, seed=0):
    """Edges for these groups at each step, a tenth of them at random. A node of group -1 is away."""
    rng, tables = np.random.default_rng(seed), []
    for step, groups in enumerate(steps):
        present = np.flatnonzero(groups >= 0)
        source = present.repeat(degree // 2)
        members = {group: np.flatnonzero(groups == group) for group in set(groups)}
        target = [rng.choice(present if rng.random() < 0.1 else members[groups[node]]) for node in source]
        tables.append(pd.DataFrame({"source": source, "target": target, "view": str(2000 + step)}))
    return pd.concat(tables)


def paths(result):
    return np.array([result.view_labels[step] for step in result.steps])


def ami(result, planted):
    found = paths(result)
    return gcm.compare(found[found >= 0], np.array(list(planted.view_labels.values()))[found >= 0])["ami"]


def events(result):
    table = result.timeline
    table = table[(table["event"] != "continued") & (table["step"] != result.steps[0])]
    return sorted(table[["step", "event", "size"]].itertuples(False, None))


@pytest.mark.parametrize(
    ("moves", "degree", "mixing", "least"),
    [([0.03] * 9, 4, 0.4, 0.97), ([0.2] * 9, 6, 0.3, 0.955), ([0.03] * 4 + [0.5] + [0.03] * 4, 4, 0.3, 0.97)],
    ids=["slow", "fast", "shock"],
)
def test_moves_are_followed(moves, degree, mixing, least):
    planted = planted_steps(3000, moves, mixing, degree=degree, seed=20)
    assert ami(gcm.detect(planted.graph, steps=True), planted) > least


def test_a_graph_that_never_changes_has_hardly_a_move():
    result = gcm.detect(planted_steps(1500, [0] * 7, 0.4, degree=4, seed=21).graph, steps=True)
    found = paths(result)
    moved = (found[1:] != found[:-1]) & (found[1:] >= 0) & (found[:-1] >= 0)
    assert moved.mean(axis=1).max() < 0.01
    assert not events(result)


def test_a_complete_reorganisation_is_not_smoothed_away():
    other = np.random.default_rng(0).permutation(GROUPS)
    steps = [GROUPS] * 2 + [other] * 5
    result = gcm.detect(gcm.from_edges(drawn(steps)), steps=True)
    assert min(gcm.compare(*pair)["ami"] for pair in zip(paths(result), steps, strict=True)) > 0.97


def test_the_timeline_has_births_splits_mergers_and_endings():
    steps = np.tile(GROUPS, (8, 1))
    steps[:2, GROUPS == 5] = -1
    steps[3:, :15] = 6
    steps[5:, GROUPS == 2] = 1
    steps[7:, GROUPS == 3] = -1
    result = gcm.detect(gcm.from_edges(drawn(steps)), steps=True)
    assert events(result) == [
        ("2002", "born", 40),
        ("2003", "split", 15),
        ("2005", "ended", 0),
        ("2005", "merged", 80),
        ("2007", "ended", 0),
    ]
    found, related = paths(result), result.timeline.set_index(["step", "community"])["related"]
    assert related["2003", found[3, 0]] == [found[2, 0]] == [found[3, 20]]
    (absorbed,) = {found[4, 40], found[4, 80]} - {found[5, 40]}
    assert related["2005", found[5, 40]] == [absorbed]
    assert related["2005", absorbed] == [found[5, 40]]
    assert result.plot("timeline").axes[0].get_xticklabels()[0].get_text() == "2000"


def test_weak_parties_in_a_dense_graph_whose_members_turn_over():
    """The consensus is then the eras, and is no guide to any step."""
    rows = [
        (a, b, step, 1.0 if a % 2 == b % 2 else 0.4)
        for step in range(12)
        for a, b in combinations(range(20 * step, 20 * step + 80), 2)
    ]
    found = paths(gcm.detect(gcm.from_edges(rows), steps=True))
    assert gcm.compare(found[found >= 0], np.nonzero(found >= 0)[1] % 2)["ami"] == 1


def test_a_group_that_is_away_returns_under_its_id():
    steps = np.tile(GROUPS, (5, 1))
    steps[1:3, GROUPS == 0] = -1
    result = gcm.detect(gcm.from_edges(drawn(steps)), steps=True)
    assert events(result) == [("2003", "returned", 40)]
    assert (paths(result)[0] == paths(result)[4]).all()


def test_tonights_step_leaves_the_earlier_ids(tmp_path):
    planted = planted_steps(1500, [0.05] * 7, 0.3, degree=6, seed=22)
    names, result = list(planted.ends), None
    for count in range(4, 9):
        graph = gcm.from_edges(planted.edges[planted.edges["view"].isin(names[:count])], nodes=range(1500))
        before, result = result, gcm.detect(graph, steps=True, previous=result)
        if before:
            assert (paths(result)[:-1] != paths(before)).mean() < 0.005
    assert ami(result, planted) > 0.975
    result.save(tmp_path / "result.npz")
    loaded = gcm.load(tmp_path / "result.npz")
    assert loaded.timeline.equals(result.timeline)
    assert (paths(gcm.detect(graph, steps=True, previous=loaded)) == paths(result)).all()


def test_a_split_tonight_gets_an_id_that_no_dropped_step_had():
    steps = np.tile(GROUPS, (5, 1))
    steps[1:, GROUPS == 5] = -1
    steps[4, :15] = 6
    edges = drawn(steps, degree=14)
    before = gcm.detect(gcm.from_edges(edges[edges["view"] < "2004"]), steps=True)
    after = gcm.detect(
        gcm.from_edges(edges[edges["view"] > "2000"], nodes=range(240)), steps=True, previous=before
    )
    assert events(after) == [("2004", "split", 15)]
    assert (paths(after)[:3] == paths(before)[1:]).all()
    assert paths(after)[3, 0] not in paths(before)


def test_a_timeless_view_informs_every_step():
    planted = planted_steps(1500, [0] * 3, 0.3, degree=1, seed=23)
    timeless = drawn([planted.labels]).assign(view="office")
    graph = gcm.from_edges(pd.concat([planted.edges, timeless]))
    result = gcm.detect(graph, steps="v*")
    assert result.steps == ("v0", "v1", "v2", "v3")
    assert ami(result, planted) > 0.97 > ami(gcm.detect(planted.graph, steps=True), planted)
    assert gcm.compare(result.view_labels["office"], planted.labels)["ami"] > 0.97


def test_steps_of_large_groups():
    steps = np.tile(GROUPS, (4, 1))
    steps[2:, 0] = 3
    rows = [
        (node, (step, group), step) for step, groups in enumerate(steps) for node, group in enumerate(groups)
    ]
    found = paths(gcm.detect(gcm.from_affiliations(rows, weight=None), steps=True))
    assert gcm.compare(found.ravel(), steps.ravel())["ami"] > 0.99


def test_other_options_hold_in_each_step():
    steps = np.tile(GROUPS, (3, 1))
    steps[1:, :5] = 6
    graph = gcm.from_edges(drawn(steps, degree=16))
    found = paths(gcm.detect(graph, steps=True, must_link=[(50, 90)], cannot_link=[(130, 131)], min_size=10))
    assert (found[:, 50] == found[:, 90]).all()
    assert (found[:, 130] != found[:, 131]).all()
    assert found[:, 0].tolist() == [found[0, 10], -1, -1]
    assert len(np.unique(paths(gcm.detect(graph, steps=True, n_communities=3)))) == 3


def test_the_order_of_rows_and_the_threads_play_no_part():
    edges = planted_steps(1000, [0.1] * 3, seed=24).edges
    one = gcm.detect(gcm.from_edges(edges), steps=True, n_jobs=1)
    other = gcm.detect(gcm.from_edges(edges[::-1]), steps=True, n_jobs=3)
    assert (paths(one) == paths(other)).all()


@pytest.mark.parametrize(
    "names",
    [
        ["-1", "2.5", "9", "10"],
        ["week 9", "week 10"],
        ["2019Q4", "2020Q1"],
        ["2019-12-30/2020-01-05", "2020-01-06/2020-01-12"],
        ["2020-01-01T09:00+02:00", "2020-01-01T08:00Z"],
    ],
)
def test_views_are_put_in_the_order_of_their_values(names):
    graph = gcm.from_edges([(a, b, name) for name in names[::-1] for a, b in ("ab", "bc")])
    assert gcm.detect(graph, steps=True).steps == tuple(names)
    titles = gcm.detect(graph).plot("flows").axes[0].get_xticklabels()
    assert [title.get_text()[:13] for title in titles[1:]] == [name[:13] for name in names]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": True}, "order is unknown"),
        ({"steps": [2019, 2021]}, "2021"),
        ({"steps": [2019, 2019]}, "twice"),
        ({"steps": "19*"}, "19"),
        ({"steps": {"2019", "2020"}}, "no order"),
        ({"steps": "20*", "method": "leiden"}, "comlsc"),
    ],
)
def test_unclear_steps_are_refused(options, message):
    graph = gcm.from_edges([("a", "b", view) for view in ("2019", "2020", "friends")])
    with pytest.raises(gcm.InputError, match=message):
        gcm.detect(graph, **options)


@pytest.mark.parametrize(
    "rows",
    [
        [("a", "b", "1", 1)],
        [("a", "a", "1", 1), ("b", "b", "2", 1)],
        [("a", "b", "1", 0), ("a", "b", "2", 0)],
        [("a", "b", "1", 1), ("c", "d", "2", 0), ("c", "d", "3", 1)],
    ],
)
@pytest.mark.filterwarnings("ignore::graphcomm.GraphcommWarning")
def test_tiny_graphs(rows):
    result = gcm.detect(graph := gcm.from_edges(rows), steps=True)
    assert result.timeline["size"].sum() == sum(len(view.nodes) for view in graph.views.values())
    assert gcm.detect(graph, steps=True, previous=result).timeline.equals(result.timeline)
    result.plot("timeline")


def test_the_command_line_cuts_a_file_into_steps(tmp_path):
    edges = drawn([GROUPS] * 3).rename(columns={"view": "at"})
    edges.assign(at=edges["at"] + "-06-30").to_csv(calls := tmp_path / "calls.csv", index=False)
    flags = ["--time", "at", "--every", "1Y", "--steps", "true", "--write-overlap", "-o", "-"]
    outcome = CliRunner().invoke(application(), ["detect", str(calls), *flags])
    table = pd.read_csv(io.StringIO(outcome.stdout))
    assert table["community_also"].isna().all()
    assert (table["community_in_2000"] == table["community_in_2002"]).all()
    assert gcm.compare(table["community_in_2001"].to_numpy(), GROUPS[table["node"]])["ami"] == 1
