"""Community ids that last from one run to the next.

Each community takes the earlier id that it overlaps most, one to one. The others get new ids from a
counter that only rises, so an id that was retired never comes back to mean something else.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from graphcomm.data.changes import Changes
from graphcomm.data.ids import NO_ID, is_gap, ranked, split_like
from graphcomm.data.result import Result, ViewLabels, ViewPart
from graphcomm.data.steps import sharing_ids
from graphcomm.data.tree import Tree
from graphcomm.errors import InputError, warn

AnyResult = TypeVar("AnyResult", bound=Result)

# Off the main level, a community that shares less than this with every earlier one is a new one.
_LEAST_JACCARD = 0.25
_ID_LIMIT = 2**63
_ROOM = 2**30  # More new ids than one run can need.


def held_ids(nodes: np.ndarray, ids: np.ndarray) -> ViewPart:
    """The nodes that have an id, in ascending order, with their ids."""
    kept = np.flatnonzero((nodes >= 0) & (ids != NO_ID))
    kept = kept[np.argsort(nodes[kept], kind="stable")]
    return ViewPart(nodes[kept], ids[kept].astype(np.int64))


def look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of `wanted` are among the ascending `keys`, and their values (``NO_ID`` for the others)."""
    if not len(keys):
        return np.zeros(wanted.shape, np.bool_), np.full(wanted.shape, NO_ID)
    if keys[0] >= 0 and keys[-1] < 4 * wanted.size:  # Node positions, for which a table beats a search.
        table = np.zeros(keys[-1] + 1, np.int64)
        table[keys] = np.arange(len(keys))
        at = table.take(wanted, mode="clip")
    else:
        at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    found = keys[at] == wanted
    return found, np.where(found, values[at], NO_ID)


def safe_counter(counter: int, ids: np.ndarray) -> int:
    """A counter, no lower than `counter`, from which new ids run clear of `ids`.

    That is one above the largest id, unless ids made elsewhere reach the top of the 64-bit range. Then
    it is the start of the widest gap between them, where it stays on later runs.
    """
    ahead = np.unique(ids[ids >= counter])
    if not len(ahead) or (counter > 0 and int(ahead[0]) - counter > _ROOM):
        return counter
    if int(ahead[-1]) < _ID_LIMIT - _ROOM**2:
        return int(ahead[-1]) + 1
    bounds = np.concatenate([[counter], ahead, [_ID_LIMIT - 1]])
    return int(bounds[np.argmax(np.diff(bounds))]) + 1


