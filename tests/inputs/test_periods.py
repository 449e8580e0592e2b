"""Timestamps become steps, alike in tables and files."""

from datetime import date, datetime

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphcomm as gcm

pytestmark = pytest.mark.filterwarnings("ignore::graphcomm.GraphcommWarning")
SECONDS = [1709251200, 1709337599, 1709337600]
DAYS = {"2024-03-01": 2, "2024-03-02": 1}


def table(times):
    return {"source": [f"a{n}" for n in range(len(times))], "target": ["b"] * len(times), "ts": times}


def sizes(graph):
    return {name: view.n_edges for name, view in graph.views.items()}


@pytest.mark.parametrize(
    "times",
    [
        SECONDS,
        [second + 0.5 for second in SECONDS],
        *([second * unit for second in SECONDS] for unit in (10**3, 10**6, 10**9)),
        list(map(str, SECONDS)),
        [20240301, 20240301, 20240302],
        ["2024-03-01", "2024-03-02T00:30+01:00", "2024-03-02 00:00:00Z"],
        [date(2024, 3, 1), datetime(2024, 3, 1, 23), date(2024, 3, 2)],
        pd.to_datetime(SECONDS, unit="s"),
        pd.to_datetime(SECONDS, unit="s", utc=True).tz_convert("Asia/Tokyo"),
        pd.to_datetime(SECONDS, unit="s").to_period("h"),
        pd.array(SECONDS, "Int64"),
    ],
)
def test_each_form_of_time_gives_the_same_days(times):
    assert sizes(gcm.from_edges(table(times), time="ts", every="1D")) == DAYS


@pytest.mark.parametrize(
    ("times", "every", "expected"),
    [
        ([1999, 2000, 2004], "5Y", {"1995": 1, "2000": 2}),
        ([10, 9, 10], None, {"9": 1, "10": 2}),
        ([-1, 0, 9], 10, {"-10": 1, "0": 2}),
        ([0.29, 0.3], 0.1, {"0.2": 1, "0.3": 1}),
        ([0, 20, 3600], "1h", {"1970-01-01 00:00": 2, "1970-01-01 01:00": 1}),
        (SECONDS, "12h", {"2024-03-01 00:00": 1, "2024-03-01 12:00": 1, "2024-03-02 00:00": 1}),
        (["2024-03-03", "2024-03-04"], "1W", {"2024-02-26/2024-03-03": 1, "2024-03-04/2024-03-10": 1}),
        (["2024-03-31", "2024-04-01"], "1Q", {"2024Q1": 1, "2024Q2": 1}),
        (["2024-03-02", "2024-03-01", "2024-03-01"], None, DAYS),
    ],
)
def test_steps_are_named_and_ordered_by_their_start(times, every, expected):
    graph = gcm.from_edges(table(times), time="ts", every=every)
    assert list(sizes(graph).items()) == list(expected.items())
    assert gcm.detect(graph, steps=True).steps == tuple(expected)


@pytest.mark.parametrize("gap", [None, "", np.nan, pd.NaT])
def test_a_missing_time_is_counted(gap):
    graph = gcm.from_edges(table([*SECONDS, gap]), time="ts", every="1D")
    assert (sizes(graph), graph.notes) == (DAYS, ("1 rows have no time 'ts' and were left out",))


@pytest.mark.parametrize(
    ("times", "every", "message"),
    [
        (["2024-03-01", "03/04/2024"], "1D", "03/04/2024"),
        (["2024-03-01", "now"], "1D", "now"),
        (["2024-02-30"], "1D", "2024-02-30"),
        ([1, "x"], 1, "'x'"),
        ([1.0, np.inf], 1, "inf"),
        ([True, False], 1, "cannot be read"),
        ([None, None], "1D", "no row has a time"),
        ([2019, 2020], "1M", "as a number"),
        ([SECONDS[0], SECONDS[0] * 1000], "1D", "no one unit"),
        (["2024-03-01"], 7, "must be a period"),
        (SECONDS, "fortnight", "every must be"),
        (SECONDS, 0, "every must be"),
        (list(range(20_001)), None, "longer every"),
    ],
)
def test_an_unclear_time_is_refused(times, every, message):
    with pytest.raises(gcm.InputError, match=message):
        gcm.from_edges(table(times), time="ts", every=every)


def test_memberships_and_plain_rows():
    rows = [("a", "p", 2019), ("b", "p", 2019), ("a", "q", 2020), ("c", "q", 2020)]
    assert sizes(gcm.from_affiliations(rows, time="year")) == {"2019": 2, "2020": 2}


def test_views_give_way_to_steps_with_a_note():
    graph = gcm.from_edges(table(SECONDS) | {"view": ["call", "mail", "call"]}, time="ts", every="1D")
    assert (sizes(graph), graph.notes) == (DAYS, ("The 2 views were added up in each step of time",))


@pytest.mark.parametrize("suffix", ["csv", "parquet", "graphml", "txt"])
def test_files(tmp_path, suffix):
    frame, path = (
        pd.DataFrame(table(pd.to_datetime([*SECONDS, None], unit="s"))),
        tmp_path / f"calls.{suffix}",
    )
    if suffix == "graphml":
        text = frame.assign(ts=frame["ts"].astype(str).fillna(""))
        nx.write_graphml(nx.from_pandas_edgelist(text, edge_attr="ts"), path)
    else:
        frame.to_parquet(path) if suffix == "parquet" else frame.to_csv(
            path, index=False, header=suffix == "csv"
        )
    options = {"source": 1, "target": 2, "time": 3, "header": False} if suffix == "txt" else {"time": "ts"}
    graph = gcm.read(path, every="1D", **options)
    assert (sizes(graph), len(graph.nodes)) == (DAYS, 5)
    assert any("1 rows have no time" in note for note in graph.notes)


def test_files_with_times_are_joined_and_the_others_stay_timeless(tmp_path):
    (tmp_path / "a.csv").write_text("source,target,date\na,b,2024-03-01\nb,c,2024-03-02\n")
    (tmp_path / "b.csv").write_text("source,target,date\na,c,2024-03-01\n")
    (tmp_path / "friends.csv").write_text("source,target\na,d\n")
    assert sizes(gcm.read(sorted(tmp_path.iterdir()), every="1D")) == DAYS | {"friends": 1}
    with pytest.raises(gcm.InputError, match="--time"):
        gcm.read(tmp_path / "friends.csv", every="1D")


def test_formats_that_have_a_time(tmp_path):
    (tmp_path / "out.calls").write_text(
        "% sym positive\n" + "".join(f"1 {n + 2} 1 {t}\n" for n, t in enumerate(SECONDS))
    )
    assert sizes(gcm.read(tmp_path / "out.calls", every="1D")) == DAYS
    entries = (
        f"@article{{k{year}, author={{A B and C D}}, title={{T}}, year={year}}}\n" for year in (2019, 2020)
    )
    (tmp_path / "papers.bib").write_text("".join(entries))
    assert sizes(gcm.read(tmp_path / "papers.bib", time="year")) == {"2019": 2, "2020": 2}
    (tmp_path / "meetings.csv").write_text("people,held\na;b,2024-03-01\na;c,2024-03-02\n")
    graph = gcm.read(tmp_path / "meetings.csv", members="people", time="held", every="1D")
    assert sizes(graph) == dict.fromkeys(DAYS, 2)
