"""What a database holds, as far as it can be told without reading it: names and counts."""

from functools import cached_property
from typing import Any, NamedTuple

from graphcomm.errors import unknown
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.queries import Cypher, query, quote
from graphcomm.neo4j.selection import EVERY


class Counts(NamedTuple):
    """The relationships of one type: all, and those that start and that end at a label."""

    total: int
    outgoing: int
    incoming: int


class Catalog:
    """Neo4j answers a mistyped name with no rows. This turns one into an error, with a suggestion."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._counts: dict[tuple[str, str], Counts] = {}

    @cached_property
    def _names(self) -> Any:
        return self.connection.read(query("read/names"))[0]

    @property
    def labels(self) -> list[str]:
        return sorted(self._names["labels"])

    @property
    def types(self) -> list[str]:
        return sorted(self._names["types"])

    def has_property(self, name: str) -> bool:
        """False only if nothing in the database has ever had this property."""
        return name in self._names["properties"]

    def count_nodes(self, label: str) -> int:
        """The number of nodes with a label that must be in use."""
        if not (count := self.connection.read(query("read/count_nodes", label=label))[0][0]):
            raise unknown("label", label, self.labels)
        return count

    def count_relationships(self, type: str, *labels: str) -> Counts:
        """The counts of a type that must be in use. An end with two of the labels may count twice."""
        totals, outgoing, incoming = zip(*(self._count(type, label) for label in labels), strict=True)
        return Counts(totals[0], min(totals[0], sum(outgoing)), min(totals[0], sum(incoming)))

    def _count(self, type: str, label: str) -> Counts:
        if (type, label) not in self._counts:
            # With the wildcard spelt out, the server would scan.
            of_type = Cypher("" if type == EVERY else f":{quote(type)}")
            text = query("read/count_relationships", of_type=of_type, label=label)
            counts = Counts(*self.connection.read(text)[0])
            if not counts.total:
                raise unknown("relationship type", type, self.types)
            self._counts[type, label] = counts
        return self._counts[type, label]

    def require_property(self, name: str, owner: Cypher) -> Any:
        """One value of a property that some `owner`, a `node` or a `relationship`, must have."""
        found = self.connection.read(query("read/any_value", pattern=owner, property=name))
        if not found:
            raise unknown(f"{owner.replace('x:', ':', 1)} property", name, self.properties(owner))
        return found[0][0]

    def properties(self, owner: Cypher) -> list[str]:
        """The properties found on a sample."""
        return [record[0] for record in self.connection.read(query("read/property_names", pattern=owner))]


def any_of(*labels: str) -> Cypher:
    return Cypher("|".join(map(quote, labels)))


def type_of(type: str) -> Cypher:
    return Cypher("%") if type == EVERY else quote(type)


def node(*labels: str) -> Cypher:
    return Cypher(f"(x:{any_of(*labels)})")


def relationship(type: str) -> Cypher:
    return Cypher(f"()-[x:{type_of(type)}]->()")
