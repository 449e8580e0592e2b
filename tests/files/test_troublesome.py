"""Made-up files of kinds that are easy to misread, with their right counts, whole and damaged."""

import csv
import io
import random
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import graphcomm as gcm
from tests.files.test_bibliographies import EXPORTS

FOLDER = Path(__file__).with_name("troublesome")
EXPECTED = list(csv.DictReader((FOLDER / "expected.csv").read_text().splitlines()))
REFUSED = {
    "contacts_tij.txt": r"For time, source, target, pass --source 2 --target 3\.",
    "spaced.txt": "If ids hold spaces",
    "timed_weight.gexf": "weight changes over time",
    "ragged_matrix.net": "3 rows of 3 entries",
}


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["files"])
def test_counts(case):
    paths = [FOLDER / name for name in case["files"].split()]
    if case["files"] in REFUSED:
        assert case["may_refuse"] == "yes"
        with pytest.raises(gcm.InputError, match=REFUSED[case["files"]]):
            gcm.read(paths)
        return
    graph = gcm.read(paths)
    assert str(len(graph.nodes)) in case["nodes"].split(" or ")
    assert case["edges"] in ("", str(graph.n_edges))
    assert len(graph.views) == int(case["views"])


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        at, other = (rng.randrange(len(content) + 1) for _ in range(2))
        marks = [
            b"",
            b"\n",
            b" ",
            b",",
            b"\t",
            b'"',
            b"[",
            b"]",
            b"{",
            b"}",
            b"#",
            b"*",
            b"-1",
            b"0",
            b"\\",
            b"\0",
        ]
        marks += [b"null", b"1e999", b"9" * 25, "²".encode(), rng.randbytes(1), content[other : other + 20]]
        content[at : at + rng.choice([0, 1, 1, 5, 20, 9999])] = rng.choice(marks)
    return bytes(content)


def samples():
    found = {path.name: path.read_bytes() for path in sorted(FOLDER.iterdir())}
    found |= {name: text.encode() for name, text in EXPORTS.items()}
    found["g.mpx"] = (
        b"#TYPE multilayer\n#EDGE ATTRIBUTES\nx,x,weight,numeric\n#ACTORS\na\n#EDGES\na,x,b,x,2\n"
    )
    found["g.adjlist"] = b"a b c\nb c\nc\n"
    found["g.edgelist"] = b"a b {'weight': 2}\nb c {}\n"
    found["two_mode.csv"] = b",p,q,r,Total\na,1,0,0,1\nb,0,2,0,2\nTotal,1,2,0,3\n"
    found["g.parquet"] = pd.read_csv(FOLDER / "gephi_edges.csv").to_parquet()
    return found


@pytest.mark.parametrize(("name", "content"), samples().items(), ids=samples())
def test_a_damaged_file_gives_a_graph_or_a_clear_error(saved, name, content, rounds=25):
    rng = random.Random(name)
    for _ in range(rounds):
        check(saved(name, damaged(content, rng)))


def test_a_damaged_workbook_gives_a_graph_or_a_clear_error(saved, rounds=60):
    book, rng = openpyxl.Workbook(), random.Random(0)
    for row in (["source", "target"], ["a", 1], ["b", 2.5]):
        book.active.append(row)
    book.save(whole := io.BytesIO())
    archive = zipfile.ZipFile(whole)
    for _ in range(rounds):
        hit = rng.choice(
            [name for name in archive.namelist() if name.startswith("xl/") and "theme" not in name]
        )
        with zipfile.ZipFile(repacked := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                copy.writestr(name, damaged(archive.read(name), rng) if name == hit else archive.read(name))
        check(saved("g.xlsx", repacked.getvalue()))
        check(saved("g.xlsx", damaged(whole.getvalue(), rng)))


def check(path):
    try:
        assert gcm.read(path).nodes
    except gcm.InputError as error:
        assert str(error)
