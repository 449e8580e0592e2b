"""Look at a database, and propose a job that works on it. Nothing is written."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from graphcomm.data.properties import MAX_DEFAULT_VIEWS, PropertyNames
from graphcomm.detection.options import DetectOptions
from graphcomm.errors import InputError
from graphcomm.methods import METHODS
from graphcomm.neo4j.catalog import Catalog, node, relationship
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.keys import check_key, indexes, unique_key_statement
from graphcomm.neo4j.queries import Cypher, query
from graphcomm.neo4j.read import read_selection
from graphcomm.neo4j.read.links import stored_rows
from graphcomm.neo4j.selection import ELEMENT_ID, Selection
from graphcomm.neo4j.write import records
from graphcomm.neo4j.write.reading import names_in_use

logger = logging.getLogger(__name__)

# Up to this many rows and nodes a view is read, which gives exact sizes and proves that it works.
READ_ROWS = 2_000_000
# A value splits a view usefully if it is this common on average.
ROWS_PER_VALUE = 10
_OUR_LABELS = ("GraphcommRun", "GraphcommLease", "GraphcommUndo")


@dataclass
class Proposal:
    """A job, the sizes of its views, and what else was seen. A size's `nodes` is None if it was not read."""

    job: dict[str, Any]
    nodes: int
    sizes: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def memory_bytes(self) -> int:
        return METHODS[DetectOptions().method].peak_bytes(
            self.nodes, sum(size["edges"] for size in self.sizes)
        )


def propose_job(connection: Connection, label: str | None = None, key: str | None = None) -> Proposal:
    """A job for `label`, by default the one from which most relationships start."""
    catalog = Catalog(connection)
    labels = [name for name in catalog.labels if name not in _OUR_LABELS]
    if not labels:
        raise InputError("the database has no labelled nodes; `graphcomm load` puts a file into it")
    label = label or max(labels, key=lambda name: _outgoing(catalog, name))
    proposal = Proposal({"label": label}, catalog.count_nodes(label))
    if key:
        check_key(connection, label, key)
    proposal.job["key"] = key or _usable_key(catalog, label, proposal.notes)
    proposal.job["property"] = _free_property(catalog, label, proposal.notes)
    views = [*_linking_views(catalog, label, labels)]
    _name_apart(views)
    proposal.job["views"] = [view for view in views if _measure(catalog, view, proposal)]
    for name in _embeddings(catalog, label):
        if proposal.job["views"] or not _measure(catalog, {"features": name}, proposal):
            proposal.notes.append(f"The list {name!r} could be a view too, under the key `features`.")
        else:
            proposal.job["views"].append({"features": name})
    others = ", ".join(map(repr, [name for name in labels if name != label][:20]))
    if not proposal.job["views"]:
        reasons = [f"nothing links the {label!r} nodes.", *proposal.notes]
        raise InputError(" ".join(reasons) + (f" --label takes one of {others}." if others else ""))
    if others:
        proposal.notes.append(f"Other labels, for --label: {others}.")
    return proposal


def _outgoing(catalog: Catalog, label: str) -> int:
    return catalog.connection.read(query("inspect/outgoing", label=label))[0][0]


def _sample(catalog: Catalog, owner: Cypher) -> dict[str, list[Any]]:
    """By property, its values on a sample of the nodes or relationships."""
    return dict(map(tuple, catalog.connection.read(query("inspect/sample", pattern=owner))))


def _usable_key(catalog: Catalog, label: str, notes: list[str]) -> str:
    found = indexes(catalog.connection, label)
    for name in sorted(found, key=lambda name: (not found[name]["is_unique"], name != "id", name)):
        try:
            check_key(catalog.connection, label, name)
            return name
        except InputError as error:
            notes.append(f"{name!r} cannot be the key: {error}")
    notes.append(
        "No indexed property tells the nodes apart, so the key is the element id, which Neo4j reuses."
    )
    sample = _sample(catalog, node(label))
    distinct = [
        name
        for name, values in sample.items()
        if name not in found and {*map(type, values)} <= {int, str} and len({*values}) == len(values)
    ]
    if distinct:
        name = min(
            distinct, key=lambda name: (-len(sample[name]), not name.lower().endswith("id"), len(name))
        )
        notes.append(
            f"For a lasting key, set it to {name!r} after: {str(unique_key_statement(label, name))!r}"
        )
    return ELEMENT_ID


def _free_property(catalog: Catalog, label: str, notes: list[str]) -> str:
    """The first name under which a run would replace nothing that is not ours."""
    sampled = catalog.properties(node(label))
    for number in count(1):
        names = PropertyNames("community" if number == 1 else f"community{number}")
        family = [*names.written([]), *filter(names.view_of, sampled)]
        ours = records.latest(catalog.connection, label, names.community).properties
        if not (
            taken := names_in_use(catalog.connection, label, [name for name in family if name not in ours])
        ):
            break
        notes.append(
            f"The nodes have a {taken[0]!r} that graphcomm did not write, and this job leaves it alone."
        )
    return names.community


