"""Networks from files, and results to files.

Each reader turns its format into `rows.Rows`, and `reading` turns those into a graph.
"""

from graphcomm.adapters.files.formats import format_of
from graphcomm.adapters.files.reading import read, read_rows
from graphcomm.adapters.files.writing import write

__all__ = ["format_of", "read", "read_rows", "write"]
