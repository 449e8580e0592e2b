"""What a database holds, as far as it can be told without reading it: names and counts."""

from functools import cached_property
from typing import Any, NamedTuple

from graphcomm.errors import InputError, unknown
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.queries import Cypher, condition, query, quote
from graphcomm.neo4j.selection import COMMUNITY, EVERY, LINK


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

    @cached_property
    def _community_labels(self) -> set[str]:
        """The labels of community nodes. Those nodes, and the relationships into them, are never input."""
        if COMMUNITY not in self._names["labels"]:
            return set()
        return {record[0] for record in self.connection.read(query("communities/labels"))}

    @property
    def labels(self) -> list[str]:
        return sorted({*self._names["labels"]} - self._community_labels)

    @cached_property
    def types(self) -> list[str]:
        is_ours = self._has_links(LINK) and self._count_links() == self._stored_counts(LINK, COMMUNITY).total
        return sorted(type for type in self._names["types"] if not (is_ours and type == LINK))

    def condition(self, type: str, where: str | None) -> Cypher:
        """What a relationship ``r`` of this type must meet to be read."""
        is_input = query("communities/not_a_link") + " AND " if self._has_links(type) else ""
        return Cypher(is_input + condition(where))

    def _has_links(self, type: str) -> bool:
        return type in (EVERY, LINK) and COMMUNITY in self._names["labels"]

    def _count_links(self, label: str | None = None) -> int:
        of_label = Cypher(f":{quote(label)}" if label else "")
        return self.connection.read(query("communities/count_links", of_label=of_label))[0][0]

    def has_property(self, name: str) -> bool:
        """False only if nothing in the database has ever had this property."""
        return name in self._names["properties"]

    def count_nodes(self, label: str) -> int:
        """The number of nodes with a label that must be in use."""
        if label in self._community_labels:
            raise InputError(
                f"graphcomm's own community nodes have the label {label!r}, and are never read as input"
            )
        if not (count := self.connection.read(query("read/count_nodes", label=label))[0][0]):
            raise unknown("label", label, self.labels)
        return count

    def count_relationships(self, type: str, *labels: str) -> Counts:
        """The counts of a type that must be in use. An end with two of the labels may count twice."""
        totals, outgoing, incoming = zip(*(self._count(type, label) for label in labels), strict=True)
        return Counts(totals[0], min(totals[0], sum(outgoing)), min(totals[0], sum(incoming)))

    def _count(self, type: str, label: str) -> Counts:
        if (type, label) not in self._counts:
            counts = self._stored_counts(type, label)
            if self._has_links(type):
                total, outgoing = (
                    counts.total - self._count_links(),
                    counts.outgoing - self._count_links(label),
                )
                counts = Counts(total, outgoing, counts.incoming)
            if not counts.total:
                raise unknown("relationship type", type, self.types)
            self._counts[type, label] = counts
        return self._counts[type, label]

    def _stored_counts(self, type: str, label: str) -> Counts:
        # With the wildcard spelt out, the server would scan.
        of_type = Cypher("" if type == EVERY else f":{quote(type)}")
        return Counts(
            *self.connection.read(query("read/count_relationships", of_type=of_type, label=label))[0]
        )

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
