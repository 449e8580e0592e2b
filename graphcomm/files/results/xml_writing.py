"""A graph and its communities as GraphML or GEXF, for Gephi, Cytoscape, NetworkX and igraph."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from lxml.etree import Element, SubElement, xmlfile
from scipy.sparse import diags_array, triu

from graphcomm.data.view import View
from graphcomm.errors import InputError
from graphcomm.files.results.outputs import Output
from graphcomm.files.rows import BATCH_ROWS

# A larger group is drawn as a node of its own, linked to its members, in place of all its pairs.
MAX_GROUP_AS_PAIRS = 100
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_graphml(output: Output, stream: IO[bytes]) -> None:
    drawing = _Drawing(output)
    keys = [("label", "node", "label", "string"), ("view", "edge", "view", "string")]
    keys += [("weight", "edge", "weight", "double")]
    keys += [(f"a{key}", "node", name, kind) for key, (name, kind) in enumerate(drawing.attributes)]
    with _document(stream, "graphml", xmlns="http://graphml.graphdrawing.org/xmlns") as xml:
        for key in keys:
            xml.write(
                Element("key", dict(zip(("id", "for", "attr.name", "attr.type"), key, strict=True))), "\n"
            )
        with xml.element("graph", edgedefault="undirected"):
            for node, label, values in drawing.nodes():
                element = Element("node", id=node)
                for name, text in [("label", label), *((f"a{key}", value) for key, value in values)]:
                    SubElement(element, "data", key=name).text = text
                xml.write("\n", element)
            # One element serves all edges, since making it costs more than writing it.
            edge = Element("edge")
            view, weight = (SubElement(edge, "data", key=name) for name in ("view", "weight"))
            ends = edge.attrib
            for ends["source"], ends["target"], view.text, weight.text in drawing.edges():
                xml.write("\n", edge)


def write_gexf(output: Output, stream: IO[bytes]) -> None:
    """Gephi merges parallel edges unless their `kind` differs. The attribute is for its filters."""
    drawing = _Drawing(output)
    declared = {
        "node": [(str(key), name, kind) for key, (name, kind) in enumerate(drawing.attributes)],
        "edge": [("view", "view", "string")],
    }
    with (
        _document(stream, "gexf", xmlns="http://gexf.net/1.3", version="1.3") as xml,
        xml.element("graph", mode="static", defaultedgetype="undirected"),
    ):
        for scope, attributes in declared.items():
            listing = Element("attributes", {"class": scope})
            for key, name, kind in attributes:
                SubElement(listing, "attribute", id=key, title=name, type=kind)
            xml.write("\n", listing)
        with xml.element("nodes"):
            for node, label, values in drawing.nodes():
                element = Element("node", id=node, label=label)
                listing = SubElement(element, "attvalues")
                for number, value in values:
                    SubElement(listing, "attvalue", {"for": str(number), "value": value})
                xml.write("\n", element)
        with xml.element("edges"):
            edge = Element("edge")
            attribute = SubElement(SubElement(edge, "attvalues"), "attvalue", {"for": "view"})
            for number, (source, target, view, weight) in enumerate(drawing.edges()):
                edge.attrib.update(
                    {"id": str(number), "source": source, "target": target, "kind": view, "weight": weight}
                )
                attribute.set("value", view)
                xml.write("\n", edge)


@contextmanager
def _document(stream: IO[bytes], root: str, **attributes: str) -> Iterator[Any]:
    with xmlfile(stream, encoding="UTF-8") as xml:
        xml.write_declaration()
        with xml.element(root, attributes):
            yield xml


def _legal(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def _spelt(value: Any) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


class _Drawing:
    """The nodes and edges to write, as text that XML can hold."""

    def __init__(self, output: Output) -> None:
        if output.result.graph is None:
            raise InputError(
                "a loaded result has no edges; write a table, or detect again with it as previous"
            )
        if unfit := next(filter(_NOT_XML.search, output.ids), None):
            raise InputError(f"XML cannot hold the control character in the id {unfit!r}; write a table")
        self._output = output
        self._views = output.result.graph.views
        self._ids = output.ids
        self.attributes = [
            (_legal(name), {"f": "double", "O": "string"}.get(values.dtype.kind, "long"))
            for name, values in output.numbers_with_counter.items()
        ]
        self._group_prefix = "group:"
        while any(node.startswith(self._group_prefix) for node in self._ids):
            self._group_prefix += ":"

    def nodes(self) -> Iterator[tuple[str, str, Iterable[tuple[int, str]]]]:
        """Id, label and attribute values. An id of -1, which means none, is left out."""
        names, columns = self._output.names, self._output.numbers_with_counter.values()
        for start in range(0, len(self._ids), BATCH_ROWS):
            rows = zip(*(column[start : start + BATCH_ROWS].tolist() for column in columns), strict=True)
            for position, row in enumerate(rows, start):
                node, name = self._ids[position], names and names[position]
                yield (
                    node,
                    _legal(name) if name else node,
                    ((key, _spelt(value)) for key, value in enumerate(row) if value not in (-1, [])),
                )
        for name, view in self._views.items():
            for hub in self._hubs(name, view).values():
                yield hub, hub, ()

    def edges(self) -> Iterator[tuple[str, str, str, str]]:
        """Source, target, view and weight."""
        for name, view in self._views.items():
            ids, label = [self._ids[position] for position in view.nodes.tolist()], _legal(name)
            links = view.edges
            if view.groups.nnz:
                small = np.flatnonzero(np.diff(view.groups.indptr) <= MAX_GROUP_AS_PAIRS)
                groups = view.groups[small]
                links = links + triu(groups.T @ diags_array(view.pair_scale[small]) @ groups, 1)
            links = triu(links, format="csr").tocoo()
            for start in range(0, links.nnz, BATCH_ROWS):
                batch = (part[start : start + BATCH_ROWS].tolist() for part in (*links.coords, links.data))
                yield from ((ids[a], ids[b], label, str(weight)) for a, b, weight in zip(*batch, strict=True))
            for group, hub in self._hubs(name, view).items():
                members = view.groups[[group]]
                for member, weight in zip(members.indices.tolist(), members.data.tolist(), strict=True):
                    yield ids[member], hub, label, str(weight)

    def _hubs(self, name: str, view: View) -> dict[int, str]:
        large = np.flatnonzero(np.diff(view.groups.indptr) > MAX_GROUP_AS_PAIRS).tolist()
        return {group: _legal(f"{self._group_prefix}{name}:{group}") for group in large}
