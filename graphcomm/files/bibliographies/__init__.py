"""Bibliographies: authors are members of their publications, and each venue is a view."""
