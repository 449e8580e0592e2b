"""Each kind of view, on a bibliography small enough to check by eye."""

import logging

import networkx as nx
import numpy as np
import pytest

import graphcomm as gcm
from graphcomm.guards.memory import Footprint
from tests.neo4j.graphs import VENUE_VIEWS, edges, groups, links, store_dblp, store_edges, store_nodes
from tests.neo4j.server import clear_database

BY_VENUE_NODE = {"type": "IN", "label": "Venue", "property": "name"}
COAUTHORS = {"type": "COAUTHOR", "split_by": "venue", "weight": "papers"}
PAPERS = {"type": "WROTE", "via": "Paper"}
LIBRARY = """
CREATE (a:Author {id: 'a', name: 'Author A', active: true, vector: [0.0, 0.1]}),
       (b:Author {id: 'b', title: 'Dr B', active: true, vector: [0.1, 0.1]}),
       (c:Author {id: 'c', active: true, vector: [5.0, 5.1]}), (d:Author {id: 'd', vector: [5.1, 5.1]}),
       (e:Author {id: 'e'}), (robot:Robot {id: 'a'}),
       (vldb:Venue {name: 'VLDB'}), (kdd:Venue {name: 'KDD'}),
       (p1:Paper {venue: 'VLDB', year: 2001})-[:IN]->(vldb),
       (p2:Paper {venue: 'VLDB', year: 2002})-[:IN]->(vldb),
       (p3:Paper {venue: 'KDD', year: 2002})-[:IN]->(kdd), (p4:Paper),
       (a)-[:WROTE {share: 2}]->(p1), (b)-[:WROTE]->(p1), (b)-[:WROTE]->(p1),
       (robot)-[:WROTE {weight: 3}]->(p1),
       (a)-[:WROTE]->(p2), (b)-[:WROTE]->(p2), (c)-[:WROTE]->(p2),
       (c)-[:WROTE]->(p3), (d)<-[:WROTE]-(p3), (a)-[:WROTE]->(p4), (d)-[:WROTE]->(p4),
       (a)-[:CITES {weight: 2}]->(b), (b)-[:CITES {weight: 3.0}]->(a), (b)-[:CITES]->(c), (c)-[:CITES]->(c),
       (d)-[:CITES {weight: 0}]->(e), (robot)-[:CITES {weight: -1}]->(a),
       (a)-[:COAUTHOR {venue: 'VLDB', papers: 2, year: 2001}]->(b),
       (c)-[:COAUTHOR {venue: 'KDD', papers: 1, year: 2002}]->(d), (a)-[:COAUTHOR {papers: 1}]->(d)
"""
CITES = edges(("a", "b", 5), ("b", "c", 1), ("c", "c", 1))
VENUES = {"VLDB": groups("ab", "abc"), "KDD": groups("cd")}


@pytest.fixture(scope="class")
def library(server):
    with server.driver() as driver:
        clear_database(driver)
        store_nodes(driver, [], "Author")
        driver.execute_query(LIBRARY)
        yield driver


def read(driver, *views, **options):
    return gcm.from_neo4j(driver, "Author", views=list(views) or None, **options)


