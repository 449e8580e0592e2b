"""Random graphs, written as each format's own tools write them, come back whole."""

import json
import random
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.io import mmwrite

import graphcomm as gcm
from tests.files.graphs import edges, groups

SEEDS = range(4)
AWKWARD = ["Zoë Li", "#tag", "NA", "007", "a,b", "O'Neil", "社区", "x&y", "Total", "%", "a;b"]


def lines(template, head="", tail=""):
    """A writer with a line per edge, of which `template` gets the ends, view, weight and a time."""

    def write(G, path):
        body = (
            template.format(a=a, b=b, t=1_500_000_000 + 7 * n, **data)
            for n, (a, b, data) in enumerate(G.edges(data=True))
        )
        path.write_text(head.format(n=len(G), m=len(G.edges)) + "".join(f"{line}\n" for line in body) + tail)

    return write


def apoc(G, path):
    rows = (
        {
            "type": "relationship",
            "id": n,
            "label": d["view"],
            "properties": {"weight": d["weight"]},
            "start": {"id": a},
            "end": {"id": b},
        }
        for n, (a, b, d) in enumerate(G.edges(data=True))
    )
    path.write_text("\n".join(map(json.dumps, rows)))


def table(method, **options):
    return lambda G, path: getattr(nx.to_pandas_edgelist(G), method)(path, index=False, **options)


