"""Networks from files, and results to files.

`formats` picks a reader from `tables`, `networks` or `bibliographies`. Each reader turns its format into
`rows.Rows`, and `reading` turns those into a graph. `results` is the way out.
"""

from graphcomm.files.formats import format_of
from graphcomm.files.reading import read, read_rows
from graphcomm.files.results.writing import write

__all__ = ["format_of", "read", "read_rows", "write"]
