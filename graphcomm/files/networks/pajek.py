"""Pajek networks (.net) and projects (.paj), with Infomap's sections.

Each relation or layer is a view, and so is each network of a project.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.errors import naming
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import UNNAMED_VIEW, Collector, Rows, check_unlisted
from graphcomm.files.streams import Text, open_text

MAX_NETWORKS = 10_000
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_LINKS = {"*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix", "*links", "*bipartite"}
# Infomap's, with how many numbers come before the weight.
_LAYERS = {"*intra": 3, "*inter": 3, "*multilayer": 4, "*multiplex": 4}
# These hold values, and most have a *Vertices line of their own.
_OTHER_OBJECTS = {"*partition", "*vector", "*permutation", "*cluster", "*hierarchy"}
# What may follow the ends of a line that has no weight: how to draw it.
_DRAWING = {"w", "c", "p", "s", "a", "ap", "l", "lp", "lr", "lphi", "lc", "la", "fos", "font"}
_DRAWING |= {"h1", "h2", "a1", "a2", "k1", "k2"}


@dataclass
class _Network:
    name: str
    rows: Collector
    size: int | None = None  # Infomap needs none
    first_mode: int = 0  # how many of a two-mode network's vertices are of the first kind
    labels: dict[int, str] = field(default_factory=dict)
    from_one: bool = True  # Infomap's vertices may have any numbers
    states: dict[int, int] = field(default_factory=dict)  # Infomap's state -> its vertex
    relations: dict[str, str] = field(default_factory=dict)  # number ("" for none) -> name
    between_layers: int = 0


def read_pajek(path: Path, options: ReadOptions) -> list[Rows]:
    """Rows for each network. The ids are the labels if those tell all vertices apart, or else the numbers."""
    with naming(path):
        weighted = columns.choose(["weight"], "weight", options) is not None
        split = columns.choose(["relation"], "view", options) is not None
    with open_text(path, options.encoding) as text:
        networks = [
            (n, n.rows.finish(n.relations if split else (), options.decimal))
            for n in _Parser(text, weighted).parse()
        ]
    networks = [
        (network, table) for network, table in networks if network.size or network.labels or len(table)
    ]
    if not networks:
        raise InputError(f"{path} has no *Vertices line, so it is not a Pajek network; name its --format")
    with naming(path):
        check_unlisted(sum(n.size or 0 for n, _ in networks), sum(len(n.labels) for n, _ in networks))
    found = []
    for network, table in networks:
        names = {str(number): label for number, label in network.labels.items()}
        numbers = range(1, network.size + 1) if network.size and network.from_one else network.labels
        between = f"{path.name}: left out {network.between_layers:,} links between layers"
        rows = Rows(table, list(map(str, numbers)), names, (between,) * bool(network.between_layers)).named()
        found.append(rows.with_views(_view_names(network, rows.views, split, len(networks) > 1)))
    return found


def _view_names(network: _Network, numbers: list[str], split: bool, prefixed: bool) -> dict[str, str]:
    uses = Counter(network.relations.values())
    views = {
        n: f"{name} {n}".strip() if uses[name] > 1 else name or n for n, name in network.relations.items()
    }
    views = {number: (split and views.get(number)) or UNNAMED_VIEW for number in numbers}
    if prefixed and network.name:
        views = {n: network.name if v == UNNAMED_VIEW else f"{network.name}:{v}" for n, v in views.items()}
    return views


class _Parser:
    def __init__(self, text: Text, weighted: bool) -> None:
        self._text, self._weighted = text, weighted
        self._networks: list[_Network] = []
        self._section = self._relation = ""
        self._cell = 0  # of a matrix
        self._start_network("")

    def parse(self) -> list[_Network]:
        for line in self._text:
            words = [quoted or bare for quoted, bare in _WORD.findall(line)] if '"' in line else line.split()
            if not words or words[0].startswith(("%", "#")):
                continue
            if words[0].startswith("*"):
                self._end_section()
                self._heading(words)
            elif self._section == "*vertices":
                self._list_vertex(words)
            elif self._section == "*states":
                self._network.states[self._number(words[0])] = self._number(words[1] if words[1:] else "")
            elif self._section == "*matrix":
                self._matrix_line(words)
            elif self._section in _LAYERS:
                self._layer_line(words)
            elif self._section in _LINKS or (not self._section and words[0].isdecimal()):
                self._link_line(words)
        self._end_section()
        return self._networks

    def _start_network(self, name: str) -> None:
        if len(self._networks) > MAX_NETWORKS:
            raise self._text.error(f"the limit is {MAX_NETWORKS:,} networks in a file")
        self._network = _Network(name, Collector(self._text.path, ("source", "target", "view", "weight")))
        self._networks.append(self._network)

    def _heading(self, words: list[str]) -> None:
        keyword, colon, number = words[0].lower().partition(":")
        if keyword == "*network":
            self._start_network(" ".join(words[1:]))
        elif keyword == "*vertices" and self._section in _OTHER_OBJECTS:
            keyword = "values"
        elif keyword == "*vertices":
            if self._network.size or self._network.labels:
                self._start_network("")
            if sizes := [self._number(word) for word in words[1:3]]:
                self._network.size, self._network.first_mode = sizes[0], sum(sizes[1:])
        elif keyword in _LINKS:  # as in *Arcs :2 "is friend of"
            found = re.match(r":\s*(\d+)\s*(.*)", " ".join([colon + number] * bool(colon) + words[1:]))
            self._relation, self._cell = found[1] if found else "", 0
            if found:
                self._network.relations[found[1]] = found[2] or self._network.relations.get(found[1], "")
        elif keyword not in {*_OTHER_OBJECTS, *_LAYERS, "*states"}:
            raise self._text.error(f"the section {words[0][:40]} is not one that is read; delete it")
        self._section = keyword

    def _list_vertex(self, words: list[str]) -> None:
        network, number = self._network, self._number(words[0])
        network.labels[number] = words[1] if words[1:] and words[1] else words[0]
        network.from_one &= 1 <= number <= (network.size or 0)
        if network.size is not None and len(network.labels) > network.size:
            raise self._text.error(f"this is one vertex more than the {network.size} that *Vertices declares")

    def _shape(self) -> tuple[int, int]:
        size, first_mode = self._network.size or 0, self._network.first_mode
        return first_mode or size, max(size - first_mode, 1)

    def _matrix_line(self, words: list[str]) -> None:
        """A row may be wrapped, but must end with its line."""
        height, width = self._shape()
        end = self._cell + len(words)
        crosses = (end - 1) // width > self._cell // width
        if end > height * width or (crosses and (end % width or self._cell % width)):
            raise self._misshapen()
        for cell, word in enumerate(words, self._cell):
            if word.strip("0.,"):
                self._add(
                    self._relation, cell // width + 1, self._network.first_mode + cell % width + 1, word
                )
        self._cell = end

    def _end_section(self) -> None:
        height, width = self._shape()
        if self._section == "*matrix" and self._cell < height * width:
            raise self._misshapen()

    def _misshapen(self) -> InputError:
        return self._text.error(
            "the matrix needs {} rows of {} entries, as *Vertices declares".format(*self._shape())
        )

    def _layer_line(self, words: list[str]) -> None:
        count = _LAYERS[self._section]
        if not count <= len(words) <= count + 1:
            raise self._text.error(f"a line of {self._section} has {count} numbers, and may have a weight")
        layer, source, *other, target = map(self._number, words[:count])
        if self._section == "*inter" or other not in ([], [layer]):
            self._network.between_layers += 1
        else:
            self._add(str(layer), source, target, words[count] if words[count:] else None)

    def _link_line(self, words: list[str]) -> None:
        relation = words.pop(0)[:-1] if words[0].endswith(":") else self._relation
        if len(words) < (1 if self._section.endswith("list") else 2):
            raise self._text.error("a link needs two vertices")
        if not self._section and len(words) > 3:
            raise self._text.error(
                "without a heading such as *Intra or *Multilayer, a link is node, node, weight"
            )
        source = self._number(words[0])
        if self._section.endswith("list"):
            for word in words[1:]:
                self._add(relation, source, self._number(word), None)
        else:
            weighted = len(words) > 2 and words[2].lower() not in _DRAWING and words[2][:1] != "["
            self._add(relation, source, self._number(words[1]), words[2] if weighted else None)

    def _add(self, relation: str, source: int, target: int, weight: str | None) -> None:
        self._network.relations.setdefault(relation, "")
        ends = self._vertex(source), self._vertex(target)
        self._network.rows.add(self._text.line, *ends, relation, weight if self._weighted else None)

    def _vertex(self, number: int) -> str:
        network = self._network
        if network.states:
            if number not in network.states:
                raise self._text.error(f"there is no state {number}; list it under *States")
            number = network.states[number]
        if network.size is None or (
            1 <= number <= network.size if network.from_one else number in network.labels
        ):
            return str(number)
        raise self._text.error(
            f"there is no vertex {number} among the {network.size} that *Vertices declares"
        )

    def _number(self, word: str) -> int:
        if not (word.isdecimal() and len(word) < 19):
            raise self._text.error(f"expected a whole number, and found {word[:40]!r}")
        return int(word)
