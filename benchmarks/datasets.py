"""The labelled graphs that accuracy is measured on. docs/accuracy.md credits their makers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

import graphcomm as gcm

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

CONSENSUS_CASES = {
    "weak": {"mixing": [0.6] * 4, "degree": 5},
    "noise": {"mixing": [0.3, 0.5, 1, 1, 1, 1], "degree": 6},
    "flood": {"mixing": [0.3, 0.4, 1], "degree": [6, 6, 60]},
    "partial": {"mixing": [0.2, 0.3, 0.4, 0.5], "degree": 6, "coverage": 0.4},
}
PER_VIEW_CASES = {
    "agree": {"mixing": [0.2, 0.4, 0.5, 0.6], "degree": 6},
    "drift": {"mixing": [0.2, 0.3, 0.4, 0.5], "degree": 7, "coverage": 0.6, "change": 0.2},
    "differ": {"mixing": [0.2, 0.3, 0.3, 0.4], "degree": 8, "coverage": 0.8, "change": 0.6},
}
# Every other set, by name, was kept back while the defaults were developed.
_CLASS_SETS = [
    *("acm", "aminer", "aucs", "ckm", "cora", "cora_full", "dkpol", "dolphins", "email_eu_core", "eurosis"),
    *("football", "highschool_multiplex", "lazega", "openflights", "polblogs", "polbooks", "primary_school"),
    *("pubmed", "us_politicians", "workplace_2015"),
]
CLASS_SETS = {"developed on": _CLASS_SETS[::2], "kept back": _CLASS_SETS[1::2]}
GROUP_SETS = {"developed on": ["cgan_amazon", "yeast_complexes"], "kept back": ["clare_dblp"]}
SECOND_AFFILIATION = {"acm": "subject", "aminer": "reference"}
AREAS = {
    "databases": ["SIGMOD Conference", "VLDB", "ICDE", "PODS", "EDBT"],
    "data mining": ["KDD", "ICDM", "SDM", "PKDD", "PAKDD"],
    "AI": ["AAAI", "IJCAI", "ICML", "ECML", "CVPR"],
    "retrieval": ["SIGIR", "ECIR", "CIKM", "WWW", "WSDM"],
}
AREA_OF_VENUE = {venue: area for area, venues in AREAS.items() for venue in venues}


@dataclass(frozen=True)
class Labelled:
    """A graph, the positions of its labelled nodes, and their classes as integers."""

    graph: gcm.MultiViewGraph
    scored: np.ndarray
    truth: np.ndarray

    @classmethod
    def of(cls, graph: gcm.MultiViewGraph, labels: pd.Series) -> "Labelled":
        known = labels.dropna()[lambda labels: labels.index.isin(graph.nodes)]
        return cls(graph, np.array([graph.positions[node] for node in known.index]), known.factorize()[0])

    @property
    def n_classes(self) -> int:
        return int(self.truth.max()) + 1


def matrices_of(graph: gcm.MultiViewGraph) -> dict[str, csr_array]:
    """Each view as a nodes × nodes matrix with its groups listed as pairs, which is what peers take."""
    matrices = {}
    for name, view in graph.views.items():
        pairs = view.edges
        if view.groups.nnz:
            pairs = view.groups.T @ diags_array(view.pair_scale) @ view.groups
            pairs = pairs - diags_array(pairs.diagonal())
        pairs = pairs.tocoo()
        ends = view.nodes[pairs.row], view.nodes[pairs.col]
        matrices[name] = csr_array((pairs.data, ends), shape=(len(graph.nodes),) * 2)
    return matrices


def real_graph(name: str, folder: Path = DATA) -> gcm.MultiViewGraph:
    if name not in SECOND_AFFILIATION:
        return gcm.from_edges(_table(folder / name / "edges.csv.gz"))
    group = SECOND_AFFILIATION[name]
    return gcm.combine(
        gcm.from_affiliations(_table(folder / name / "authorship.csv.gz"), "paper", "author"),
        gcm.from_affiliations(_table(folder / name / f"paper_{group}.csv.gz"), "paper", group),
    )


def class_set(name: str, folder: Path = DATA) -> Labelled:
    return Labelled.of(
        real_graph(name, folder), _table(folder / name / "labels.csv").set_index("node")["label"]
    )


def true_groups(name: str, graph: gcm.MultiViewGraph, folder: Path = DATA) -> csr_array:
    """Groups × nodes, for the labelled groups of 3 or more. They may overlap."""
    rows = _table(folder / name / "labels_overlapping.csv").drop_duplicates()
    rows = rows[rows["node"].isin(graph.nodes)]
    cells = rows["label"].factorize()[0], rows["node"].map(graph.positions).to_numpy()
    groups = csr_array((np.ones(len(rows)), cells), shape=(cells[0].max() + 1, len(graph.nodes)))
    return groups[np.flatnonzero(groups.sum(axis=1) >= 3)]


def dblp_authorship(folder: Path = DATA) -> pd.DataFrame:
    """A row per author of a paper: author, paper, venue."""
    papers = _table(folder / "dblp" / "papers.csv.gz")[["paper", "venue"]]
    return _table(folder / "dblp" / "authorship.csv.gz").drop_duplicates().merge(papers, on="paper")


def dblp_areas(folder: Path = DATA, *, venue_view: bool = True, by_papers: bool = True) -> Labelled:
    """DBLP's co-author views, and its authors with 3 or more papers, over half of them in one area."""
    rows = dblp_authorship(folder)
    graph = gcm.from_affiliations(rows, "author", "paper", "venue")
    if venue_view:
        venues = gcm.from_affiliations(rows.assign(weight=1) if by_papers else rows, "author", "venue")
        graph = gcm.combine(graph, venues)
    papers = pd.crosstab(rows["author"], rows["venue"].map(AREA_OF_VENUE))
    settled = (papers.sum(axis=1) >= 3) & (papers.max(axis=1) > papers.sum(axis=1) / 2)
    return Labelled.of(graph, papers.idxmax(axis=1)[settled])


def _table(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""])
    return table.astype({"weight": float}) if "weight" in table else table
