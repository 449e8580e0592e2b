"""Jobs that earlier releases started in Neo4j go on."""

import pytest

import graphcomm as gcm
from graphcomm.neo4j.jobs.job import read_job_file
from tests.neo4j.graphs import store_authorship, store_edges, unwind
from tests.neo4j.jobs.database import assert_holds, column, nodes, run_records
from tests.upgrades.releases import JOBS, share_kept

pytestmark = pytest.mark.parametrize("job", JOBS, ids=str)


def store(driver, job, nights):
    (store_authorship if job.has_papers else store_edges)(driver, job.rows(nights))


@pytest.fixture
def options(driver, job):
    """The job's options, once the database is as the release left it."""
    options, left = read_job_file(job.folder / "job.toml", {})[0], job.json("database")
    store(driver, job, (0, 1))
    unwind(driver, f"MATCH (n:{options['label']} {{id: row.id}}) SET n = row", left["nodes"], 10_000)
    times = "SET r.started = datetime(row.started), r.finished = datetime(row.finished)"
    unwind(driver, f"CREATE (r:GraphcommRun) SET r = row {times}", left["runs"], 10_000)
    return options


def test_the_job_goes_on_with_its_ids_and_its_history(driver, job, options):
    label, records = options["label"], run_records(driver)
    before = column(driver, label=label)
    assert share_kept(before, gcm.enrich(driver, dry_run=True, **options).result) >= 0.98
    store(driver, job, [2])
    run = gcm.enrich(driver, **options)
    assert share_kept(before, run.result) >= 0.98
    assert min(run.changes.new, default=records[-1]["next_id"]) >= records[-1]["next_id"]
    assert_holds(driver, run.result, label, exact=False)
    assert gcm.enrich(driver, **options).nodes_written == 0
    records[-1].pop("edge_sample")
    assert (run.number, run_records(driver)[:2]) == (3, records)
    while gcm.undo(driver, label).undoable:
        pass
    assert column(driver, label=label) == before


def test_its_record_guards_the_next_night_and_says_what_to_remove(driver, job, options):
    driver.execute_query("MATCH ()-[r]->(end:Node|Paper) WHERE end.id % 4 > 0 DELETE r")
    with pytest.raises(gcm.RefusedError, match="edges are gone"):
        gcm.enrich(driver, **options)
    gcm.remove(driver, options["label"])
    assert all(list(node) == ["id"] for node in nodes(driver, options["label"]).values())
