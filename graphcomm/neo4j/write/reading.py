"""Reading what the nodes hold."""

from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.queries import query


def names_in_use(connection: Connection, label: str, names: list[str]) -> list[str]:
    """Those of the property names that some node of the label has."""
    for statement in (query("write/known_names"), query("write/names_in_use", label=label)):
        names = names and [record[0] for record in connection.read(statement, {"names": names})]
    return names
