"""The whole job against Neo4j, beside OpenGDS and the usual script: ``python -m benchmarks.neo4j_job``.

It starts a server of its own with OpenGDS (GPL-3.0, from Maven), stores a planted graph, and prints Markdown
tables. Every timed run is a first run, since what the one before wrote is removed, except for the night's.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import neo4j
import networkx as nx
import numpy as np
import pandas as pd

import graphcomm as gcm
from benchmarks.datasets import DATA, dblp_authorship
from graphcomm.neo4j.jobs.remove import remove
from graphcomm.synthetic import planted_views
from tests.neo4j.graphs import VENUE_VIEWS, store_authorship, store_edges
from tests.neo4j.server import clear_database, neo4j_server

NEO4J, GDS = "5.26.30", "2.13.9"
PLUGINS = [
    f"org.neo4j.gds:{artifact}:{GDS}"
    for artifact in ("proc", "proc-sysinfo", "opengds-extension", "open-model-catalog", "open-write-services")
]
SETTINGS = {"dbms.security.procedures.unrestricted": "gds.*", "server.memory.pagecache.size": "2g"}
CLASSICAL: dict[str, Any] = {"method": "leiden", "resolution": 1.0, "view_weights": "equal"}
IDS_ONLY: dict[str, Any] = {"write_views": [], "write_scores": False}
NEW_SHARE = 0.01

# An author without a label is seeded with their own id, which no community can have taken.
PROJECT_COAUTHORS = """
MATCH (a:Author)
OPTIONAL MATCH (a)-[:WROTE]->(paper)<-[:WROTE]-(b) WHERE a.id < b.id
WITH a, b, sum(1.0 / (COUNT { (paper)<-[:WROTE]-() } - 1)) AS weight
RETURN gds.graph.project('graph', a, b, {
    relationshipProperties: {weight: weight},
    sourceNodeProperties: {seed: coalesce(a.peer, a.id)},
    targetNodeProperties: {seed: coalesce(b.peer, b.id)}
}, {undirectedRelationshipTypes: ['*']})
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=[100_000], help="about 9 edges to a node")
    parser.add_argument("--repeats", type=int, default=5, help="timed runs, of which the median counts")
    parser.add_argument("--warm-ups", type=int, default=5, help="untimed runs before those")
    parser.add_argument("--heap", default="4g", help="the server's heap")
    parser.add_argument("--data", type=Path, default=DATA, help="the folder that holds dblp/")
    parser.add_argument("--only", choices=["times", "ids"], help="print one of the two tables")
    options = parser.parse_args()
    print(
        f"Neo4j {NEO4J}, OpenGDS {GDS}, {'with' if find_spec('neo4j._rust') else 'without'} neo4j-rust-ext."
    )
    with (
        neo4j_server(NEO4J, SETTINGS, PLUGINS, options.heap, quick_start=False) as server,
        server.driver(notifications_min_severity="OFF") as driver,
    ):
        for n_nodes in options.nodes if options.only != "ids" else ():
            print_times(driver, n_nodes, options.repeats, options.warm_ups)
            clear_database(driver)
        if options.only != "times":
            print_lasting_ids(driver, dblp_authorship(options.data).astype({"author": int}))


