"""Put graphs into a test database, in plain Cypher that owes nothing to the product's loader."""

from collections import Counter

import pandas as pd
from neo4j.exceptions import TransientError

from graphcomm.neo4j.queries import quote

VENUE_VIEWS = [{"type": "WROTE", "via": "Paper", "split_by": "venue"}]


def store_nodes(driver, ids, label="Node", batch=10_000):
    """Nodes with these values of ``id``, under a uniqueness constraint."""
    driver.execute_query(f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:{quote(label)}) REQUIRE n.id IS UNIQUE")
    unwind(driver, f"MERGE (:{quote(label)} {{id: row}})", list(ids), batch)


def store_edges(driver, table, label="Node", type=None, batch=10_000):
    """Add a table's edges. ``view`` is their type, unless `type` is given; other columns are properties."""
    table = pd.DataFrame(table)
    store_nodes(driver, dict.fromkeys([*table.source.tolist(), *table.target.tolist()]), label, batch)
    parts = (
        [(type, table)]
        if type
        else [(view, rows.drop(columns="view")) for view, rows in table.groupby("view")]
    )
    for name, rows in parts:
        unwind(
            driver,
            f"MATCH (a:{quote(label)} {{id: row[0]}}) MATCH (b:{quote(label)} {{id: row[1]}}) "
            f"CREATE (a)-[r:{quote(name)}]->(b) SET r = row[2]",
            [[row.pop("source"), row.pop("target"), row] for row in rows.to_dict("records")],
            batch,
        )


def store_authorship(driver, table, batch=10_000):
    """Add rows of ``author, paper, venue`` as ``(:Author {id})-[:WROTE]->(:Paper {id, venue})``."""
    table = pd.DataFrame(table)
    store_nodes(driver, table.author.unique().tolist(), "Author", batch)
    store_nodes(driver, table.paper.unique().tolist(), "Paper", batch)
    unwind(
        driver,
        "MATCH (a:Author {id: row[0]}) MATCH (p:Paper {id: row[1]}) "
        "CREATE (a)-[:WROTE]->(p) SET p.venue = row[2]",
        table[["author", "paper", "venue"]].to_numpy(object).tolist(),
        batch,
    )


def dblp_table(shared_data, venues=None):
    """The rows ``author, paper, venue`` of the DBLP data set."""
    folder = shared_data / "dblp"
    table = pd.read_csv(folder / "authorship.csv.gz").merge(pd.read_csv(folder / "papers.csv.gz"))
    return table.loc[table.venue.isin(venues or table.venue), ["author", "paper", "venue"]]


def store_dblp(driver, shared_data, venues=None):
    """Store the DBLP data set, and return its rows."""
    table = dblp_table(shared_data, venues)
    store_authorship(driver, table)
    return table


def unwind(driver, statement, rows, batch):
    """Run a statement on each row, in batches that shrink to fit a capped server."""
    start = 0
    with driver.session() as session:
        while start < len(rows):
            try:
                session.run(f"UNWIND $rows AS row {statement}", rows=rows[start : start + batch]).consume()
                start += batch
            except TransientError:
                if not (batch := batch // 2):
                    raise


def links(graph):
    """Each view's edges as {ends: weight} and its groups as a bag of {member: weight}, all by node id."""
    described = {}
    for name, view in graph.views.items():
        ids = [graph.nodes[position] for position in view.nodes]
        edges = {frozenset((ids[a], ids[b])): weight for (a, b), weight in view.edges.todok().items()}
        members = view.groups.tolil()
        groups = Counter(
            frozenset(zip(map(ids.__getitem__, row), weights, strict=True))
            for row, weights in zip(members.rows, members.data, strict=True)
        )
        described[name] = edges | groups
    return described


def edges(*rows):
    """What `links` gives for these edges, each ``(a, b, weight)``."""
    return {frozenset((a, b)): weight for a, b, weight in rows}


def groups(*members):
    """What `links` gives for these groups, each a string of members or a mapping of member to weight."""
    return Counter(frozenset((m if isinstance(m, dict) else dict.fromkeys(m, 1)).items()) for m in members)
