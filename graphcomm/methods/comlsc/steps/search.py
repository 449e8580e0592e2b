"""From the consensus to the steps' partitions, through ever shorter windows of steps.

The search alternates between what single nodes do (`paths`) and what whole groups do (`events`).
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.ids import as_partition, intersection
from graphcomm.inference.problem import Problem, Solution
from graphcomm.kernels.quality import Fit, links
from graphcomm.methods.comlsc.steps.events import regroup, retime
from graphcomm.methods.comlsc.steps.layers import Layers
from graphcomm.methods.comlsc.steps.naming import lined_up
from graphcomm.methods.comlsc.steps.paths import follow_nodes
from graphcomm.methods.comlsc.views import ViewTask, honoured

# The most steps by which an event is shifted from where a window put it.
MAX_SHIFT = 4
# A step is settled once an earlier run has placed this share of its nodes.
SETTLED = 0.95


def partition_steps(
    problem: Problem, consensus: Solution, timeless: dict[int, np.ndarray], rng: np.random.Generator
) -> dict[int, np.ndarray]:
    """Each step's labels, by view. `timeless` has the partitions of the other views."""
    weights = consensus.calibration.weights
    layers = Layers.of(problem.stack, problem.steps, timeless, weights / weights.max())
    starts = [problem.view_starts.get(problem.names[view]) for view in problem.steps]
    start = np.full(len(layers.node), -1)
    for span, known in zip(layers.spans(), starts, strict=True):
        start[span] = -1 if known is None else known
    labels, is_held = as_partition(consensus.labels)[layers.node], start >= 0
    if is_held.any():
        labels = lined_up(layers, _filled(layers, start, labels))
    is_open = _open_steps(layers, labels, is_held)[layers.step]
    labels = follow_nodes(layers, labels, is_held, is_guessed=~is_held)

    def adopt(found: np.ndarray) -> bool:
        nonlocal labels
        if not (is_adopted := (found >= 0) & is_open).any():
            return False
        labels = lined_up(layers, np.where(is_adopted, labels.max() + 1 + found, labels))
        labels = follow_nodes(layers, labels, is_held & ~is_adopted)
        return True

    # A given count leaves no room for communities that come and go.
    n_windows, has_events = layers.n_steps if problem.n_communities else 1, False
    # Where members turn over, the consensus is the eras, and its resolution says nothing of a step.
    resolution = problem.resolution or 1.0
    while n_windows < layers.n_steps:
        n_windows = min(2 * n_windows, layers.n_steps)
        window = layers.step * n_windows // layers.n_steps
        has_events |= adopt(regroup(layers, labels, window, resolution, problem.resolution is None, rng))
    for _ in range(MAX_SHIFT * has_events):
        if not adopt(retime(layers, labels, layers.before)) | adopt(retime(layers, labels, layers.after())):
            break
    if problem.constraints:
        labels = _constrained(problem, layers, labels, resolution, rng)
    return dict(zip(problem.steps, np.split(lined_up(layers, labels), layers.ptr[1:-1]), strict=True))


def _filled(layers: Layers, start: np.ndarray, consensus: np.ndarray) -> np.ndarray:
    """`start` without gaps: a node stays where it last was, and a newcomer goes by the `consensus`."""
    labels = start.copy()
    for span in layers.spans():
        before = layers.before[span]
        labels[span] = np.where((labels[span] < 0) & (before >= 0), labels[before], labels[span])
    # The later steps, which the newcomers are likely to be in, have the say.
    known, count = np.flatnonzero(labels >= 0), consensus.max() + 1
    say = 1 + len(labels) * (start[known] < 0)
    votes = csr_array((say, (consensus[known], labels[known])), (count, labels.max() + 1))
    usual = np.where(np.diff(votes.indptr), votes.argmax(axis=1), labels.max() + 1 + np.arange(count))
    return np.where(labels < 0, usual[consensus], labels)


def _open_steps(layers: Layers, labels: np.ndarray, is_held: np.ndarray) -> np.ndarray:
    """The steps in which groups may still form: the last, and any that an earlier run saw otherwise."""
    is_open = np.bincount(layers.step, is_held) < SETTLED * np.diff(layers.ptr)
    if not is_open.all():
        network, cell = layers.network, intersection(layers.step, labels)
        fit = Fit.by_block(links(network, cell), network.strength, cell, layers.step).assortativity
        is_open |= fit < np.median(fit[~is_open]) / 2
    is_open[-1] = True
    return is_open


def _constrained(
    problem: Problem, layers: Layers, labels: np.ndarray, resolution: float, rng: np.random.Generator
) -> np.ndarray:
    kept, task = np.empty_like(labels), ViewTask(resolution=resolution)
    for view, span in zip(problem.steps, layers.spans(), strict=True):
        constraints = problem.constraints.among(problem.views[view].nodes, problem.n_nodes)
        task = replace(task, labels=as_partition(labels[span]), constraints=constraints)
        kept[span] = honoured(problem.stack.alone(view), task, rng).labels
    return intersection(layers.step, kept)
