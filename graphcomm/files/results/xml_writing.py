"""A graph and its communities as GraphML or GEXF, for Gephi, Cytoscape, NetworkX and igraph."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO
from xml.sax.saxutils import escape

import numpy as np
from scipy.sparse import diags_array, triu

from graphcomm.data.view import View
from graphcomm.errors import InputError
from graphcomm.files.results.outputs import Output
from graphcomm.files.rows import BATCH_ROWS

# A larger group is drawn as a node of its own, linked to its members, in place of all its pairs.
MAX_GROUP_AS_PAIRS = 100
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_IN_ATTRIBUTES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'


def write_graphml(output: Output, stream: IO[bytes]) -> None:
    drawing = _Drawing(output)
    keys = [("label", "node", "label", "string"), ("view", "edge", "view", "string")]
    keys += [("weight", "edge", "weight", "double")]
    keys += [(f"a{key}", "node", name, kind) for key, (name, kind) in enumerate(drawing.attributes)]
    head = [
        _DECLARATION,
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        *('<key id="{}" for="{}" attr.name="{}" attr.type="{}"/>'.format(*key) for key in keys),
        '<graph edgedefault="undirected">',
    ]
    nodes = (
        f'<node id="{node}"><data key="label">{label}</data>'
        + "".join(f'<data key="a{key}">{value}</data>' for key, value in values)
        + "</node>"
        for node, label, values in drawing.nodes()
    )
    edges = (
        f'<edge source="{source}" target="{target}">'
        f'<data key="view">{view}</data><data key="weight">{weight}</data></edge>'
        for source, target, view, weight in drawing.edges()
    )
    _write_lines(stream, chain(head, nodes, edges, ["</graph>", "</graphml>"]))


def write_gexf(output: Output, stream: IO[bytes]) -> None:
    drawing = _Drawing(output)
    head = [
        _DECLARATION,
        '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">',
        '<graph mode="static" defaultedgetype="undirected">',
        '<attributes class="node">',
        *(
            '<attribute id="{}" title="{}" type="{}"/>'.format(key, *x)
            for key, x in enumerate(drawing.attributes)
        ),
        "</attributes>",
        '<attributes class="edge"><attribute id="view" title="view" type="string"/></attributes>',
        "<nodes>",
    ]
    nodes = (
        f'<node id="{node}" label="{label}"><attvalues>'
        + "".join(f'<attvalue for="{key}" value="{value}"/>' for key, value in values)
        + "</attvalues></node>"
        for node, label, values in drawing.nodes()
    )
    edges = (
        f'<edge id="{number}" source="{source}" target="{target}" weight="{weight}">'
        f'<attvalues><attvalue for="view" value="{view}"/></attvalues></edge>'
        for number, (source, target, view, weight) in enumerate(drawing.edges())
    )
    _write_lines(
        stream, chain(head, nodes, ["</nodes>", "<edges>"], edges, ["</edges>", "</graph>", "</gexf>"])
    )


def _write_lines(stream: IO[bytes], lines: Iterator[str]) -> None:
    while batch := list(islice(lines, BATCH_ROWS // 8)):
        stream.write("\n".join([*batch, ""]).encode())


def _escaped(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text), _IN_ATTRIBUTES)


class _Drawing:
    """The nodes and edges to write, with all text escaped."""

    def __init__(self, output: Output) -> None:
        if output.result.graph is None:
            raise InputError(
                "a loaded result has no edges; write a table, or detect again with it as previous"
            )
        if unfit := next(filter(_NOT_XML.search, output.ids), None):
            raise InputError(f"XML cannot hold the control character in the id {unfit!r}; write a table")
        self._output = output
        self._views = output.result.graph.views
        self._ids = list(map(_escaped, output.ids))
        self.attributes = [
            (_escaped(name), "double" if values.dtype.kind == "f" else "long")
            for name, values in output.numbers_with_counter.items()
        ]
        self._group_prefix = "group:"
        while any(node.startswith(self._group_prefix) for node in self._ids):
            self._group_prefix += ":"

    def nodes(self) -> Iterator[tuple[str, str, Iterable[tuple[int, float]]]]:
        """Id, label and attribute values. An id of -1, which means none, is left out."""
        names, columns = self._output.names, self._output.numbers_with_counter.values()
        for start in range(0, len(self._ids), BATCH_ROWS):
            rows = zip(*(column[start : start + BATCH_ROWS].tolist() for column in columns), strict=True)
            for position, row in enumerate(rows, start):
                node, name = self._ids[position], names and names[position]
                yield node, _escaped(name) if name else node, (x for x in enumerate(row) if x[1] != -1)
        for name, view in self._views.items():
            for hub in self._hubs(name, view).values():
                yield hub, hub, ()

    def edges(self) -> Iterator[tuple[str, str, str, float]]:
        """Source, target, view and weight."""
        for name, view in self._views.items():
            ids, label = [self._ids[position] for position in view.nodes.tolist()], _escaped(name)
            links = view.edges
            if view.groups.nnz:
                small = np.flatnonzero(np.diff(view.groups.indptr) <= MAX_GROUP_AS_PAIRS)
                groups = view.groups[small]
                links = links + triu(groups.T @ diags_array(view.pair_scale[small]) @ groups, 1)
            links = triu(links, format="csr").tocoo()
            for start in range(0, links.nnz, BATCH_ROWS):
                batch = (part[start : start + BATCH_ROWS].tolist() for part in (*links.coords, links.data))
                yield from ((ids[a], ids[b], label, weight) for a, b, weight in zip(*batch, strict=True))
            for group, hub in self._hubs(name, view).items():
                members = view.groups[[group]]
                for member, weight in zip(members.indices.tolist(), members.data.tolist(), strict=True):
                    yield ids[member], hub, label, weight

    def _hubs(self, name: str, view: View) -> dict[int, str]:
        large = np.flatnonzero(np.diff(view.groups.indptr) > MAX_GROUP_AS_PAIRS).tolist()
        return {group: _escaped(f"{self._group_prefix}{name}:{group}") for group in large}
