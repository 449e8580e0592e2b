"""What ``networkx.write_edgelist`` writes by default: ``a b {'weight': 2}``.

NetworkX's own reader cuts an id at ``#``, and cannot read back the ``np.float64(2.0)`` that it writes.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from graphcomm.files.networks.attributes import Item, read_items
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Rows
from graphcomm.files.streams import open_text

_EDGE = re.compile(r"(.+?)([ \t,;|])(\{(?:'.*)?\})\s*")
_NUMPY_SCALAR = re.compile(r"\bnp\.\w+\(([^()]*)\)")


def is_edgelist(lines: list[str]) -> bool:
    """Whether the first of these lines that is no comment is an edge with a dictionary."""
    return bool(_EDGE.fullmatch(next((line for line in lines if line and not line.startswith("# ")), "")))


def read_edgelist(path: Path, options: ReadOptions) -> Rows:
    return read_items(path, lambda: _items(path, options), options)


def _items(path: Path, options: ReadOptions) -> Iterator[Item]:
    with open_text(path, options.encoding) as text:
        for line in text:
            if line.isspace() or line.startswith("# "):
                continue
            found = _EDGE.fullmatch(line)
            ends = found[1].split(found[2]) if found else []
            values = found and _values(found[3])
            if len(ends) != 2 or values is None:
                raise text.error(
                    "expected two ids and a dictionary, as in a b {'weight': 2}; "
                    "if ids hold spaces, write the file with a tab as its delimiter"
                )
            yield Item(text.line, tuple(ends), values)


def _values(dictionary: str) -> dict[str, str] | None:
    try:
        values = ast.literal_eval(_NUMPY_SCALAR.sub(r"\1", dictionary))
        return {str(name): str(value) for name, value in values.items() if value is not None}
    except (ValueError, TypeError, SyntaxError, AttributeError, MemoryError, RecursionError):
        return None
