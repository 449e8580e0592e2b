"""Which properties a result writes to its nodes, in Neo4j and NetworkX alike."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from graphcomm.data.ids import NO_ID
from graphcomm.data.lasting import look_up
from graphcomm.data.result import Result
from graphcomm.data.tree import Tree
from graphcomm.errors import InputError, RefusedError, unknown, warn

MAX_DEFAULT_VIEWS = 64


class Column(NamedTuple):
    """One property: the ascending positions of the nodes that have it, and its value on each."""

    nodes: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, values: list[Any]) -> "Column":
        """From a value per node, None where it has none. Each value keeps its type."""
        kinds, nodes = set(map(type, values)), np.arange(len(values))
        if type(None) in kinds:
            nodes = np.flatnonzero([value is not None for value in values])
            values = [value for value in values if value is not None]
            kinds.remove(type(None))
        dtype = np.int64 if kinds <= {int} else np.float64 if kinds == {float} else object
        return cls(nodes, np.fromiter(values, dtype, len(values)))

    @classmethod
    def of_lists(cls, nodes: np.ndarray, items: np.ndarray) -> "Column":
        """From pairs of a node and an item of its list. Each list keeps the order of its pairs."""
        order = np.argsort(nodes, kind="stable")
        holders, starts = np.unique(nodes[order], return_index=True)
        flat, bounds = items[order].tolist(), pairwise([*starts.tolist(), len(nodes)])
        return cls(holders, np.fromiter((flat[start:stop] for start, stop in bounds), object, len(holders)))

    def at(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of `nodes` have the property, and its values there."""
        return look_up(self.nodes, self.values, nodes)

    def on(self, nodes: np.ndarray) -> "Column":
        """The column of these ascending `nodes` alone."""
        found, values = self.at(nodes)
        return Column(nodes[found], values[found])

    def of_kind(self, kind: type) -> "Column":
        """The column without the values that are not of this `kind`, int or float."""
        if self.values.dtype == kind:
            return self
        fits = np.array([type(value) is kind for value in self.values.tolist()], np.bool_)
        return Column(self.nodes[fits], self.values[fits].astype(kind))

    def agrees(self, other: "Column", nodes: np.ndarray) -> np.ndarray:
        """On which of `nodes` both columns have the same value of the same type, or both have none."""
        (here, ours), (there, theirs) = self.at(nodes), other.at(nodes)
        kinds, same = {ours.dtype.kind, theirs.dtype.kind}, ~here & ~there
        both = here & there
        ours, theirs = ours[both], theirs[both]
        if "O" in kinds:  # As text, 1 differs from 1.0 and from true, also within a list.
            same[both] = [repr(a) == repr(b) for a, b in zip(ours.tolist(), theirs.tolist(), strict=True)]
        elif len(kinds) == 1:
            same[both] = (ours == theirs) | (ours != ours) & (theirs != theirs)
        return same


@dataclass(frozen=True)
class PropertyNames:
    """The family of names that starts with `community`, the name of the consensus id."""

    community: str

    def __post_init__(self) -> None:
        if not isinstance(self.community, str) or not self.community.strip():
            raise InputError(f"property must be a name such as 'community', not {self.community!r}")

    @property
    def modularity(self) -> str:
        return f"{self.community}_modularity"

    @property
    def confidence(self) -> str:
        return f"{self.community}_confidence"

    @property
    def also(self) -> str:
        return f"{self.community}_also"

    @property
    def path(self) -> str:
        return f"{self.community}_path"

    def of_view(self, view: str) -> str:
        return f"{self.community}_in_{view}"

    def view_of(self, name: str) -> str | None:
        """The view whose ids the property `name` holds, if it is such a property."""
        prefix = self.of_view("")
        return name.removeprefix(prefix) if name.startswith(prefix) else None

    def chosen_views(
        self, views: Collection[str], write_views: Iterable[str] | None, owned: Collection[str] = ()
    ) -> list[str]:
        """The views whose ids are written.

        By default that is all of them. Past 64 views it is only those whose property is already
        `owned`, so that the night on which a 65th view appears takes nothing away.
        """
        if write_views is None:
            if len(views) <= MAX_DEFAULT_VIEWS:
                return list(views)
            return [view for view in views if self.of_view(view) in owned]
        chosen = [write_views] if isinstance(write_views, str) else list(dict.fromkeys(map(str, write_views)))
        for view in chosen:
            if view not in views:
                raise InputError(f"write_views: {unknown('view', view, views)}")
        return chosen

    def written(
        self, views: Iterable[str], scores: bool = True, levels: bool = False, overlap: bool = False
    ) -> list[str]:
        """Every name that a run writes, given its chosen views."""
        optional = [self.modularity, self.confidence] * scores + [self.path] * levels + [self.also] * overlap
        return [self.community, *optional, *map(self.of_view, views)]


