"""How a partition of a real graph is judged, beyond its agreement with classes."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score

import graphcomm as gcm
from graphcomm.inference.confidence import with_the_majority


def best_match_f1(groups: csr_array, labels: np.ndarray) -> float:
    """The mean, over the true groups, of the F1 of the community that matches best."""
    shared = (groups @ csr_array((np.ones(len(labels)), (np.arange(len(labels)), labels)))).tocoo()
    shared.data = 2 * shared.data / (groups.sum(axis=1)[shared.row] + np.bincount(labels)[shared.col])
    return float(shared.max(axis=1).mean())


def hold_out_papers(authorship: pd.DataFrame, seed: int) -> tuple[gcm.MultiViewGraph, np.ndarray]:
    """The graph of nine tenths of the papers, and the positions of the other papers' co-author pairs."""
    papers = authorship["paper"].unique()
    is_held = authorship["paper"].isin(np.random.default_rng(seed).choice(papers, len(papers) // 10, False))
    graph = gcm.from_affiliations(authorship[~is_held], "author", "paper", "venue")
    held = authorship[is_held].assign(node=lambda rows: rows["author"].map(graph.positions)).dropna()
    pairs = held.merge(held, on="paper").query("node_x < node_y")
    return graph, pairs[["node_x", "node_y"]].to_numpy(int)


def bits_per_pair(graph: gcm.MultiViewGraph, labels: np.ndarray, pairs: np.ndarray) -> float:
    """What the partition tells about an unseen pair: the divergence of its inside share from chance."""
    strength = sum(np.bincount(v.nodes, v.strength, len(labels)) for v in graph.views.values())
    chance = np.square(np.bincount(labels, strength) / strength.sum()).sum()
    inside = np.mean(labels[pairs[:, 0]] == labels[pairs[:, 1]])
    return inside * np.log2(inside / chance) + (1 - inside) * np.log2((1 - inside) / (1 - chance))


def stability_auc(result: gcm.Communities, other: np.ndarray) -> float:
    """How well confidence tells which nodes stay put in another run, in communities of 10 or more."""
    counted = np.bincount(result.labels)[result.labels] >= 10
    return roc_auc_score(with_the_majority(result.labels, other)[counted], result.confidence[counted])