def print_times(driver: neo4j.Driver, n_nodes: int, repeats: int, warm_ups: int) -> None:
    drawn = planted_views(n_nodes, degree=7, coverage=0.7).edges.astype({"view": str})
    ends = np.sort(drawn[["source", "target"]], axis=1)
    edges = drawn.assign(source=ends[:, 0], target=ends[:, 1]).value_counts().rename("weight").reset_index()
    edges = edges.astype({"weight": float}).sample(frac=1, random_state=0)
    new, old = edges[: round(NEW_SHARE * len(edges))], edges[round(NEW_SHARE * len(edges)) :]
    store_edges(driver, edges.assign(new=[True] * len(new) + [None] * len(old)))
    types = sorted(edges["view"].unique())

    def clean() -> None:
        remove(driver, "Node")
        driver.execute_query("MATCH (n:Node) WHERE n.peer IS NOT NULL REMOVE n.peer")
        driver.execute_query("CALL gds.graph.drop('graph', false) YIELD graphName RETURN graphName")

    def yesterday() -> None:
        clean()
        driver.execute_query("MATCH ()-[r {new: true}]->() DELETE r")
        gcm.enrich(driver, "Node")
        store_edges(driver, new.assign(new=True))

    def timed(
        name: str, run: Callable[[], Any], before: Callable[[], None] = clean, slow: bool = False
    ) -> float:
        seconds = []
        # A slow peer runs long enough to warm up within one run; the better of two counts.
        for _ in range(2 if slow else warm_ups + repeats):
            before()
            start = time.perf_counter()
            outcome = run()
            seconds.append(time.perf_counter() - start)
        print(name, *(f"{each:.2f}" for each in seconds), getattr(outcome, "seconds", ""), file=sys.stderr)
        return min(seconds) if slow else statistics.median(seconds[warm_ups:])

    def gds(algorithm: str) -> None:
        projection = {type: {"orientation": "UNDIRECTED", "properties": "weight"} for type in types}
        driver.execute_query("CALL gds.graph.project('graph', 'Node', $types)", types=projection)
        gds_write(driver, algorithm)

    gds_leiden = timed("GDS Leiden", lambda: gds("leiden"))
    classical = timed("classical", lambda: gcm.enrich(driver, "Node", **CLASSICAL, **IDS_ONLY))
    default = timed("default", lambda: gcm.enrich(driver, "Node"))
    night = timed("night", lambda: gcm.enrich(driver, "Node"), yesterday)
    read = timed("read", lambda: gcm.from_neo4j(driver, "Node"))
    result = gcm.detect(gcm.from_neo4j(driver, "Node"))
    write = timed("write", lambda: gcm.to_neo4j(result, driver, "Node"))
    gds_louvain = timed("GDS Louvain", lambda: gds("louvain"), slow=True)
    script_read = timed("script, read", lambda: read_rows(driver), slow=True)
    script = timed("script", lambda: usual_script(driver), slow=True)
    sets = result.communities()
    script_write = timed("script, write", lambda: write_rows(driver, sets))
    clean()

    print(f"\n{len(result.nodes):,} nodes, {len(edges):,} relationships of {len(types)} types.\n")
    print("| Peer | Seconds | graphcomm | Seconds | Times faster | Target |\n|---|---|---|---|---|---|")
    for peer, theirs, ours, mine, target in [
        ("GDS Leiden: project, write", gds_leiden, "`enrich`, classical Leiden, ids only", classical, 2),
        ("GDS Louvain: project, write", gds_louvain, "`enrich`, the default", default, 6),
        ("driver rows, NetworkX Louvain, `UNWIND`", script, "`enrich`, the default", default, 12),
        ("graphcomm's first run", default, "`enrich` after 1% new edges", night, 2),
        ("driver rows into NetworkX", script_read, "`from_neo4j`", read, ""),
        ("`UNWIND` of one property", script_write, f"`to_neo4j`, {3 + len(types)} properties", write, ""),
    ]:
        print(f"| {peer} | {theirs:.2f} | {ours} | {mine:.2f} | {theirs / mine:.1f} | {target} |")


def gds_write(driver: neo4j.Driver, algorithm: str, **config: Any) -> None:
    config |= {"writeProperty": "peer", "relationshipWeightProperty": "weight"}
    driver.execute_query(f"CALL gds.{algorithm}.write('graph', $config)", config=config)


def read_rows(driver: neo4j.Driver) -> nx.Graph:
    graph = nx.Graph()
    with driver.session() as session:
        for a, b, weight in session.run("MATCH (a:Node)-[r]->(b:Node) RETURN a.id, b.id, r.weight"):
            graph.add_edge(a, b, weight=weight + graph.get_edge_data(a, b, {"weight": 0})["weight"])
    return graph


def write_rows(driver: neo4j.Driver, sets: list[set[Any]]) -> None:
    rows = [{"id": node, "community": number} for number, members in enumerate(sets) for node in members]
    for start in range(0, len(rows), 10_000):
        driver.execute_query(
            "UNWIND $rows AS row MATCH (n:Node {id: row.id}) SET n.peer = row.community",
            rows=rows[start : start + 10_000],
        )


def usual_script(driver: neo4j.Driver) -> None:
    write_rows(driver, nx.community.louvain_communities(read_rows(driver), seed=0))


def print_lasting_ids(driver: neo4j.Driver, authorship: pd.DataFrame) -> None:
    """Of the authors whom no new paper touches, the share whose id is the one of the run before."""
    papers = authorship["paper"].drop_duplicates().sample(frac=NEW_SHARE, random_state=0)
    is_new = authorship["paper"].isin(papers)
    untouched = sorted(set(authorship["author"]) - set(authorship["author"][is_new]))

    def stored(name: str) -> pd.Series:
        records = driver.execute_query("MATCH (a:Author) RETURN a.id, a[$name]", name=name).records
        return pd.Series(dict(map(tuple, records)))[untouched]

    def gds(algorithm: str, **config: Any) -> pd.Series:
        driver.execute_query(PROJECT_COAUTHORS)
        gds_write(driver, algorithm, **config)
        driver.execute_query("CALL gds.graph.drop('graph') YIELD graphName RETURN graphName")
        return stored("peer")

    def graphcomm() -> pd.Series:
        written.append(gcm.enrich(driver, "Author", views=VENUE_VIEWS).nodes_written)
        return stored("community")

    written: list[int] = []
    runs = {
        "GDS Leiden": lambda: gds("leiden"),
        "GDS Louvain": lambda: gds("louvain"),
        "GDS Louvain with `seedProperty`": lambda: gds("louvain", seedProperty="seed"),
        "graphcomm": graphcomm,
    }
    print("\n| DBLP: untouched authors who keep their id | Same data again | 1% more papers |\n|---|---|---|")
    for name, run in runs.items():
        clear_database(driver)
        store_authorship(driver, authorship[~is_new])
        first, again = run(), run()
        store_authorship(driver, authorship[is_new])
        print(f"| {name} | {(first == again).mean():.1%} | {(again == run()).mean():.1%} |")
    print("\ngraphcomm's three runs wrote to {:,}, {:,} and {:,} authors.".format(*written))


if __name__ == "__main__":
    main()
