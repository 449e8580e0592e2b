import dataclasses

import lxml.html
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import rcParams

import graphcomm as gcm
from graphcomm.data.build import edge_view, group_view
from graphcomm.data.result import ViewLabels, ViewPart
from graphcomm.data.tree import Tree
from graphcomm.report.figures import KINDS
from tests.report.reading import report_data


@pytest.fixture
def page_of(tmp_path):
    def page_of(result):
        result.report(tmp_path / "report.html")
        return lxml.html.fromstring((tmp_path / "report.html").read_bytes())

    return page_of


@pytest.fixture
def data_of(tmp_path):
    return lambda result: report_data(gcm.write_report(result, tmp_path / "report.html"))


def words(element):
    return " ".join(element.text_content().split())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("G", "options", "finding"),
    [
        (nx.Graph(), {}, "0 nodes in 0 communities."),
        (nx.empty_graph(3), {}, "3 nodes in 3 communities, of which the largest has 1 member."),
        ({"a": nx.Graph([(0, 0)]), "b": nx.Graph()}, {}, "1 node in 1 community."),
        ({"a": nx.path_graph(2), "b": nx.Graph([(2, 3)])}, {"min_size": 3}, "in none: 4 nodes."),
        ({"a": nx.path_graph(2), "b": nx.Graph([(2, 3)])}, {}, "4 nodes in 2 communities"),
    ],
)
def test_the_smallest_results_have_a_report(page_of, G, options, finding):
    result = gcm.detect(gcm.from_networkx(G), **options)
    assert finding in words(page_of(result).find_class("finding")[0])
    assert f"among {len(result.nodes)} node" in result._repr_html_()


def test_warnings_are_shown(page_of, awkward):
    graph = dataclasses.replace(awkward.graph, notes=("3 rows have no <venue>",))
    page = page_of(dataclasses.replace(awkward, converged=False, graph=graph))
    warnings = " ".join(map(words, page.find_class("warning")))
    assert all(part in warnings for part in ("not converge", "no <venue>"))


def test_noise_is_called_noise():
    result = gcm.detect(gcm.from_networkx(nx.gnm_random_graph(500, 2500, seed=0)))
    assert "no community structure" in result._repr_html_()


def test_the_page_explains_each_node_as_explain_does(data_of, result):
    data = data_of(result)
    names, held = data["nodes"]["name"], pd.DataFrame(data["candidates"])
    assert sorted(names) == sorted(result.nodes)
    assert data["hasAllTies"]
    for row in [0, *np.argsort(data["nodes"]["confidence"])[:3]]:
        expected, found = result.explain(names[row]).head(8), held[held["node"] == row]
        assert list(found["community"]) == list(map(str, expected.index))
        for column in ("share", "probability"):
            assert list(found[column]) == pytest.approx(list(expected[column]), abs=1e-3)


def test_the_ends_of_the_bar_bridge_a_barbell(data_of):
    data = data_of(gcm.detect(gcm.from_networkx(nx.barbell_graph(5, 0))))
    assert [data["nodes"]["name"][row] for row in data["bridges"]] == ["4", "5"]


def test_ids_that_print_alike_have_their_own_addresses(data_of):
    data = data_of(gcm.detect(gcm.from_networkx(nx.Graph([(1, "1")]))))
    assert {key or name for key, name in zip(data["nodes"]["key"], data["nodes"]["name"], strict=True)} == {
        "1",
        "'1'",
    }


