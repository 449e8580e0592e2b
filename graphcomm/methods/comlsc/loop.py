"""co-MLSC's loop: partition each view, promote what the others agree with, and partition again."""

import logging
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from graphcomm.data.ids import as_partition, number_by_size
from graphcomm.inference.consensus import find_consensus
from graphcomm.inference.prediction import Folds
from graphcomm.inference.problem import Calibration, Problem, Solution
from graphcomm.inference.splitting import INERTIA
from graphcomm.inference.weights import fit_views
from graphcomm.kernels.stack import Stack
from graphcomm.methods.comlsc.node_layers import NodeLayers, joined
from graphcomm.methods.comlsc.selection import NO_TRUST, promote
from graphcomm.methods.comlsc.steps import partition_steps
from graphcomm.methods.comlsc.trust import by_name, find_trust, from_names
from graphcomm.methods.comlsc.views import ViewTask, ViewTasks, partition_views

logger = logging.getLogger(__name__)

# With borrowing, one pass gains nearly all there is. The plain loop needs its product to build up.
BORROWING_ITERATIONS, PLAIN_ITERATIONS = 1, 6
# The share of its fit that a view's partition must keep on held-out edges to be certain.
CERTAIN = 0.9


class Parameters(BaseModel):
    borrow: bool = True
    """Whether views borrow edges from the views that they trust. False is the paper's plain loop."""
    iterations: int | None = Field(default=None, ge=0, le=50)
    """The most passes over the views, after each is partitioned alone."""
    partitioner: Literal["leiden", "spectral"] = "leiden"
    """What partitions each view. The paper uses spectral clustering."""
    regression: bool = True
    """Whether kernel ridge regression labels the nodes that no other view recognises."""

    @property
    def passes(self) -> int:
        if self.iterations is not None:
            return self.iterations
        return BORROWING_ITERATIONS if self.borrow else PLAIN_ITERATIONS


def solve(problem: Problem, calibration: Calibration, rng: np.random.Generator) -> Solution:
    consensus, options = find_consensus(problem, calibration, rng), problem.parameters
    is_consensus = len(problem.views) == 1 and options.partitioner == "leiden"
    if is_consensus and problem.view_counts.get(problem.names[0]) == problem.n_communities:
        return consensus
    logger.info("Partitioning each of %s views", f"{len(problem.views):,}")
    return (_with_steps if problem.steps else _with_views)(problem, consensus, rng)


def _with_steps(problem: Problem, consensus: Solution, rng: np.random.Generator) -> Solution:
    """The timeless views learn from each other as ever, and then inform the steps."""
    timeless, labels = sorted(set(range(len(problem.views))) - set(problem.steps)), {}
    learned = consensus.calibration
    if timeless:
        rest = replace(
            problem,
            names=[problem.names[view] for view in timeless],
            views=[problem.views[view] for view in timeless],
            stack=Stack.of(problem.n_nodes, [problem.stack.views[view] for view in timeless]),
        )
        found = _with_views(
            rest, replace(consensus, calibration=replace(learned, weights=learned.weights[timeless])), rng
        )
        learned = replace(found.calibration, weights=learned.weights)
        labels = dict(zip(timeless, found.view_labels or (), strict=True))
    labels |= partition_steps(problem, consensus, labels, rng)
    return replace(consensus, calibration=learned, view_labels=[labels[view] for view in sorted(labels)])


def _with_views(problem: Problem, consensus: Solution, rng: np.random.Generator) -> Solution:
    options, calibration = problem.parameters, consensus.calibration
    tasks, trust = _tasks(problem, calibration), NO_TRUST
    if not options.borrow or not options.passes:
        tasks = _plain_loop(problem, tasks)
    elif len(_labels(tasks)) == len(tasks) and calibration.trust.keys() >= set(problem.names):
        trust = from_names(calibration.trust, problem.names)
        tasks = _borrowing_loop(problem, tasks, _labels(tasks), trust)
    else:
        tasks, alone, trust = _learn_to_borrow(problem, tasks, consensus, rng)
        tasks = _borrowing_loop(problem, tasks, alone, trust)
    resolutions = {problem.names[view]: task.resolution for view, task in tasks.items()}
    learned = replace(
        consensus.calibration, view_resolutions=resolutions, trust=by_name(trust, problem.names)
    )
    return replace(consensus, calibration=learned, view_labels=_labels(tasks))


