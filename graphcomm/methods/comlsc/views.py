"""Partition each view as its task says, on threads or on a cluster."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from graphcomm.data.ids import as_partition
from graphcomm.inference.constraints import Constraints, honour
from graphcomm.inference.count import exact_count, partition_into, sizeable, to_count
from graphcomm.inference.objective import Objective, optimise
from graphcomm.inference.splitting import split_communities
from graphcomm.kernels.leiden import leiden
from graphcomm.kernels.network import Network, offsets, row_numbers, side_by_side
from graphcomm.kernels.runtime import run_all
from graphcomm.kernels.spectral import spectral_clustering
from graphcomm.kernels.stack import Stack
from graphcomm.methods.comlsc.edges import view_network

# Small views are partitioned side by side until they hold this many entries, since a run has a fixed cost.
BATCH_SIZE = 100_000


@dataclass(frozen=True, eq=False)
class ViewTask:
    """What is asked of one view's partition. It comes back with its `labels`.

    Attributes:
        labels: To start from.
        splits: Whether communities that fall into clear groups are split.
        is_spectral: Whether spectral clustering has the last word.
    """

    labels: np.ndarray | None = None
    resolution: float = 1.0
    n_communities: int | None = None
    inertia: float = 0.0
    splits: bool = False
    is_spectral: bool = False
    objective: Objective = "modularity"
    constraints: Constraints = field(default_factory=Constraints)

    @property
    def kind(self) -> tuple[float, bool, bool]:
        """Tasks of one kind can be carried out in one run."""
        return self.inertia, self.splits, self.labels is None


ViewTasks = dict[int, ViewTask]


def partition_views(
    stack: Stack,
    tasks: ViewTasks,
    seed: int,
    promoted: np.ndarray | None = None,
    trust: np.ndarray | None = None,
) -> ViewTasks:
    """Carry out each view's task, on its `promoted` weights and on the edges that it borrows by `trust`."""
    done = run_all(partial(_carry_out, stack, promoted, trust, seed), _batches(tasks, np.diff(stack.work)))
    return dict(sorted(pair for batch in done for pair in batch.items()))


def _batches(tasks: ViewTasks, sizes: np.ndarray) -> Iterator[ViewTasks]:
    batch: ViewTasks = {}
    load, kind = 0, None
    for view, task in sorted(tasks.items(), key=lambda item: item[1].kind):
        size = BATCH_SIZE + 1 if task.n_communities or task.is_spectral else sizes[view]
        if batch and (load + size > BATCH_SIZE or task.kind != kind):
            yield batch
            batch, load = {}, 0
        batch[view] = task
        load, kind = load + size, task.kind
    if batch:
        yield batch


def _carry_out(
    stack: Stack, promoted: np.ndarray | None, trust: np.ndarray | None, seed: int, batch: ViewTasks
) -> ViewTasks:
    rng, tasks = np.random.default_rng([seed, min(batch)]), list(batch.values())
    place_of = np.full(stack.network.n_nodes, -1, np.int32)
    networks = [view_network(stack, promoted, trust, view, place_of) for view in batch]
    if tasks[0].is_spectral:
        tasks = [_by_spectral_clustering(networks[0], tasks[0], rng)]
    elif count := tasks[0].n_communities:
        tasks = [_into_count(networks[0], tasks[0], count, rng)]
    else:
        tasks = _by_modularity(networks, tasks, rng)
    return dict(zip(batch, map(partial(honoured, rng=rng), networks, tasks), strict=True))


def honoured(network: Network, task: ViewTask, rng: np.random.Generator) -> ViewTask:
    if not task.constraints or task.labels is None:
        return task
    # Must-links may leave a view fewer separate nodes than the count of the consensus.
    most = int(task.constraints.bundles(network.n_nodes).max()) + 1
    count = task.n_communities and min(task.n_communities, most)
    resolution = task.resolution if task.objective == "modularity" else None
    labels = honour(task.constraints, network, task.labels, count, resolution=resolution, seed=rng)
    return replace(task, labels=labels)


def _by_spectral_clustering(network: Network, task: ViewTask, rng: np.random.Generator) -> ViewTask:
    """The paper's partitioner. Where no count is given, Leiden's will do."""
    count = task.n_communities or int(sizeable(network, leiden(network, task.resolution, seed=rng)).sum())
    labels = spectral_clustering(network, max(count, 1), int(rng.integers(2**31)), regularisation=0.0)
    return replace(task, labels=exact_count(network, labels, max(count, 1)))


def _into_count(network: Network, task: ViewTask, count: int, rng: np.random.Generator) -> ViewTask:
    if task.labels is not None and task.inertia:
        labels = to_count(network, task.labels, count, rng, resolution=task.resolution, inertia=task.inertia)
        return replace(task, labels=labels)
    hints = [] if task.labels is None else [task.labels]
    labels, resolution = partition_into(network, count, rng, hints=hints, thorough=False)
    return replace(task, labels=labels, resolution=resolution)


def _by_modularity(
    networks: list[Network], tasks: list[ViewTask], rng: np.random.Generator
) -> list[ViewTask]:
    inertia, splits, _ = tasks[0].kind
    whole, first = side_by_side(networks), offsets(np.array([network.n_nodes for network in networks]))
    blocks, starts = row_numbers(first), [task.labels for task in tasks if task.labels is not None]
    start = np.concatenate(starts) + first[blocks] if starts else None
    resolutions = np.array([task.resolution for task in tasks])
    labels = optimise(tasks[0].objective, whole, resolutions, blocks, start=start, seed=rng, inertia=inertia)
    if splits:
        labels = split_communities(whole, labels, rng, blocks=blocks, start=start if inertia else None)
    found = map(as_partition, np.split(labels, first[1:-1]))
    return [replace(task, labels=labels) for task, labels in zip(tasks, found, strict=True)]
