"""The main job, on the public DBLP data set."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphcomm as gcm
from graphcomm.methods import METHODS
from tests.neo4j.graphs import VENUE_VIEWS, dblp_table, store_authorship, store_dblp, store_edges
from tests.neo4j.jobs.database import column, nodes, value
from tests.neo4j.server import clear_database

FOUR_VENUES = ["SIGMOD Conference", "VLDB", "KDD", "ICDM"]


def coauthors(table):
    """Weighted pairs by venue: a paper of s authors gives each pair 1/(s-1)."""
    table = table.drop_duplicates()
    table = table.assign(size=table.groupby("paper").author.transform("size"))
    pairs = table.merge(table[["paper", "author"]], on="paper").query("author_x < author_y")
    pairs = pairs.assign(weight=1 / (pairs["size"] - 1)).rename(
        columns={"author_x": "source", "author_y": "target"}
    )
    return pairs.groupby(["source", "target", "venue"], as_index=False).weight.sum()


def labels_of(result):
    return dict(zip(result.nodes, result.labels.tolist(), strict=True))


@pytest.fixture(scope="class")
def stored(shared_driver, shared_data):
    """A driver to a database that holds all 20 venues, and their rows."""
    clear_database(shared_driver)
    return shared_driver, store_dblp(shared_driver, shared_data)


class TestAllVenues:
    @pytest.mark.parametrize("venues", [FOUR_VENUES, None], ids=["4 venues", "20 venues"])
    def test_the_properties_agree_with_networkx_and_with_the_rows(self, stored, venues):
        driver, table = stored
        property = f"among{len(venues or [])}"
        where = venues and "EXISTS { (n)-[:WROTE]->(p:Paper) WHERE p.venue IN $venues }"
        views = [VENUE_VIEWS[0] | {"only": venues}]
        run = gcm.enrich(driver, "Author", "id", views, property, where=where, parameters={"venues": venues})

        table = table[table.venue.isin(venues or table.venue)]
        expected = gcm.detect(gcm.from_affiliations(table, node="author", group="paper", view="venue"))
        authors = pd.DataFrame(nodes(driver, "Author").values()).set_index("id").dropna(subset=property)
        assert authors[property].to_dict() == labels_of(expected)
        for venue, ids in expected.view_labels.items():
            assert (authors[f"{property}_in_{venue}"].fillna(-1)[expected.nodes] == ids).all()

        network = nx.Graph()
        network.add_nodes_from(authors.index)
        pairs = coauthors(table).groupby(["source", "target"]).weight.sum()
        network.add_weighted_edges_from((*pair, weight) for pair, weight in pairs.items())
        modularity = nx.community.modularity(network, map(set, authors.groupby(property).groups.values()))
        terms = authors[[property, f"{property}_modularity"]].drop_duplicates()
        assert terms[f"{property}_modularity"].sum() == pytest.approx(modularity, abs=1e-9)
        assert run.result.modularity == pytest.approx(modularity, abs=1e-9)

    @pytest.mark.parametrize("method", [method for method in METHODS if method != "comlsc"])
    def test_each_method_enriches(self, stored, method):
        driver, table = stored
        run = gcm.enrich(driver, "Author", views=VENUE_VIEWS, property=method, method=method, write_views=[])
        assert run.nodes_written == table.author.nunique()
        assert column(driver, method, "Author") == labels_of(run.result)
        assert run.result.modularity > 0.3

    def test_a_false_author_is_refused_and_if_let_through_is_undone(self, stored):
        driver, table = stored
        job = {"label": "Author", "views": VENUE_VIEWS, "property": "team", "write_views": ["KDD"]}
        first, before = gcm.enrich(driver, **job), nodes(driver, "Author")
        papers = table.paper.unique()[::4].tolist()
        store_authorship(driver, table[table.paper.isin(papers)].drop_duplicates("paper").assign(author=-1))
        try:
            with pytest.raises(gcm.RefusedError, match="collapse"):
                gcm.enrich(driver, **job)
            assert gcm.enrich(driver, **job, max_change=1).changes.moved > 1000
        finally:
            driver.execute_query("MATCH (n:Author {id: -1}) DETACH DELETE n")
        gcm.undo(driver, "Author", "team")
        assert nodes(driver, "Author") == before
        assert gcm.enrich(driver, **job).nodes_written == 0
        kept = "MATCH (undo:GraphcommUndo {property: 'team'}) RETURN collect(undo.data)"
        assert sum(map(len, value(driver, kept))) < 40 * first.nodes_written


def test_weighted_relationships_give_the_labels_that_networkx_gives(driver, shared_data):
    pairs = coauthors(dblp_table(shared_data, FOUR_VENUES))
    store_edges(driver, pairs, "Author", "COAUTHOR")
    gcm.enrich(driver, "Author", views=[{"type": "COAUTHOR", "split_by": "venue", "weight": "weight"}])
    network = nx.from_pandas_edgelist(pairs, edge_attr=True, create_using=nx.MultiGraph)
    assert column(driver, label="Author") == labels_of(gcm.detect(gcm.from_networkx(network, view="venue")))


def test_ids_last_through_20_nights_of_1_percent_more_papers(driver, shared_data):
    table = dblp_table(shared_data)
    papers = np.random.default_rng(0).permutation(table.paper.unique())
    night_of = table.paper.map(pd.Series(np.arange(len(papers)) * 100 // len(papers), papers))
    store_authorship(driver, table[night_of >= 20])
    gcm.enrich(driver, "Author", views=VENUE_VIEWS)
    before = column(driver, label="Author")
    assert gcm.enrich(driver, "Author", views=VENUE_VIEWS).nodes_written == 0

    kept, written = [], []
    for night in range(20):
        added = table[night_of == night]
        store_authorship(driver, added)
        run = gcm.enrich(driver, "Author", views=VENUE_VIEWS)
        after = labels_of(run.result)
        kept.append(
            np.mean([after[author] == before[author] for author in before.keys() - set(added.author)])
        )
        written.append(run.nodes_written / len(after))
        before = after
    # Later nights keep the first night's scale, and modularity compares only at one scale.
    fresh = gcm.detect(run.result.graph, resolution=run.result.resolution)
    print(
        f"kept {np.round(kept, 3)}, written {np.round(written, 2)}", run.result.modularity, fresh.modularity
    )
    assert column(driver, label="Author") == after
    assert min(kept) >= 0.98
    assert written[0] < 0.5 and np.mean(written) < 0.5
    assert run.result.modularity >= fresh.modularity - 0.005
