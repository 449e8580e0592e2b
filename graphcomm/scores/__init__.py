"""Scores for any partition, whoever found it."""
