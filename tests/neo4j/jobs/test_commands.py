import json

import pytest
from typer.testing import CliRunner

from graphcomm.cli import application
from tests.neo4j.jobs.database import column, everything, nodes, run_records
from tests.report.reading import report_data

pytestmark = pytest.mark.usefixtures("neo4j_environment")


def graphcomm(*arguments):
    return CliRunner().invoke(application(), list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def job(tmp_path):
    path = tmp_path / "job.toml"
    path.write_text('label = "Node"\nviews = ["v0", "v1"]\nproperty = "team"\n')
    return path


def test_a_job_file_runs_reports_and_is_removed(driver, edges, job, server):
    before = everything(driver)
    dry = json.loads(graphcomm("enrich", job, "--dry-run", "--json").stdout)
    assert (dry["status"], dry["nodes_written"], everything(driver)) == ("dry_run", 0, before)

    outcome = graphcomm("enrich", job, "--json", "--report", job.with_name("report.html"))
    printed = json.loads(outcome.stdout)
    assert (printed["status"], printed["nodes_written"]) == ("complete", len(nodes(driver)))
    assert printed["modularity"] == run_records(driver)[0]["modularity"]
    assert "INFO Wrote" in outcome.stderr
    report = job.with_name("report.html").read_text(encoding="utf-8")
    assert "<html" in report
    assert server.password not in outcome.output + report + str(
        report_data(job.with_name("report.html"))
    ) + str(run_records(driver))

    assert "Run 2 wrote 0 nodes" in graphcomm("enrich", job).stdout
    assert "Removed team" in graphcomm("remove", job).stdout
    assert everything(driver) == before


def test_a_run_says_what_it_left_out_and_what_it_rewrote(driver, edges):
    driver.execute_query("MATCH (a:Node)-[r:v0]->() WHERE a.id % 3 > 0 SET r.venue = 'VLDB'")
    flags = ["--label", "Node", "--view", '{"type": "v0", "split_by": "venue"}', "--quiet", "--json"]
    outcome = graphcomm("enrich", *flags)
    printed, (record,) = json.loads(outcome.stdout), run_records(driver)
    assert any("venue" in note for note in printed["notes"])
    assert all(note in outcome.stderr for note in printed["notes"])
    for name in ("notes", "edges", "resolution", "has_structure"):
        assert printed[name] == record[name]
    assert printed["edges"] == record["view_edges"][0] > 0 and printed["has_structure"] is True
    assert printed["rewritten"] == {name: len(column(driver, name)) for name in printed["properties"]}
    assert printed["rewritten"] == dict(zip(record["rewritten"], record["rewritten_nodes"], strict=True))

    driver.execute_query("MATCH (n:Node) WITH n LIMIT 2 REMOVE n.community_confidence")
    assert json.loads(graphcomm("enrich", *flags).stdout)["rewritten"] == {"community_confidence": 2}


def test_the_undo_command(driver, edges, job):
    before = nodes(driver)
    job.write_text(job.read_text() + "overwrite = true\n")
    graphcomm("enrich", job)
    edited = min(before)
    driver.execute_query("MATCH (n:Node {id: $id}) SET n.team = 'mine'", id=edited)
    assert (
        "would undo run 1" in graphcomm("undo", "--label", "Node", "--property", "team", "--dry-run").stdout
    )
    outcome = graphcomm("undo", job, "--json", "--quiet")
    printed = json.loads(outcome.stdout)
    assert (printed["status"], printed["number"], printed["undid"]) == ("complete", 2, 1)
    assert "1 nodes keep values" in outcome.stderr
    before[edited]["team"] = "mine"
    assert nodes(driver) == before
    assert [graphcomm("undo", *arguments).exit_code for arguments in ([job], [], ["--label", "No"])] == [
        2
    ] * 3


def test_flags_make_a_job_or_override_its_file(driver, edges, job):
    flags = ["--view", '{"type": "v0", "name": "a"}', "--where", "n.id < $n", "--parameter", "n=200"]
    assert graphcomm("enrich", "--label", "Node", *flags, "-k", "3").exit_code == 0
    assert max(column(driver, "community_in_a")) < 200
    assert graphcomm("enrich", job, "--property", "club", "--write-view", "").exit_code == 0
    assert run_records(driver)[-1]["number"] == 1
    assert column(driver, "club") and not column(driver, "club_in_v0") and not column(driver, "team")
    removed = json.loads(graphcomm("remove", "--all", "--json").stdout)["removed"]
    assert [removal["property"] for removal in removed] == ["club", "community"]


def test_a_slip_does_not_turn_a_removal_on_another_job(driver, edges, job):
    graphcomm("enrich", "--label", "Node")
    before = everything(driver)
    job.write_text('label = "Node"\npropety = "team"\n')
    for arguments in ([job], ["--all", "--label", ""], ["--label", "Node", "--property", ""]):
        assert graphcomm("remove", *arguments).exit_code == 2
    assert everything(driver) == before


def test_exit_codes_tell_failures_apart(driver, edges, job, tmp_path):
    (tmp_path / "password").write_text("wrong password\n")
    for arguments, code, status in [
        (["enrich", job, "--password-file", tmp_path / "password"], 1, "failed"),
        (["enrich"], 2, "invalid"),
        (["enrich", job, "--report", job], 2, "invalid"),
        (["enrich", job, "--view", "{type: 1}"], 2, "invalid"),
        (["remove"], 2, "invalid"),
        (["enrich", job, "--property", "note"], 3, "refused"),
    ]:
        outcome = graphcomm(*arguments, "--json")
        assert (outcome.exit_code, json.loads(outcome.stdout)["status"]) == (code, status)
    assert run_records(driver) == []
