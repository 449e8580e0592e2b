"""Views drawn around planted groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.build import both_ways, edge_view
from graphcomm.data.graph import MultiViewGraph

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Planted:
    """A generated network. Its nodes are 0, 1, ... and its views "v0", "v1", ...

    Attributes:
        labels: The group of each node.
        view_labels: The group of each node in each view, which `change` may have altered.
        ends: Each view's sources and targets.
        second_labels: Where groups overlap, each node's second group, or its first again.
    """

    labels: np.ndarray
    view_labels: dict[str, np.ndarray]
    ends: dict[str, tuple[np.ndarray, np.ndarray]]
    second_labels: np.ndarray | None = None

    @cached_property
    def cover(self) -> list[set[int]]:
        """The members of each group."""
        both = np.array([self.labels, self.labels if self.second_labels is None else self.second_labels])
        return [set(np.flatnonzero((both == group).any(axis=0)).tolist()) for group in np.unique(both)]

    @cached_property
    def graph(self) -> MultiViewGraph:
        nodes: list = list(range(len(self.labels)))
        return MultiViewGraph(
            nodes, {name: edge_view(name, nodes, *ends) for name, ends in self.ends.items()}
        )

    @cached_property
    def matrices(self) -> dict[str, csr_array]:
        shape = (len(self.labels),) * 2
        return {
            name: both_ways(csr_array((np.ones(len(ends[0])), ends), shape=shape))
            for name, ends in self.ends.items()
        }

    @cached_property
    def edges(self) -> "pd.DataFrame":
        import pandas as pd

        source, target = map(np.concatenate, zip(*self.ends.values(), strict=True))
        codes = np.repeat(np.arange(len(self.ends)), [len(ends[0]) for ends in self.ends.values()])
        view = pd.Categorical.from_codes(codes, list(self.ends))
        return pd.DataFrame({"source": source, "target": target, "view": view})


def planted_views(
    n_nodes: int,
    mixing: Sequence[float] = (0.2, 0.3, 0.4, 0.5),
    *,
    degree: float | Sequence[float] = 7,
    coverage: float = 1.0,
    change: float = 0.0,
    sizes: tuple[int, int] = (20, 200),
    seed: int = 0,
) -> Planted:
    """Draw one view per `mixing` value around groups of log-uniform size.

    A node's activity is 1 + Pareto(2.5), capped at 30. An edge starts at a node drawn by activity. It
    ends, again by activity, anywhere with probability `mixing`, and else in its own group.

    Args:
        n_nodes: The number of nodes.
        mixing: Per view, from 0 (separate groups) to 1 (pure noise).
        degree: The mean degree of the nodes that are present, for all views or for each.
        coverage: The probability that a node is present in a view.
        change: The probability that, in a view, a node takes a random node's group.
        sizes: The least and the largest size of a group.
        seed: Decides the draw.
    """
    rng = np.random.default_rng(seed)
    labels, activity = _draw_nodes(rng, n_nodes, sizes)
    view_labels, ends = {}, {}
    for index, (mix, mean_degree) in enumerate(np.broadcast(mixing, degree)):
        view_labels[f"v{index}"] = groups = _moved(rng, labels, change)
        ends[f"v{index}"] = _draw_view(rng, groups, activity, mix, mean_degree, coverage)
    return Planted(labels, view_labels, ends)


def planted_overlap(
    n_nodes: int,
    share: float = 0.1,
    mixing: Sequence[float] = (0.2, 0.2, 0.2),
    *,
    degree: float = 5,
    sizes: tuple[int, int] = (20, 200),
    seed: int = 0,
) -> Planted:
    """Like `planted_views`, but a `share` of the nodes is also in a random node's group.

    `degree` is per membership and view. The result's `cover` has the groups.
    """
    rng = np.random.default_rng(seed)
    labels, activity = _draw_nodes(rng, n_nodes, sizes)
    second = _moved(rng, labels, share)
    member = np.append(np.arange(n_nodes), np.flatnonzero(second != labels))
    groups, ends = np.append(labels, second[second != labels]), {}
    for index, mix in enumerate(mixing):
        source, target = member[np.array(_draw_view(rng, groups, activity[member], mix, degree, 1.0))]
        ends[f"v{index}"] = source[source != target], target[source != target]
    return Planted(labels, dict.fromkeys(ends, labels), ends, second)


def planted_steps(
    n_nodes: int,
    moves: Sequence[float] = (0.03,) * 9,
    mixing: float = 0.3,
    *,
    degree: float = 6,
    coverage: float = 1.0,
    sizes: tuple[int, int] = (20, 200),
    seed: int = 0,
) -> Planted:
    """Like `planted_views`, but the views are steps in time, and `labels` are the groups of the first.

    `moves` has, for each further step, the probability that a node moves to a random node's group.
    """
    rng = np.random.default_rng(seed)
    labels, activity = _draw_nodes(rng, n_nodes, sizes)
    groups, view_labels, ends = labels, {}, {}
    for index, share in enumerate([0.0, *moves]):
        view_labels[f"v{index}"] = groups = _moved(rng, groups, share)
        ends[f"v{index}"] = _draw_view(rng, groups, activity, mixing, degree, coverage)
    return Planted(labels, view_labels, ends)


def _draw_nodes(rng: np.random.Generator, n_nodes: int, sizes: tuple[int, int]) -> tuple[np.ndarray, ...]:
    """Each node's group and activity."""
    drawn = np.exp(rng.uniform(np.log(sizes[0]), np.log(sizes[1]), n_nodes // sizes[0] + 1)).round()
    labels = rng.permutation(np.searchsorted(np.cumsum(drawn), np.arange(n_nodes), "right")).astype(np.int32)
    return labels, np.minimum(1 + rng.pareto(2.5, n_nodes), 30)


def _moved(rng: np.random.Generator, labels: np.ndarray, share: float) -> np.ndarray:
    n_nodes = len(labels)
    return np.where(rng.random(n_nodes) < share, labels[rng.integers(n_nodes, size=n_nodes)], labels)


def _draw_view(
    rng: np.random.Generator,
    groups: np.ndarray,
    activity: np.ndarray,
    mixing: float,
    degree: float,
    coverage: float,
) -> tuple[np.ndarray, np.ndarray]:
    present = np.flatnonzero(rng.random(len(groups)) < coverage).astype(np.int32)
    present = present[np.argsort(groups[present], kind="stable")]
    source, target = _draw_edges(rng, groups[present], activity[present], mixing, degree)
    return present[source], present[target]


def _draw_edges(
    rng: np.random.Generator, groups: np.ndarray, activity: np.ndarray, mixing: float, degree: float
) -> tuple[np.ndarray, np.ndarray]:
    """Edges among nodes that are sorted by group, so that each group is an interval of total activity."""
    line = np.append(0, np.cumsum(activity))
    n_edges = round(len(groups) * degree / 2)
    source = np.repeat(
        np.arange(len(groups)), rng.multinomial(n_edges, activity / line[-1]) if n_edges else 0
    )
    anywhere = rng.random(n_edges) < mixing
    low = np.where(anywhere, 0, line[np.searchsorted(groups, groups, "left")][source])
    high = np.where(anywhere, line[-1], line[np.searchsorted(groups, groups, "right")][source])
    target = np.minimum(np.searchsorted(line, rng.uniform(low, high), "right"), len(groups)) - 1
    distinct = source != target
    return source[distinct], target[distinct]
