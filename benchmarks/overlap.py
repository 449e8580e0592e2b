"""Further memberships and steps in time, on planted and on real graphs. Prints Markdown tables.

python -m benchmarks.overlap [--seeds 3] [--sections overlap circles steps real] [--data FOLDER] [--no-peers]
"""

import argparse
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import graphcomm as gcm
from benchmarks import datasets
from benchmarks.accuracy import Row, show
from benchmarks.peers import leidenalg_temporal
from graphcomm.scores.covers import overlapping_nmi
from graphcomm.synthetic import planted_overlap, planted_steps

OVERLAP_CASES = {"none": (0.0, 0.3), "few": (0.1, 0.2), "many": (0.5, 0.3)}
STEP_CASES: dict[str, dict[str, Any]] = {
    "still": {"moves": [0.0] * 9, "degree": 4, "mixing": 0.4},
    "slow": {"moves": [0.03] * 9, "degree": 4, "mixing": 0.4},
    "fast": {"moves": [0.2] * 9, "degree": 6, "mixing": 0.3},
    "shock": {"moves": [0.03] * 4 + [0.5] + [0.03] * 4, "degree": 4, "mixing": 0.3},
}
# The last was kept back while the model was developed.
EGO_SETS = ["fb_ego_348", "fb_ego_1684", "fb_ego_698"]
TIMED_SETS = {"us_senate": None, "primary_school": "1h", "workplace_2015": "1D"}


def overlap(options: argparse.Namespace) -> None:
    def row(name: str, seed: int) -> Row:
        share, mixing = OVERLAP_CASES[name]
        planted = planted_overlap(3000, share, [mixing] * 3, seed=seed)
        return _cover_scores(gcm.detect(planted.graph, seed=seed), planted.cover)

    show("Planted overlap: overlapping NMI", OVERLAP_CASES, options.seeds, row)


def circles(options: argparse.Namespace) -> None:
    def row(name: str, seed: int) -> Row:
        table = pd.read_csv(options.data / name / "labels_overlapping.csv", dtype=str)
        known = [set(nodes) for _, nodes in table.groupby("label")["node"]]
        return _cover_scores(gcm.detect(datasets.real_graph(name, options.data), seed=seed), known)

    show("Facebook circles: overlapping NMI", EGO_SETS, options.seeds, row, mean=True)


def steps(options: argparse.Namespace) -> None:
    def row(name: str, seed: int) -> Row:
        planted = planted_steps(3000, seed=seed, **STEP_CASES[name])
        graph, truth = planted.graph, np.array(list(planted.view_labels.values()))
        result, seconds = _timed(gcm.detect, graph, steps=True, seed=seed)
        found = np.array([result.view_labels[step] for step in result.steps])
        present = found >= 0
        scores = {
            "AMI": gcm.compare(found[present], truth[present])["ami"],
            "moves per step": (found[1:] != found[:-1])[present[1:] & present[:-1]].mean(),
            "CPU seconds": seconds,
        }
        for coupling in () if options.no_peers else (0.5, 1.0):
            found, seconds = _timed(leidenalg_temporal(planted.matrices, seed, coupling))
            scores[f"leidenalg {coupling:g}: AMI"] = gcm.compare(found[present], truth[present])["ami"]
            scores[f"leidenalg {coupling:g}: CPU seconds"] = seconds
        return scores

    gcm.detect(planted_steps(3000).graph, steps=True)  # Loads the kernels.
    show("Planted steps: AMI over all (node, step) pairs", STEP_CASES, options.seeds, row)


def real(options: argparse.Namespace) -> None:
    def row(name: str, seed: int) -> Row:
        graph = gcm.read(options.data / name / "edges.csv.gz", time="time", every=TIMED_SETS[name])
        table, scores = pd.read_csv(options.data / name / "labels.csv", dtype=str), {}
        result = gcm.detect(graph, steps=True, seed=seed)
        alone = {step: gcm.detect(graph.select(step), seed=seed) for step in result.steps}
        for kind, labels in {
            "steps": {s: pd.Series(result.view_labels[s], result.nodes)[lambda x: x >= 0] for s in alone},
            "each step alone": {s: pd.Series(found.labels, found.nodes) for s, found in alone.items()},
        }.items():
            known = {s: table[table["time"] == s] if "time" in table else table for s in labels}
            scores[kind] = np.mean(
                [gcm.compare(labels[s], known[s].set_index("node")["label"])["ami"] for s in labels]
            )
        return scores

    show("Real steps: mean AMI with the known classes", TIMED_SETS, options.seeds, row)


def _cover_scores(result: gcm.Communities, known: list[set[Any]]) -> Row:
    """On all nodes, also those that are in no known set, as NetworKit scores them."""
    return {
        "without overlap": overlapping_nmi(result.communities(), known),
        "with overlap": overlapping_nmi(result.communities(overlap=True), known),
        "nodes with a second community": len(set(result.cover.further.nodes)) / len(result.nodes),
    }


def _timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    began = time.process_time()
    return function(*arguments, **options), time.process_time() - began


def main() -> None:
    sections = {section.__name__: section for section in (overlap, circles, steps, real)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--sections", nargs="+", choices=sections, default=sections)
    parser.add_argument("--data", type=Path, default=datasets.DATA)
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    options.seeds = range(options.first_seed, options.first_seed + options.seeds)
    warnings.simplefilter("ignore", gcm.GraphcommWarning)
    for section in options.sections:
        sections[section](options)


if __name__ == "__main__":
    main()
