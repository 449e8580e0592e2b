import os
import re
import subprocess
import sys
from functools import partial
from inspect import signature
from random import Random

import networkx as nx
import numpy as np
import pytest

import graphcomm as gcm

HAS_METRIC = "metric" in signature(nx.community.leiden_communities).parameters  # NetworkX 3.7 and later.
leiden = partial(nx.community.leiden_communities, **({"metric": "modularity"} if HAS_METRIC else {}))
FUNCTIONS = [nx.community.louvain_communities, leiden]


def test_networkx_passes_its_own_tests_on_the_backend(tmp_path):
    modules = [f"networkx.algorithms.community.tests.test_{name}" for name in ("louvain", "leiden")]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-rxs", "-p", "no:cacheprovider", "--pyargs", *modules],
        env=os.environ | {"NETWORKX_TEST_BACKEND": "graphcomm", "NETWORKX_FALLBACK_TO_NX": "1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert int(re.search(r"(\d+) passed", run.stdout)[1]) >= 19
    assert "skipped" not in run.stdout
    assert all("random order" in line for line in run.stdout.splitlines() if line.startswith("XFAIL"))


def test_importing_networkx_loads_nothing_heavy():
    program = "import networkx, sys; print(*(m for m in sys.modules if m.startswith(('graphcomm', 'numba'))))"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert set(loaded.stdout.split()) == {"graphcomm", "graphcomm.networkx"}


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("weight", ["weight", None, "absent"])
def test_modularity_is_as_high_as_networkx_finds(function, weight):
    G = nx.les_miserables_graph()
    ours = function(G, weight=weight, seed=np.random.default_rng(1), backend="graphcomm")
    theirs = nx.community.louvain_communities(G, weight=weight, seed=1, backend="networkx")
    assert nx.community.modularity(G, ours, weight) > nx.community.modularity(G, theirs, weight) - 0.01


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_weight_changed_in_place_is_seen(function):
    G = nx.cycle_graph(4)
    G[0][1]["weight"] = G[2][3]["weight"] = 10
    assert function(G, backend="graphcomm") == [{0, 1}, {2, 3}]
    G[1][2]["weight"] = G[3][0]["weight"] = 100
    assert function(G, backend="graphcomm") == [{0, 3}, {1, 2}]


def test_the_seed_repeats_a_result_and_others_vary_it():
    G = nx.gnm_random_graph(200, 600, seed=0)
    found = [leiden(G, seed=seed, backend="graphcomm") for seed in (1, 1, 2)]
    assert found[0] == found[1] != found[2]


def test_resolution_runs_from_components_to_single_nodes():
    G = nx.disjoint_union(nx.ring_of_cliques(4, 5), nx.path_graph(2))
    counts = [
        len(nx.community.louvain_communities(G, resolution=r, backend="graphcomm")) for r in (0, 1, 1000)
    ]
    assert counts == [2, 5, 22]
    assert nx.community.louvain_communities(nx.Graph(), backend="graphcomm") == []


def test_levels_nest_and_a_threshold_stops_them_early():
    G = nx.path_graph(400)
    levels = list(nx.community.louvain_partitions(G, seed=1, backend="graphcomm"))
    assert len(levels) > 1
    assert levels[-1] == nx.community.louvain_communities(G, seed=1, backend="graphcomm")
    assert all(any(part <= whole for whole in levels[1]) for part in levels[0])
    assert nx.community.louvain_communities(G, threshold=1, seed=1, backend="graphcomm") == levels[0]


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("generator", [np.random.RandomState, np.random.default_rng, Random])
def test_any_generator_is_a_seed(function, generator):
    G = nx.gnm_random_graph(200, 600, seed=0)
    found = [function(G, seed=generator(seed), backend="graphcomm") for seed in (1, 1, 2)]
    assert found[0] == found[1] != found[2]


@pytest.mark.filterwarnings("error")
def test_a_graph_means_what_it_means_to_networkx():
    G = nx.Graph([("", "a", {"weight": 5}), ("a", "b"), ("b", "c", {"weight": 5}), ("c", "", {"weight": 0})])
    assert leiden(G, backend="graphcomm") == [{"", "a"}, {"b", "c"}]


def signed():
    G = nx.karate_club_graph()
    G[0][1]["weight"] = -1
    return G


OTHER_QUESTIONS = [
    (nx.community.louvain_communities, nx.gn_graph(60, seed=1), {}),
    (nx.community.louvain_communities, signed(), {}),
    (nx.community.louvain_communities, nx.karate_club_graph(), {"resolution": -1}),
] + HAS_METRIC * [(leiden, nx.gn_graph(60, seed=1), {}), (leiden, nx.karate_club_graph(), {"theta": 1})]


@pytest.mark.parametrize(("function", "G", "options"), OTHER_QUESTIONS)
def test_another_question_is_declined_and_left_to_networkx(function, G, options):
    with pytest.raises(NotImplementedError):
        function(G, backend="graphcomm", **options)
    with nx.config(backend_priority=["graphcomm"]):
        found = function(G, seed=1, **options)
    assert found == function(G, seed=1, backend="networkx", **options)


def test_backend_priority_reaches_the_backend():
    G = nx.gnm_random_graph(200, 600, seed=0)
    with nx.config(backend_priority=["graphcomm"]):
        found = leiden(G, seed=1)
    assert found == leiden(G, seed=1, backend="graphcomm")


needs_cpm = pytest.mark.skipif(not HAS_METRIC, reason="NetworkX has CPM from 3.7 on")
cpm_communities = partial(nx.community.leiden_communities, seed=1, backend="graphcomm")


@needs_cpm
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_the_default_metric_takes_resolution_for_a_weight_per_pair(unit):
    G = nx.ring_of_cliques(4, 5)
    nx.set_edge_attributes(G, unit, "weight")
    nx.set_node_attributes(G, 7, "node_weight")  # NetworkX's Leiden counts each node as 1.
    # Neighbouring cliques have one edge among 25 pairs.
    for density, count in [(0, 1), (0.05, 4), (0.95, 4), (1.05, 20)]:
        assert len(cpm_communities(G, resolution=density * unit)) == count
    assert len(cpm_communities(G, resolution=0.03 * unit)) == 2
    assert len(cpm_communities(G, resolution=0.5, weight=None)) == 4


@needs_cpm
@pytest.mark.parametrize("resolution", [0.05, 0.5, 2])
def test_cpm_rises_from_level_to_level_to_what_networkx_finds(resolution):
    G = nx.MultiGraph(nx.les_miserables_graph())
    G.add_edges_from([*list(G.edges())[:30], ("Javert", "Javert", {"weight": 9})])
    quality = partial(nx.community.constant_potts_model, G, resolution=resolution)
    levels = list(nx.community.leiden_partitions(G, resolution=resolution, seed=1, backend="graphcomm"))
    assert levels[-1] == cpm_communities(G, resolution=resolution)
    assert levels[0] == cpm_communities(G, resolution=resolution, max_level=1)
    assert list(map(quality, levels)) == sorted(map(quality, levels))
    theirs = cpm_communities(G, resolution=resolution, backend="networkx")
    assert quality(levels[-1]) > 0.98 * quality(theirs)


@needs_cpm
def test_cpm_does_not_depend_on_the_unit_of_the_weights():
    G, qualities = nx.gnm_random_graph(1000, 3000, seed=0), []
    for unit in (1, 1e-9, 1e9):
        nx.set_edge_attributes(G, unit, "weight")
        found = cpm_communities(G, resolution=0.02 * unit)
        qualities.append(nx.community.constant_potts_model(G, found, resolution=0.02 * unit) / unit)
    assert min(qualities) > 0.99 * max(qualities)


def test_one_call_takes_graphs_views_and_options():
    G = nx.barbell_graph(4, 0)
    G.add_edge(7, 8)
    G.add_node("alone")
    expected = [{4, 5, 6, 7, 8}, {0, 1, 2, 3}, {"alone"}]
    assert gcm.communities(G) == gcm.communities({"a": G, "b": G}) == expected
    assert gcm.communities(gcm.from_networkx(G), previous={0: 1, 4: 2}) == expected
    assert gcm.communities(G, n_communities=1) == [set(range(9)), {"alone"}]
