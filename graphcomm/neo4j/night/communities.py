"""What a night does to the community nodes, and to the relationships that lead into them.

A node's relationships count as one more property, ``IN_COMMUNITY``, whose value is the id that it leads to,
or a list of several. So they are compared, kept and reversed as any property is.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from graphcomm.data.ids import NO_ID
from graphcomm.data.properties import Column
from graphcomm.neo4j.night.edits import Edit, Reversal, reverse
from graphcomm.neo4j.night.stored import Found, Stored
from graphcomm.neo4j.night.updates import NOWHERE
from graphcomm.neo4j.selection import COMMUNITY, ELEMENT_ID, LINK

if TYPE_CHECKING:
    import pandas as pd


class Held(NamedTuple):
    """A job's community nodes by id, with their properties and their `parents`; and the links of its
    `members` and, by element id, of `strays` that are members no longer."""

    nodes: Found
    parents: Found
    members: Found
    strays: Found


class CommunityEdits(NamedTuple):
    """An edit for each part of `Held`."""

    nodes: Edit
    parents: Edit
    members: Edit
    strays: Edit

    @classmethod
    def of(
        cls, held: Held, members: Edit, table: "pd.DataFrame | None", finest: Column, tolerance: float
    ) -> "CommunityEdits":
        """To a node per row of `table`, with the nodes of `members` each linked to its `finest` community."""
        ids = [] if table is None else table.index.tolist()
        nodes, parents = (Stored.lined_up(ids, found, just_read=True) for found in held[:2])
        wanted = (
            {} if table is None else {str(name): _column(cells.tolist()) for name, cells in table.items()}
        )
        above = wanted.get("parent", NOWHERE)
        return cls(
            Edit.of(COMMUNITY, "id", nodes, _within_tolerance(wanted, nodes.columns, tolerance)),
            Edit.of(COMMUNITY, "id", parents, {LINK: above.on(above.nodes[above.values != NO_ID])}),
            Edit.of(members.label, members.key, held.members, {LINK: finest}),
            Edit.of(None, ELEMENT_ID, held.strays, {}),
        )

    def reversed(self, held: Held, overwrite: bool) -> list[Reversal]:
        """A community node that is gone is made again, and a member that is gone is not."""
        return [
            reverse(edit, found, overwrite, none_missing=edit is not self.members)
            for edit, found in zip(self, held, strict=True)
        ]

    @property
    def rewritten(self) -> dict[str, int]:
        """How many community nodes change, and how many nodes are linked anew."""
        nodes, *links = (len(edit.updates.nodes) for edit in self)
        counts = {"community nodes": nodes, LINK: sum(links)}
        return {what: count for what, count in counts.items() if count}


def links_of(keys: Sequence[Hashable], ids: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> Found:
    """These nodes, with the `targets` of the links that start at their internal `ids`."""
    lists = Column.of_lists(sources, targets)
    values = Column.of([each[0] if len(each) == 1 else each for each in lists.values.tolist()]).values
    is_linked, values = Column(lists.nodes, values).at(ids)
    return Found(list(keys), ids, {LINK: Column(np.flatnonzero(is_linked), values[is_linked])})


def _column(cells: list[Any]) -> Column:
    """A list in Neo4j has one type, so leaders that are not all numbers become text."""
    lists = [cell for cell in cells if isinstance(cell, list)]
    if not {type(item) for items in lists for item in items} <= {int}:
        cells = [[_text(item) for item in items] for items in lists]
    return Column.of([None if cell != cell else cell for cell in cells])


def _text(item: Any) -> str:
    return ":".join(map(str, item)) if isinstance(item, tuple) else str(item)


def _within_tolerance(
    exact: Mapping[str, Column], stored: Mapping[str, Column], tolerance: float
) -> dict[str, Column]:
    """`exact`, but with the stored scores that are close enough, of communities that have not changed."""
    wanted = dict(exact)
    for name, (nodes, values) in exact.items():
        if values.dtype == float:
            found, kept = stored.get(name, NOWHERE).of_kind(float).at(nodes)
            is_same = exact["digest"].agrees(stored.get("digest", NOWHERE), nodes)
            is_close = found & is_same & (abs(kept - values) <= tolerance * abs(values))
            wanted[name] = Column(nodes, np.where(is_close, kept, values))
    return wanted
