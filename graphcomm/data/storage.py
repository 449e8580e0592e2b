"""Saving a result, so that a later run can take it as `previous`.

The file is a NumPy ``.npz`` archive. Its member ``header`` is JSON that holds the format version and
each field of the result, and refers to the other members for arrays. Nothing in it is pickled, so
opening a stranger's file runs no code.
"""

import dataclasses
import json
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from os import PathLike
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np

from graphcomm.data.changes import Changes
from graphcomm.data.ids import NO_ID
from graphcomm.data.lasting import safe_counter
from graphcomm.data.memberships import Memberships
from graphcomm.data.result import Result, ViewLabels, ViewPart
from graphcomm.data.tree import Tree
from graphcomm.errors import InputError
from graphcomm.guards.atomic import replacing
from graphcomm.guards.destinations import check_destinations

FORMAT_VERSION = 2

_PER_NODE = ("labels", "community_modularity", "confidence")
_PLAIN = (
    *_PER_NODE,
    *("view_weights", "modularity", "view_modularity", "resolution", "converged"),
    *("settings", "seconds", "details", "fingerprint", "next_id", "next_view_ids"),
)
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "frozenset": frozenset}
# Kinds of id that JSON lacks: the type, to text, and back. A datetime is also a date, so it comes first.
_AS_TEXT: dict[str, tuple[type, Callable[[Any], str], Callable[[str], Any]]] = {
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "uuid": (UUID, str, UUID),
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
}


def save(result: Result, path: str | PathLike[str]) -> None:
    """Store everything in `result` but its graph. If that fails, an existing file stays whole."""
    check_destinations([Path(path)], result.sources)
    arrays: dict[str, Any] = {}
    fields = {name: getattr(result, name) for name in _PLAIN} | {
        "nodes": _packed(result.nodes),
        "views": result.view_labels.parts,
        "notes": result.notes,
        "tree": result.known_tree and _fields(result.known_tree),
        "profile": result.known_profile,
        "steps": result.steps,
        "memberships": result.known_memberships,
        "has_structure": result.known_structure,
        "changes": result.changes
        and _fields(result.changes) | {"trees": list(map(_fields, result.changes.trees or ()))},
    }
    header = {
        "format_version": FORMAT_VERSION,
        "fields": {name: _encode(value, arrays) for name, value in fields.items()},
    }
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)


def load(path: str | PathLike[str]) -> Result:
    """What `save` stored."""
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].tobytes())
            version = header["format_version"]
            if version <= FORMAT_VERSION:
                return _result({name: _decode(value, archive) for name, value in header["fields"].items()})
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, MemoryError, RuntimeError),
        *(AttributeError, LookupError, TypeError, ValueError),
    ):
        raise InputError(f"{path} is not a result that graphcomm saved, or it is damaged") from None
    raise InputError(
        f"{path} has format version {version}, and this graphcomm reads up to {FORMAT_VERSION}; upgrade it"
    )


def _result(fields: dict[str, Any]) -> Result:
    nodes = fields["nodes"].tolist() if isinstance(fields["nodes"], np.ndarray) else fields["nodes"]
    parts = {name: ViewPart(*part) for name, part in fields["views"].items()}
    tree = Tree(**fields["tree"]) if "tree" in fields else _tree_of_format_1(fields)
    per_node = [*(fields[name] for name in _PER_NODE), *tree.levels]
    if any(array.shape != (len(nodes),) for array in per_node) or any(
        part.nodes.shape != part.labels.shape or part.nodes.max(initial=-1) >= len(nodes)
        for part in parts.values()
    ):
        raise ValueError("the arrays do not fit the nodes")
    return Result(
        nodes=nodes,
        view_labels=ViewLabels(len(nodes), parts),
        changes=fields["changes"] and _changes(**fields["changes"]),
        own_notes=fields.get("notes", ()),
        known_tree=tree,
        known_profile=fields.get("profile"),
        steps=fields.get("steps", ()),
        known_memberships=Memberships(*fields["memberships"]) if fields.get("memberships") else None,
        known_structure=fields["has_structure"],
        **{name: fields[name] for name in _PLAIN},
    )


def _tree_of_format_1(fields: dict[str, Any]) -> Tree:
    """That format numbered each level by itself."""
    labels, levels = fields["labels"], fields["levels"]
    main = [np.array_equal(level, labels) for level in levels].index(True)
    return Tree.of_partitions(levels, main, safe_counter(fields["next_id"], labels))


def _changes(trees: Iterable[dict[str, Any]] = (), **fields: Any) -> Changes:
    fields.setdefault("moved_from", np.full(len(fields["moved_nodes"]), NO_ID))  # Format 1 did not keep it.
    found = [Tree(**tree) for tree in trees]
    return Changes(**fields, trees=(found[0], found[1]) if found else None)


def _fields(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}


def _packed(nodes: list[Any]) -> Any:
    """Ids that are all 64-bit integers as an array, which is far quicker to store than JSON."""
    if set(map(type, nodes)) == {int}:
        with suppress(OverflowError):
            return np.array(nodes, np.int64)
    return nodes


def _encode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """`value` as JSON, in which an object ``{kind: content}`` stands for anything but a scalar or a list."""
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        member = f"array_{len(arrays)}"
        arrays[member] = value
        return {"array": member}
    if isinstance(value, list | np.ndarray):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, Mapping):
        return {"dict": [_encode(list(pair), arrays) for pair in value.items()]}
    for kind, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return {kind: _encode(list(value), arrays)}
    for kind, (of_type, to_text, _) in _AS_TEXT.items():
        if isinstance(value, of_type):
            return {kind: to_text(value)}
    raise InputError(
        f"cannot save {value!r}, a {type(value).__name__}; give the nodes numbers, strings or tuples as ids"
    )


def _decode(value: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    if isinstance(value, list):
        return [_decode(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "array":
        return arrays[content]
    if kind in _AS_TEXT:
        return _AS_TEXT[kind][2](content)
    return (dict if kind == "dict" else _COLLECTIONS[kind])(_decode(content, arrays))
