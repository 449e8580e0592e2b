"""Looking at a test database, and getting in a run's way, in plain Cypher."""

import time
from contextlib import contextmanager, suppress

import neo4j
import pytest

from graphcomm.neo4j.jobs import enrich as enrich_module
from graphcomm.neo4j.queries import quote


def value(driver, statement, **parameters):
    return driver.execute_query(statement, parameters).records[0][0]


def nodes(driver, label="Node"):
    """Each node's properties, by id."""
    found = value(driver, f"MATCH (n:{quote(label)}) RETURN collect(properties(n))")
    return {node["id"]: node for node in found}


def column(driver, name="community", label="Node"):
    return {key: node[name] for key, node in nodes(driver, label).items() if name in node}


def everything(driver):
    """All nodes, run records and leases included, and the schema."""
    found = value(driver, "MATCH (n) RETURN collect([elementId(n), labels(n), properties(n)])")
    return sorted(found), sorted(
        record[0] for record in driver.execute_query("SHOW INDEXES YIELD name").records
    )


def users_part(found):
    """The nodes of `everything` that are not graphcomm's own."""
    return [node for node in found if not any(label.startswith("Graphcomm") for label in node[1])]


def run_records(driver):
    return value(
        driver, "MATCH (run:GraphcommRun) WITH run ORDER BY run.number RETURN collect(properties(run))"
    )


def assert_holds(driver, result, label="Node", property="community", exact=True):
    """The label's nodes have the result's properties, and no others of that family."""
    wanted = {property: result.labels} | {
        f"{property}_in_{name}": ids for name, ids in result.view_labels.items()
    }
    expected = {key: {} for key in nodes(driver, label)}
    for position, key in enumerate(result.nodes):
        if key in expected:
            expected[key] = {name: ids[position] for name, ids in wanted.items() if ids[position] != -1}
            if property in expected[key]:
                expected[key][f"{property}_modularity"] = pytest.approx(
                    result.community_modularity[position], rel=0 if exact else 0.02, abs=0
                )
                expected[key][f"{property}_confidence"] = pytest.approx(
                    result.confidence[position], abs=0 if exact else 0.05
                )
    for key, node in nodes(driver, label).items():
        assert {name: held for name, held in node.items() if name.startswith(property)} == expected[key]


def community_nodes(driver, label="Community"):
    """The properties of each community that has not ended, by id, without the marks that are graphcomm's."""
    found = value(driver, f"MATCH (c:{label}) WHERE c.ended IS NULL RETURN collect(properties(c))")
    assert len(found) == len({node["id"] for node in found})
    return {node.pop("id"): {k: v for k, v in node.items() if "graphcomm" not in k} for node in found}


def assert_shows_tree(driver, result, label="Community"):
    """One path of IN_COMMUNITY leads from each member to each of its communities, and no other does."""
    identity = "n.id"
    if isinstance(result.nodes[0], tuple):
        identity = "CASE WHEN n:Node THEN ['Node', n.id] ELSE ['Place', n.code] END"
    paths = f"MATCH (n:!{label}&!Document)-[:IN_COMMUNITY*]->(c:{label}) RETURN c.id, collect({identity})"
    members = {
        id: sorted(tuple(node) if isinstance(node, list) else node for node in found)
        for id, found in driver.execute_query(paths).records
    }
    table = result.describe()
    assert members == {id: sorted(result.members(id)) for id in table.index}
    exact = ["parent", "depth", "size", "main", "digest", "views"]
    stored = {id: {name: node[name] for name in exact} for id, node in community_nodes(driver, label).items()}
    assert stored == table[exact].to_dict("index")


@contextmanager
def locked(driver, condition="true", label="Node"):
    """Hold a write lock on these nodes, so that a batch which touches one of them waits."""
    with (
        suppress(neo4j.exceptions.DriverError),
        driver.session() as session,
        session.begin_transaction() as tx,
    ):
        tx.run(f"MATCH (n:{label}) WHERE {condition} SET n.locked = true").consume()
        yield
        tx.rollback()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def blocked_batches(driver):
    return value(
        driver,
        "SHOW TRANSACTIONS YIELD status, metaData "
        "WHERE status STARTS WITH 'Blocked' AND metaData.app = 'graphcomm' RETURN count(*)",
    )


def between_read_and_write(monkeypatch, action):
    """Call `action` while the next `enrich` computes."""
    detect = enrich_module.detect

    def interrupted(*arguments, **options):
        monkeypatch.setattr(enrich_module, "detect", detect)
        action()
        return detect(*arguments, **options)

    monkeypatch.setattr(enrich_module, "detect", interrupted)
