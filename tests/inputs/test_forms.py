"""The forms in which people hand over graphs, options and partitions."""

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import graphcomm as gcm

KARATE = nx.karate_club_graph()
NAMED = nx.relabel_nodes(KARATE, "member {}".format)
CLUBS = [{node for node, its in KARATE.nodes("club") if its == club} for club in ("Mr. Hi", "Officer")]
CLUB_MODULARITY = pytest.approx(nx.community.modularity(KARATE, CLUBS))


def test_detect_takes_its_options_by_position():
    result = gcm.detect(gcm.from_networkx(KARATE), "leiden", 3, "auto", "equal", 2, [(0, 1)], (), None, 7, 1)
    assert (result.n_communities, result.settings["seed"], result.n_jobs) == (3, 7, 1)


@pytest.mark.parametrize("writer", ["save", "report"])
def test_no_output_overwrites_an_input(tmp_path, writer):
    path, link = tmp_path / "edges.csv", tmp_path / "link"
    path.write_text("source,target\na,b\n")
    link.symlink_to(path)
    result = gcm.detect(gcm.read(path))
    for output in (path, str(link)):
        with pytest.raises(gcm.InputError, match="overwrite the input"):
            getattr(result, writer)(output)
    assert path.read_text() == "source,target\na,b\n"


def test_a_third_number_in_plain_rows_is_not_guessed_at():
    rows = KARATE.edges(data="weight")
    with pytest.raises(gcm.InputError, match="a weight or a view"):
        gcm.from_edges(rows)
    assert gcm.modularity(gcm.from_edges(rows, view=None), CLUBS) == CLUB_MODULARITY
    assert len(gcm.from_edges(rows, weight=None).views) == 7


def test_records_and_edge_views_are_tables():
    records = nx.to_pandas_edgelist(KARATE).to_records()
    assert gcm.modularity(gcm.from_edges(records, nodes=None), CLUBS) == CLUB_MODULARITY
    assert gcm.from_edges(KARATE.edges).n_edges == 78


def test_views_are_named_by_numbers_as_people_write_them():
    table = pd.DataFrame({"source": [1, 2], "target": [2, 3], "view": [2019, None]})
    assert gcm.detect(gcm.from_edges(table)).communities(2019) == [{1, 2}]
    assert list(gcm.from_networkx({2019: KARATE}, view="year").views) == ["2019"]


def test_adjacency_frames_go_by_their_ids():
    frame = nx.to_pandas_adjacency(NAMED)
    graph = gcm.from_adjacency({"a": frame, "rows": frame.iloc[::-1], "both": frame.iloc[::-1, ::-1]})
    assert graph.nodes == list(NAMED)
    assert all((view.edges.toarray() == frame.to_numpy()).all() for view in graph.views.values())
    with pytest.raises(gcm.InputError, match="other ids"):
        gcm.from_adjacency([frame, nx.to_pandas_adjacency(KARATE)])


@pytest.mark.parametrize("spell", [str, "{:03}".format, "{:.1f}".format, float])
@pytest.mark.parametrize("nodes", [None, list(NAMED)])
def test_columns_are_matched_to_rows_however_the_header_spells_them(spell, nodes):
    frame = nx.to_pandas_adjacency(KARATE)
    shuffled = frame.sample(frac=1, axis=1, random_state=0).rename(columns=spell)
    graph = gcm.from_adjacency([shuffled, shuffled.iloc[::-1], frame.to_numpy()], nodes)
    assert all((view.edges.toarray() == frame.to_numpy()).all() for view in graph.views.values())


def test_columns_go_by_position_only_where_an_axis_names_nothing():
    frame = nx.to_pandas_adjacency(NAMED)
    for half_named in (frame.reset_index(drop=True), frame.set_axis(range(34), axis=1)):
        assert (gcm.from_adjacency(half_named).views["all"].edges.toarray() == frame.to_numpy()).all()
    with pytest.raises(gcm.InputError, match="other ids on its columns"):
        gcm.from_adjacency(frame.rename(columns={"member 3": "a stranger"}))


