"""Accuracy beside the peers, on planted and on real graphs, with ablations. Prints Markdown tables.

python -m benchmarks.accuracy [--seeds 3] [--sections planted views ...] [--data FOLDER] [--no-peers]
"""

import argparse
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import graphcomm as gcm
from benchmarks import datasets, measures
from benchmarks.datasets import CLASS_SETS, CONSENSUS_CASES, GROUP_SETS, PER_VIEW_CASES, matrices_of
from benchmarks.peers import PEERS, infomap_multilayer, leidenalg_slices
from graphcomm.inference.confidence import with_the_majority
from graphcomm.synthetic import Planted, planted_views

Row = dict[str, float]
# The default with one step left out: options, and a name in the package with what replaces it.
ABLATIONS = {
    "default": ({}, None),
    "equal weights": ({"view_weights": "equal"}, None),
    "resolution 1": ({"resolution": 1.0}, None),
    "no splitting": ({}, ("consensus.split_communities", lambda _, labels, *__, **___: labels)),
    "no placing": ({}, ("consensus.likeliest_labels", lambda _, labels: labels)),
    "no replicates": ({}, ("consensus.MAX_REPLICATES", 1)),
}


class Study:
    """Each public method is a section, which prints its tables."""

    def __init__(self, folder: Path, seeds: range, peers: tuple[str, ...]) -> None:
        self.folder, self.seeds, self.peers = folder, seeds, peers
        self._class_set = cache(partial(datasets.class_set, folder=folder))

    def planted(self) -> None:
        def row(name: str, seed: int) -> Row:
            case = _planted_case(name, seed)
            found = self._partitions(case.graph, seed, ("leidenalg", "igraph", "plm", "infomap"))
            return {column: _agreement(case, labels) for column, labels in found}

        self._show("Planted views: AMI of the consensus", CONSENSUS_CASES, row)

    def confidence(self) -> None:
        tables = []
        for case in (_planted_case(name, seed) for name in CONSENSUS_CASES for seed in self.seeds):
            result = gcm.detect(case.graph, "leiden")
            labels, confidence = result.labels[case.scored], result.confidence[case.scored]
            tables.append(
                pd.DataFrame({"confidence": confidence, "right": with_the_majority(labels, case.truth)})
            )
        nodes = pd.concat(tables)
        bands = pd.cut(nodes["confidence"], [0, 0.3, 0.5, 0.7, 0.9, 0.99, 1], include_lowest=True)
        print_table(
            "Planted views: confidence, and the share of nodes that are right", nodes.groupby(bands).mean()
        )

    def views(self) -> None:
        forms = {
            "default": {},
            "no regression": {"regression": False},
            "paper's loop": {"borrow": False},
            "paper's loop, no regression": {"borrow": False, "regression": False},
            "each view alone": {"iterations": 0},
        }

        def row(name: str, seed: int) -> Row:
            planted = planted_views(6_000, seed=seed, **PER_VIEW_CASES[name])
            found = {form: gcm.detect(planted.graph, seed=seed, **o).view_labels for form, o in forms.items()}
            if self.peers:
                found["Infomap multilayer"] = infomap_multilayer(planted.matrices, seed)
                found["leidenalg slices"] = leidenalg_slices(planted.matrices, seed, 0.3)
            return {column: _mean_view_score(planted, labels) for column, labels in found.items()}

        self._show("Planted views: mean AMI per view", PER_VIEW_CASES, row)

    def classes(self) -> None:
        def row(name: str, seed: int) -> Row:
            case = self._class_set(name)
            scores = {
                column: _agreement(case, labels) for column, labels in self._partitions(case.graph, seed)
            }
            levels = gcm.detect(case.graph, "leiden", seed=seed).levels
            counted = gcm.detect(case.graph, "leiden", case.n_classes, seed=seed).labels
            best = max(_agreement(case, level) for level in levels)
            return scores | {"best level": best, "count given (NMI)": _agreement(case, counted, "nmi")}

        for half, names in CLASS_SETS.items():
            self._show(f"Classes, {half}: AMI", names, row, mean=True)

    def groups(self) -> None:
        def row(name: str, seed: int) -> Row:
            graph = datasets.real_graph(name, self.folder)
            truth = datasets.true_groups(name, graph, self.folder)
            return {
                column: measures.best_match_f1(truth, labels)
                for column, labels in self._partitions(graph, seed)
            }

        self._show(
            "Small groups: F1", [name for names in GROUP_SETS.values() for name in names], row, mean=True
        )

    def dblp(self) -> None:
        authorship = datasets.dblp_authorship(self.folder)
        whole, rows = gcm.from_affiliations(authorship, "author", "paper", "venue"), []
        for seed in self.seeds:
            graph, pairs = measures.hold_out_papers(authorship, seed)
            runs = (self._partitions(*each) for each in ((graph, seed), (whole, seed), (whole, seed + 1000)))
            for (column, trained), (_, labels), (_, other) in zip(*runs, strict=True):
                bits, ari = measures.bits_per_pair(graph, trained, pairs), gcm.compare(labels, other)["ari"]
                rows.append({"": column, "bits": bits, "largest": np.bincount(labels).max(), "ARI": ari})
            results = [gcm.detect(whole, "leiden", seed=each) for each in (seed, seed + 1000)]
            rows.append({"": "graphcomm", "AUC": measures.stability_auc(results[0], results[1].labels)})
        print_table("DBLP", pd.DataFrame(rows).groupby("", sort=False).mean())

    def areas(self) -> None:
        cases = {
            "co-author views only": datasets.dblp_areas(self.folder, venue_view=False),
            "with venues, each counted once": datasets.dblp_areas(self.folder, by_papers=False),
            "with venues, weighted by papers": datasets.dblp_areas(self.folder),
        }

        def row(name: str, seed: int) -> Row:
            found = {
                method: gcm.detect(cases[name].graph, method, 4, seed=seed)
                for method in ("leiden", "spectral")
            }
            return {method: _agreement(cases[name], result.labels, "nmi") for method, result in found.items()}

        self._show("DBLP areas: NMI", cases, row)

    def ablation(self) -> None:
        authorship = datasets.dblp_authorship(self.folder)

        def row(name: str, seed: int) -> Row:
            options, replaced = ABLATIONS[name]

            def detect(graph: gcm.MultiViewGraph, seed: int = seed) -> np.ndarray:
                with patch(f"graphcomm.inference.{replaced[0]}", replaced[1]) if replaced else nullcontext():
                    return gcm.detect(graph, "leiden", seed=seed, **options).labels

            cases = {"planted": [_planted_case(case, seed) for case in CONSENSUS_CASES]}
            cases["classes"] = [self._class_set(each) for names in CLASS_SETS.values() for each in names]
            scores = {
                kind: np.mean([_agreement(x, detect(x.graph)) for x in each]) for kind, each in cases.items()
            }
            graph, pairs = measures.hold_out_papers(authorship, seed)
            labels, other = detect(graph), detect(graph, seed + 1000)
            dblp = {
                "DBLP bits": measures.bits_per_pair(graph, labels, pairs),
                "ARI": gcm.compare(labels, other)["ari"],
            }
            return scores | dblp

        self._show("The default without each step", ABLATIONS, row)

    def _partitions(
        self, graph: gcm.MultiViewGraph, seed: int, peers: tuple[str, ...] = ("igraph", "infomap")
    ) -> Iterator[tuple[str, np.ndarray]]:
        yield "graphcomm", gcm.detect(graph, "leiden", seed=seed).labels  # The default has these labels too.
        yield from ((peer, PEERS[peer](matrices_of(graph), seed)()) for peer in peers if peer in self.peers)

    def _show(
        self, title: str, names: Iterable[str], row: Callable[[str, int], Row], mean: bool = False
    ) -> None:
        show(title, names, self.seeds, row, mean)