@dataclass(frozen=True, eq=False)
class EarlierIds:
    """The ids that an earlier run gave, lined up with the nodes of the present graph."""

    ids: np.ndarray
    """One per node, ``NO_ID`` where it had none."""
    views: Mapping[str, ViewPart] = field(default_factory=dict)
    next_id: int = 0
    next_view_ids: Mapping[str, int] = field(default_factory=dict)
    fingerprint: str | None = None
    departed: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    """The ids of nodes that have left the graph."""
    tree: Tree | None = None
    """All levels, where the earlier run kept them."""

    @classmethod
    def of(cls, previous: Any, nodes: Sequence[Hashable]) -> EarlierIds:
        """Line up an earlier result, or a mapping of node to id, with `nodes`."""
        if isinstance(previous, EarlierIds):
            return previous
        if isinstance(previous, Result):
            positions = _positions(previous.nodes, nodes)
            views = {
                name: held_ids(positions[part.nodes], part.labels)
                for name, part in previous.view_labels.parts.items()
            }
            return replace(
                cls._placed(positions, previous.labels, len(nodes)),
                views=views,
                next_id=previous.next_id,
                next_view_ids=previous.next_view_ids,
                fingerprint=previous.fingerprint,
                tree=previous.known_tree and previous.known_tree.moved(positions, len(nodes)),
            )
        if not hasattr(previous, "items"):
            raise InputError(
                "previous must be an earlier result or a mapping of node to id, not a "
                f"{type(previous).__name__}; graphcomm.load(path) opens a saved result"
            )
        pairs = list(previous.items())
        positions = _positions([node for node, _ in pairs], nodes)
        ids = np.fromiter((_checked_id(node, value) for node, value in pairs), np.int64, len(pairs))
        return cls._placed(positions, ids, len(nodes))

    @classmethod
    def _placed(cls, positions: np.ndarray, ids: np.ndarray, n_nodes: int) -> EarlierIds:
        placed = np.full(n_nodes, NO_ID, np.int64)
        present = positions >= 0
        if len(present) and not present.any():
            warn("No node of previous is in the graph, so no id lasts; mind that 1 is not '1'")
        placed[positions[present]] = ids[present]
        return cls(placed, departed=ids[~present & (ids != NO_ID)].astype(np.int64))

    def start(self) -> np.ndarray:
        """Labels 0, 1, ... to start a search from, and -1 for a node that had no id."""
        return _numbered(self.ids)[1].astype(np.int32)

    def view_starts(self, nodes: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """The same for the given nodes of each view that had ids, in one numbering."""
        names = [name for name in nodes if name in self.views and len(self.views[name].nodes)]
        ids = [look_up(*self.views[name], nodes[name])[1] for name in names]
        numbered = _numbered(np.concatenate([self.ids[:0], *ids]))[1].astype(np.int32)
        return dict(zip(names, split_like(numbered, ids), strict=True))


def carry_ids(result: AnyResult, earlier: EarlierIds) -> AnyResult:
    """Rename the communities of `result`, of each of its views and of any known tree to the earlier ids."""
    parts = result.view_labels.parts
    counters = dict(earlier.next_view_ids)
    used = np.concatenate([earlier.ids, earlier.departed])
    # Views that only repeat the consensus, as with method="leiden", go on sharing its ids.
    shared = _repeat_consensus(parts, result.labels) and _repeat_consensus(earlier.views, earlier.ids)
    counter = max([earlier.next_id, *counters.values()]) if shared else earlier.next_id
    overlaps = _Overlaps(earlier.ids, result.labels)
    retired = used if earlier.tree is None else np.concatenate([used, earlier.tree.ids])
    labels, next_id = overlaps.renamed(counter, retired, result.next_id)
    tree = result.known_tree
    if tree is not None:
        tree, next_id = _renamed_tree(tree, labels, earlier.tree, next_id)

    renamed = {}
    for names in sharing_ids(parts, result.steps):
        if shared:
            ids, counter = [labels[parts[name].nodes] for name in names], next_id
        else:
            ids, counter = _renamed_views(result, earlier, names)
        for name, own in zip(names, ids, strict=True):
            renamed[name], counters[name] = ViewPart(parts[name].nodes, own), counter

    had_id = earlier.ids != NO_ID
    moved = np.flatnonzero(had_id & (labels != earlier.ids))
    before, after = np.unique(used[used != NO_ID]), np.unique(labels[labels != NO_ID])
    changes = Changes(
        labelled=int(had_id.sum()),
        moved_nodes=moved,
        moved_from=earlier.ids[moved],
        trees=(earlier.tree, tree)
        if earlier.tree and tree
        else (_main_level(earlier.ids, used), _main_level(labels, labels)),
        new=tuple(np.setdiff1d(after, before, assume_unique=True).tolist()),
        split=tuple(overlaps.old_ids[_shared_favourites(overlaps.new, overlaps.old)].tolist()),
        merged=tuple(
            np.unique(
                labels[np.isin(overlaps.codes, _shared_favourites(overlaps.old, overlaps.new))]
            ).tolist()
        ),
        ended=tuple(np.setdiff1d(before, after, assume_unique=True).tolist()),
    )
    return replace(
        result,
        labels=labels,
        view_labels=ViewLabels(len(labels), {name: renamed[name] for name in parts}),
        next_id=next_id,
        next_view_ids=counters,
        changes=changes,
        known_tree=tree,
        known_profile=None,
        known_memberships=result.known_memberships
        and result.known_memberships.renamed(result.labels, labels),
    )


def _renamed_views(result: Result, earlier: EarlierIds, names: Sequence[str]) -> tuple[list[np.ndarray], int]:
    """The lasting ids of views that share one set of them, and their counter."""
    parts = [result.view_labels.parts[name] for name in names]
    held = [earlier.views.get(name, ViewPart(*np.empty((2, 0), np.int64))) for name in names]
    # The ids of steps that have dropped out are not given out again either.
    gone = earlier.next_view_ids.keys() - result.view_labels.parts.keys() if names == result.steps else ()
    counter = max(earlier.next_view_ids.get(name, 0) for name in (*names, *gone))
    before = np.concatenate([look_up(*ids, part.nodes)[1] for ids, part in zip(held, parts, strict=True)])
    labels = [part.labels for part in parts]
    ids, counter = _Overlaps(before, np.concatenate(labels)).renamed(
        counter, np.concatenate([ids.labels for ids in held]), result.next_view_ids.get(names[0], 0)
    )
    return split_like(ids, labels), counter


def _main_level(ids: np.ndarray, all_ids: np.ndarray) -> Tree:
    """A tree of one level. `all_ids` also holds those of the nodes that have left."""
    return replace(Tree.of_ids(all_ids[None], 0), levels=ids[None])


def _renamed_tree(tree: Tree, labels: np.ndarray, earlier: Tree | None, next_id: int) -> tuple[Tree, int]:
    """`tree` with `labels` as its main level. Its other communities take the earlier ids that they resemble
    most, one to one, whatever their level. Also returns the counter."""
    ids = np.full(len(tree.ids) + 1, NO_ID)
    ids[tree.rows(tree.levels[tree.main])] = labels
    if earlier is not None:
        new, old = (
            np.flatnonzero(~tree.is_main),
            np.flatnonzero(~earlier.is_main & ~np.isin(earlier.ids, labels)),
        )
        shared = (tree.membership[new] @ earlier.membership[old].T).tocoo()
        new, old = new[shared.row], old[shared.col]
        jaccard = shared.data / (tree.sizes[new] + earlier.sizes[old] - shared.data)
        pairs = np.lexsort((new, old, -jaccard))[: np.count_nonzero(jaccard >= _LEAST_JACCARD)]
        pairs = pairs[heirs(old[pairs], new[pairs])]
        ids[new[pairs]] = earlier.ids[old[pairs]]
    newcomers = np.flatnonzero(ids[:-1] == NO_ID)
    ids[newcomers] = next_id + np.arange(len(newcomers))
    return tree.renamed(ids[:-1]), next_id + len(newcomers)


class _Overlaps:
    """The pairs (`old`, `new`) of communities that share nodes, the largest overlap first.

    Ties go to the lower id and then the lower label, so the order of the nodes plays no part.
    """

    def __init__(self, ids: np.ndarray, labels: np.ndarray) -> None:
        self.labels = labels.astype(np.int64)
        self.old_ids, old_codes = _numbered(ids)
        new_labels, self.codes = _numbered(labels)
        self.n_new = len(new_labels)
        both = (old_codes >= 0) & (self.codes >= 0)
        pairs, sizes = np.unique(old_codes[both] * self.n_new + self.codes[both], return_counts=True)
        self.old, self.new = np.divmod(pairs[np.argsort(-sizes, kind="stable")], max(self.n_new, 1))

    def renamed(self, counter: int, used: np.ndarray, own_counter: int) -> tuple[np.ndarray, int]:
        """Each node's lasting id, and the counter afterwards. With no history, the labels stay."""
        if counter == 0 and (used == NO_ID).all():
            return self.labels, safe_counter(own_counter, self.labels)
        counter = safe_counter(counter, used)
        pairs = heirs(self.old, self.new)
        ids = np.full(self.n_new + 1, NO_ID, np.int64)  # The spare last entry serves the code -1.
        ids[self.new[pairs]] = self.old_ids[self.old[pairs]]
        newcomers = np.flatnonzero(ids[:-1] == NO_ID)
        ids[newcomers] = counter + np.arange(len(newcomers))
        return ids[self.codes], counter + len(newcomers)


def heirs(olds: np.ndarray, news: np.ndarray) -> np.ndarray:
    """Which pairs hand an id on: in order, each one whose two communities are both still free."""
    is_heir = (np.bincount(olds)[olds] == 1) & (np.bincount(news)[news] == 1)
    contested = np.flatnonzero(~is_heir)
    given: set[int] = set()
    named: set[int] = set()
    for pair, old, new in zip(
        contested.tolist(), olds[contested].tolist(), news[contested].tolist(), strict=True
    ):
        if old not in given and new not in named:
            is_heir[pair] = True
            given.add(old)
            named.add(new)
    return is_heir


def _shared_favourites(chooser: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Among pairs in order of preference, whatever is the first choice of two or more."""
    first = np.unique(chooser, return_index=True)[1]
    return np.flatnonzero(np.bincount(chosen[first]) > 1)


def _repeat_consensus(views: Mapping[str, ViewPart], labels: np.ndarray) -> bool:
    return all(np.array_equal(part.labels, labels[part.nodes]) for part in views.values())


def _numbered(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ids in ascending order, and each node's index among them (-1 for no id)."""
    held = ids != NO_ID
    codes = np.full(len(ids), -1, np.int64)
    distinct, codes[held] = ranked(ids[held])
    return distinct, codes


def _positions(wanted: Sequence[Hashable], nodes: Sequence[Hashable]) -> np.ndarray:
    """Where each wanted node is among `nodes`, or -1."""
    if wanted == nodes:
        return np.arange(len(nodes))
    index = {node: position for position, node in enumerate(nodes)}
    return np.fromiter((index.get(node, -1) for node in wanted), np.int64, len(wanted))


def _checked_id(node: Hashable, value: Any) -> int:
    if is_gap(value):
        return NO_ID
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)  # A table with gaps holds its integers as floats.
    if not isinstance(value, int | np.integer) or not -_ID_LIMIT <= value < _ID_LIMIT:
        raise InputError(f"previous gives node {node!r} the id {value!r}; ids must be 64-bit integers")
    return int(value)