class TestViews:
    @pytest.mark.parametrize(
        ("view", "expected"),
        [
            ("CITES", {"CITES": CITES}),
            (
                {"type": "CITES", "name": "cites", "where": "r.weight > 2 // heavy"},
                {"cites": edges(("a", "b", 3))},
            ),
            (COAUTHORS, {"VLDB": edges(("a", "b", 2)), "KDD": edges(("c", "d", 1))}),
            (COAUTHORS | {"name": "at ", "only": ["KDD"]}, {"at KDD": edges(("c", "d", 1))}),
            (COAUTHORS | {"split_by": "year", "only": ["2001"]}, {"2001": edges(("a", "b", 2))}),
            (COAUTHORS | {"split_by": "year", "only": [2001]}, {"2001": edges(("a", "b", 2))}),
            ({"type": "*"}, {"all": CITES | edges(("a", "b", 6), ("c", "d", 1), ("a", "d", 1))}),
            ({"type": "*", "split_by": "venue"}, {"VLDB": edges(("a", "b", 1)), "KDD": edges(("c", "d", 1))}),
            ({"type": "*", "via": "Paper"}, {"all": groups("ab", "abc", "cd", "ad")}),
            ({"group_by": "active"}, {"active": groups("abc")}),
            ({"group_by": "active", "where": "n.id > 'a'", "name": "on"}, {"on": groups("bc")}),
            (PAPERS | {"max_group_size": 2}, {"WROTE": groups("ab", "cd", "ad")}),
            (PAPERS | {"group_by": "venue", "max_group_size": 2}, {"venue": groups("cd")}),
            (PAPERS, {"WROTE": groups("ab", "abc", "cd", "ad")}),
            (PAPERS | {"split_by": "venue"}, VENUES),
            (PAPERS | {"split_by": BY_VENUE_NODE}, VENUES),
            (PAPERS | {"split_by": BY_VENUE_NODE, "only": ["KDD"]}, {"KDD": groups("cd")}),
            (
                PAPERS | {"where": "via.year = $year", "parameters": {"year": 2002}},
                {"WROTE": groups("abc", "cd")},
            ),
            (PAPERS | {"weight": "share", "where": "via.year = 2001"}, {"WROTE": groups({"a": 2, "b": 2})}),
            (PAPERS | {"group_by": "venue"}, {"venue": groups({"a": 2, "b": 2, "c": 1}, "cd")}),
            (PAPERS | {"group_by": BY_VENUE_NODE}, {"Venue": groups({"a": 2, "b": 2, "c": 1}, "cd")}),
            (
                PAPERS | {"group_by": "venue", "split_by": "year"},
                {"2001": groups("ab"), "2002": groups("abc", "cd")},
            ),
            ({"features": "vector", "n_neighbours": 1}, {"vector": edges(("a", "b", 1), ("c", "d", 1))}),
            ({"features": "vector", "where": "n.id < 'c'", "name": "near"}, {"near": edges(("a", "b", 1))}),
            (
                {
                    "cypher": "MATCH (a:Author)-[r:CITES]->(b) "
                    "RETURN a.id AS source, b.id AS target, r.weight AS weight;"
                },
                {"cypher": CITES},
            ),
            (
                {
                    "cypher": "CYPHER 5 MATCH (a:Author)--(p:Paper) "
                    "RETURN a.id AS node, elementId(p) AS group, p.venue AS view"
                },
                VENUES,
            ),
            (
                {
                    "cypher": "UNWIND $rows AS r RETURN r[0] AS source, r[1] AS target, r[2] AS view // last",
                    "parameters": {"rows": [["a", "b", 1], ["a", "c", 1], ["a", "d", 2], ["a", None, 1]]},
                    "only": [1],
                    "where": "source = 'a' AND coalesce(target, '') <> 'c'",
                },
                {"1": edges(("a", "b", 1))},
            ),
        ],
    )
    def test_a_view_holds_the_right_links(self, library, view, expected):
        graph = read(library, view)
        assert graph.nodes == list("abcde")
        assert links(graph) == expected

    @pytest.mark.parametrize("many_types", [1, 32])
    def test_the_default_views_are_the_types_between_the_nodes(self, library, monkeypatch, many_types):
        monkeypatch.setattr("graphcomm.neo4j.read.graph.MANY_TYPES", many_types)
        coauthors = edges(("a", "b", 1), ("c", "d", 1), ("a", "d", 1))
        assert links(read(library)) == {"CITES": CITES, "COAUTHOR": coauthors}

    def test_where_selects_nodes_and_their_links(self, library):
        graph = read(library, "CITES", *VENUE_VIEWS, where="n.id IN $ids", parameters={"ids": ["a", "b"]})
        assert graph.nodes == ["a", "b"]
        assert links(graph) == {"CITES": edges(("a", "b", 5)), "VLDB": groups("ab", "ab")}

    @pytest.mark.parametrize(
        ("view", "note"),
        [
            (COAUTHORS, "1 rows of 'COAUTHOR' have no 'venue'"),
            (PAPERS | {"split_by": BY_VENUE_NODE, "only": ["KDD"]}, "2 rows of 'WROTE' have no 'Venue'"),
            (PAPERS | {"group_by": "venue"}, "2 rows of 'WROTE' have no `group_by` value"),
            ({"features": "vector"}, "1 nodes have no 'vector'"),
            (
                {"cypher": "UNWIND ['b', 'x', null] AS target RETURN 'a' AS source, target"},
                "2 rows of a Cypher view",
            ),
        ],
    )
    def test_what_is_left_out_is_counted(self, library, view, note):
        (only,) = (note for note in read(library, view).notes if "outside the selection" not in note)
        assert only.startswith(note)

    @pytest.mark.parametrize("expanded", [0, 10**9])
    @pytest.mark.parametrize(
        ("views", "where", "counted"),
        [
            (["CITES"], None, "1 relationships (1 'CITES')"),
            (["CITES"], "n.id IN ['b', 'c', 'e']", "3 relationships (3 'CITES')"),
            (
                [{"type": "CITES", "where": "r.weight >= 0"}],
                "n.id IN ['a', 'b', 'e']",
                "1 relationships (1 'CITES')",
            ),
            ([COAUTHORS | {"only": ["VLDB"]}], "n.id <> 'c'", ""),
            ([COAUTHORS], "n.id <> 'c'", "1 relationships (1 'COAUTHOR')"),
            ([PAPERS], None, "1 relationships (1 'WROTE')"),
            ([PAPERS], "n.id IN ['c', 'd']", "3 relationships (3 'WROTE')"),
            ([{"type": "*"}], None, "11 relationships"),
            ([], None, "11 relationships (10 'WROTE', 1 'CITES')"),
            ([], "n.id < 'c'", "9 relationships (6 'WROTE', 2 'CITES', 1 'COAUTHOR')"),
        ],
    )
    def test_relationships_to_other_nodes_are_counted(
        self, library, monkeypatch, expanded, views, where, counted
    ):
        monkeypatch.setattr("graphcomm.neo4j.read.links._EXPANDED", expanded)
        notes = [note for note in read(library, *views, where=where).notes if "outside the selection" in note]
        assert [note.split(" lead")[0] for note in notes] == ([counted] if counted else [])

    def test_odd_weights_are_counted_and_warned_of(self, library):
        with pytest.warns(gcm.GraphcommWarning) as warned:
            notes = read(library, "CITES").notes
        assert notes == tuple(str(warning.message) for warning in warned)
        assert notes[:2] == (
            "view 'CITES': 1 rows have weight 0 and were left out",
            "view 'CITES': 2 rows have no weight, and weigh 1",
        )

    def test_display_names(self, library):
        assert read(library).names == {"a": "Author A", "b": "Dr B"}
        assert read(library, display="title").names == {"b": "Dr B"}

    def test_element_ids_are_keys_by_choice(self, library):
        records = library.execute_query("MATCH (n:Author) RETURN n.id, elementId(n)").records
        ids = dict(map(tuple, records))
        expected = {frozenset(map(ids.get, ends)): weight for ends, weight in CITES.items()}
        assert links(read(library, "CITES", key="elementId()")) == {"CITES": expected}

    def test_the_server_s_notifications_stay_out_of_the_log(self, library, caplog):
        with caplog.at_level(logging.INFO, "neo4j.notifications"):
            read(library, "CITES", where="n.nothing IS NULL")
        assert not [record for record in caplog.records if record.name.startswith("neo4j")]

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"label": "author"}, "no label 'author'; did you mean 'Author'"),
            ({"key": "ID"}, "'ID'; did you mean 'id'"),
            ({"display": "nme"}, "did you mean 'name'"),
            ({"database": "other"}, "no database named 'other'"),
            ({"where": "n.id = 'z'"}, "no 'Author' node satisfies"),
            ({"where": "a.id = 'a'"}, r"(?s)may use \(n\).*`a` not defined"),
            ({"where": "n.id = $missing"}, "missing"),
            ({"where": "n.id = $x", "parameters": {"x": 2**70}}, "cannot be sent"),
            ({"where": "n.id = $x", "parameters": {"x": object()}}, "cannot be sent"),
            ({"where": "n.id = 'e'"}, "no relationship links two"),
            ({"views": ["CITE"]}, "did you mean 'CITES'"),
            ({"views": ["WROTE"]}, "no edges.*`via`"),
            ({"views": [{"type": "CITES", "where": "false"}]}, "no edges.*`where`"),
            ({"views": [PAPERS | {"via": "Papers"}]}, "did you mean 'Paper'"),
            ({"views": [PAPERS | {"via": "Venue"}]}, "no edges"),
            ({"views": [PAPERS | {"split_by": "venu"}]}, "did you mean 'venue'"),
            ({"views": [PAPERS | {"split_by": BY_VENUE_NODE | {"label": "Venu"}}]}, "did you mean 'Venue'"),
            ({"views": [PAPERS | {"split_by": "venue", "only": ["KDD", "vldb"]}]}, "did you mean 'VLDB'"),
            ({"views": [COAUTHORS | {"weight": "paper"}]}, "did you mean 'papers'"),
            ({"views": [COAUTHORS | {"weight": "venue"}]}, "view 'KDD': the edge 'c' - 'd' has weight 'KDD'"),
            ({"views": [COAUTHORS, *VENUE_VIEWS]}, "two views are named"),
            ({"views": [{"group_by": "activ"}]}, "did you mean 'active'"),
            ({"views": [{"group_by": "id"}]}, "no edges"),
            ({"views": [{"group_by": "active"}], "max_group_size": 2}, "no edges.*max_group_size"),
            ({"max_group_size": 1}, "max_group_size"),
            ({"views": [{"features": "vectr"}]}, "did you mean 'vector'"),
            ({"views": [{"features": "name"}]}, "must be a list of numbers.*node 'a'"),
            (
                {"views": [{"cypher": "RETURN 'a' AS source, 'b' AS target, 2 AS wieght"}]},
                "returns source, target, wieght",
            ),
            ({"views": [{"cypher": "RETURN 1 AS source, 2 AS target"}]}, "such as 'a'"),
            ({"views": [{"cypher": "MATCH (n:Author) RETURN n AS source, n AS target"}]}, "return keys"),
            ({"views": [{"cypher": "RETRUN 1"}]}, "a Cypher view: Neo4j rejected"),
        ],
    )
    def test_a_mistake_gets_one_clear_error(self, library, options, message):
        with pytest.raises(gcm.GraphcommError, match=message):
            gcm.from_neo4j(library, **{"label": "Author"} | options)

    @pytest.mark.parametrize(
        "options",
        [
            {
                "views": [
                    {"cypher": "MATCH (n:Author) SET n.spoilt = 1 RETURN n.id AS source, n.id AS target"}
                ]
            },
            {"views": [{"cypher": "CALL db.createProperty('spoilt') RETURN 'a' AS source, 'b' AS target"}]},
            {"where": "true) SET n.spoilt = 1 WITH n WHERE (true"},
            {"views": [{"type": "CITES", "where": "true) SET r.spoilt = 1 WITH r WHERE (true"}]},
        ],
    )
    def test_cypher_that_writes_is_refused(self, library, options):
        with pytest.raises(gcm.InputError, match="must only read"):
            gcm.from_neo4j(library, "Author", **options)
        assert not library.execute_query("MATCH (n) WHERE n.spoilt = 1 RETURN n").records

    def test_a_graph_that_cannot_fit_is_refused(self, library, monkeypatch):
        monkeypatch.setattr("graphcomm.methods.GRAPH", Footprint(2**50, 0))
        for view in (
            "CITES",
            {"type": "CITES", "where": "true"},
            {"cypher": "RETURN 'a' AS source, 'b' AS target"},
        ):
            with pytest.raises(gcm.InputError, match="GiB of memory"):
                read(library, view)


