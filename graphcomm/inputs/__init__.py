"""Graphs from what is already in memory: tables, adjacency matrices and features."""
