"""Reading from and writing to Neo4j, over Bolt and in plain Cypher."""