@pytest.mark.parametrize("odd", ["a`b", 'it\'s "so" // $x', "作者 甲", "\\u0060) DELETE n //\\", "<label>"])
def test_any_name_is_only_a_name(driver, odd):
    store_edges(driver, {"source": [1, 2], "target": [2, 3], odd: [odd, "x"]}, label=odd, type=odd)
    graph = gcm.from_neo4j(driver, odd, views=[{"type": odd, "split_by": odd, "only": [odd]}])
    assert links(graph) == {odd: edges((1, 2, 1))}


def test_keys_of_mixed_types_come_back_as_they_are(driver):
    keys = [1, "1", 2.5, [1, 2], -(2**63), "007"]
    store_edges(driver, {"source": [1], "target": ["1"], "view": ["R"]})
    store_nodes(driver, keys)
    graph = gcm.from_neo4j(driver, "Node", views=["R", {"cypher": "RETURN [1, 2] AS source, 2.5 AS target"}])
    assert graph.nodes == [-(2**63), 1, 2.5, "007", "1", (1, 2)]
    assert links(graph) == {"R": edges((1, "1", 1)), "cypher": edges(((1, 2), 2.5, 1))}
    assert not graph.notes


@pytest.mark.parametrize("weight", [float("nan"), float("inf"), -1, "2", [1]])
def test_a_bad_weight_names_view_and_edge(driver, weight):
    store_edges(driver, {"source": [1, 2], "target": [2, 3], "view": "R", "weight": [1, weight]})
    with pytest.raises(gcm.InputError, match="view 'R': the edge 2 - 3 has weight"):
        gcm.from_neo4j(driver, "Node")


