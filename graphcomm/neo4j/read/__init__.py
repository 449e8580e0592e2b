"""Read a multi-view graph from Neo4j."""

from graphcomm.neo4j.read.graph import from_neo4j, read_draft, read_selection

__all__ = ["from_neo4j", "read_draft", "read_selection"]