def show(
    title: str, names: Iterable[str], seeds: range, row: Callable[[str, int], Row], mean: bool = False
) -> None:
    """Print a row for each name, as the mean over the seeds."""
    table = pd.DataFrame({name: pd.DataFrame(row(name, seed) for seed in seeds).mean() for name in names}).T
    if mean:
        table.loc["mean"] = table.mean()
    print_table(title, table)


def _planted_case(name: str, seed: int) -> datasets.Labelled:
    planted = planted_views(10_000, seed=seed, **CONSENSUS_CASES[name])
    linked = np.unique(np.concatenate([view.nodes for view in planted.graph.views.values()]))
    return datasets.Labelled(planted.graph, linked, planted.labels[linked])


def _agreement(case: datasets.Labelled, labels: np.ndarray, score: str = "ami") -> float:
    return gcm.compare(labels[case.scored], case.truth)[score]


def _mean_view_score(planted: Planted, labels: dict[str, np.ndarray]) -> float:
    views = planted.graph.views.items()
    return np.mean(
        [gcm.compare(labels[n][v.nodes], planted.view_labels[n][v.nodes])["ami"] for n, v in views]
    )


def print_table(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n\n| | " + " | ".join(table.columns) + " |\n|---|" + "---|" * table.shape[1])
    for name, values in table.iterrows():
        print(f"| {name} | " + " | ".join(f"{value:.3f}" for value in values) + " |", flush=True)


def main() -> None:
    sections = [name for name in vars(Study) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--sections", nargs="+", choices=sections, default=sections)
    parser.add_argument("--data", type=Path, default=datasets.DATA)
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore", gcm.GraphcommWarning)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    study = Study(options.data, seeds, () if options.no_peers else tuple(PEERS))
    for section in options.sections:
        getattr(study, section)()


if __name__ == "__main__":
    main()
