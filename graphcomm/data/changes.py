"""What differs between one run and the next."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Changes:
    """How the consensus differs from the earlier one."""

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