def _tasks(problem: Problem, calibration: Calibration) -> ViewTasks:
    """A view is sparser than the sum, so it starts no finer than plain modularity, and splits from there."""
    tasks = {}
    for index, (name, view) in enumerate(zip(problem.names, problem.views, strict=True)):
        start, usual = problem.view_starts.get(name), min(calibration.resolution, 1.0)
        tasks[index] = ViewTask(
            labels=None if start is None else as_partition(start),
            resolution=problem.resolution or calibration.view_resolutions.get(name, usual),
            n_communities=problem.view_counts.get(name),
            inertia=0.0 if start is None else INERTIA,
            objective=problem.objective,
            splits=calibration.refines,
            is_spectral=problem.parameters.partitioner == "spectral",
            constraints=problem.constraints.among(view.nodes, problem.n_nodes),
        )
    return tasks


def _learn_to_borrow(
    problem: Problem, tasks: ViewTasks, consensus: Solution, rng: np.random.Generator
) -> tuple[ViewTasks, list[np.ndarray], np.ndarray]:
    """The tasks with their starts, each view's partition alone, and the trust that those give."""
    stack, weights = problem.stack, consensus.calibration.weights
    folds = Folds.of(*stack.apart, stack.layer_view)
    fold_labels = folds._replace(objective=problem.objective).partition(
        min(consensus.calibration.resolution, 1.0), rng
    )
    alone = list(map(as_partition, np.split(fold_labels[: stack.view_ptr[-1]], stack.view_ptr[1:-1])))
    own, fitted = folds.predict(fold_labels), folds.fit(fold_labels)
    trust = find_trust(stack, folds, fold_labels, fitted.assortativity)
    # A good view that predicts unseen edges as well as it fits seen ones has nothing to gain, and could lose.
    is_certain = own.information >= CERTAIN * fitted.information
    trust[is_certain & (weights >= weights.mean())] = 0

    shared, starting = fit_views(stack, consensus.labels[stack.layer_node]), {}
    counted = {view: ViewTask(n_communities=n) for view, task in tasks.items() if (n := task.n_communities)}
    for view, labels in zip(counted, _labels(partition_views(stack, counted, problem.seed)), strict=True):
        alone[view] = labels
    for view, task in tasks.items():
        if trust[view].any() and task.splits and task.resolution >= 1 and not task.inertia:
            # With what it borrows, the view can be as fine as the better of the two partitions asks.
            asked = max(own.resolution[view], shared.resolution[view], 1.0)
            task = replace(task, resolution=float(asked))
        if task.labels is None:
            is_explained = trust[view].any() and shared.information[view] >= own.information[view]
            labels = consensus.labels[stack.views[view].nodes] if is_explained else alone[view]
            task = replace(task, labels=as_partition(labels), splits=task.splits and not is_explained)
        starting[view] = task
    return starting, alone, trust


def _borrowing_loop(
    problem: Problem, tasks: ViewTasks, labels: list[np.ndarray], trust: np.ndarray
) -> ViewTasks:
    """All views step together, each on its own promoted edges and those of the views that it trusts."""
    stack, layers, options = problem.stack, NodeLayers.of(problem.stack), problem.parameters
    for _ in range(options.passes):
        promoted = stack.network.weights.copy()
        promote(stack, layers, joined(stack, labels), promoted, trust, regression=options.regression)
        tasks = partition_views(stack, tasks, problem.seed, promoted, trust)
        labels = _labels(tasks)
    return tasks


def _plain_loop(problem: Problem, tasks: ViewTasks) -> ViewTasks:
    """The paper's: the views take turns, and each M multiplies the weights that the last one left."""
    stack, layers, options = problem.stack, NodeLayers.of(problem.stack), problem.parameters
    tasks, promoted = partition_views(stack, tasks, problem.seed), stack.network.weights.copy()
    for _ in range(options.passes):
        before = _labels(tasks)
        for view in tasks:
            labels = joined(stack, _labels(tasks))
            promote(stack, layers, labels, promoted, view=view, regression=options.regression)
            tasks |= partition_views(stack, {view: tasks[view]}, problem.seed, promoted)
        if all(map(np.array_equal, map(number_by_size, before), map(number_by_size, _labels(tasks)))):
            break
    return tasks


def _labels(tasks: ViewTasks) -> list[np.ndarray]:
    return [task.labels for task in tasks.values() if task.labels is not None]