def _linking_views(catalog: Catalog, label: str, labels: list[str]) -> Iterator[dict[str, Any]]:
    for type in catalog.types:
        ends = _other_ends(catalog, label, type)
        if label in ends:
            total = catalog.count_relationships(type, label).total
            yield {"type": type} | _split(catalog, relationship(type), total)
        for via in ends:
            if via != label and via in labels:
                split = _split(catalog, node(via), catalog.count_nodes(via))
                yield {"type": type, "via": via} | (split or _split_by_neighbour(catalog, via, label))


def _other_ends(catalog: Catalog, label: str, type: str) -> list[str]:
    """The labels that `type` leads to from `label`. A node with several counts under the commonest."""
    counts = catalog.count_relationships(type, label)
    if not (counts.outgoing or counts.incoming):
        return []
    ends = catalog.connection.read(query("inspect/other_ends", label=label, type=type))
    seen: Counter[str] = Counter()
    for labels, rows in ends:
        seen.update(dict.fromkeys(labels, rows))
    chosen = {
        max(sorted(labels), key=lambda name: (name == label, seen[name])) for labels, _ in ends if labels
    }
    return sorted(chosen)


def _split(catalog: Catalog, owner: Cypher, total: int) -> dict[str, Any]:
    """Split by a text property that all have, with few values; of several, the one with the most."""
    best: tuple[int, dict[str, Any]] = (1, {})
    for name, values in _sample(catalog, owner).items():
        if {*map(type, values)} == {str} and len({*values}) <= MAX_DEFAULT_VIEWS:
            text = query("inspect/values", pattern=owner, property=name)
            found = [record[0] for record in catalog.connection.read(text, {"limit": MAX_DEFAULT_VIEWS + 1})]
            if None not in found and best[0] < len(found) <= min(MAX_DEFAULT_VIEWS, total // ROWS_PER_VALUE):
                best = (len(found), {"split_by": name})
    return best[1]


def _split_by_neighbour(catalog: Catalog, via: str, label: str) -> dict[str, Any]:
    """Split by a label with few nodes, to which each shared node has one relationship, as to its venue."""
    total = catalog.count_nodes(via)
    for type in catalog.types:
        counts = catalog.count_relationships(type, via)
        if counts.outgoing + counts.incoming != total:
            continue
        for other in _other_ends(catalog, via, type):
            size = catalog.count_nodes(other)
            if other in (via, label) or not 1 < size <= min(MAX_DEFAULT_VIEWS, total // ROWS_PER_VALUE):
                continue
            sample = _sample(catalog, node(other))
            for name in sorted(sample, key=lambda name: (name not in ("name", "title"), name)):
                with suppress(TypeError):  # A list is no name.
                    if len({*sample[name]}) == size:
                        return {"split_by": {"type": type, "label": other, "property": name}}
    return {}


def _name_apart(views: list[dict[str, Any]]) -> None:
    """Name the views whose default names could clash."""
    types = Counter(view["type"] for view in views)
    for view in views:
        name = view["type"] + (f"_{view['via']}" if types[view["type"]] > 1 and "via" in view else "")
        if "split_by" in view and len(views) > 1:
            view["name"] = f"{name}_"
        elif name != view["type"]:
            view["name"] = name


def _embeddings(catalog: Catalog, label: str) -> list[str]:
    return [
        name
        for name, values in _sample(catalog, node(label)).items()
        if all(isinstance(value, list) and {*map(type, value)} == {float} for value in values)
    ]


def _measure(catalog: Catalog, view: dict[str, Any], proposal: Proposal) -> bool:
    """Add the view's sizes to the proposal, or else the reason why it does not work."""
    selection = Selection(label=proposal.job["label"], key=proposal.job["key"], views=[view])  # type: ignore[list-item]
    name = view.get("name") or view.get("type") or view["features"]
    # A feature view links each node to ten others.
    rows = (
        stored_rows(catalog, selection.label, view["type"], view.get("via"))
        if "type" in view
        else 10 * proposal.nodes
    )
    if max(rows, proposal.nodes) > READ_ROWS:
        proposal.sizes.append({"view": name, "nodes": None, "edges": rows})
        return True
    try:
        graph = read_selection(catalog.connection, selection)
    except InputError as error:
        proposal.notes.append(f"Left out {name!r}: {error}")
        return False
    proposal.sizes += [
        {"view": name, "nodes": len(found.nodes), "edges": found.n_edges}
        for name, found in graph.views.items()
    ]
    return True
