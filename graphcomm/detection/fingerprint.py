"""What one run leaves for the next: digests of its settings, graph and partition, and what it learned."""

import json
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from graphcomm.data.ids import as_partition, number_by_size
from graphcomm.data.view import View
from graphcomm.inference.prediction import is_significant
from graphcomm.inference.problem import Calibration, Problem, Solution
from graphcomm.inference.weights import fit_views
from graphcomm.kernels.quality import Fit
from graphcomm.kernels.runtime import kernel, run_threads, scramble

FORMAT_VERSION = 2


class Learned(BaseModel):
    """A `Calibration` as it is stored, by view name, with what tells a later run whether it still holds.

    The defaults are what format 1 lacks. Its partitions were Leiden's, and go on at their own scale.

    Attributes:
        n_edges, assortativity: The graph's size, and each view's fit, when the weights were learned.
    """

    weights: dict[str, float]
    resolution: float
    refines: bool = False
    prediction: tuple[float, float, float] = (0.0, 0.0, 0.0)
    view_resolutions: dict[str, float]
    trust: dict[str, dict[str, float]]
    n_edges: int
    assortativity: dict[str, float] = {}

    @classmethod
    def of(cls, problem: Problem, solution: Solution, inherited: "Learned | None") -> "Learned":
        found, stack = solution.calibration, problem.stack
        own: dict[str, Any] = {"view_resolutions": found.view_resolutions, "trust": found.trust}
        if inherited and inherited.assortativity:
            return inherited.model_copy(update=own)
        fit = fit_views(stack, solution.labels[stack.layer_node])
        return cls(
            weights=dict(zip(problem.names, found.weights.tolist(), strict=True)),
            resolution=found.resolution,
            refines=found.refines,
            prediction=np.ravel(found.prediction).tolist(),
            n_edges=problem.n_edges,
            assortativity=dict(zip(problem.names, fit.assortativity.round(3).tolist(), strict=True)),
            **own,
        )

    @property
    def found_no_structure(self) -> bool:
        return self.prediction[2] > 0 and not is_significant(Fit(*np.array(self.prediction)))

    def calibration(self, problem: Problem) -> Calibration:
        """For tonight's views. What the user gives comes first, and a new view is taken to be a usual one."""
        if problem.view_weights is None:
            usual = float(np.median([weight for weight in self.weights.values() if weight > 0]))
            weights = np.array([self.weights.get(name, usual) for name in problem.names])
        else:
            weights = problem.stack.from_input_scale(problem.view_weights)
        return Calibration(
            weights,
            problem.stack.mix(weights),
            problem.resolution or self.resolution,
            Fit(*np.array(self.prediction)),
            refines=self.refines,
            view_resolutions=self.view_resolutions,
            trust=self.trust,
        )


class Fingerprint(BaseModel):
    """Digests of a run's settings, of those that set its scale, of its graph and of its partition."""

    format_version: int = Field(default=FORMAT_VERSION, le=FORMAT_VERSION)
    settings: str
    scale: str | None = None
    has_steps: bool = False
    graph: str
    partition: str = ""
    learned: Learned | None = Field(default=None, validation_alias=AliasChoices("learned", "calibration"))

    @classmethod
    def of(cls, problem: Problem, settings: dict[str, Any]) -> "Fingerprint":
        return cls(
            settings=_digest([{key: value for key, value in settings.items() if key != "warm_start"}]),
            scale=_digest(
                [settings[key] for key in ("n_communities", "resolution", "view_weights", "objective")]
            ),
            has_steps=bool(problem.steps),
            graph=_digest([problem.names, run_threads(_view_digest, problem.views)]),
        )

    @classmethod
    def parse(cls, text: str | None) -> "Fingerprint | None":
        """None for text that this version cannot read. The run then learns afresh, and loses nothing."""
        try:
            return cls.model_validate_json(text or "")
        except ValidationError:
            return None

    def matches(self, now: "Fingerprint", partition: str) -> bool:
        """Whether this run found that partition, on the same graph and with the same settings."""
        return (self.settings, self.graph, self.partition) == (now.settings, now.graph, partition)

    def after(self, labels: np.ndarray, learned: Learned | None) -> str:
        """As text, with the outcome of the run."""
        return self.model_copy(
            update={"partition": partition_digest(labels), "learned": learned}
        ).model_dump_json()


def partition_digest(labels: np.ndarray) -> str:
    """The same for any numbering of one partition."""
    return _digest([_checksum(number_by_size(as_partition(labels)))])


def _view_digest(view: View) -> list[int]:
    arrays = [view.nodes]
    for matrix in (view.edges, view.groups):
        arrays += [matrix.indptr.astype(np.int32, copy=False), matrix.indices.astype(np.int32, copy=False)]
        arrays.append(matrix.data)
    return [_checksum(array) for array in arrays]


def _checksum(array: np.ndarray) -> int:
    return int(_mixed_sum(np.ascontiguousarray(array).view(np.uint32)))


@kernel
def _mixed_sum(words: np.ndarray) -> np.uint64:
    """A sum of scrambled (place, word) pairs. It vectorises, and is ten times as fast as a library hash."""
    total = np.uint64(len(words))
    for place in range(len(words)):
        total += scramble(np.uint64(place) << np.uint64(32) | np.uint64(words[place]))
    return total


def _digest(parts: Iterable[Any]) -> str:
    return blake2b(json.dumps(list(parts), sort_keys=True).encode(), digest_size=8).hexdigest()
