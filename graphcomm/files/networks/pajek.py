"""Pajek networks (.net) and projects (.paj). Each relation is a view, and so is each network of a project."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.errors import naming
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import UNNAMED_VIEW, Collector, Rows
from graphcomm.files.streams import Text, open_text

# Vertices need not be listed, so a line of text can ask for any number of them.
MAX_UNLISTED_VERTICES = 10_000_000
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_LINKS = {"*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix"}
# Each of these has a *Vertices line of its own, followed by values.
_OTHER_OBJECTS = {"*partition", "*vector", "*permutation", "*cluster", "*hierarchy"}
# What may follow the ends of a line that has no weight: how to draw it.
_DRAWING = {"w", "c", "p", "s", "a", "ap", "l", "lp", "lr", "lphi", "lc", "la", "fos", "font"}
_DRAWING |= {"h1", "h2", "a1", "a2", "k1", "k2"}


@dataclass
class _Network:
    name: str
    size: int = 0
    first_mode: int = 0  # how many of a two-mode network's vertices are of the first kind
    labels: dict[int, str] = field(default_factory=dict)
    relations: dict[str, str] = field(default_factory=dict)  # number ("" for none) -> name
    rows: Collector | None = None


def read_pajek(path: Path, options: ReadOptions) -> list[Rows]:
    """Rows for each network. The ids are the labels if those tell all vertices apart, or else the numbers."""
    with naming(path):
        weighted = columns.choose(["weight"], "weight", options) is not None
        split = columns.choose(["relation"], "view", options) is not None
    networks: list[_Network] = []
    with open_text(path, options.encoding) as text:
        for network, relation, source, target, weight in _links(text, networks):
            network.rows = network.rows or Collector(path, ("source", "target", "view", "weight"))
            network.relations.setdefault(relation, "")
            network.rows.add(text.line, str(source), str(target), relation, weight if weighted else None)
    networks = [network for network in networks if network.size]
    if not networks:
        raise InputError(f"{path} has no *Vertices line, so it is not a Pajek network; name its --format")
    return [_as_rows(path, network, options, split, len(networks) > 1) for network in networks]


def _as_rows(path: Path, network: _Network, options: ReadOptions, split: bool, prefixed: bool) -> Rows:
    if network.size - len(network.labels) > MAX_UNLISTED_VERTICES:
        raise InputError(
            f"{path} declares {network.size:,} vertices, and the limit on those not listed is "
            f"{MAX_UNLISTED_VERTICES:,}; list them, or give the edges as a table"
        )
    collector = network.rows or Collector(path, ("source", "target", "view"))
    table = collector.finish(network.relations if split else (), options.decimal)
    names = {str(number): label for number, label in network.labels.items()}
    rows = Rows(table, [str(number + 1) for number in range(network.size)], names)
    if len(set(names.values())) == network.size:
        rows = rows.with_nodes(names)
    uses = Counter(network.relations.values())
    views = {
        n: f"{name} {n}".strip() if uses[name] > 1 else name or n for n, name in network.relations.items()
    }
    views = {number: (split and views.get(number)) or UNNAMED_VIEW for number in rows.views}
    if prefixed and network.name:
        views = {n: network.name if v == UNNAMED_VIEW else f"{network.name}:{v}" for n, v in views.items()}
    return rows.with_views(views)


def _links(text: Text, networks: list[_Network]) -> Iterator[tuple[_Network, str, int, int, str | None]]:
    """Each link, with its network and the number of its relation. The rest goes into `networks`."""
    network, section, relation, cell = _Network(""), "", "", 0
    networks.append(network)
    for line in text:
        words = [quoted or bare for quoted, bare in _WORD.findall(line)] if '"' in line else line.split()
        if not words or words[0].startswith(("%", "#")):
            continue
        if words[0].startswith("*"):
            keyword, colon, number = words[0].lower().partition(":")
            if keyword == "*network":
                networks.append(network := _Network(" ".join(words[1:])))
            elif section in _OTHER_OBJECTS:
                continue
            elif keyword == "*vertices":
                if network.size:
                    networks.append(network := _Network(""))
                sizes = [_whole_number(text, word) for word in words[1:3] or [""]]
                network.size, network.first_mode = sizes[0], sum(sizes[1:])
            elif keyword in _LINKS:
                relation, cell = _declare_relation(network, [colon + number] * bool(colon) + words[1:]), 0
            elif keyword not in _OTHER_OBJECTS:
                raise text.error(f"the section {words[0]} is not one that is read; delete it")
            section = keyword
        elif section == "*vertices":
            network.labels[_vertex(text, network, words[0])] = (
                words[1] if words[1:] and words[1] else words[0]
            )
        elif section == "*matrix":
            width = network.size - network.first_mode
            for word in words:
                row, column = divmod(cell, max(width, 1))
                cell += 1
                if row >= (network.first_mode or network.size):
                    raise text.error("the matrix has more entries than *Vertices allows")
                if word.strip("0.,"):
                    yield network, relation, row + 1, network.first_mode + column + 1, word
        elif section in _LINKS:
            own = words.pop(0)[:-1] if words[0].endswith(":") else relation
            if len(words) < (1 if section.endswith("list") else 2):
                raise text.error("a link needs two vertices")
            source = _vertex(text, network, words[0])
            if section.endswith("list"):
                yield from ((network, own, source, _vertex(text, network, w), None) for w in words[1:])
            else:
                weighted = len(words) > 2 and words[2].lower() not in _DRAWING and words[2][:1] != "["
                yield network, own, source, _vertex(text, network, words[1]), words[2] if weighted else None


def _declare_relation(network: _Network, words: list[str]) -> str:
    """The number in ``*Arcs :2 "is friend of"``, or "" without one."""
    found = re.match(r":\s*(\d+)\s*(.*)", " ".join(words))
    if found:
        network.relations[found[1]] = found[2] or network.relations.get(found[1], "")
    return found[1] if found else ""


def _whole_number(text: Text, word: str) -> int:
    if not (word.isdecimal() and len(word) < 19):
        raise text.error(f"expected a whole number, and found {word[:40]!r}")
    return int(word)


def _vertex(text: Text, network: _Network, word: str) -> int:
    if not 1 <= (number := _whole_number(text, word)) <= network.size:
        raise text.error(f"there is no vertex {number}, since *Vertices declares {network.size}")
    return number
