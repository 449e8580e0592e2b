"""Store what a release leaves behind, as the fixtures of the tests beside this file.

    PYTHONPATH=<checkout of the release> python tests/upgrades/record.py

It writes a folder named for that release. The fixtures of a release are never written again.
"""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import graphcomm as gcm
from graphcomm.synthetic import planted_views
from graphcomm.synthetic.coauthors import coauthors
from tests.neo4j.graphs import store_authorship, store_edges
from tests.neo4j.server import clear_database, neo4j_server

FOLDER = Path(__file__).parent / gcm.__version__
OUTPUTS = {
    "planted": ["csv.gz", "tsv.gz", "parquet", "json.gz", "graphml.gz", "gexf.gz"],
    "coauthors": ["csv.gz", "parquet", "json.gz"],
}
JOBS = {
    "planted": 'label = "Node"\nviews = ["v0", "v1", "v2"]\nmax_change = 0.3\nhistory = 10\n',
    "coauthors": 'format_version = 1\nlabel = "Author"\nkey = "id"\nproperty = "community"\n'
    'views = [{ type = "WROTE", via = "Paper", split_by = "venue" }]\n',
}


def bibliography():
    """Research groups, and the many small teams that a real bibliography has apart from them."""
    table, random = coauthors(700, seed=3).authorship, np.random.default_rng(0)
    venues = sorted(set(table.venue))
    teams = [
        (f"guest {team}.{seat}", 100_000 + team, venues[team % len(venues)])
        for team in range(60)
        for seat in range(random.integers(2, 5))
    ]
    return pd.concat([table, pd.DataFrame(teams, columns=table.columns)], ignore_index=True)


def with_nights(table, unit):
    """Night 0 has nearly all rows, and nights 1 and 2 add a hundredth each. The release runs 0 and 1."""
    draws = np.random.default_rng(0).choice(3, unit.max() + 1, p=[0.98, 0.01, 0.01])
    return table.assign(night=draws[unit])


def command(*arguments, **options):
    line = [sys.executable, "-m", "graphcomm", *map(str, arguments)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True, cwd=FOLDER, **options).stdout


def dump(value, path):
    path.write_bytes(gzip.compress(json.dumps(value, default=str).encode(), mtime=0))


def record(name, table, build, store, label, server):
    folder = FOLDER / name
    folder.mkdir(parents=True)
    table.to_csv(folder / "rows.csv.gz", index=False)
    (folder / "job.toml").write_text(JOBS[name])
    result = None
    with server.driver() as driver:
        clear_database(driver)
        for night in (0, 1):
            store(driver, table[table.night == night].drop(columns="night"))
            command("enrich", folder / "job.toml", env=os.environ | server.environment)
            result = gcm.detect(build(table[table.night <= night]), previous=result)
        stored = {
            kind: driver.execute_query(f"MATCH (n:{of}) RETURN collect(properties(n))").records[0][0]
            for kind, of in {"nodes": label, "runs": "GraphcommRun"}.items()
        }
        dump(stored, folder / "database.json.gz")
        (folder / "inspected.toml").write_text(command("inspect", env=os.environ | server.environment))
    result.save(folder / "saved.npz")
    for suffix in OUTPUTS[name]:
        gcm.write(result, folder / f"output.{suffix}")
    G = nx.empty_graph(result.nodes)
    gcm.to_networkx(result, G)
    dump({"graph": G.graph, "nodes": list(G.nodes(data=True))}, folder / "networkx.json.gz")


def as_papers(table):
    return gcm.from_affiliations(table, node="author", group="paper", view="venue")


if __name__ == "__main__":
    edges = planted_views(400, mixing=[0.1, 0.2, 0.4], coverage=0.9, sizes=(15, 60)).edges
    papers = bibliography()
    with neo4j_server() as running:
        record(
            "planted", with_nights(edges, np.arange(len(edges))), gcm.from_edges, store_edges, "Node", running
        )
        record("coauthors", with_nights(papers, papers.paper), as_papers, store_authorship, "Author", running)