def test_the_page_is_small_with_many_views_long_names_and_a_group_of_everyone(tmp_path):
    n_nodes, n_views = 48_000, 300
    rng = np.random.default_rng(0)
    nodes = [rng.bytes(140).hex() for _ in range(n_nodes)]  # They do not compress.
    views = {
        f"{'&' * 60}{number}": edge_view("", nodes, members[:-1], members[1:])
        for number, members in enumerate(np.split(np.arange(n_nodes), n_views))
    }
    views["everyone"] = group_view("", nodes, np.arange(n_nodes), np.zeros(n_nodes, int))
    labels = -(2**62) + np.arange(n_nodes) // 6
    result = gcm.Communities(
        nodes=nodes,
        labels=labels,
        view_labels=ViewLabels(n_nodes, {k: ViewPart(v.nodes, labels[v.nodes]) for k, v in views.items()}),
        view_weights=dict.fromkeys(views, 1.0),
        modularity=0.5,
        view_modularity=dict.fromkeys(views, 0.5),
        community_modularity=np.zeros(n_nodes),
        confidence=np.full(n_nodes, 0.5),
        resolution=1.0,
        settings={"must_link": [[node, node] for node in nodes]},
        known_tree=Tree.of_ids(labels[None], 0),
        known_structure=True,
        graph=gcm.MultiViewGraph(nodes, views),
    )
    path = gcm.write_report(result, tmp_path / "report.html")
    assert path.stat().st_size < 10_000_000
    data = report_data(path)
    assert 10_000 < len(data["nodes"]["name"]) < data["facts"]["nodes"] == n_nodes
    assert len(set(data["nodes"]["main"])) == n_nodes // 6


def test_nothing_but_the_result_and_display_names_reaches_the_page(page_of, monkeypatch, tmp_path):
    monkeypatch.setenv("NEO4J_PASSWORD", "sesame-1")
    G = nx.Graph(nx.barbell_graph(4, 0), password="sesame-2")
    nx.set_node_attributes(G, "sesame-3", "password")
    page = page_of(gcm.detect(gcm.from_networkx(G)))
    assert "sesame" not in f"{lxml.html.tostring(page)} {report_data(tmp_path / 'report.html')}"


def test_a_missing_folder_is_a_clear_error(result, tmp_path):
    with pytest.raises(gcm.InputError, match="cannot write"):
        result.report(tmp_path / "nowhere" / "report.html")


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"timeline"}))
def test_each_plot_saves_and_leaves_matplotlib_as_it_was(awkward, kind, tmp_path):
    views = {
        name: ViewPart(nodes, nodes // (4 + len(name)))
        for name, (nodes, _) in awkward.view_labels.parts.items()
    }
    figure = dataclasses.replace(awkward, view_labels=ViewLabels(56, views)).plot(kind)
    assert figure.axes[0].has_data()
    figure.savefig(tmp_path / "plot.png", dpi=30)
    assert rcParams["text.parse_math"]


def test_an_unknown_plot_is_named(result):
    with pytest.raises(gcm.InputError, match="did you mean 'sizes'"):
        result.plot("size")


def test_the_notebook_display_is_escaped_and_has_no_script(awkward, awkward_names):
    shown = lxml.html.fromstring(awkward._repr_html_())
    assert not shown.xpath("//script | //img")
    assert all(name in words(shown) for name in awkward_names)
    assert "7 communities among 56 nodes" in words(shown)


def test_few_communities_and_views_get_a_bar_each():
    result = gcm.detect(gcm.from_networkx(nx.disjoint_union(nx.complete_graph(6), nx.complete_graph(5))))
    assert [bar.get_height() for bar in result.plot("sizes").axes[0].patches] == [6, 5]
    assert result.plot("weights").get_figheight() < 1


def test_a_small_graph_is_plotted_whole_and_a_large_one_by_community(result):
    G = nx.ring_of_cliques(4, 6)
    small = gcm.detect(gcm.from_networkx(G))
    edges, nodes = small.plot("graph").axes[0].collections
    assert (len(edges.get_segments()), len(nodes.get_offsets())) == (G.number_of_edges(), 24)
    assert np.unique(nodes.get_facecolors(), axis=0, return_counts=True)[1].tolist() == [6] * 4
    edges, nodes = small.plot("graph", community=1).axes[0].collections
    assert (len(edges.get_segments()), len(nodes.get_offsets())) == (15, 6)

    with pytest.raises(gcm.InputError, match=r"too many to draw.*community=0"):
        result.plot("graph")
    assert len(result.plot("graph", community=0).axes[0].collections[1].get_offsets()) == len(
        result.members(0)
    )
    with pytest.raises(gcm.InputError, match="no community 99"):
        small.plot("graph", community=99)
    with pytest.raises(gcm.InputError, match=r"only plot\('graph'\)"):
        small.plot("sizes", community=0)
