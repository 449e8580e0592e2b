"""What a run does to a set of nodes, in the form that is written, kept, and reversed by an undo."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from graphcomm.data.properties import Column
from graphcomm.neo4j.night.stored import Found, Stored
from graphcomm.neo4j.night.updates import NOWHERE, Updates, distinct_nodes
from graphcomm.neo4j.selection import ELEMENT_ID, Keyed


@dataclass(frozen=True)
class Edit:
    """The `updates` to the nodes of a `label` (a list, or None for any) that are known by a `key`.

    Attributes:
        keys, ids: The nodes' keys and internal ids. Every column is by position in these.
        updates: Its `wanted` is a copy of all that the nodes hold afterwards, changed or not.
        replaced: The earlier values, where they change.
    """

    label: str | list[str] | None
    key: str | dict[str, str]
    keys: Sequence[Hashable]
    ids: np.ndarray
    updates: Updates
    replaced: Mapping[str, Column]

    @classmethod
    def of(
        cls,
        label: str | list[str] | None,
        key: str | dict[str, str],
        held: Found | Stored,
        wanted: Mapping[str, Column],
    ) -> "Edit":
        updates = Updates.between(held.columns, wanted)
        replaced = {
            name: held.columns.get(name, NOWHERE).on(nodes) for name, nodes in updates.changed.items()
        }
        return cls(label, key, held.keys, held.ids, updates, replaced)

    @classmethod
    def clearing(cls, label: str | list[str] | None, found: Found) -> "Edit":
        """Remove just the values `found`, by element id: the nodes may hold others for someone else."""
        edit = cls.of(label, ELEMENT_ID, found, {})
        return replace(edit, updates=replace(edit.updates, dense_share=math.inf))

    @property
    def copy(self) -> Found:
        """What the nodes hold once it is written."""
        return Found(list(self.keys), self.ids, self.updates.wanted)

    def by_label(self, nodes: np.ndarray) -> list["Part"]:
        """These of its nodes, in parts that one label and one key find."""
        if not isinstance(self.label, list):
            return [Part(self.label, cast(str, self.key), self.keys, nodes)]
        pairs = cast(Sequence[tuple[str, Hashable]], self.keys)
        keys, own = (
            [pair and pair[1] for pair in pairs],
            np.array([pair and pair[0] for pair in pairs], object)[nodes],
        )
        key_by_label = Keyed(label=self.label, key=self.key).key_by_label
        return [Part(label, key, keys, nodes[own == label]) for label, key in key_by_label.items()]


class Part(NamedTuple):
    """The `nodes` of an edit that have one label, as positions in `keys`, which are without that label."""

    label: str | None
    key: str
    keys: Sequence[Hashable]
    nodes: np.ndarray


class Reversal(NamedTuple):
    """The `edit` that takes another back, its `missing` nodes, and by name those `edited` since."""

    edit: Edit
    missing: np.ndarray
    edited: dict[str, np.ndarray]


def reverse(edit: Edit, found: Found, overwrite: bool = False, none_missing: bool = False) -> Reversal:
    """Put back what `edit` replaced, on the nodes as they are `found` now.

    A value that is back already needs no write, so a half-written edit and a half-done reversal are like any
    other. A value that someone has set since stays, unless `overwrite`. With `none_missing`, a node
    that is not found counts as one that holds nothing.
    """
    now = Stored.lined_up(edit.keys, found, none_missing)
    changed, edited = {}, {}
    has_lasting_key = np.zeros(len(edit.keys), np.bool_)
    for part in edit.by_label(edit.updates.nodes):
        has_lasting_key[part.nodes] = part.key != ELEMENT_ID
    for name, nodes in edit.updates.changed.items():
        held, nodes = now.columns.get(name, NOWHERE), nodes[~now.missing[nodes]]
        nodes = nodes[~held.agrees(edit.replaced[name], nodes)]
        as_written, has_value = held.agrees(edit.updates.wanted[name], nodes), held.at(nodes)[0]
        # An empty place loses nothing, as on a node that was loaded again. But under an element id that may
        # be a stranger, which has inherited the id.
        restored = as_written | np.where(has_value, overwrite, has_lasting_key[nodes])
        changed[name], edited[name] = nodes[restored], nodes[~restored & has_value]
    updates = Updates(edit.replaced, _where_any(changed), dense_share=math.inf)
    return Reversal(
        replace(edit, keys=now.keys, updates=updates, replaced={}),
        edit.updates.nodes[now.missing[edit.updates.nodes]],
        _where_any(edited),
    )


def still_as_written(found: Found, copy: Found) -> Found:
    """Of what was `found` under the internal ids of a `copy`, the values that are the same on the same key.

    Neo4j gives a deleted node's id to a later one, so the id alone proves nothing.
    """
    rows = {node: row for row, node in enumerate(zip(copy.ids.tolist(), copy.keys, strict=True))}
    pairs = zip(found.ids.tolist(), found.keys, strict=True)
    there = np.array([rows.get(pair, -1) for pair in pairs], np.int64)
    columns = {}
    for name, held in found.columns.items():
        was_written, values = copy.columns.get(name, NOWHERE).at(there[held.nodes])
        written = Column(held.nodes[was_written], values[was_written])
        columns[name] = held.on(held.nodes[held.agrees(written, held.nodes)])
    return found._replace(columns=columns)


def rewritten(edits: Sequence[Edit]) -> dict[str, int]:
    """By property, the number of nodes on which it changes."""
    counts: dict[str, int] = {}
    for edit in edits:
        for name, nodes in edit.updates.changed.items():
            counts[name] = counts.get(name, 0) + len(nodes)
    return counts


def n_edited(reversals: Sequence[Reversal]) -> int:
    return sum(len(distinct_nodes(reversal.edited.values())) for reversal in reversals)


def _where_any(nodes_by_name: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: nodes for name, nodes in nodes_by_name.items() if len(nodes)}