# By file name: the writer, and what the format can hold besides edges between numbered nodes.
WRITERS = {
    "g.csv": (table("to_csv"), "text view weight"),
    "g.xlsx": (table("to_excel"), "text view weight"),
    "g.parquet": (table("to_parquet"), "text view weight"),
    "g.graphml": (nx.write_graphml, "text view weight"),
    "g.gexf": (nx.write_gexf, "text view weight"),
    "g.gml": (nx.write_gml, "text view weight"),
    "g.json": (
        lambda G, path: path.write_text(json.dumps(nx.node_link_data(G, edges="links"))),
        "text view weight",
    ),
    "g.cyjs": (
        lambda G, path: path.write_text(json.dumps(nx.cytoscape_data(G), indent=1)),
        "text view weight",
    ),
    "apoc.json": (apoc, "text view weight"),
    "g.edgelist": (lambda G, path: nx.write_edgelist(G, path, delimiter="\t"), "text view weight"),
    "g.net": (nx.write_pajek, "text weight"),
    "matrix.csv": (lambda G, path: nx.to_pandas_adjacency(G).to_csv(path), "text weight"),
    "matrix.txt": (lambda G, path: np.savetxt(path, nx.to_numpy_array(G), "%g"), "weight"),
    "g.mtx": (lambda G, path: mmwrite(path, nx.to_scipy_sparse_array(G)), "weight"),
    "g.adjlist": (nx.write_adjlist, ""),
    "adjacency.txt": (nx.write_adjlist, ""),
    "g.sif": (lines("{a}\t{view}\t{b}"), "text view"),
    "triples.tsv": (lines("{a}\t{view}\t{b}"), "text view"),
    "pairs.tsv": (lines("{a}\t{b}"), "text"),
    "g.mpx": (
        lines('"{a}","{b}",{view},{weight}', "#EDGE ATTRIBUTES\nweight,numeric\n#EDGES\n"),
        "text view weight",
    ),
    "out.g": (lines("{a} {b}\t{weight} {t} ", "% sym posweighted\n% {m} {n} {n}\n"), "weight"),
    "weights.edges": (lines("{a} {b} {weight}"), "weight"),
    "times.edges": (lines("{a},{b},{t}"), ""),
    "both.edges": (lines("{a} {b} {weight} {t}"), "weight"),
    "tij.dat": (lines("{t}\t{a}\t{b}"), ""),
    "layers.edges": (lines("{view} {a} {b} {weight}"), "view layer weight"),
    "intra.net": (lines("{view} {a} {b} {weight}", "*Intra\n", "*Inter\n1 1 2 1\n"), "view layer weight"),
    "multilayer.net": (
        lines("{view} {a} {view} {b} {weight}", "*Vertices {n}\n*Multilayer\n"),
        "view layer weight",
    ),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", WRITERS)
def test_edges(tmp_path, name, seed):
    (write, holds), rng = WRITERS[name], random.Random(seed)
    size = rng.randint(20, 60)
    G = nx.connected_watts_strogatz_graph(size, 6, 0.5, seed=seed)
    ids = [str(n + 1) for n in range(size)]
    if "text" in holds:
        ids = rng.sample(AWKWARD + [f"n{n}" for n in ids[len(AWKWARD) :]], size)
    G = nx.relabel_nodes(G, dict(enumerate(ids)))
    for *_, data in G.edges(data=True):
        data["view"] = rng.choice(["1", "2"] if "layer" in holds else ["calls", "mail"])
        data["weight"] = rng.randint(1, 5) / (1 + seed % 2 * 3)
    write(G, path := tmp_path / name)
    assert edges(gcm.read(path)) == {
        (data["view"] if "view" in holds else "all", *sorted([a, b])): data["weight"]
        if "weight" in holds
        else 1
        for a, b, data in G.edges(data=True)
    }


def records(template, separator, head="", tail="", member="{}"):
    return lambda papers, path: path.write_text(
        head
        + "".join(
            template.format(n=n, venue=v, authors=separator.join(map(member.format, a)))
            for n, (v, a) in enumerate(papers)
        )
        + tail
    )


def openalex(papers, path):
    works = [
        {
            "primary_location": {"source": {"display_name": v}},
            "authorships": [{"author": {"id": each}} for each in a],
        }
        for v, a in papers
    ]
    path.write_text(json.dumps(works))


BIBLIOGRAPHIES = {
    "scopus.csv": records('"{authors}",Paper {n},{venue}\n', "; ", "Authors,Title,Source title\n"),
    "tabs.txt": records("J\t{authors}\t{venue}\tWOS:{n}\n", "; ", "PT\tAU\tSO\tUT\n"),
    "tagged.txt": records(
        "PT J\nAU {authors}\nSO {venue}\nER\n\n", "\n   ", "FN Web of Science\nVR 1.0\n", "EF"
    ),
    "t.ris": records("TY  - JOUR\n{authors}JO  - {venue}\nER  - \n", "", member="AU  - {}\n"),
    "t.bib": records("@article{{k,\n author = {{{authors}}},\n journal = {{{venue}}}}}\n", " and "),
    "dblp.xml": records(
        '<article key="{n}">{authors}<journal>{venue}</journal></article>',
        "",
        "<dblp>",
        "</dblp>",
        "<author>{}</author>",
    ),
    "works.json": openalex,
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", BIBLIOGRAPHIES)
def test_publications(tmp_path, name, seed):
    rng = random.Random(seed)
    people = [
        f"{last}, {first}" for last in ("Roe", "van Pöe", "O'Neil", "李") for first in ("A.", "Bo", "C.-D.")
    ]
    papers = [(rng.choice("XYZ"), rng.sample(people, rng.randint(2, 5))) for _ in range(30)]
    BIBLIOGRAPHIES[name](papers, path := tmp_path / name)
    found = [(venue, *group) for venue, each in groups(gcm.read(path)).items() for group in each]
    assert Counter(found) == Counter((venue, *sorted(authors)) for venue, authors in papers)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ["t.csv", "t.mtx", "out.t"])
def test_two_modes(tmp_path, name, seed):
    member = (np.random.default_rng(seed).random((30, 7)) < 0.4).astype(int)
    path = tmp_path / name
    if name == "t.csv":
        pd.DataFrame(member, range(1, 31), list("abcdefg")).to_csv(path)
    elif name == "t.mtx":
        mmwrite(path, member)
    else:
        np.savetxt(path, np.argwhere(member) + 1, "%d", header="bip unweighted", comments="% ")
    expected = sorted(sorted(map(str, np.flatnonzero(column) + 1)) for column in member.T)
    assert groups(gcm.read(path)) == {"all": expected}