def node_properties(
    result: Result,
    property: str = "community",
    write_views: Iterable[str] | None = None,
    owned: Collection[str] = (),
    *,
    write_scores: bool = True,
    write_overlap: bool = False,
    tree: Tree | None = None,
) -> dict[str, Column]:
    """The properties of `result`, by name. A node in no community (under ``min_size``) gets none.

    With its `tree`, the nodes also get their paths.
    """
    names = PropertyNames(property)
    parts = result.view_labels.parts
    views = names.chosen_views(parts, write_views, owned)
    for note in unwritten_views(len(views), len(parts), write_views):
        warn(note)
    members = np.flatnonzero(result.labels != NO_ID)
    columns = {names.community: Column(members, result.labels[members])}
    if write_scores:
        columns[names.modularity] = Column(members, result.community_modularity[members])
        columns[names.confidence] = Column(members, result.confidence[members])
    if write_overlap:
        columns[names.also] = Column.of_lists(*result.cover.further[:2])
    if tree is not None:
        columns[names.path] = Column.of([path or None for path in tree.paths()])
    for view in views:
        nodes, labels = parts[view].nodes, parts[view].labels
        columns[names.of_view(view)] = Column(nodes[labels != NO_ID], labels[labels != NO_ID])
    return columns


def unwritten_views(n_written: int, n_views: int, write_views: Iterable[str] | None) -> list[str]:
    """The note that some views' ids are not written, unless the user chose so."""
    if write_views is not None or n_written == n_views:
        return []
    return [
        f"writing the ids of {n_written:,} of the {n_views:,} views; "
        f"past {MAX_DEFAULT_VIEWS} views, name those to write in write_views"
    ]


def run_totals(result: Result) -> dict[str, Any]:
    """What describes the run as a whole, as plain values, for a run record or ``G.graph``."""
    return {
        "nodes": len(result.nodes),
        "communities": len(np.unique(result.labels[result.labels != NO_ID])),
        "modularity": float(result.modularity),
        "view_weights": {view: float(weight) for view, weight in result.view_weights.items()},
        "view_modularity": {view: float(score) for view, score in result.view_modularity.items()},
        "settings": result.settings,
    }


def protect_inputs(written: Iterable[str], inputs: Collection[str]) -> None:
    """Refuse to write over the key or a property that the graph is read from, whatever `overwrite` says."""
    for name in written:
        if name in inputs:
            raise InputError(
                f"the property {name!r} is the key or an input of this run, and is never written; "
                "choose another name for property"
            )


def protect_foreign(foreign: Collection[str], overwrite: bool) -> None:
    """Refuse to write over properties that the nodes have and no earlier run recorded as ours."""
    if foreign and not overwrite:
        raise RefusedError(
            f"the nodes already have {', '.join(map(repr, sorted(foreign)))}, which graphcomm did not write; "
            "choose another name for property, or pass overwrite=True (--overwrite) to replace the values"
        )
