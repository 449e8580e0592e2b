"""What a method is given, what is learned for it, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graphcomm.data.view import View
from graphcomm.inference.constraints import Constraints
from graphcomm.inference.objective import Objective
from graphcomm.kernels.network import Network
from graphcomm.kernels.quality import Fit
from graphcomm.kernels.stack import Stack

UNTESTED = Fit(*np.zeros(3))


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    """A graph and its options as arrays. Nodes and views are in canonical order, and none is empty.

    Attributes:
        positions: Where each node is among the graph's. Every node is in at least one view.
        names: The names of `views`.
        views: As they went in.
        stack: The views as methods see them.
        notes: Which of their weights were altered for that.
        n_communities: The count that the consensus must have, at most `n_nodes`.
        view_counts: The same for each view's own partition.
        resolution: None to learn it. A density is on the scale of the stack's weights.
        density_unit: The input weight that a weight of 1 there stands for; 1 under modularity.
        view_weights: Factors on each view's input weights; None to learn them.
        constraints, max_size: The caller enforces them on the consensus that a method returns.
        start: Labels to start from, -1 for a node that has none.
        view_starts: The same for each view, by the view's own numbering. The steps' share their labels.
        steps: The views that are steps in time, in order.
        parameters: The method's own options.
    """

    positions: np.ndarray
    names: list[str]
    views: list[View]
    stack: Stack
    notes: tuple[str, ...] = ()
    n_communities: int | None = None
    view_counts: dict[str, int] = field(default_factory=dict)
    resolution: float | None = None
    density_unit: float = 1.0
    view_weights: np.ndarray | None = None
    constraints: Constraints = field(default_factory=Constraints)
    start: np.ndarray | None = None
    view_starts: dict[str, np.ndarray] = field(default_factory=dict)
    objective: Objective = "modularity"
    max_size: int | None = None
    steps: tuple[int, ...] = ()
    seed: int = 0
    parameters: Any = None

    @property
    def n_nodes(self) -> int:
        return len(self.positions)

    @property
    def step_names(self) -> tuple[str, ...]:
        return tuple(self.names[view] for view in self.steps)

    @property
    def n_edges(self) -> int:
        return sum(view.n_edges for view in self.views)


@dataclass(frozen=True, eq=False)
class Calibration:
    """All that is learned about a graph, or that the user gave in its place.

    Attributes:
        weights: Per view, as `Stack.mix` takes them.
        network: The sum of the views under those weights.
        prediction: How the held-out edges fit. It has no edges if nothing had to be learned.
        fold_labels: The partitions that made that prediction, one after another.
        refines: Whether Leiden's communities are then split and their nodes placed by likelihood.
        replicates: Searches × nodes, the labels of independent searches.
        converged: False if the weights were still moving in the last round.
        view_resolutions: Of the views' own partitions, by name.
        trust: Per view, how far it borrows from others.
    """

    weights: np.ndarray
    network: Network
    resolution: float = 1.0
    prediction: Fit = UNTESTED
    fold_labels: np.ndarray | None = None
    refines: bool = False
    replicates: np.ndarray | None = None
    converged: bool = True
    view_resolutions: dict[str, float] = field(default_factory=dict)
    trust: dict[str, dict[str, float]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Solution:
    """A method's answer. Labels are non-negative, in any numbering.

    Constraints and warm starts may still change the labels, so what depends on them is a function of them.

    Attributes:
        calibration: The one that the method was given, with what it learned itself.
        view_labels: Per view, by the view's own numbering; None where the method has only a consensus.
            The steps' share their labels, and -1 is a community of its own.
        confidence: None for the planted-partition posterior on the weighted views.
        exemplars: Gives the node that stands for each community.
        details: Passed on to the result as they are.
    """

    labels: np.ndarray
    calibration: Calibration
    view_labels: list[np.ndarray] | None = None
    converged: bool = True
    confidence: Callable[[np.ndarray], np.ndarray] | None = None
    exemplars: Callable[[np.ndarray], np.ndarray] | None = None
    details: dict[str, Any] = field(default_factory=dict)
