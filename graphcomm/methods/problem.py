"""What a method is given, and what it returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from graphcomm.engine.constraints import Constraints
from graphcomm.engine.learning.damping import damped
from graphcomm.engine.network import Network
from graphcomm.engine.stack import Stack
from graphcomm.errors import InputError
from graphcomm.model.view import View


@dataclass(frozen=True)
class Calibration:
    """What a run learned about a graph. Later runs keep it while it holds, so that labels do not jitter.

    Attributes:
        weights: By view name, on the views' common scale.
        on_plateau: Whether the graph had a natural scale at `resolution`.
        modularity: What the partition then reached on the weighted views.
        n_edges: The size of the graph then.
        view_resolutions: Of the views' own partitions, by name.
        trust: Per view, how far it borrows from others.
    """

    weights: dict[str, float]
    resolution: float
    on_plateau: bool
    modularity: float
    n_edges: int
    view_resolutions: dict[str, float] = field(default_factory=dict)
    trust: dict[str, dict[str, float]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Problem:
    """A graph and its options as arrays. Nodes and views are in canonical order, and none is empty.

    Attributes:
        n_nodes: Every node is in at least one view.
        names: The names of `views`.
        n_communities: The count that the consensus must have, at most `n_nodes`.
        view_counts: The same for each view's own partition.
        resolution: None to learn it.
        view_weights: Factors on each view's input weights; None to learn them.
        constraints: The caller enforces them on whatever `solve` returns.
        start: Labels to start from, -1 for a node that has none.
        view_starts: The same for each view, by the view's own numbering.
        calibration: What the run that gave `start` learned, if it had the same settings.
        settled: The start is this very problem's solution, and must be kept.
        parameters: The method's own options.
    """

    n_nodes: int
    names: list[str]
    views: list[View]
    n_communities: int | None = None
    view_counts: dict[str, int] = field(default_factory=dict)
    resolution: float | None = None
    view_weights: np.ndarray | None = None
    constraints: Constraints = field(default_factory=Constraints)
    start: np.ndarray | None = None
    view_starts: dict[str, np.ndarray] = field(default_factory=dict)
    calibration: Calibration | None = None
    settled: bool = False
    seed: int = 0
    parameters: Any = None

    @cached_property
    def stack(self) -> Stack:
        """The views as the method should see them: damped where weights are learned, else as given."""
        views = self.views if self.view_weights is not None else [damped(view) for view in self.views]
        return Stack.of(self.n_nodes, views)

    @property
    def n_edges(self) -> int:
        return sum(view.n_edges for view in self.views)

    def refuse_resolution(self, method: str) -> None:
        """For methods that have no resolution."""
        if self.resolution is not None:
            raise InputError(f"method {method!r} has no resolution; give n_communities instead")


@dataclass(frozen=True, eq=False, kw_only=True)
class Solution:
    """A method's answer. Labels are non-negative, in any numbering.

    Attributes:
        view_weights: Per view, as `Stack.mix` takes them. Weights that the user gave are reported as given.
        view_labels: Per view, by the view's own numbering; None where the method has only a consensus.
        confidence: None for the planted-partition posterior on the weighted views.
        calibration: For a later run to go on with.
        network: ``problem.stack.mix(view_weights)``, if the method has it at hand.
        details: Passed on to the result as they are.
        node_details: Arrays of node positions, which reach the result's details as lists of node ids,
            in the order of their communities.
    """

    labels: np.ndarray
    view_weights: np.ndarray
    resolution: float = 1.0
    view_labels: list[np.ndarray] | None = None
    confidence: np.ndarray | None = None
    converged: bool = True
    calibration: Calibration | None = None
    network: Network | None = None
    details: dict[str, Any] = field(default_factory=dict)
    node_details: dict[str, np.ndarray] = field(default_factory=dict)
