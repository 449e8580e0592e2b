"""The text that a table gives its nodes, from which communities get their keywords."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path

from graphcomm.errors import InputError
from graphcomm.files.results.previous import read_table


def read_text(path: Path) -> dict[str, list[str]]:
    """From the columns node and text. A node may have several rows, such as one for each of its papers."""
    table = read_table(path, "text")[0]
    texts: dict[str, list[str]] = defaultdict(list)
    for node, text in zip(table["node"], table["text"], strict=True):
        texts[str(node)] += [str(text)] if text else []
    return texts


def text_of(nodes: Sequence[Hashable], texts: dict[str, list[str]]) -> dict[Hashable, list[str]]:
    """The text of these nodes, which are matched as text."""
    found = {node: texts[str(node)] for node in nodes if str(node) in texts}
    if not found:
        raise InputError(f"--text has none of this graph's nodes, such as {nodes[0]!r}; use their ids")
    return found
