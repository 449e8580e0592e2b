"""Write a result to Neo4j. `writer` directs a run, and each of the other modules is one of its parts."""

from graphcomm.neo4j.write.run import Run
from graphcomm.neo4j.write.writer import Writer

__all__ = ["Run", "Writer"]
