import dataclasses

import lxml.html
import networkx as nx
import numpy as np
import pytest
from matplotlib import rcParams

import graphcomm as gcm
from graphcomm.data.build import edge_view, group_view
from graphcomm.data.result import ViewLabels, ViewPart
from graphcomm.report.figures import KINDS


@pytest.fixture
def page_of(tmp_path):
    def page_of(result):
        result.report(tmp_path / "report.html")
        return lxml.html.fromstring((tmp_path / "report.html").read_bytes())

    return page_of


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


def test_warnings_and_changes_are_shown(page_of, awkward):
    previous = {node: -5 if node < 16 else 100 + node // 8 for node in awkward.nodes}
    result = gcm.detect(awkward.graph, method="leiden", resolution=1.0, previous=previous, warm_start=False)
    graph = dataclasses.replace(result.graph, notes=("3 rows have no <venue>",))
    page = page_of(dataclasses.replace(result, converged=False, graph=graph))
    warnings = " ".join(map(words, page.find_class("warning")))
    assert all(part in warnings for part in ("not converge", "no <venue>"))
    changes = page.get_element_by_id("changes")
    assert [tile.text for tile in changes.iter("dd")] == ["8", "1", "1", "0", "0"]
    assert "Split -5" in words(changes)


def test_noise_is_called_noise():
    result = gcm.detect(gcm.from_networkx(nx.gnm_random_graph(500, 2500, seed=0)))
    assert "no community structure" in result._repr_html_()


def test_a_loaded_result_has_what_needs_no_edges(page_of, result, tmp_path):
    result.save(tmp_path / "saved")
    page = page_of(gcm.load(tmp_path / "saved"))
    assert len(page.xpath("//*[@id='communities']//tbody/tr")) == result.n_communities
    assert "Bridging" not in words(page.get_element_by_id("nodes"))


def test_the_page_is_small_with_many_views_long_names_and_a_group_of_everyone(tmp_path):
    n_nodes, n_views = 120_000, 1200
    nodes = [f"{'<&>' * 20}{number}" for number in range(n_nodes)]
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
        graph=gcm.MultiViewGraph(nodes, views),
    )
    path = gcm.write_report(result, tmp_path / "report.html")
    assert path.stat().st_size < 5_000_000
    assert "The 1,000 largest of 20,000." in path.read_text(encoding="utf-8")


def test_nothing_but_the_result_and_display_names_reaches_the_page(page_of, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "sesame-1")
    G = nx.Graph(nx.barbell_graph(4, 0), password="sesame-2")
    nx.set_node_attributes(G, "sesame-3", "password")
    assert b"sesame" not in lxml.html.tostring(page_of(gcm.detect(gcm.from_networkx(G))))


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
    figure = dataclasses.replace(awkward, view_labels=ViewLabels(48, views)).plot(kind)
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
    assert "6 communities among 48 nodes" in words(shown)


def test_few_communities_and_views_get_a_bar_each():
    result = gcm.detect(gcm.from_networkx(nx.disjoint_union(nx.complete_graph(6), nx.complete_graph(5))))
    assert [bar.get_height() for bar in result.plot("sizes").axes[0].patches] == [6, 5]
    assert result.plot("weights").get_figheight() < 1
