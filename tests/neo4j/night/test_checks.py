"""When a night is refused, and that ordinary ones are not."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphcomm as gcm
from graphcomm.neo4j.night import checks
from graphcomm.neo4j.night.handover import Handover
from graphcomm.synthetic import planted_views
from graphcomm.synthetic.coauthors import coauthors
from tests.results import result_of

TABLE = planted_views(1000, mixing=[0.1] * 4).edges.astype({"view": str})


def left_by(table):
    graph = gcm.from_edges(table)
    views = {name: [0] * len(graph.nodes) for name in graph.views}
    return Handover().after(result_of([0] * len(graph.nodes), graph.nodes, views, graph=graph), True)


def check(before, after):
    checks.check_edges(gcm.from_edges(after), left_by(before), 0.5)


def noise(view, degree):
    return planted_views(1000, mixing=[1.0], degree=degree, seed=1).edges.assign(view=view)


def with_small_view(n_edges):
    return pd.concat([TABLE, TABLE[:: len(TABLE) // n_edges][:n_edges].assign(view="small")])


OTHERS, V3 = TABLE[TABLE.view != "v3"], TABLE[TABLE.view == "v3"]
BAD_NIGHTS = {
    "most edges": (TABLE, TABLE[::3], "of the last run's .* edges are gone"),
    "a view": (TABLE, OTHERS, "all edges of the view 'v3'"),
    "a small view": (with_small_view(20), TABLE, "all edges of the view 'small'"),
    "a renamed view": (TABLE, TABLE.replace("v3", "V3"), "all edges of the view 'v3'"),
    "most of a view": (TABLE, pd.concat([OTHERS, V3[::3]]), "edges of the view 'v3' are gone"),
    "a rewired view": (TABLE, pd.concat([OTHERS, noise("v3", 7)]), "edges of the view 'v3' are gone"),
    "a surge": (TABLE, pd.concat([TABLE, noise("new", 40)]), "the graph has surged"),
    "a surge in a view": (TABLE, pd.concat([TABLE, noise("v3", 12)]), "the view 'v3' has surged"),
}
GOOD_NIGHTS = {
    "growth": (TABLE.sample(frac=0.6, random_state=0), TABLE),
    "shrinking": (TABLE, TABLE.sample(frac=0.7, random_state=0)),
    "a new view": (OTHERS, TABLE),
    "a young view that grows tenfold": (with_small_view(30), with_small_view(300)),
    "a tiny view that ends": (with_small_view(3), TABLE),
    "a young graph that grows fivefold": (TABLE[:20], TABLE[:100]),
}


@pytest.mark.parametrize("night", BAD_NIGHTS)
def test_a_bad_night_is_refused_unless_anything_is_allowed(night):
    before, after, message = BAD_NIGHTS[night]
    with pytest.raises(gcm.RefusedError, match=message):
        check(before, after)
    checks.check_edges(gcm.from_edges(after), left_by(before), 1)


@pytest.mark.parametrize("night", GOOD_NIGHTS)
def test_an_ordinary_night_passes(night):
    check(*GOOD_NIGHTS[night])


@pytest.mark.parametrize("seed", range(3))
def test_churn_in_hundreds_of_small_views_passes(seed):
    random = np.random.default_rng(seed)
    table = TABLE.assign(view=random.zipf(1.3, len(TABLE)) % 500)
    check(table[random.random(len(table)) < 0.8], table[random.random(len(table)) < 0.8])


def test_a_view_of_a_small_graph_counts_however_few_its_edges():
    table = pd.DataFrame({"source": [0, 1, 2, 0, 1], "target": [1, 2, 3, 2, 3], "view": list("aaabb")})
    with pytest.raises(gcm.RefusedError, match="view 'b'"):
        check(table, table[:3])


def test_a_collapse_is_refused_unless_it_was_asked_for():
    earlier = np.arange(1000) // 2
    result = result_of(np.maximum(earlier, 150))
    with pytest.raises(gcm.RefusedError, match="collapse from 500 to 350"):
        checks.check_collapse(result, earlier, Handover(), 0.5)
    checks.check_collapse(replace(result, settings={"n_communities": 350}), earlier, Handover(), 0.5)


@pytest.mark.parametrize(
    ("earlier", "labels"),
    [([0, 0, 1, 1, 2, 2], [0, 0, 0, 0, 2, 2]), (range(1000), np.arange(1000) // 100)],
    ids=["a merger among few", "single nodes find company"],
)
def test_what_is_no_collapse(earlier, labels):
    checks.check_collapse(result_of(labels), np.array(earlier), Handover(), 0.5)


def test_structure_is_lost_only_with_a_fall_in_modularity():
    last = Handover(has_structure=True, modularity=0.5, edges=1000)
    checks.check_structure(result_of([0], modularity=0.48), lambda: False, last, 0.5)
    checks.check_structure(result_of([0], modularity=0.3), lambda: True, last, 0.5)
    checks.check_structure(result_of([0], modularity=0.3), lambda: False, last.but(has_structure=False), 0.5)
    with pytest.raises(gcm.RefusedError, match="has none"):
        checks.check_structure(result_of([0], modularity=0.3), lambda: False, last, 0.5)


def small_graph(seed):
    graph = nx.karate_club_graph() if seed == 0 else nx.planted_partition_graph(4, 10, 0.4, 0.08, seed)
    table = nx.to_pandas_edgelist(graph)[["source", "target"]]
    return gcm.from_edges, table, np.random.default_rng(seed).random(len(table))


def bibliography(seed):
    table = coauthors(200, seed).authorship
    draws = np.random.default_rng(seed).random(table.paper.max() + 1)[table.paper]
    return lambda rows: gcm.from_affiliations(rows, node="author", group="paper", view="venue"), table, draws


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("source", [small_graph, bibliography])
def test_a_small_graph_grows_for_nights_and_none_is_refused(source, seed):
    build, table, draws = source(seed)
    last, result = Handover(), None
    for share in np.linspace(0.5, 1, 8):
        graph = build(table[draws <= share])
        checks.check_edges(graph, last, 0.5)
        earlier = dict(zip(result.nodes, result.labels, strict=True)) if result else {}
        result = gcm.detect(graph, previous=result)
        checks.check_collapse(result, np.array([earlier.get(node, -1) for node in graph.nodes]), last, 0.5)
        checks.check_structure(result, lambda found=result: found.has_structure, last, 0.5)
        last = last.after(result, result.has_structure)
