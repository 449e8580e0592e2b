"""Run each method on each kind of view, so that the image holds every kernel that a job calls."""

import numpy as np

import graphcomm as gcm
from graphcomm.methods import METHODS
from graphcomm.synthetic import planted_views

planted = planted_views(600)
papers = planted.edges.rename_axis("paper").reset_index().melt(["paper", "view"], value_name="author")
clubs = {"author": np.arange(600), "club": planted.labels}
graphs = [
    planted.graph,
    gcm.from_affiliations(papers, node="author", group="paper", view="view"),
    gcm.combine(planted.graph, gcm.from_affiliations(clubs, node="author", group="club")),
    gcm.from_features({"features": np.random.default_rng(0).normal(planted.labels, size=(8, 600)).T}),
]
for graph in graphs:
    for method in METHODS:
        first = gcm.detect(graph, method=method, n_communities=4)
        gcm.detect(graph, method=method, previous=first)
