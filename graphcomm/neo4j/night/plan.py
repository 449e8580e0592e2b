"""From a result and what is stored to what a night must write."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from graphcomm.data.properties import Column, PropertyNames
from graphcomm.neo4j.night.edits import Edit
from graphcomm.neo4j.night.stored import Found, Stored
from graphcomm.neo4j.night.updates import NOWHERE, within_tolerance


@dataclass(frozen=True)
class Plan:
    """A night's edits.

    Attributes:
        main: To the label's nodes: the result's own, which are `selected`, and those `outside` it.
        strays: To nodes that hold our values and have lost their key or the label.
        labelled, unlabelled: How many nodes have an id before, and how many of those are cleared.
    """

    main: Edit
    strays: Edit
    selected: np.ndarray
    outside: np.ndarray
    labelled: int
    unlabelled: int

    @classmethod
    def of(
        cls,
        exact: Mapping[str, Column],
        stored: Stored,
        strays: Found,
        *,
        label: str | list[str],
        key: str | dict[str, str],
        names: PropertyNames,
        tolerance: float,
    ) -> "Plan":
        """`exact` holds the result's properties."""
        wanted = within_tolerance(exact, stored.columns, names, tolerance)
        if stored.missing.any():
            wanted = {name: held.on(held.nodes[~stored.missing[held.nodes]]) for name, held in wanted.items()}
        main = Edit.of(label, key, stored, wanted)
        nodes = main.updates.nodes
        selected, outside = np.split(nodes, [np.searchsorted(nodes, stored.n_selected)])
        with_id, astray = (held.columns.get(names.community, NOWHERE).nodes for held in (stored, strays))
        unlabelled = int(np.count_nonzero(with_id >= stored.n_selected)) + len(astray)
        return cls(
            main, Edit.clearing(None, strays), selected, outside, len(with_id) + len(astray), unlabelled
        )

    @property
    def edits(self) -> list[Edit]:
        """Those that change anything."""
        return [edit for edit in (self.main, self.strays) if edit.updates.changed]

    @property
    def n_cleared(self) -> int:
        return len(self.outside) + len(self.strays.updates.nodes)

    def share_changed(self, moved: int) -> float:
        """The share of the labelled nodes that lose their id, or are among the `moved` that change it."""
        return (moved + self.unlabelled) / max(self.labelled, 1)
