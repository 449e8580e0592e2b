"""GraphML and GEXF, streamed. Nested nodes are flattened, and positions and colours ignored."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.networks import markup
from graphcomm.files.networks.attributes import EdgeAttributes
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Collector, Rows


class _Item(NamedTuple):
    """A node or an edge, with its attributes by name."""

    element: markup.Element
    values: dict[str, str]


def read_graphml(path: Path, options: ReadOptions) -> Rows:
    return _read(path, options, "graphml")


def read_gexf(path: Path, options: ReadOptions) -> Rows:
    return _read(path, options, "gexf")


def items(path: Path, root: str) -> Iterator[_Item]:
    """The nodes and edges of a file whose root element should be `root`: graphml or gexf."""
    if (found := markup.root_name(path)) != root:
        raise InputError(f"{path} starts with <{found}>, not <{root}>; name its --format")
    for item in {"graphml": _graphml_items, "gexf": _gexf_items}[root](path):
        yield item
        markup.discard(item.element)


def _graphml_items(path: Path) -> Iterator[_Item]:
    names: dict[str, str] = {}
    defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    for element in markup.elements(path, ("key", "node", "edge", "hyperedge")):
        kind = markup.name_of(element)
        if kind == "key":
            name = names[element.get("id")] = element.get("attr.name") or element.get("id")
            for scope in defaults:
                if element.get("for", "all") in (scope, "all") and (
                    default := element.findtext("{*}default")
                ):
                    defaults[scope][name] = default
        elif kind == "hyperedge":
            raise InputError(
                f"{path}, line {element.sourceline}: hyperedges are not read; use a membership table"
            )
        else:
            values = defaults[kind].copy()
            for data in element.iterchildren("{*}data"):
                if not len(data):
                    values[names.get(key := data.get("key", ""), key)] = data.text or ""
                elif label := data.findtext(".//{*}NodeLabel"):  # yEd
                    values["label"] = label
            if kind == "edge" and "label" in element.attrib:  # APOC's relationship type
                values["_type"] = element.get("label")
            yield _Item(element, values)


def _gexf_items(path: Path) -> Iterator[_Item]:
    names: dict[tuple[str, str], str] = {}
    defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    for element in markup.elements(path, ("attribute", "node", "edge")):
        kind = markup.name_of(element)
        if kind == "attribute":
            scope = element.getparent().get("class", "node")
            name = names[scope, element.get("id")] = element.get("title") or element.get("id")
            if scope in defaults and (default := element.findtext("{*}default")):
                defaults[scope][name] = default
        else:
            values = defaults[kind] | {k: v for k, v in element.items() if k in ("label", "weight", "kind")}
            for listing in element.iterchildren("{*}attvalues"):
                for value in listing:
                    key = value.get("for") or value.get("id", "")
                    name = names.get((kind, key), key)
                    if name == "weight" and value.get("start", value.get("timestamp")) and len(listing) > 1:
                        _refuse_spells(path, value, key)
                    values[name] = value.get("value", "")
            yield _Item(element, values)


def _refuse_spells(path: Path, value: markup.Element, key: str) -> None:
    if sum(other.get("for") == key for other in value.getparent()) > 1:
        raise InputError(
            f"{path}, line {value.sourceline}: this edge's weight changes over time; export one period"
        )


def _read(path: Path, options: ReadOptions, root: str) -> Rows:
    nodes: dict[str, str] = {}
    attributes = EdgeAttributes(path, options)
    collector = Collector(path, ("source", "target", "view", "weight"))
    for element, values in items(path, root):
        if markup.name_of(element) == "edge":
            view, weight = attributes.view_and_weight(values)
            ends = element.get("source") or None, element.get("target") or None
            collector.add(element.sourceline, *ends, view, weight)
        elif node := element.get("id"):
            by_name = {name.casefold(): value.strip() for name, value in values.items()}
            nodes[node] = next(filter(None, map(by_name.get, columns.DISPLAY)), node)
        else:
            raise InputError(f"{path}, line {element.sourceline}: this node has no id")
    names = {node: name for node, name in nodes.items() if name != node}
    return Rows(collector.finish(decimal=options.decimal), list(nodes), names, attributes.notes())
