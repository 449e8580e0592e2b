"""What differs between one run and the next."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.ids import NO_ID
from graphcomm.data.tree import Tree

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Changes:
    """How a result differs from the earlier one. All but `communities` is about the main level."""

    labelled: int
    """How many of the graph's nodes had an id before."""
    moved_nodes: np.ndarray
    """The positions, in ``result.nodes``, of those whose id changed."""
    new: tuple[int, ...]
    """Ids given out by this run."""
    split: tuple[int, ...]
    """Earlier ids that are the main source of two or more communities."""
    merged: tuple[int, ...]
    """Ids that are the main destination of two or more earlier communities."""
    ended: tuple[int, ...]
    """Earlier ids that no community has any more."""
    moved_from: np.ndarray
    """The earlier id of each of `moved_nodes`."""
    trees: tuple[Tree, Tree] | None
    """The earlier tree, lined up with the present nodes, and the present one. Of an earlier run that left
    only its labels, both hold just the main level."""

    @cached_property
    def communities(self) -> "pd.DataFrame":
        """A row per community that is new, changed or ended, on any level, indexed by id.

        `gained` and `lost` count members. `came_from` and `went_to` list the communities of the same level
        that they were in, or are in now. A community whose edges alone changed has gained and lost none.
        """
        import pandas as pd

        before, now = self.trees or (Tree.of_ids(np.empty((1, 0), np.int64), 0),) * 2
        ids = np.union1d(before.ids, now.ids)
        (old, old_sizes, old_digests), (new, new_sizes, new_digests) = (_by_id(x, ids) for x in (before, now))
        kept = old.multiply(new)
        gained, lost = (sizes - kept.sum(axis=1).astype(np.int64) for sizes in (new_sizes, old_sizes))
        is_rewired = (old_digests != new_digests) & (old_digests != 0) & (new_digests != 0)
        listed = np.flatnonzero((gained > 0) | (lost > 0) | is_rewired)
        columns = {
            "event": np.select([old_sizes == 0, new_sizes == 0], ["new", "ended"], "changed")[listed],
            "gained": gained[listed],
            "lost": lost[listed],
            "came_from": _elsewhere((new - kept)[listed], ids[listed], now, before),
            "went_to": _elsewhere((old - kept)[listed], ids[listed], before, now),
        }
        return pd.DataFrame(columns, pd.Index(ids[listed], name="id"))

    @property
    def moved(self) -> int:
        """How many nodes changed their id."""
        return len(self.moved_nodes)

    @property
    def moved_share(self) -> float:
        """The same, as a share of the nodes that had one."""
        return self.moved / self.labelled if self.labelled else 0.0

    def counts(self) -> dict[str, int]:
        """The number of moved nodes, and of new, split, merged and ended communities."""
        communities = {kind: len(getattr(self, kind)) for kind in ("new", "split", "merged", "ended")}
        return {"moved": self.moved, **communities}

    def __repr__(self) -> str:
        return f"Changes({', '.join(f'{kind}={count}' for kind, count in self.counts().items())})"


def _by_id(tree: Tree, ids: np.ndarray) -> tuple[csr_array, np.ndarray, np.ndarray]:
    """A tree's members, sizes and digests with a row for each of `ids`, empty where it lacks that id."""
    rows, members = np.searchsorted(ids, tree.ids), tree.membership.tocoo()
    sizes, digests = np.zeros(len(ids), np.int64), np.zeros(len(ids), np.uint64)
    sizes[rows], digests[rows] = tree.sizes, tree.digests
    return (
        csr_array((members.data, (rows[members.row], members.col)), (len(ids), members.shape[1])),
        sizes,
        digests,
    )


def _elsewhere(members: csr_array, ids: np.ndarray, own: Tree, other: Tree) -> list[list[int]]:
    """For the community of each row, the ids that these of its members have on the same level of `other`."""
    found: list[list[int]] = [[] for _ in ids]
    row, node = members.nonzero()
    # Levels are counted from the main one, and a community is on the nearest that holds it.
    distance = abs(np.arange(len(own.levels)) - own.main)[:, None]
    level = np.where(own.levels[:, node] == ids[row], distance, len(own.levels)).argmin(axis=0)
    theirs = other.levels[np.clip(level - own.main + other.main, 0, len(other.levels) - 1), node]
    for index, community in np.unique(np.column_stack([row, theirs])[theirs != NO_ID], axis=0).tolist():
        found[index].append(community)
    return found
