"""Look at a database, and propose a job that works on it. Nothing is written."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from graphcomm.data.properties import MAX_DEFAULT_VIEWS, PropertyNames
from graphcomm.detection.options import DetectOptions
from graphcomm.errors import GraphcommWarning, InputError
from graphcomm.methods import METHODS
from graphcomm.neo4j.catalog import Catalog, node, relationship
from graphcomm.neo4j.connection import Connection
from graphcomm.neo4j.entities import entity_labels, likely_types
from graphcomm.neo4j.keys import check_key, indexes, unique_key_statement
from graphcomm.neo4j.queries import Cypher, query
from graphcomm.neo4j.read import read_selection
from graphcomm.neo4j.read.links import stored_rows
from graphcomm.neo4j.selection import ELEMENT_ID, EVERY, Selection
from graphcomm.neo4j.write import records
from graphcomm.neo4j.write.reading import names_in_use

# Up to this many rows and nodes a view is read, which gives exact sizes and proves that it works.
READ_ROWS = 2_000_000
# A value splits a view usefully if it is this common on average.
ROWS_PER_VALUE = 10
_OUR_LABELS = "Graphcomm"


@dataclass
class Proposal:
    """A job, the sizes of its views, and what else was seen. A size's `nodes` is None if it was not read."""

    job: dict[str, Any]
    nodes: int
    sizes: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def labels(self) -> list[str]:
        return Selection(label=self.job["label"]).labels

    @property
    def memory_bytes(self) -> int:
        return METHODS[DetectOptions().method].peak_bytes(
            self.nodes, sum(size["edges"] for size in self.sizes)
        )


def propose_job(connection: Connection, given: Sequence[str] = (), key: str | None = None) -> Proposal:
    """A job for the `given` labels. By default it is for the entities of an entity graph, and otherwise for
    the label from which most relationships start."""
    catalog = Catalog(connection)
    labels = [name for name in catalog.labels if not name.startswith(_OUR_LABELS)]
    if not labels:
        raise InputError("the database has no labelled nodes; `graphcomm load` puts a file into it")
    entities = entity_labels(catalog, list(given) or labels) if len(given) < 2 else list(given)
    chosen = (
        list(dict.fromkeys(given)) or entities or [max(labels, key=lambda name: _outgoing(catalog, name))]
    )
    label = chosen[0]
    proposal = Proposal({"label": chosen if chosen[1:] else label}, sum(map(catalog.count_nodes, chosen)))
    proposal.job["key"] = _keys(catalog, chosen, key, proposal.notes)
    proposal.job["property"] = _free_property(catalog, chosen, proposal.notes)
    views = [{"type": EVERY}] if entities else [*_linking_views(catalog, label, labels)]
    _name_apart(views)
    proposal.job["views"] = [view for view in views if _measure(catalog, view, proposal)]
    for name in _embeddings(catalog, chosen):
        if proposal.job["views"] or not _measure(catalog, {"features": name}, proposal):
            proposal.notes.append(f"The list {name!r} could be a view too, under the key `features`.")
        else:
            proposal.job["views"].append({"features": name})
    others = ", ".join(map(repr, [name for name in labels if name not in chosen][:20]))
    if not proposal.job["views"]:
        reasons = [f"nothing links the {proposal.job['label']!r} nodes.", *proposal.notes]
        raise InputError(" ".join(reasons) + (f" --label takes one of {others}." if others else ""))
    if others:
        proposal.notes.append(f"Other labels, for --label: {others}.")
    return proposal


def _outgoing(catalog: Catalog, label: str) -> int:
    return catalog.count_relationships(EVERY, label).outgoing if catalog.types else 0


def _sample(catalog: Catalog, owner: Cypher) -> dict[str, list[Any]]:
    """By property, its values on a sample of the nodes or relationships."""
    return dict(map(tuple, catalog.connection.read(query("inspect/sample", pattern=owner))))


