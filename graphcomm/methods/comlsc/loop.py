"""co-MLSC's loop: partition each view, promote what the others agree with, and partition again."""

import logging
from dataclasses import replace

import numpy as np
from pydantic import BaseModel, Field

from graphcomm.data.ids import as_partition, number_by_size
from graphcomm.inference.consensus import INERTIA, find_consensus
from graphcomm.inference.problem import Calibration, Problem, Solution
from graphcomm.kernels.leiden import leiden
from graphcomm.kernels.network import Network
from graphcomm.kernels.quality import Fit
from graphcomm.methods.comlsc.node_layers import NodeLayers, joined
from graphcomm.methods.comlsc.selection import NO_TRUST, promote
from graphcomm.methods.comlsc.trust import by_name, find_trust, from_names
from graphcomm.methods.comlsc.views import ViewTask, ViewTasks, partition_views

logger = logging.getLogger(__name__)

# With borrowing, one pass gains nearly all there is. The plain loop needs its product to build up.
BORROWING_ITERATIONS, PLAIN_ITERATIONS = 1, 6
# The consensus explains a view if it keeps this share of the modularity of the view's own partition.
EXPLAINED = 0.8


class Parameters(BaseModel):
    borrow: bool = True
    """Whether views borrow edges from the views that they trust. False is the paper's plain loop."""
    iterations: int | None = Field(default=None, ge=0, le=50)
    """The most passes over the views, after each is partitioned alone."""

    @property
    def passes(self) -> int:
        if self.iterations is not None:
            return self.iterations
        return BORROWING_ITERATIONS if self.borrow else PLAIN_ITERATIONS


def solve(problem: Problem, calibration: Calibration, rng: np.random.Generator) -> Solution:
    if len(problem.views) == 1 and problem.view_counts.get(problem.names[0]) == problem.n_communities:
        return find_consensus(problem, calibration, rng)
    logger.info("Partitioning each of %s views", f"{len(problem.views):,}")
    tasks, layers = _tasks(problem, calibration), NodeLayers.of(problem.stack)
    if problem.parameters.borrow and problem.parameters.passes:
        tasks, trust = _borrowing_loop(problem, layers, tasks, calibration)
    else:
        tasks, trust = _plain_loop(problem, layers, tasks), NO_TRUST
    if problem.start is None and (trust is NO_TRUST or trust.any()):
        network = _promoted_sum(problem, layers, tasks, trust, calibration)
        hint = leiden(network, calibration.resolution, start=calibration.hint, seed=rng)
        calibration = replace(calibration, hint=hint)
    resolutions = {problem.names[v]: task.resolution for v, task in tasks.items() if task.resolution}
    calibration = replace(calibration, view_resolutions=resolutions, trust=by_name(trust, problem.names))
    return replace(find_consensus(problem, calibration, rng), view_labels=_labels(tasks))


def _tasks(problem: Problem, calibration: Calibration) -> ViewTasks:
    """What the user, and the run before, ask of each view."""
    tasks = {}
    for index, (name, view) in enumerate(zip(problem.names, problem.views, strict=True)):
        start = problem.view_starts.get(name)
        tasks[index] = ViewTask(
            labels=None if start is None else as_partition(start),
            resolution=problem.resolution or calibration.view_resolutions.get(name),
            n_communities=problem.view_counts.get(name),
            inertia=0.0 if start is None else INERTIA,
            constraints=problem.constraints.among(view.nodes, problem.n_nodes),
        )
    return tasks


def _borrowing_loop(
    problem: Problem, layers: NodeLayers, tasks: ViewTasks, calibration: Calibration
) -> tuple[ViewTasks, np.ndarray]:
    """All views step together, each on its own promoted edges and those of the views that it trusts."""
    stack, plain = problem.stack, problem.stack.network.weights
    if len(_labels(tasks)) == len(tasks) and calibration.trust.keys() >= set(problem.names):
        labels, trust = joined(stack, _labels(tasks)), from_names(calibration.trust, problem.names)
    else:
        # Trust must rest on partitions that have borrowed nothing, so these do not start from earlier labels.
        resolution = problem.resolution or 1.0
        alone = {view: ViewTask(None, resolution, task.n_communities) for view, task in tasks.items()}
        alone = partition_views(stack, alone, problem.seed)
        labels = joined(stack, _labels(alone))
        trust = find_trust(stack, labels)
        tasks = {v: _first_task(problem, calibration, v, task, alone[v], trust) for v, task in tasks.items()}
    for _ in range(problem.parameters.passes):
        promoted = plain.copy()
        promote(stack, layers, labels, promoted, trust)
        tasks = partition_views(stack, tasks, problem.seed, promoted, trust)
        labels = joined(stack, _labels(tasks))
    return tasks, trust


def _first_task(
    problem: Problem, calibration: Calibration, view: int, task: ViewTask, alone: ViewTask, trust: np.ndarray
) -> ViewTask:
    """Start a view from its earlier labels, or the consensus if that explains it, or else from `alone`."""
    assert alone.labels is not None
    if task.labels is not None:
        return task
    if calibration.hint is not None and trust[view].any():
        edges = problem.stack.views[view]
        shared = as_partition(calibration.hint[edges.nodes])
        fit = Fit.of(edges, shared)
        if fit.modularity() >= EXPLAINED * Fit.of(edges, alone.labels).modularity():
            asked = max(float(fit.resolution), 1.0) if calibration.resolution > 1 else np.inf
            return replace(
                task, labels=shared, resolution=task.resolution or min(calibration.resolution, asked)
            )
    return replace(task, labels=alone.labels, is_optimised=not trust[view].any())


def _plain_loop(problem: Problem, layers: NodeLayers, tasks: ViewTasks) -> ViewTasks:
    """The paper's: the views take turns, and each M multiplies the weights that the last one left."""
    stack, promoted = problem.stack, problem.stack.network.weights.copy()
    tasks = partition_views(stack, tasks, problem.seed, promoted)
    for _ in range(problem.parameters.passes):
        before = _labels(tasks)
        for view in tasks:
            promote(stack, layers, joined(stack, _labels(tasks)), promoted, view=view)
            tasks |= partition_views(stack, {view: tasks[view]}, problem.seed, promoted)
        if all(map(np.array_equal, map(number_by_size, before), map(number_by_size, _labels(tasks)))):
            break
    return tasks


def _promoted_sum(
    problem: Problem, layers: NodeLayers, tasks: ViewTasks, trust: np.ndarray, calibration: Calibration
) -> Network:
    """Σ β_v (A_v ∘ M_v), on which the views' own partitions lead the search for the consensus.

    The consensus is finished on Σ β_v A_v. Views are partitioned more coarsely than their sum can be, and
    given the last word they would merge communities that the sum tells apart.
    """
    plain, weights = calibration.network, calibration.network.weights.copy()
    promote(problem.stack, layers, joined(problem.stack, _labels(tasks)), weights, trust)
    gained = plain._replace(weights=weights - plain.weights).pairs() @ np.ones(plain.n_nodes, np.float32)
    return plain._replace(weights=weights, strength=plain.strength + gained)


def _labels(tasks: ViewTasks) -> list[np.ndarray]:
    return [task.labels for task in tasks.values() if task.labels is not None]
