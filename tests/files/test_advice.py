"""Each message's advice, followed word for word."""

import re
import shlex

import pytest

import graphcomm as gcm
from tests.files.graphs import edges, groups

PATH = {("all", "1", "2"): 1, ("all", "2", "3"): 1}
TRIANGLE = PATH | {("all", "1", "3"): 1}
FAN = {("1", *sorted([str(a), b])): 1 + ((a, b) in [(1, "2"), (2, "1")]) for a in range(1, 14) for b in "12"}
RISING = "".join(f"{n} {n + 1} {20 * n}\n" for n in range(1, 7))
SPELLS = '<attvalue for="weight" value="2" start="1"/><attvalue for="weight" value="3" start="2"/>'


def options_of(flags):
    words = iter(shlex.split(flags))
    switches = {"--header": True, "--no-header": False}
    return dict(("header", switches[word]) if word in switches else (word[2:], next(words)) for word in words)


@pytest.mark.parametrize(
    ("name", "text", "advice", "expected"),
    [
        ("t.txt", "1 2 2019\n2 3 2020\n", r"source, target, time, pass (.*?)\.", PATH),
        ("t.txt", "1 2 2019\n", r"source, target, weight, pass (.*?)\.", {("all", "1", "2"): 2019}),
        (
            "t.txt",
            RISING,
            r"source, target, time, pass (.*?)\.",
            {("all", str(n), str(n + 1)): 1 for n in range(1, 7)},
        ),
        ("t.txt", "1 2 -1\n2 3 1\n", r"pass (--weight '') to", PATH),
        (
            "t.txt",
            "7 1 2\n7 2 3\n7 3 1\n",
            r"view, source, target, pass (.*?)\.",
            {("7", *e[1:]): 1 for e in TRIANGLE},
        ),
        (
            "t.txt",
            "1 7 2\n2 7 3\n3 7 1\n",
            r"source, view, target, pass (.*?)\.",
            {("7", *e[1:]): 1 for e in TRIANGLE},
        ),
        (
            "t.txt",
            "a in x\na in y\n",
            r"source, view, target, pass (.*?)\.",
            {("in", "a", "x"): 1, ("in", "a", "y"): 1},
        ),
        (
            "t.txt",
            "".join(f"1 {a} {b}\n" for a in range(1, 14) for b in (1, 2)),
            r"view, source, target, pass (.*?)\.",
            FAN,
        ),
        ("t.txt", "1 2 3\n2 3\n", r"neighbours, pass (.*?)\.", TRIANGLE),
        ("t.txt", "1 2 3\n2 3\n", r"source, target, weight, pass (.*?)\.", PATH | {("all", "1", "2"): 3}),
        (
            "t.txt",
            "ZOB1 ZOB2\nTELP KARN\n",
            r"is data, pass (.*?);",
            {("all", "ZOB1", "ZOB2"): 1, ("all", "KARN", "TELP"): 1},
        ),
        ("t.csv", "author,paper\na; b,p\nb; c,q\n", r"pass (.*)", {"all": [["a", "b"], ["b", "c"]]}),
        ("t.csv", 'members,room\n"a,b",1\n', r"several, pass (.*?)\. ", {"all": [["a", "b"]]}),
        ("t.csv", "who,p,q\na,2,1\nb,3,0\n", r"matrix, pass (.*?)\.", {"all": [["a", "b"]]}),
        ("t.txt", "1 1 0 0 0\n1 0 1 0 0\n", r", or (.*?)\.", {"all": [["1", "2"]]}),
        ("t.csv", "source,target,layer,type\n1,2,c,d\n2,3,c,d\n", r"or (--view '') for none", PATH),
        ("t.csv", "source;target;weight\n1;2;1.000\n2;3;1.000\n", r"with (--decimal \.)", PATH),
        (
            "t.mtx",
            "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 -1\n2 3 4\n",
            r"pass (.*) to",
            PATH,
        ),
        (
            "t.gexf",
            f'<gexf><edge source="1" target="2"><attvalues>{SPELLS}</attvalues></edge>'
            '<edge source="2" target="3"/></gexf>',
            r"pass (.*) to",
            PATH,
        ),
    ],
)
def test_the_flags_in_an_error_give_the_reading_that_it_names(saved, name, text, advice, expected):
    path = saved(name, text)
    with pytest.raises(gcm.InputError, match=advice) as error:
        gcm.read(path)
    graph = gcm.read(path, **options_of(re.search(advice, str(error.value))[1]))
    assert (edges(graph) or groups(graph)) == expected


def test_free_text_makes_views_on_request(saved):
    path = saved("t.csv", "source,target,Relationship\n" + "".join(f"a,b,met on day {n}\n" for n in range(9)))
    graph = gcm.read(path)
    assert edges(graph) == {("all", "a", "b"): 9}
    assert len(gcm.read(path, **options_of(re.search("; (--view .*) makes", graph.notes[-1])[1])).views) == 9


@pytest.mark.parametrize(
    ("text", "message", "mended"),
    [
        ("Oslo Bern\nOslo San Remo\n", "in quotes", 'Oslo Bern\nOslo "San Remo"\n'),
        ("Oslo Bern\nOslo San Remo\n", "tabs between them", "Oslo\tBern\nOslo\tSan Remo\n"),
        (
            "source,target\nOslo,Bern\nOslo,San, Remo\n",
            "quotes round cells",
            'source,target\nOslo,Bern\nOslo,"San Remo"\n',
        ),
    ],
)
def test_a_file_that_is_mended_as_advised_is_read(saved, text, message, mended):
    with pytest.raises(gcm.InputError, match=message):
        gcm.read(saved("t.txt", text))
    assert gcm.read(saved("t.txt", mended)).nodes == ["Bern", "Oslo", "San Remo"]