@pytest.mark.parametrize("collect", [np.stack, iter])
def test_matrices_come_in_any_collection(collect):
    assert gcm.from_adjacency(collect([nx.to_numpy_array(KARATE)] * 2)).n_edges == 156


def test_comlsc_takes_a_stack_of_views_and_an_array_of_counts():
    fitted = gcm.CoMLSC(np.array([2, 3])).fit(np.stack([nx.to_numpy_array(KARATE)] * 2))
    assert [len(set(labels)) for labels in fitted.view_labels_] == [2, 3]


def test_a_column_of_embeddings_is_a_matrix():
    rows = np.random.default_rng(0).normal(size=(4, 3))
    graph = gcm.from_features({"text": pd.Series(list(rows), index=list("abcd"))})
    assert graph.nodes == list("abcd")
    assert (graph.views["text"].features == rows).all()


def test_pandas_gaps_are_missing_values():
    graph = gcm.from_networkx(nx.Graph([(0, 1, {"weight": pd.NA})]))
    assert graph.views["all"].edges[0, 1] == 1
    assert gcm.detect(graph, previous=pd.Series([7, None], dtype="Int64")).labels.tolist() == [7, 7]


def test_earlier_ids_of_other_nodes_are_pointed_out():
    with pytest.warns(gcm.GraphcommWarning, match="No node of previous"):
        gcm.detect(gcm.from_networkx(KARATE), previous={"0": 5})


@pytest.mark.parametrize("pairs", [nx.Graph([(0, 33)]).edges, pd.DataFrame({"a": [0], "b": [33]}), [{0, 33}]])
def test_constraints_come_in_any_collection(pairs):
    labels = gcm.detect(gcm.from_networkx(KARATE), must_link=pairs).labels
    assert labels[0] == labels[33]


def test_partitions_come_as_networkx_and_pandas_give_them():
    graph = gcm.from_networkx(KARATE)
    for form in (KARATE.nodes(data="club"), iter(CLUBS), list(map(list, CLUBS))):
        assert gcm.modularity(graph, form) == CLUB_MODULARITY
    column = pd.Series([club for _, club in KARATE.nodes("club")])
    assert gcm.modularity(gcm.from_networkx(NAMED), column) == CLUB_MODULARITY
    assert gcm.compare(column.to_numpy(), column)["ari"] == 1
    with pytest.raises(gcm.InputError, match="node ids or row numbers"):
        gcm.modularity(gcm.from_networkx(nx.Graph(list(KARATE.edges))), column)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gcm.from_edges([(1, 2)], nodes=[None]), "gap"),
        (lambda: gcm.from_edges([(1, 2)], nodes=[[1]]), "nodes must list"),
        (lambda: gcm.from_edges(["ab", "cd"]), "text"),
        (lambda: gcm.from_edges(pa.table({"source": [[1]], "target": [2]})), "must hold numbers"),
        (lambda: gcm.from_edges({"source": [1], "target": [2], "weight": pd.to_timedelta([3])}), "weight"),
        (lambda: gcm.from_affiliations([("a", 0, 1), ("b", 0, 1e20)], view=None), "'b' outweighs"),
        (lambda: gcm.from_adjacency([[[0, 1], [1]]]), "differ in length"),
        (lambda: gcm.from_features(np.eye(3) * 1e-200), "multiply"),
        (lambda: gcm.modularity(gcm.from_networkx(KARATE), [pd.NA] * 34), "missing"),
        (lambda: gcm.modularity(gcm.from_networkx(KARATE), CLUBS, resolution="auto"), "must be a number"),
        (lambda: gcm.detect(gcm.from_networkx(KARATE), resolution=True), "resolution"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(gcm.InputError, match=message):
        call()
