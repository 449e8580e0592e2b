"""Accuracy beside the peers, on planted and on real graphs, with an ablation. Prints Markdown tables.

python -m benchmarks.accuracy [--seeds 3] [--sections planted views real count areas] [--data FOLDER]
"""

import argparse
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import SpectralClustering
from sklearn.metrics import roc_auc_score

import graphcomm as gcm
from benchmarks.datasets import CONSENSUS_CASES, DATA, PER_VIEW_CASES, Labelled, dblp_areas, real_sets
from benchmarks.peers import PEERS, infomap_multilayer, leidenalg_slices, summed
from graphcomm.synthetic import Planted, planted_views

FLAT_PEERS = ("leidenalg", "igraph", "plm", "infomap")
# Each step adds one thing to the one before, but for the paper's loop, which stands in for borrowing.
ABLATION = {
    "flat sum": {"method": "leiden", "resolution": 1.0, "view_weights": "equal"},
    "+ weights": {"method": "leiden", "resolution": 1.0},
    "+ resolution": {"method": "leiden"},
    "+ paper's loop": {"borrow": False},
    "default": {},
}
# Neo4j's OpenGDS 2.13.9 Leiden at its defaults. Quoted from a separate run, with other draws.
QUOTED_GDS = {
    "weak": 0.893, "noise": 0.493, "flood": 0.144, "partial": 0.866, "aucs": 0.827, "ckm": 0.846,
    "dkpol": 0.842, "lazega": 0.639, "us_politicians": 0.468, "acm": 0.292, "aminer": 0.332,
}  # fmt: skip

Row = dict[str, float]


def consensus_row(case: Labelled, name: str, seed: int) -> Row:
    matrices = case.matrices
    found = {peer: PEERS[peer](matrices, seed)() for peer in FLAT_PEERS}
    found |= {step: gcm.detect(case.graph, seed=seed, **options).labels for step, options in ABLATION.items()}
    row = {column: gcm.compare(labels[case.scored], case.truth)["ami"] for column, labels in found.items()}
    return {"GDS (quoted)": QUOTED_GDS[name]} | row


def planted_row(name: str, seed: int) -> Row:
    planted = planted_views(10_000, seed=seed, **CONSENSUS_CASES[name])
    linked = np.unique(np.concatenate([view.nodes for view in planted.graph.views.values()]))
    case, result = (
        Labelled(planted.graph, linked, planted.labels[linked]),
        gcm.detect(planted.graph, seed=seed),
    )
    found = result.labels[linked]
    misplaced = pd.crosstab(found, case.truth).idxmax(axis=1)[found].to_numpy() != case.truth
    return consensus_row(case, name, seed) | {
        "doubt AUC": roc_auc_score(misplaced, -result.confidence[linked])
    }


def views_row(name: str, seed: int) -> Row:
    planted = planted_views(6_000, seed=seed, **PER_VIEW_CASES[name])
    matrices, score = planted.matrices, partial(_mean_view_score, planted)
    alone = [
        score({view: PEERS[peer]({view: m}, seed)() for view, m in matrices.items()}) for peer in FLAT_PEERS
    ]
    steps = {"alone": {"iterations": 0}, "paper's loop": {"borrow": False}, "default": {}}
    return {
        "best peer, view by view": max(alone),
        "Infomap multilayer": score(infomap_multilayer(matrices, seed)),
        **{f"leidenalg slices, {c}": score(leidenalg_slices(matrices, seed, c)) for c in (0.3, 1)},
        **{step: score(gcm.detect(planted.graph, seed=seed, **o).view_labels) for step, o in steps.items()},
    }


def _mean_view_score(planted: Planted, labels: dict[str, np.ndarray]) -> float:
    views = planted.graph.views.items()
    return np.mean(
        [gcm.compare(labels[n][v.nodes], planted.view_labels[n][v.nodes])["ami"] for n, v in views]
    )


def count_row(case: Labelled, seed: int, *, with_peer: bool = True) -> Row:
    detect = partial(gcm.detect, case.graph, n_communities=case.n_classes, seed=seed)
    found = {"spectral": detect("spectral").labels, "default": detect().labels}
    if with_peer:
        spectral = SpectralClustering(case.n_classes, affinity="precomputed", random_state=seed)
        with warnings.catch_warnings(action="ignore"):  # That the graph is not connected.
            found = {"scikit-learn spectral": spectral.fit_predict(summed(case.matrices).toarray())} | found
    return {column: gcm.compare(labels[case.scored], case.truth)["nmi"] for column, labels in found.items()}


def show(
    title: str, names: Iterable[str], row: Callable[[str, int], Row], seeds: range, mean: bool = False
) -> None:
    table = pd.DataFrame({name: pd.DataFrame(row(name, seed) for seed in seeds).mean() for name in names}).T
    if mean:
        table.loc["mean"] = table.mean()
    print(f"\n{title}\n\n| | " + " | ".join(table.columns) + " |\n|---|" + "---|" * table.shape[1])
    for name, values in table.iterrows():
        print(f"| {name} | " + " | ".join(f"{value:.3f}" for value in values) + " |", flush=True)


def main() -> None:
    sections = ["planted", "views", "real", "count", "areas"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--sections", nargs="+", choices=sections, default=sections)
    parser.add_argument("--data", type=Path, default=DATA)
    options = parser.parse_args()
    chosen, seeds = set(options.sections), range(options.first_seed, options.first_seed + options.seeds)
    if "planted" in chosen:
        show("Planted views: AMI of the consensus", CONSENSUS_CASES, planted_row, seeds)
    if "views" in chosen:
        show("Planted views: mean AMI per view", PER_VIEW_CASES, views_row, seeds)
    real = real_sets(options.data) if chosen & {"real", "count"} else {}
    if "real" in chosen:
        show("Real graphs: AMI", real, lambda name, seed: consensus_row(real[name], name, seed), seeds, True)
    if "count" in chosen:
        show(
            "Real graphs, count given: NMI", real, lambda name, seed: count_row(real[name], seed), seeds, True
        )
    if "areas" in chosen:
        areas = {
            "co-author views only": dblp_areas(options.data, venue_view=False),
            "with venues": dblp_areas(options.data, by_papers=False),
            "with venues, weighted by papers": dblp_areas(options.data),
        }
        show(
            "DBLP areas: NMI", areas, lambda name, seed: count_row(areas[name], seed, with_peer=False), seeds
        )


if __name__ == "__main__":
    main()
