"""CECWOC, FWNMF-MC and tensor affinity propagation against their peers, and at 100,000 nodes."""

import argparse
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import AffinityPropagation, KMeans
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.preprocessing import scale

import graphcomm as gcm
from benchmarks.datasets import CONSENSUS_CASES, DATA, class_set
from benchmarks.feature_sets import HAS_MVLEARN, MULTI_VIEW, NO_MVLEARN, coregularised, multi_view, table
from graphcomm.detection.canonical import pose
from graphcomm.detection.options import DetectOptions
from graphcomm.inference.calibration import calibrate
from graphcomm.inference.constraints import Constraints
from graphcomm.methods.cecwoc import graph_pool
from graphcomm.synthetic import planted_views

MULTI_VIEW_GRAPHS = ("aucs", "ckm", "dkpol", "lazega", "us_politicians", "acm", "aminer")
METHODS = ("cecwoc", "fwnmf", "tensor_ap")
Rows = Iterator[dict]


def timed(function: Callable, *arguments) -> tuple:
    began = time.perf_counter()
    return function(*arguments), time.perf_counter() - began


def fwnmf(arguments: argparse.Namespace) -> Rows:
    """NMI and seconds, given the count."""
    if not HAS_MVLEARN:
        print(NO_MVLEARN)
    for name in MULTI_VIEW:
        views, truth = multi_view(arguments.data, name)
        count = truth.max() + 1
        gcm.FWNMF(count, max_iter=1).fit(views)  # Compiles the kernels.
        for seed in range(arguments.seeds):
            labels, seconds = timed(gcm.FWNMF(count, random_state=seed).fit_predict, views)
            yield {"data": name, "method": "FWNMF", "NMI": nmi(truth, labels), "seconds": seconds}
        if HAS_MVLEARN:
            labels, seconds = timed(coregularised, views, count, 0)
            yield {
                "data": name,
                "method": "mvlearn co-regularised",
                "NMI": nmi(truth, labels),
                "seconds": seconds,
            }


def cecwoc(arguments: argparse.Namespace) -> Rows:
    """NMI on z-scored tables, given the count."""
    for name in ("ecoli", "seeds", "letter"):
        rows, truth = table(arguments.data, name)
        rows, count = scale(rows), truth.max() + 1
        lwea = {"weighting": "lwea", "reassign": False}
        for seed in range(arguments.seeds):
            model = gcm.CECWOC(count, random_state=seed).fit(rows)
            for method, labels in {
                "CECWOC": model.labels_,
                "LWEA, same pool": gcm.combine_partitions(model.partitions_, count, **lwea).labels,
                "LWEA, k-means pool": gcm.CECWOC(count, pool="kmeans", random_state=seed, **lwea).fit_predict(
                    rows
                ),
                "k-means, 10 starts": KMeans(count, n_init=10, random_state=seed).fit_predict(rows),
            }.items():
                yield {"data": name, "method": method, "NMI": nmi(truth, labels)}


def tensor_ap(arguments: argparse.Namespace) -> Rows:
    """scikit-learn's 1,797 digits."""
    digits = load_digits()
    gcm.TensorAffinityPropagation(10).fit(digits.images[:100])  # Compiles the kernels.
    for seed in range(arguments.seeds):
        for method, (model, rows) in {
            "tensor AP": (gcm.TensorAffinityPropagation(random_state=seed), digits.images),
            "tensor AP, 10 clusters": (gcm.TensorAffinityPropagation(10, random_state=seed), digits.images),
            "scikit-learn AP": (AffinityPropagation(random_state=seed), digits.data),
        }.items():
            labels, seconds = timed(model.fit_predict, rows)
            scores = {"ARI": ari(digits.target, labels), "clusters": labels.max() + 1, "seconds": seconds}
            yield {"data": "digits", "method": method, **scores}


def pool(arguments: argparse.Namespace) -> Rows:
    """CECWOC against its own pool on planted graphs: AMI with the truth, and between seeds."""
    for name, case in CONSENSUS_CASES.items():
        planted = planted_views(10_000, **case)
        runs = {"CECWOC": [], "median of its pool": [], "one member": []}
        for seed in range(max(arguments.seeds, 2)):
            options = DetectOptions.parse({"method": "cecwoc", "seed": seed})
            problem = pose(planted.graph, options, Constraints())
            truth = planted.labels[problem.positions]
            members = graph_pool(problem, calibrate(problem))
            ranking = np.argsort([ami(truth, labels) for labels in members])
            runs["median of its pool"].append(members[ranking[len(members) // 2]])
            runs["one member"].append(members[0])
            runs["CECWOC"].append(gcm.detect(planted.graph, "cecwoc", seed=seed).labels[problem.positions])
        for method, found in runs.items():
            scores = [ami(truth, labels) for labels in found]
            alike = np.mean([ami(found[0], labels) for labels in found[1:]])
            yield {
                "data": name,
                "method": method,
                "AMI": np.mean(scores),
                "deviation": np.std(scores),
                "between seeds": alike,
            }


def graphs(arguments: argparse.Namespace) -> Rows:
    """Mean over the seven labelled real graphs: AMI with the count chosen, and NMI with it given."""
    for case in (class_set(name, arguments.data) for name in MULTI_VIEW_GRAPHS):
        for method in ("leiden", *METHODS):
            for seed in range(arguments.seeds):
                free, given = (
                    gcm.detect(case.graph, method, n_communities=count, seed=seed).labels[case.scored]
                    for count in (None, case.n_classes)
                )
                yield {
                    "data": "real",
                    "method": method,
                    "AMI": ami(case.truth, free),
                    "NMI": nmi(case.truth, given),
                }


def size(arguments: argparse.Namespace) -> Rows:
    """Each run has a process of its own, whose peak memory includes the data."""
    for kind in ("edges", "features"):
        for method in METHODS:
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                yield process.submit(_large_run, kind, method, arguments.nodes).result()


def _large_run(kind: str, method: str, n_nodes: int) -> dict:
    if kind == "edges":
        planted = planted_views(n_nodes, degree=7, coverage=0.7)
        graph, truth = planted.graph, planted.labels
    else:
        rows, truth = make_blobs(n_nodes, 64, centers=20, cluster_std=6, random_state=0)
        graph = gcm.from_features({"embedding": rows})
    result = gcm.detect(graph, method)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    scores = {
        "NMI": nmi(truth, result.labels),
        "converged": result.converged,
        "seconds": result.seconds,
        "GiB": peak,
    }
    return {"data": kind, "method": method, **scores}


def main() -> None:
    parts = {part.__name__: part for part in (fwnmf, cecwoc, tensor_ap, pool, graphs, size)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.features", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of public data sets")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--nodes", type=int, default=100_000, help="for the part 'size'")
    arguments = parser.parse_args()
    for name in arguments.only:
        means = pd.DataFrame(parts[name](arguments)).groupby(["data", "method"], sort=False).mean()
        print(f"\n{name}: {parts[name].__doc__}\n{means.round(4).to_string()}", flush=True)


if __name__ == "__main__":
    main()
