"""GML, streamed.

NetworkX's reader refuses many published files: those that repeat an edge, and keys such as ``_pos``.
"""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from graphcomm.files.networks.attributes import Item, read_items
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Rows
from graphcomm.files.streams import MAX_LINE, Text, open_text

_TOKEN = re.compile(r'"[^"]*"?|#.*|[\[\]]|[^\s\[\]"]+')
_IDS = {"node": ("id",), "edge": ("source", "target")}


def read_gml(path: Path, options: ReadOptions) -> Rows:
    """The ids are the labels if those tell all nodes apart, or else the numbers."""
    return read_items(path, lambda: _items(path, options), options).named()


def _items(path: Path, options: ReadOptions) -> Iterator[Item]:
    lists: list[str] = []  # the keys of those that are open
    values: dict[str, str] = {}
    key, graphs, line = None, 0, 0
    with open_text(path, options.encoding) as text:
        for token in _tokens(text):
            if token == "]" and key is None and lists:
                if (kind := lists.pop()) in _IDS and lists == ["graph"]:
                    ids = tuple(values.pop(name, "") for name in _IDS[kind])
                    values.pop("id", None)
                    is_labelled = kind == "node" and "label" in values
                    yield Item(line, ids, {"label": values["label"]} if is_labelled else values)
            elif token == "]" or (key is None and not token[0].isidentifier()):
                raise text.error(
                    f"{token[:40]!r} is out of place; GML has a key and then its value or [ list ]"
                )
            elif key is None:
                key = token
            elif token == "[":
                lists.append(key.lower())
                graphs += lists == ["graph"]
                if graphs > 1 or len(lists) > 256:
                    raise text.error(
                        "a second graph starts, or lists nest too deeply; keep one graph in a file"
                    )
                if len(lists) == 2:
                    values, line = {}, text.line
                key = None
            else:
                if len(lists) == 2:
                    values[key] = html.unescape(token[1:-1]) if token[0] == '"' else token
                key = None
        if lists or key or not graphs:
            raise text.error("the file ends before graph [ ... ] does; export it again, or name its --format")


def _tokens(text: Text) -> Iterator[str]:
    for line in text:
        tokens = _TOKEN.findall(line)
        while tokens and tokens[-1][0] == '"' and tokens[-1].count('"') == 1:  # Text may run over lines.
            if not (more := next(iter(text), "")) or len(tokens[-1]) > MAX_LINE >> 6:
                raise text.error("a quote is never closed; close it")
            tokens[-1:] = _TOKEN.findall(tokens[-1] + more)
        yield from (token for token in tokens if token[0] != "#")
