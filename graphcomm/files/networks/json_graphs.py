"""JSON, whole or a value to a line: node-link graphs, APOC's exports, and OpenAlex's works."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.bibliographies.records import Record, read_records
from graphcomm.files.errors import naming
from graphcomm.files.networks.attributes import Item, read_items
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Rows
from graphcomm.files.streams import open_text
from graphcomm.files.tables.spelling import with_one_spelling

# Where NetworkX, D3, graphology, Cytoscape and APOC keep a graph's edges, and an item's attributes.
_EDGES = ("links", "edges", "rels", "relationships")
_ATTRIBUTES = ("data", "attributes", "metadata", "properties")
_WORK = (
    "id",
    "title",
    "display_name",
    "publication_year",
    "type",
    "primary_location.source.display_name",
    "host_venue.display_name",
)


def read_json(path: Path, options: ReadOptions) -> Rows:
    try:
        found = _objects(path, options)
        first = next(found, {})
        if "authorships" in first:
            names = [*_WORK, "authorships.author.id", "authorships.author.display_name"]
            return read_records(path, names, map(_work, chain([first], found)), options)
        rows = read_items(path, lambda: _items(path, options), options, unit="item")
    except RecursionError:
        raise InputError(f"{path} nests too deeply to be a network") from None
    if not len(rows.table) and not first.keys() & _EDGES:
        raise InputError(
            f"{path} has no edges: expected nodes and links, objects with a source and a target, "
            "an export of APOC, or works of OpenAlex"
        )
    return with_one_spelling(path, rows)


def _documents(path: Path, options: ReadOptions) -> Iterator[Any]:
    with open_text(path, options.encoding) as text:
        start = text.start().lstrip().partition("\n")
    by_line = False
    with suppress(ValueError):
        by_line = bool(start[2].strip()) and json.loads(start[0]) is not None
    with open_text(path, options.encoding) as text:
        for part in filter(str.strip, text) if by_line else [text.whole()]:
            try:
                yield json.loads(part)
            except ValueError as error:
                line = text.line if by_line else getattr(error, "lineno", 1)
                raise text.error(f"this is not valid JSON ({getattr(error, 'msg', error)})", line) from None


def _objects(path: Path, options: ReadOptions) -> Iterator[dict[str, Any]]:
    """The graphs, works, nodes and edges in a file, whatever they are wrapped in."""

    def within(value: Any) -> Iterator[dict[str, Any]]:
        if isinstance(value, dict) and (
            _edges_of(value) is not None
            or "authorships" in value
            or _is_apoc(value)
            or _ends(tuple(value), options)
        ):
            yield value
        elif isinstance(value, dict | list):
            for inner in value.values() if isinstance(value, dict) else value:
                yield from within(inner)

    for document in _documents(path, options):
        with naming(path):
            yield from within(document)


def _keys(value: dict[str, Any]) -> tuple[str, ...]:
    return tuple(value)


def _is_apoc(value: dict[str, Any]) -> bool:
    return value.keys() >= {"id", "type"} and (
        value["type"] == "node" or isinstance(value.get("start"), dict)
    )


def _edges_of(graph: dict[str, Any]) -> list[Any] | None:
    """The edges of a node-link graph. APOC's are not looked for here, since each says what it is."""
    edges = next((graph[key] for key in _EDGES if isinstance(graph.get(key), list)), None)
    typed = edges and isinstance(edges[0], dict) and _is_apoc(edges[0])
    return edges if not typed and isinstance(graph.get("nodes"), list | dict) else None


@lru_cache(1000)
def _ends_by_name(keys: tuple[str, ...], source: str | None, target: str | None) -> tuple[str, ...]:
    roles = columns.recognise(keys, ReadOptions(source=source, target=target, view="", weight=""), ()) or {}
    return tuple(keys[roles[end]] for end in columns.EDGE if end in roles)


def _ends(keys: tuple[str, ...], options: ReadOptions) -> tuple[str, ...]:
    return _ends_by_name(keys[:100], options.source, options.target)


