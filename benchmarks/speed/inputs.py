"""Write a case's input to a file. This has a process of its own, so that no case pays for its memory."""

import json
import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import graphcomm as gcm
from benchmarks import datasets
from benchmarks.peers import edges_of
from benchmarks.speed.cases import GENERATED, Case
from graphcomm.synthetic import planted_views

EDGES_PER_NODE = 9.2
# Real graphs whose ids are read as the numbers that they are.
NUMBERED = ("com_dblp", "cnr_2000")
# Kinds of tie that cut across each other, as years, houses and courses do: how many circles, and their share.
CIRCLES = ((1, 0.2), (6, 0.3), (40, 0.2), (60, 0.1), (800, 0.2))


def graph_of(case: Case, data: Path) -> gcm.MultiViewGraph:
    if case.data == "dblp":
        return gcm.from_affiliations(datasets.dblp_authorship(data), "author", "paper", "venue")
    if case.data in NUMBERED:
        return gcm.from_edges(pd.read_csv(data / case.data / "edges.csv.gz"))
    if case.data not in GENERATED:
        return datasets.real_graph(case.data, data)
    if case.data == "dense":
        return friendships(case.size)
    if case.data == "random groups":
        nodes = np.random.default_rng(0).integers(case.size // 20, size=case.size)
        return gcm.from_affiliations({"node": nodes, "group": np.arange(case.size) // 100})
    planted = planted_views(round(case.size / EDGES_PER_NODE), [0.2, 0.3, 0.4, 0.5], degree=7, coverage=0.7)
    return planted.graph if case.data == "planted" else reshaped(planted.edges, case.data)


def friendships(n_edges: int) -> gcm.MultiViewGraph:
    """A dense social graph, of mean degree about 85, in which several partitions compete."""
    rng, n_nodes, ends = np.random.default_rng(0), n_edges // 43, []
    activity = rng.lognormal(0, 0.9, n_nodes)
    for n_circles, share in CIRCLES:
        sizes = rng.lognormal(0, 0.6, n_circles)
        circle = rng.choice(n_circles, n_nodes, p=sizes / sizes.sum())
        source = rng.choice(n_nodes, int(n_edges * share), p=activity / activity.sum())
        # Laid end to end by circle, each node takes up as much of a line as it is active.
        order, bounds = np.argsort(circle), np.append(0, np.bincount(circle, activity, n_circles).cumsum())
        points = rng.uniform(bounds[circle[source]], bounds[circle[source] + 1])
        ends.append([source, order[np.searchsorted(activity[order].cumsum()[:-1], points)]])
    source, target = np.sort(np.concatenate(ends, axis=1), axis=0)
    return gcm.from_edges(
        pd.DataFrame({"source": source, "target": target})[source != target].drop_duplicates()
    )


def reshaped(edges: pd.DataFrame, shape: str) -> gcm.MultiViewGraph:
    """As many edges, in one of the `SHAPES`."""
    rng = np.random.default_rng(0)
    if shape == "500 views":
        codes = edges["view"].cat.codes.to_numpy(int)
        return gcm.from_edges(edges.assign(view=125 * codes + rng.integers(125, size=len(edges))))
    nodes = np.union1d(edges["source"], edges["target"])
    kept = edges.iloc[rng.permutation(len(edges))[len(nodes) :]]
    if shape == "hub":
        spokes = pd.DataFrame({"source": nodes[0], "target": nodes[1:], "view": "v0"})
        return gcm.from_edges(pd.concat([kept, spokes]))
    everyone = gcm.from_affiliations(pd.DataFrame({"node": nodes, "group": 0}))
    return gcm.combine(gcm.from_edges(kept, nodes=nodes), everyone)


def write_input(case: Case, data: Path, path: Path) -> None:
    """Store the case's graph in the form that the suffix of `path` names."""
    held: Any = graph_of(case, data)
    if path.suffix != ".graph":
        held = datasets.matrices_of(held)
    if path.suffix in (".table", ".csv"):
        columns = ("source", "target", "weight")
        views = [
            pd.DataFrame(dict(zip(columns, edges_of(matrix), strict=True))).assign(view=view)
            for view, matrix in held.items()
        ]
        held = pd.concat(views, ignore_index=True)
    if path.suffix == ".csv":
        held.to_csv(path, index=False)
    else:
        path.write_bytes(pickle.dumps(held))


if __name__ == "__main__":
    write_input(Case(*json.loads(sys.argv[1])), Path(sys.argv[2]), Path(sys.argv[3]))
