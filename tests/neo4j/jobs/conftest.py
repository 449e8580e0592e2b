import pytest

from graphcomm.synthetic import planted_views
from tests.neo4j.graphs import store_edges


@pytest.fixture
def edges(driver):
    """The edges of a small planted graph, which is stored as (:Node {id, note}) with types v0 and v1."""
    table = planted_views(400, mixing=[0.1, 0.2], coverage=0.8, change=0.1, sizes=(20, 50)).edges
    store_edges(driver, table)
    driver.execute_query("MATCH (n:Node) SET n.note = 'mine ' + toString(n.id)")
    return table
