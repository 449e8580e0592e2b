"""What earlier releases stored outside Neo4j opens whole, and their jobs go on."""

import json

import networkx as nx
import pandas as pd
import pytest
from typer.testing import CliRunner

import graphcomm as gcm
from graphcomm.cli import application
from graphcomm.files.results.previous import read_output
from graphcomm.neo4j.jobs.job import Job, read_job_file
from tests.upgrades.releases import JOBS, share_kept

each_job = pytest.mark.parametrize("job", JOBS, ids=str)
OUTPUTS = [
    pytest.param(job, path, id=f"{job}-{path.name}")
    for job in JOBS
    for path in sorted(job.folder.glob("output.*"))
]


@each_job
def test_a_saved_result_opens_whole_and_can_be_saved_again(job, tmp_path):
    expected = job.json("output")
    table = pd.DataFrame(expected["nodes"])
    gcm.load(job.folder / "saved.npz").save(tmp_path / "again.npz")
    for result in map(gcm.load, [job.folder / "saved.npz", tmp_path / "again.npz"]):
        pd.testing.assert_frame_equal(result.to_frame()[table.columns], table, check_dtype=False)
        for name in ("modularity", "resolution", "view_weights", "view_modularity", "has_structure"):
            assert getattr(result, name) == expected[name]
        assert (result.next_id, result.next_view_ids) == (expected["next_id"], expected["next_view_ids"])
        assert result.settings.items() >= expected["settings"].items()
        assert len(result.levels) > 1 and any((level == result.labels).all() for level in result.levels)
        assert result.changes.labelled > 0.9 * len(table)
        assert f"{expected['communities']} communities" in result.summary()


@each_job
@pytest.mark.parametrize("nights", [(0, 1), (0, 1, 2)], ids=["same data", "a night later"])
def test_a_saved_result_hands_its_ids_on(job, nights):
    saved = gcm.load(job.folder / "saved.npz")
    result = gcm.detect(job.graph(nights), previous=saved)
    assert share_kept(job.ids(), result) >= 0.98
    assert min(result.changes.new, default=saved.next_id) >= saved.next_id


@pytest.mark.parametrize(("job", "path"), OUTPUTS)
def test_an_output_opens_whole_and_hands_its_ids_on(job, path, tmp_path):
    table, opened = pd.DataFrame(job.json("output")["nodes"]), read_output(path)
    assert opened.nodes == table.node.astype(str).tolist()
    for name in table.filter(like="community"):
        assert opened.ids[name].tolist() == table[name].tolist()

    job.rows((0, 1, 2)).to_csv(tmp_path / "rows.csv", index=False)
    columns = ["--node", "author", "--group", "paper", "--view", "venue"] if job.has_papers else []
    arguments = [
        "detect",
        tmp_path / "rows.csv",
        *columns,
        "--previous",
        path,
        "--save",
        tmp_path / "new.npz",
    ]
    done = CliRunner().invoke(application(), list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    assert share_kept(job.ids(), gcm.load(tmp_path / "new.npz")) >= 0.98


@each_job
@pytest.mark.parametrize("name", ["job.toml", "inspected.toml"])
def test_a_job_file_opens(job, name):
    parsed = Job.parse(read_job_file(job.folder / name, {})[0])
    assert (parsed.writing.label, parsed.writing.key) == ("Author" if job.has_papers else "Node", "id")
    assert len(parsed.selection.views) == (1 if job.has_papers else 3)


@each_job
def test_a_networkx_graph_still_knows_which_attributes_are_ours(job):
    stored = job.json("networkx")
    G = nx.Graph(**stored["graph"])
    G.add_nodes_from(map(tuple, stored["nodes"]))
    before, graph = dict(G.nodes(data="community")), job.graph((0, 1, 2))
    result = gcm.detect(graph, previous=before)
    gcm.to_networkx(result, G, write_views=[])
    assert share_kept(before, result) >= 0.98
    names = {name for _, attributes in G.nodes(data=True) for name in attributes}
    assert names == {"community", "community_modularity", "community_confidence"}
    assert names == set(json.loads(G.graph["community_run"])["properties"])
