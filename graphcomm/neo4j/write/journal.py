"""The ``(:GraphcommUndo)`` nodes, which hold what it takes to undo a run.

A run's journal is committed before its record, and counts only once a record lists it as undoable. So one
that a crash left unfinished is never read, and the next run deletes it.
"""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from graphcomm.data.properties import Column
from graphcomm.data.tree import Tree
from graphcomm.errors import RefusedError
from graphcomm.neo4j.night.communities import CommunityEdits
from graphcomm.neo4j.night.edits import Edit
from graphcomm.neo4j.night.handover import Handover
from graphcomm.neo4j.night.updates import Updates
from graphcomm.neo4j.queries import query
from graphcomm.neo4j.write.lease import Lease
from graphcomm.neo4j.write.packing import pack, unpack

FORMAT_VERSION = 1
# A part is one node and one transaction, which fits on a server that gives a transaction 2 MiB.
PART_BYTES = 2**18


class Entry(NamedTuple):
    """The state that a run found, its edits to the properties and to community nodes, and its tree.

    The tree's nodes are the first of the first edit.
    """

    earlier: Handover
    edits: Sequence[Edit]
    communities: CommunityEdits | None = None
    tree: Tree | None = None


class Journal:
    """The entries of the job that `lease` is for, by the number of the run."""

    def __init__(self, lease: Lease, job: dict[str, Any]) -> None:
        self.lease, self._job = lease, job

    def save(self, number: int, entry: Entry) -> None:
        plain = {
            "earlier": entry.earlier.model_dump(),
            "edits": [_plain(edit) for edit in entry.edits],
            "communities": [_plain(edit) for edit in entry.communities or ()],
            "tree": entry.tree and {field.name: getattr(entry.tree, field.name) for field in fields(Tree)},
        }
        data = pack(plain)
        parts = [data[start : start + PART_BYTES] for start in range(0, len(data), PART_BYTES)]
        for place, part in enumerate(parts):
            held = {"format_version": FORMAT_VERSION, "parts": len(parts), "data": part}
            parameters = {"number": number, "part": place, "fields": held}
            self.lease.write(query("run/journal_save"), self._job | parameters)

    def load(self, number: int) -> Entry:
        subject = f"the (:GraphcommUndo) nodes of run {number}"
        try:
            first = self._part(number, 0)
            if first["format_version"] > FORMAT_VERSION:
                raise RefusedError(f"{subject} were written by a newer graphcomm; upgrade it")
            parts = [first, *(self._part(number, place) for place in range(1, first["parts"]))]
            plain = unpack(b"".join(part["data"] for part in parts))
            edits, communities = (
                [_edit(**edit) for edit in plain[part]] for part in ("edits", "communities")
            )
            return Entry(
                Handover(**plain["earlier"]),
                edits,
                CommunityEdits(*communities) if communities else None,
                plain["tree"] and Tree(**plain["tree"]),
            )
        except (LookupError, TypeError, ValueError, OSError, BadZipFile):
            raise RefusedError(f"{subject} are missing or damaged, so that run cannot be undone") from None

    def keep_only(self, numbers: list[int]) -> None:
        while self.lease.write(query("run/journal_drop"), self._job | {"kept": numbers})[0]["more"]:
            pass

    def _part(self, number: int, place: int) -> dict[str, Any]:
        parameters = {"number": number, "part": place}
        return self.lease.connection.read(query("run/journal_part"), self._job | parameters)[0]["fields"]


def _plain(edit: Edit) -> dict[str, Any]:
    return {
        "label": edit.label,
        "key": edit.key,
        "keys": list(edit.keys),
        "ids": _steps(edit.ids),
        "wanted": {name: [_steps(nodes), values] for name, (nodes, values) in edit.updates.wanted.items()},
        "changed": {name: _steps(nodes) for name, nodes in edit.updates.changed.items()},
        "replaced": {name: [_steps(nodes), values] for name, (nodes, values) in edit.replaced.items()},
    }


def _edit(label: Any, key: Any, keys: list[Any], ids: np.ndarray, **by_name: dict[str, Any]) -> Edit:
    wanted, replaced = (
        {name: Column(steps.cumsum(), values) for name, (steps, values) in by_name[part].items()}
        for part in ("wanted", "replaced")
    )
    changed = {name: steps.cumsum() for name, steps in by_name["changed"].items()}
    return Edit(label, key, keys, ids.cumsum(), Updates(wanted, changed), replaced)


def _steps(positions: np.ndarray) -> np.ndarray:
    """Differences, which are mostly 1 and compress to nearly nothing."""
    steps = np.diff(positions, prepend=0)
    return steps.astype(np.min_scalar_type(-1 - int(abs(steps).max(initial=0))))
