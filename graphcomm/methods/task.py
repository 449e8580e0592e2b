"""What the three feature methods do alike when `detect` calls them: weigh the views first, and conclude."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphcomm.engine.constraints import honour
from graphcomm.methods.consensus import Weighted, partition, weigh
from graphcomm.methods.points import Block
from graphcomm.methods.problem import Problem, Solution
from graphcomm.model.features import as_features
from graphcomm.model.ids import as_partition

# A view of weight 0 keeps this much where it is the only one to hold some nodes.
_LEAST_WEIGHT = 1e-4


@dataclass(frozen=True, eq=False)
class Task:
    """A problem with its views' weights and its resolution settled."""

    problem: Problem
    weighted: Weighted

    @classmethod
    def of(cls, problem: Problem) -> "Task":
        return cls(problem, weigh(problem, np.random.default_rng(problem.seed)))

    @property
    def weights(self) -> dict[str, float]:
        """The views that count, by name."""
        problem, weights = self.problem, self.weighted.weights
        held = np.zeros(problem.n_nodes, np.bool_)
        for view, weight in zip(problem.views, weights, strict=True):
            held[view.nodes] |= weight > 0
        return {
            name: max(float(weight), _LEAST_WEIGHT)
            for name, view, weight in zip(problem.names, problem.views, weights, strict=True)
            if weight > 0 or not held[view.nodes].all()
        }

    @property
    def only_features(self) -> bool:
        """Whether the nodes can be treated as points. A resolution has a meaning on the graph alone."""
        return self.problem.resolution is None and len(self.feature_blocks(flat=False)) == len(self.weights)

    def feature_blocks(self, flat: bool = True) -> dict[str, Block]:
        """The views that count and were made from features. Unless ``flat``, tensors keep their shape."""
        weights = self.weights
        return {
            name: Block(
                view.nodes, as_features(view.features, name) if flat else view.features, weights[name]
            )
            for name, view in zip(self.problem.names, self.problem.views, strict=True)
            if name in weights and view.features is not None
        }

    def final(self, labels: np.ndarray) -> np.ndarray:
        """The labels to report: these under the constraints, or the earlier ones if nothing has changed."""
        problem = self.problem
        if problem.settled and problem.start is not None:
            return as_partition(problem.start)
        labels = as_partition(labels)
        if not problem.constraints.hold(labels):
            labels = honour(
                problem.constraints,
                self.weighted.network,
                labels,
                problem.n_communities,
                resolution=self.weighted.resolution,
                seed=problem.seed,
            )
        return as_partition(labels)

    def solution(self, labels: np.ndarray, **fields: Any) -> Solution:
        """The solution with these final labels, which carries what was learned to the next run."""
        kept = replace(self.problem, start=labels, settled=True)
        return replace(partition(kept, self.weighted, np.random.default_rng(kept.seed)), **fields)
