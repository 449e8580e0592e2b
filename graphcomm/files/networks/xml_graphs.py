"""GraphML and GEXF, streamed. Nested nodes are flattened, and positions and colours ignored."""

from collections.abc import Iterator
from pathlib import Path

from graphcomm.errors import InputError
from graphcomm.files.networks import markup
from graphcomm.files.networks.attributes import CHANGING, Item, read_items
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Rows

_Found = Iterator[tuple[markup.Element, dict[str, str]]]  # nodes and edges, with their attributes by name


def read_graphml(path: Path, options: ReadOptions) -> Rows:
    return read_items(path, lambda: items(path, "graphml"), options)


def read_gexf(path: Path, options: ReadOptions) -> Rows:
    return read_items(path, lambda: items(path, "gexf"), options)


def items(path: Path, root: str) -> Iterator[Item]:
    """The nodes and edges of a file whose root element should be `root`: graphml or gexf."""
    if (found := markup.root_name(path)) != root:
        raise InputError(f"{path} starts with <{found}>, not <{root}>; name its --format")
    for element, values in {"graphml": _graphml_items, "gexf": _gexf_items}[root](path):
        ids = ("source", "target") if markup.name_of(element) == "edge" else ("id",)
        yield Item(element.sourceline, tuple(element.get(name, "") for name in ids), values)
        markup.discard(element)


def _graphml_items(path: Path) -> _Found:
    names: dict[str, str] = {}
    defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    for element in markup.elements(path, ("key", "node", "edge", "hyperedge")):
        kind = markup.name_of(element)
        if kind == "key":
            name = names[element.get("id")] = element.get("attr.name") or element.get("id", "")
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
            yield element, values


def _gexf_items(path: Path) -> _Found:
    names: dict[tuple[str, str], str] = {}
    defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    for element in markup.elements(path, ("attribute", "node", "edge")):
        kind = markup.name_of(element)
        if kind == "attribute":
            scope = parent.get("class", "node") if (parent := element.getparent()) is not None else ""
            key = element.get("id", "")
            # Gephi gives the weight over time an attribute, and titles it Weight.
            name = names[scope, key] = key if key == "weight" else element.get("title") or key
            if scope in defaults and (default := element.findtext("{*}default")):
                defaults[scope][name] = default
        else:
            values = defaults[kind] | {k: v for k, v in element.items() if k in ("label", "weight", "kind")}
            given: dict[str, str] = {}
            for value in element.iterfind("{*}attvalues/*"):
                key, text = value.get("for") or value.get("id", ""), value.get("value", "")
                name = names.get((kind, key), key)
                given[name] = text if given.get(name, text) == text or kind == "node" else CHANGING
            yield element, values | given