def test_features_of_unequal_length_name_the_nodes(driver):
    store_nodes(driver, [1, 2, 3])
    driver.execute_query("MATCH (n:Node) SET n.x = range(1, n.id)")
    with pytest.raises(gcm.InputError, match=r"node \d has \d numbers and node \d has"):
        gcm.from_neo4j(driver, "Node", views=[{"features": "x"}])


def test_features_give_the_view_that_a_matrix_gives(driver):
    matrix = np.random.default_rng(0).normal(size=(60, 5))
    store_nodes(driver, range(59, -1, -1))
    driver.execute_query("MATCH (n:Node) SET n.x = $matrix[n.id]", matrix=matrix.tolist())
    graph = gcm.from_neo4j(driver, "Node", views=[{"features": "x"}])
    assert links(graph) == links(gcm.from_features({"x": matrix}))
    assert np.array_equal(graph.views["x"].features, matrix)


def labels(graph):
    result = gcm.detect(graph)
    return dict(zip(result.nodes, result.labels.tolist(), strict=True))


def test_dblp_gives_the_same_labels_through_every_adapter(driver, shared_data):
    table = store_dblp(driver, shared_data, ["KDD", "PODS", "SDM"])
    papers = table.groupby(["author", "venue"]).size().rename("weight").reset_index()
    in_memory = gcm.combine(
        gcm.from_affiliations(table, node="author", group="paper", view="venue"),
        gcm.from_affiliations(papers, node="author", group="venue"),
    )
    assert labels(read(driver, *VENUE_VIEWS, PAPERS | {"group_by": "venue"})) == labels(in_memory)

    pairs = table.merge(table, on=["paper", "venue"]).query("author_x < author_y")
    pairs = pairs.groupby(["author_x", "author_y", "venue"]).size().reset_index()
    pairs.columns = ["source", "target", "venue", "papers"]
    store_edges(driver, pairs, "Person", "COAUTHOR")
    multigraph = nx.from_pandas_edgelist(pairs, edge_attr=True, create_using=nx.MultiGraph)
    found = labels(gcm.from_neo4j(driver, "Person", views=[COAUTHORS]))
    assert found == labels(gcm.from_networkx(multigraph, view="venue", weight="papers"))
    assert found == labels(gcm.from_edges(pairs, view="venue", weight="papers"))