def _keys(catalog: Catalog, labels: list[str], given: str | None, notes: list[str]) -> str | dict[str, str]:
    """One key if it serves all labels, and otherwise each label's."""
    if given:
        for label in labels:
            check_key(catalog.connection, label, given)
        return given
    keys = {label: _usable_key(catalog, label, notes) for label in labels}
    if keyless := [label for label, key in keys.items() if key == ELEMENT_ID]:
        notes.append(
            f"No indexed property tells the {', '.join(keyless)} nodes apart, "
            "so their key is the element id, which Neo4j reuses."
        )
        if name := _likely_key(catalog, keyless[0]):
            statement = str(unique_key_statement(keyless[0], name))
            likewise = ", and likewise for the others" if keyless[1:] else ""
            notes.append(f"For a lasting key, set it to {name!r} after: {statement!r}{likewise}")
    return keys if len(set(keys.values())) > 1 else keys[labels[0]]


def _usable_key(catalog: Catalog, label: str, notes: list[str]) -> str:
    found = indexes(catalog.connection, label)
    for name in sorted(found, key=lambda name: (not found[name]["is_unique"], name != "id", name)):
        try:
            check_key(catalog.connection, label, name)
            return name
        except InputError as error:
            notes.append(f"{name!r} cannot be the key: {error}")
    return ELEMENT_ID


def _likely_key(catalog: Catalog, label: str) -> str | None:
    """A property without an index whose values all differ on a sample."""
    indexed, sample = indexes(catalog.connection, label), _sample(catalog, node(label))
    distinct = [
        name
        for name, values in sample.items()
        if name not in indexed and {*map(type, values)} <= {int, str} and len({*values}) == len(values)
    ]
    return min(
        distinct,
        key=lambda name: (-len(sample[name]), not name.lower().endswith("id"), len(name)),
        default=None,
    )


def _free_property(catalog: Catalog, labels: list[str], notes: list[str]) -> str:
    """The first name under which a run would replace nothing that is not ours."""
    sampled = catalog.properties(node(*labels))
    for number in count(1):
        names = PropertyNames("community" if number == 1 else f"community{number}")
        family = [*names.written([], levels=True), *filter(names.view_of, sampled)]
        taken = []
        for label in labels:
            ours = records.latest(catalog.connection, [label], names.community).properties
            taken += names_in_use(catalog.connection, [label], [name for name in family if name not in ours])
        if not taken:
            break
        notes.append(
            f"The nodes have a {taken[0]!r} that graphcomm did not write, and this job leaves it alone."
        )
    return names.community


def _linking_views(catalog: Catalog, label: str, labels: list[str]) -> Iterator[dict[str, Any]]:
    for type in likely_types(catalog, label):
        if type == EVERY:  # In a job that name stands for all types.
            continue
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
    for type in likely_types(catalog, via, total):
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


def _embeddings(catalog: Catalog, labels: list[str]) -> list[str]:
    return [
        name
        for name, values in _sample(catalog, node(*labels)).items()
        if all(isinstance(value, list) and {*map(type, value)} == {float} for value in values)
    ]


def _measure(catalog: Catalog, view: dict[str, Any], proposal: Proposal) -> bool:
    """Add the view's sizes to the proposal, or else the reason why it does not work."""
    selection = Selection(label=proposal.job["label"], key=proposal.job["key"], views=[view])  # type: ignore[list-item]
    name = view.get("name") or view.get("type") or view["features"]
    # A feature view links each node to ten others.
    rows = (
        stored_rows(catalog, selection.labels, view["type"], view.get("via"))
        if "type" in view
        else 10 * proposal.nodes
    )
    if max(rows, proposal.nodes) > READ_ROWS:
        proposal.sizes.append({"view": name, "nodes": None, "edges": rows})
        return True
    try:
        with warnings.catch_warnings(action="ignore", category=GraphcommWarning):
            graph = read_selection(catalog.connection, selection)
    except InputError as error:
        proposal.notes.append(f"Left out {name!r}: {error}")
        return False
    proposal.nodes = len(graph.nodes)  # A node with two of the labels was counted twice.
    proposal.notes += graph.notes
    proposal.sizes += [
        {"view": name, "nodes": len(found.nodes), "edges": found.n_edges}
        for name, found in graph.views.items()
    ]
    return True
