"""The tree of communities as users meet it."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphcomm as gcm
from benchmarks.datasets import dblp_authorship
from graphcomm.synthetic import planted_views
from graphcomm.synthetic.rings import accounts
from tests.reference import cliques, dense_graph, random_graph, same_partition, seeds

pytestmark = pytest.mark.filterwarnings("ignore::graphcomm.GraphcommWarning")


def sets_of(result):
    return {id: frozenset(result.members(id)) for id in result.describe().index}


def assert_is_a_tree(result):
    table, sets = result.describe(), sets_of(result)
    assert len(set(sets.values())) == len(sets)
    assert table["size"].tolist() == list(map(len, sets.values()))
    assert set(table.index[table["main"]]) == set(result.labels) - {-1}
    assert any(np.array_equal(level, result.labels) for level in result.levels)
    for level in result.levels:
        assert all(
            len(sets[id]) == count for id, count in pd.Series(level[level != -1]).value_counts().items()
        )
    for id, parent, depth in zip(table.index, table["parent"], table["depth"], strict=True):
        assert depth == 0 if parent == -1 else sets[id] < sets[parent] and depth == table["depth"][parent] + 1


@given(seeds, st.sampled_from([{}, {"max_size": 1}, {"max_size": 4}, {"min_size": 3}, {"objective": "cpm"}]))
def test_an_id_names_one_set_of_nodes_on_every_night(seed, options):
    first = gcm.detect(random_graph(seed), "leiden", **options)
    second = gcm.detect(random_graph(seed + 3, 44), "leiden", previous=first, **options)
    for result in (first, second):
        assert_is_a_tree(result)
        assert (
            result.describe().query("main")["size"].max() <= options.get("max_size", 44)
            or not result.n_communities
        )
    before, now = first.describe()["digest"], second.describe()["digest"]
    changed = {id for id in {*before.index, *now.index} if before.get(id) != now.get(id)}
    assert set(second.changes.communities.index) == changed
    old, new = sets_of(first), sets_of(second)
    for id, row in second.changes.communities.iterrows():
        was, has = old.get(id, frozenset()), new.get(id, frozenset())
        assert (row["gained"], row["lost"]) == (len(has - was), len(was - has))
        assert row["event"] == ("new" if not was else "ended" if not has else "changed")
        assert all(old[other] & (has - was) for other in row["came_from"])
        assert all(new[other] & (was - has) for other in row["went_to"])
    assert min(set(now.index) - set(before.index), default=np.inf) > max(before.index, default=-1)
    assert second.changes.moved_from.tolist() == first.labels[second.changes.moved_nodes].tolist()


@given(seeds)
def test_describe_follows_its_definitions(seed):
    graph = random_graph(seed)
    result, matrix = gcm.detect(graph, "leiden"), dense_graph(graph)
    matrix += np.diag(matrix.diagonal())
    for id, row in result.describe().iterrows():
        at = [graph.positions[node] for node in result.members(id)]
        inside, total, whole = matrix[np.ix_(at, at)].sum(), matrix[at].sum(), matrix.sum() or 1
        assert row["modularity"] == pytest.approx(inside / whole - (total / whole) ** 2, abs=1e-9)
        if len(at) > 1:
            assert row["density"] == pytest.approx(inside / len(at) / (len(at) - 1))
        if min(total, whole - total) > 1e-6:
            assert row["conductance"] == pytest.approx((total - inside) / min(total, whole - total), abs=1e-9)
        assert set(row["leaders"]) <= set(result.members(id))


def test_a_digest_changes_with_the_members_and_their_edges_alone():
    def digests(G):
        result = gcm.detect(gcm.from_networkx(G), "leiden", resolution=1)
        return result.describe()["digest"][
            result.labels[[result.nodes.index(0), result.nodes.index(7)]]
        ].tolist()

    G = nx.barbell_graph(6, 0)
    before = digests(G)
    assert digests(nx.Graph(list(G.edges)[::-1])) == before
    G.add_edge(0, 7)
    assert digests(G) == before
    G[0][1]["weight"] = 2
    assert [one == other for one, other in zip(digests(G), before, strict=True)] == [False, True]


@pytest.mark.parametrize("options", [{}, {"max_size": 10}])
def test_the_same_graph_changes_no_level(options):
    graph = planted_views(1500).graph
    first = gcm.detect(graph, **options)
    again = gcm.detect(graph, previous=first, **options)
    assert again.changes.communities.empty and not again.changes.moved


def carol(folder):
    edges = pd.read_parquet(folder / "graphrag_carol" / "relationships.parquet")[
        ["source", "target", "weight"]
    ]
    late = edges.sample(frac=0.01, random_state=11)
    return gcm.from_edges(edges.drop(late.index)), gcm.from_edges(edges), {*late["source"], *late["target"]}


def dblp(folder):
    rows = dblp_authorship(folder)
    is_late = rows["paper"].isin(rows["paper"].drop_duplicates().sample(frac=0.01, random_state=11))
    graphs = (gcm.from_affiliations(each, "author", "paper", "venue") for each in (rows[~is_late], rows))
    return *graphs, set(rows["author"][is_late])


@pytest.mark.parametrize(("case", "max_size"), [(carol, 10), (dblp, 10), (dblp, None)])
def test_untouched_communities_keep_their_id_and_digest(shared_data, case, max_size):
    yesterday, today, touched = case(shared_data)
    first = gcm.detect(yesterday, "leiden", max_size=max_size)
    second = gcm.detect(today, "leiden", max_size=max_size, previous=first)
    before, now = first.describe(), second.describe()
    assert now.query("main")["size"].max() <= (max_size or 300)
    is_touched = np.array([node in touched for node in first.nodes])
    is_same = now["digest"].reindex(before.index) == before["digest"]
    for level in first.levels:
        assert is_same[np.setdiff1d(level, level[is_touched])].mean() >= 0.95
    assert set(before.index[~is_same]) <= set(second.changes.communities.index)


@pytest.mark.parametrize("G", [nx.complete_graph(25), nx.star_graph(40), nx.path_graph(50)], ids=str)
def test_what_has_no_parts_is_divided_all_the_same(G):
    result = gcm.detect(gcm.from_networkx(G), max_size=7, must_link=[(1, 2), (2, 3)])
    sizes = np.bincount(result.labels)
    assert 5 <= sizes.max() <= 7 and len(set(result.labels[1:4])) == 1


def test_the_larger_communities_remain_as_parents():
    graph = planted_views(1000, [0.2], degree=12).graph
    divided = set(sets_of(gcm.detect(graph, max_size=15)).values())
    assert set(map(frozenset, gcm.detect(graph).communities())) <= divided


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_size": 2, "must_link": [(0, 1), (1, 2)]}, "must_link joins 0 and 2 more"),
        ({"max_size": 2, "min_size": 3}, "above max_size"),
        ({"max_size": 5, "n_communities": 2}, "give one"),
        ({"objective": "cpm", "n_communities": 2}, "drop n_communities"),
        ({"objective": "cpm", "method": "spectral"}, "has no objective"),
    ],
)
def test_contradictions_are_refused(options, message):
    with pytest.raises(gcm.InputError, match=message):
        gcm.detect(cliques(4, 4)[0], **options)


def test_keywords_leaders_and_members():
    G = nx.barbell_graph(4, 0)
    nx.set_node_attributes(G, {3: "Hub"}, "name")
    G[3][0]["weight"] = G[3][1]["weight"] = 2
    result = gcm.detect(gcm.from_networkx(G))
    text = {node: "the study of " + ("graph mining" if node < 4 else "query plans") for node in G}
    row = result.describe(text).loc[result.labels[0]]
    assert row["leaders"][0] == "Hub" and set(row["keywords"][:2]) == {"graph", "mining"}
    assert result.members(result.labels[0]) == [0, 1, 2, 3]
    with pytest.raises(gcm.InputError, match="no community 99"):
        result.members(99)


def test_explain_gives_each_views_weight_to_each_community():
    calls, mails = nx.barbell_graph(5, 0), nx.Graph([(4, 9, {"weight": 3}), (4, 0, {"weight": 3})])
    result = gcm.detect(gcm.from_networkx({"calls": calls, "mails": mails}), view_weights="equal")
    table = result.explain(4)
    assert table.index.tolist() == [result.labels[4], result.labels[9]] and table["own"].tolist() == [
        True,
        False,
    ]
    assert table[["weight_in_calls", "weight_in_mails"]].to_numpy().tolist() == [[4, 3], [1, 3]]
    assert table["share"].tolist() == pytest.approx([7 / 11, 4 / 11])
    assert table["probability"].tolist() == pytest.approx([result.confidence[4], 1 - result.confidence[4]])
    assert table["ties"].iloc[1] == [9, 5]


@given(seeds)
def test_every_node_can_be_explained(seed):
    result = gcm.detect(random_graph(seed, 12), "leiden", min_size=1 + seed % 3)
    for node in result.nodes[:4]:
        assert result.explain(node)[["share", "probability"]].sum().max() <= 1 + 1e-9


def test_a_saved_result_keeps_its_tree_and_its_changes(tmp_path):
    edges = planted_views(600).edges
    result = gcm.detect(gcm.from_edges(edges), previous=gcm.detect(gcm.from_edges(edges[50:])))
    result.save(tmp_path / "result.npz")
    loaded = gcm.load(tmp_path / "result.npz")
    pd.testing.assert_frame_equal(loaded.describe(), result.describe())
    pd.testing.assert_frame_equal(loaded.changes.communities, result.changes.communities)
    assert gcm.detect(result.graph, previous=loaded).changes.communities.empty


@given(seeds)
def test_selected_nodes_keep_the_edges_among_them(seed):
    graph, nodes = random_graph(3 * seed), np.random.default_rng(seed).permutation(40)[:15]
    part = graph.select(nodes=nodes)
    assert part.nodes == sorted(nodes)
    np.testing.assert_allclose(dense_graph(part), dense_graph(graph)[np.ix_(part.nodes, part.nodes)])


def test_a_given_density_is_in_the_inputs_unit():
    labels = np.arange(20) // 5
    graph = gcm.from_adjacency(np.where(np.equal.outer(labels, labels), 10, 4) * (1 - np.eye(20)))
    counts = [gcm.detect(graph, objective="cpm", resolution=density).n_communities for density in (3, 5, 11)]
    assert counts == [1, 4, 20]
    assert same_partition(gcm.detect(graph, objective="cpm", resolution=5).labels, labels)


@pytest.mark.parametrize("seed", [40, 41])
def test_rings_are_found_among_accounts(seed):
    drawn = accounts(seed=seed)
    result = gcm.detect(drawn.graph, "leiden", objective="cpm")

    def n_found(communities):
        return sum(any(len(ring & x) >= len(ring | x) / 2 for x in communities) for ring in drawn.rings)

    assert n_found(result.communities()) >= 18
    assert (
        n_found([set(result.members(id)) for id in result.describe().nlargest(25, "significance").index])
        >= 15
    )
