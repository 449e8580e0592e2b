"""Partition each view as its task says, on threads or on a cluster."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from graphcomm.inference.constraints import Constraints, honour
from graphcomm.inference.count import partition_into, to_count
from graphcomm.kernels.network import Network
from graphcomm.kernels.runtime import run_all
from graphcomm.kernels.stack import Stack
from graphcomm.methods.comlsc.bundle import Bundle
from graphcomm.methods.comlsc.edges import view_network

# Small views are bundled until they hold this many entries, since a run of Leiden has a fixed cost.
BUNDLE_SIZE = 100_000


@dataclass(frozen=True, eq=False)
class ViewTask:
    """What is asked of one view's partition. It comes back with `labels` and `resolution` filled in.

    Attributes:
        labels: To start from.
        resolution: None to learn it.
        is_optimised: Whether `labels` already are this view's partition at resolution 1.
    """

    labels: np.ndarray | None = None
    resolution: float | None = None
    n_communities: int | None = None
    inertia: float = 0.0
    constraints: Constraints = field(default_factory=Constraints)
    is_optimised: bool = False

    @property
    def kind(self) -> tuple[float, bool, bool]:
        """Tasks of one kind can be carried out in one run."""
        return self.inertia, self.is_optimised and self.resolution is None, self.labels is None


ViewTasks = dict[int, ViewTask]


def partition_views(
    stack: Stack,
    tasks: ViewTasks,
    seed: int,
    promoted: np.ndarray | None = None,
    trust: np.ndarray | None = None,
) -> ViewTasks:
    """Carry out the task for each view."""
    done = run_all(partial(_carry_out, stack, promoted, trust, seed), _bundled(tasks, np.diff(stack.work)))
    return dict(sorted(pair for bundle in done for pair in bundle.items()))


def _bundled(tasks: ViewTasks, sizes: np.ndarray) -> Iterator[ViewTasks]:
    bundle: ViewTasks = {}
    load, kind = 0, None
    for view, task in sorted(tasks.items(), key=lambda item: item[1].kind):
        size = BUNDLE_SIZE + 1 if task.n_communities else sizes[view]
        if bundle and (load + size > BUNDLE_SIZE or task.kind != kind):
            yield bundle
            bundle, load = {}, 0
        bundle[view] = task
        load, kind = load + size, task.kind
    yield bundle


def _carry_out(
    stack: Stack, promoted: np.ndarray | None, trust: np.ndarray | None, seed: int, bundle: ViewTasks
) -> ViewTasks:
    rng, tasks = np.random.default_rng([seed, min(bundle)]), list(bundle.values())
    place_of = np.full(stack.network.n_nodes, -1, np.int32)
    networks = [view_network(stack, promoted, trust, view, place_of) for view in bundle]
    if count := tasks[0].n_communities:
        found = [_into_count(networks[0], tasks[0], count, rng)]
    else:
        found = _by_modularity(networks, tasks, rng)
    done = {}
    for (view, task), network, (labels, resolution) in zip(bundle.items(), networks, found, strict=True):
        if task.constraints:
            # Must-links may leave a view fewer separate nodes than the count of the consensus.
            count = count and min(count, int(task.constraints.bundles(network.n_nodes).max()) + 1)
            labels = honour(task.constraints, network, labels, count, resolution=resolution, seed=rng)
        done[view] = replace(task, labels=labels, resolution=resolution, is_optimised=False)
    return done


def _into_count(
    network: Network, task: ViewTask, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    if task.labels is None:
        return partition_into(network, count, rng, thorough=False)
    if not task.inertia:
        return partition_into(network, count, rng, hints=[task.labels], thorough=False)
    resolution = task.resolution or 1.0
    return to_count(network, task.labels, count, rng, resolution=resolution, inertia=task.inertia), resolution


def _by_modularity(
    networks: list[Network], tasks: list[ViewTask], rng: np.random.Generator
) -> list[tuple[np.ndarray, float]]:
    inertia, is_optimised, _ = tasks[0].kind
    bundle = Bundle(networks, inertia, rng)
    starts = [task.labels for task in tasks if task.labels is not None]
    labels = bundle.join(starts) if starts else None
    resolutions = np.array([task.resolution or 1.0 for task in tasks])
    if labels is None or not is_optimised:
        labels = bundle.partition(resolutions, labels)
    if (is_open := np.array([task.resolution is None for task in tasks])).any():
        labels = bundle.climb(labels, resolutions, is_open)
    return list(zip(bundle.split(labels), resolutions.tolist(), strict=True))
