"""Sweeps over a queue of nodes, each of which moves to the community that gains most.

The queue is cut into batches. Threads choose the moves of a batch against frozen labels; then one of
them checks each move against the present state and makes it, in queue order. The batches depend on the
queue alone, so the labels are the same on any number of threads.
"""

from typing import NamedTuple

import numpy as np

from graphcomm.kernels.intrinsics import atomic_read, atomic_swap, prefetch
from graphcomm.kernels.leiden.moves import choose, make
from graphcomm.kernels.leiden.shares import fill
from graphcomm.kernels.leiden.state import STAY, Partition, Rules, Scratch, tally
from graphcomm.kernels.network import Network, load_ahead
from graphcomm.kernels.runtime import kernel

MAX_SWEEPS = 30
# Idle turns after which a thread returns to Python, to let a stalled one have its core.
PATIENCE = 200_000

# Places in `Plan.counters`, a cache line apart. They count chunks.
CLAIMED, CHOSEN, OPEN = 0, 8, 16
FINISHED = -1
PROGRESS = np.dtype(
    [
        ("sweep", np.int64),
        ("queued", np.int64),  # The length of this sweep's queue.
        ("quiet", np.bool_),  # Most nodes will stay, so it pays to track whose neighbours move.
        ("batch", np.int64),  # The number of the open batch, which is queue[first:stop].
        ("first", np.int64),
        ("stop", np.int64),
        ("first_chunk", np.int64),
        ("gain", np.float64),  # Of this sweep,
        ("total", np.float64),  # and of those before it.
    ],
    align=True,
)


class Plan(NamedTuple):
    """The work, which threads share."""

    order: np.ndarray
    batch: int  # Nodes that choose against the same labels.
    chunk: int  # Nodes that a thread takes at a time.
    counters: np.ndarray
    progress: np.ndarray  # One PROGRESS, which only the thread that commits may change.
    choices: np.ndarray  # A CHOICE per place in the batch.
    queue: np.ndarray
    visited: np.ndarray  # Per node, the last batch in which it chose,
    woken: np.ndarray  # and the last in which a neighbour chose to move.


@kernel
def sweep(
    network: Network, partition: Partition, rules: Rules, plan: Plan, scratch: Scratch, most_chunks: int
) -> bool:
    """Take part in the sweeps. False means that there is more to do, so the caller must call again."""
    counters, now, idle = plan.counters, plan.progress[0], 0
    while idle < PATIENCE and most_chunks:
        chunk, limit = atomic_read(counters, CLAIMED), atomic_read(counters, OPEN)
        if limit == FINISHED:
            return True
        if chunk >= limit or not atomic_swap(counters, CLAIMED, chunk, chunk + 1):
            idle += 1
            continue
        idle, most_chunks = 0, most_chunks - 1
        start = now.first + (chunk - now.first_chunk) * plan.chunk
        _choose_chunk(network, partition, rules, plan, scratch, start)
        chosen = atomic_read(counters, CHOSEN)
        while not atomic_swap(counters, CHOSEN, chosen, chosen + 1):
            chosen = atomic_read(counters, CHOSEN)
        if chosen + 1 < limit:
            continue
        # This thread finished the batch's last chunk, and the others wait until it opens the next.
        _commit(network, partition, rules, plan)
        if now.stop == now.queued:
            _next_sweep(network, partition, rules, plan)
        now.first, now.stop = now.stop, min(now.stop + plan.batch, now.queued)
        now.first_chunk = limit
        now.batch += 1
        n_chunks = -((now.first - now.stop) // plan.chunk)
        atomic_swap(counters, OPEN, limit, limit + n_chunks if n_chunks else FINISHED)
    return False


@kernel(inline=True)
def _choose_chunk(
    network: Network, partition: Partition, rules: Rules, plan: Plan, scratch: Scratch, start: int
) -> None:
    """Write the best move of each node in one chunk to the plan. Changes no label."""
    now, labels, queue = plan.progress[0], partition.labels, plan.queue
    first, stop, queued = now.first, min(start + plan.chunk, now.stop), now.queued
    batch, quiet, salt = now.batch, now.quiet, rules.salt + now.sweep * 1_000_003
    for place in range(np.uint64(start), np.uint64(stop)):
        if np.int64(place) + 12 < queued:
            load_ahead(network, labels, queue, np.int64(place))
            prefetch(labels, queue[place + np.uint64(12)])
            prefetch(network.strength, queue[place + np.uint64(4)])
            prefetch(partition.communities, labels[np.uint32(queue[place + np.uint64(4)])])
        node, choice = np.uint32(queue[place]), plan.choices[place - np.uint64(first)]
        anchor, target, link_gain = choose(network, partition, rules, scratch, node, salt, quiet)
        choice.anchor, choice.target, choice.link_gain = anchor, target, link_gain
        if quiet:
            plan.visited[node] = batch
        if quiet and anchor != STAY:
            for entry in range(np.uint64(network.indptr[node]), np.uint64(network.indptr[node + 1])):
                if labels[np.uint32(network.indices[entry])] != target:
                    # Threads that meet here write the same number.
                    plan.woken[np.uint32(network.indices[entry])] = batch


@kernel(inline=True)
def _commit(network: Network, partition: Partition, rules: Rules, plan: Plan) -> None:
    """Make the open batch's moves."""
    now, choices = plan.progress[0], plan.choices
    first, size, gain = now.first, now.stop - now.first, 0.0
    for place in range(size):
        if place + 8 < size:
            prefetch(partition.labels, choices[place + 8].anchor)
            prefetch(partition.communities, choices[place + 8].target)
        if choices[place].anchor != STAY:
            node = np.uint32(plan.queue[np.uint64(first + place)])
            gain += make(network, partition, rules, node, choices[place])
    now.gain += gain


@kernel(inline=True)
def _next_sweep(network: Network, partition: Partition, rules: Rules, plan: Plan) -> None:
    """Queue the nodes that the next sweep must visit, or none if it is time to stop."""
    now, order, queue, groups = plan.progress[0], plan.order, plan.queue, network.groups
    now.total += now.gain
    is_first, queued = now.sweep == 0, 0
    if is_first:
        tally(partition, network.strength)
    if is_first or (now.gain > max(rules.tolerance, rules.haste * now.total) and now.sweep < MAX_SWEEPS):
        fill(groups, partition.shares, partition.labels)
        if now.quiet:
            for member in groups.members:  # Any member's move concerns the whole group.
                plan.woken[member] = now.batch
            for node in order:
                queue[np.uint64(queued)] = node
                queued += plan.woken[np.uint32(node)] >= plan.visited[np.uint32(node)]
        else:
            for place in range(len(order)):
                queue[place], plan.woken[place] = order[place], 0
            queued = len(order)
            is_settled = 2 * partition.unused[-1] > queued  # Under half as many communities as nodes.
            now.quiet = is_settled or not is_first
    now.sweep += 1
    now.queued, now.stop, now.gain = queued, 0, 0.0
