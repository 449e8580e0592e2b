"""Whole jobs against Neo4j: read, detect and write, or remove what was written."""