def _items(path: Path, options: ReadOptions) -> Iterator[Item]:
    relationships = set()  # A query's result may hold one many times.
    graphs = 0
    for number, value in enumerate(_objects(path, options), 1):
        if (edges := _edges_of(value)) is not None:
            if (graphs := graphs + 1) > 1:
                raise InputError(f"{path} holds several graphs; keep one in each file")
            yield from _node_link(value["nodes"], edges, options)
        elif not _is_apoc(value):
            yield _edge(number, value, options)
        elif value["type"] == "node":
            yield Item(number, (_id(value),), _attributes(_at(value, "properties")))
        elif _id(value) not in relationships:
            relationships.add(_id(value))
            ends = [value.get("start"), value.get("end")]
            yield from (Item(number, (_id(end),), _attributes(_at(end, "properties"))) for end in ends)
            yield Item(
                number,
                tuple(map(_id, ends)),
                _attributes(_at(value, "properties")) | {"_type": _id(value.get("label"))},
            )


def _node_link(nodes: Any, links: list[Any], options: ReadOptions) -> Iterator[Item]:
    if isinstance(nodes, dict):
        listed = [Item(n, (_id(key),), _attributes(node)) for n, (key, node) in enumerate(nodes.items(), 1)]
    else:
        listed = [Item(n, (_id(node) or str(n - 1),), _attributes(node)) for n, node in enumerate(nodes, 1)]
    edges = [_edge(number, link, options) for number, link in enumerate(links, 1)]
    ids = [node.ids[0] for node in listed]
    # D3 and NetworkX 1 name a node by its place in the list.
    ends, places = {end for edge in edges for end in edge.ids}, {str(at): node for at, node in enumerate(ids)}
    if not ends <= set(ids) and ends <= places.keys():
        if len(set(ids)) < len(ids):  # Namesakes stay apart.
            listed = [node._replace(ids=(place,)) for node, place in zip(listed, places, strict=True)]
        else:
            edges = [edge._replace(ids=tuple(places[end] for end in edge.ids)) for edge in edges]
    return chain(listed, edges)


def _edge(number: int, link: Any, options: ReadOptions) -> Item:
    if isinstance(link, list) and len(link) in (2, 3):
        link = dict(zip(("source", "target", "weight"), link, strict=False))
    fields = _flat(link)
    ends = _ends(tuple(fields), options)
    ids = tuple(_id(fields.pop(end)) for end in ends) or ("", "")
    return Item(
        number, ids, {key: text for key, text in _attributes(fields).items() if key not in ("id", "key")}
    )


def _flat(item: Any) -> dict[str, Any]:
    if not isinstance(item, dict):
        return {}
    inner = [item[key] for key in _ATTRIBUTES if isinstance(item.get(key), dict)]
    return {
        key: value
        for part in (*inner, item)
        for key, value in part.items()
        if key not in _ATTRIBUTES or value not in inner
    }


def _attributes(item: Any) -> dict[str, str]:
    return {key: _text(value) for key, value in _flat(item).items() if value is not None}


def _id(node: Any) -> str:
    if isinstance(node, dict):
        node = next(
            (value for value in map(_flat(node).get, ("id", "key", "name")) if value is not None), None
        )
    return "" if node is None else _text(int(node) if isinstance(node, float) and node.is_integer() else node)


def _text(value: Any) -> str:
    text = value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()  # JSON can spell half a character.


def _at(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _work(work: dict[str, Any]) -> Record:
    """A work with the fields of OpenAlex's CSV."""
    authorships = work["authorships"] if isinstance(work.get("authorships"), list) else []
    return {field: _id(_at(work, field)) for field in _WORK} | {
        "authorships.author.id": [_id(_at(each, "author.id")) for each in authorships],
        "authorships.author.display_name": [
            _id(_at(each, "author.display_name") or _at(each, "raw_author_name")) for each in authorships
        ],
    }
