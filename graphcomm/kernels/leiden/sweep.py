"""One pass over a queue of nodes, moving each to the community that gains most.

The queue is cut into batches. Threads choose the moves of a batch against frozen labels; then one of
them checks each move against the present state and makes it, in queue order. The batches depend on the
queue alone, so the labels are the same on any number of threads.

Quality is Σ_c (weight inside c) - (mass of c)²/2, where a network's `strength` holds the masses.
"""

from typing import NamedTuple

import numpy as np

from graphcomm.kernels.intrinsics import atomic_read, atomic_swap, prefetch
from graphcomm.kernels.leiden.shares import Shares, link_through_groups, shift
from graphcomm.kernels.network import Network, load_ahead
from graphcomm.kernels.runtime import kernel

STAY, ALONE = -1, -2  # Choices that are not a node to join.
# A large group has too many members to weigh them all, so it nominates a few at random.
NOMINEES = 8
MAX_LOOKUPS = 256
CHUNKS_PER_BATCH = 8
# Places in `Plan.counters`, a cache line apart.
CLAIMED, CHOSEN, OPEN = 0, 8, 16
# Idle turns after which a thread returns to Python, to let a stalled one have its core.
PATIENCE = 200_000


class State(NamedTuple):
    """A partition with its totals. Community ids are below the number of nodes."""

    labels: np.ndarray
    mass: np.ndarray
    sizes: np.ndarray
    unused: np.ndarray  # A stack of empty communities, with its height in the last place.
    parent: np.ndarray  # When refining, the community that each node must stay inside; else empty.
    inertia: np.ndarray  # Per node, what a move must gain to be made; or empty.
    keep_count: bool  # Forbids founding and emptying communities.


class Plan(NamedTuple):
    """A sweep's work, shared by its threads."""

    queue: np.ndarray
    chunk: int  # Nodes that a thread takes at a time.
    salt: int
    wake: bool  # Whether to record the neighbours of nodes that move.
    counters: np.ndarray
    anchor: np.ndarray  # Per place in the batch: a node in the chosen community, STAY or ALONE.
    target: np.ndarray
    link_gain: np.ndarray  # The chosen move's gain in listed pairs.
    outcome: np.ndarray  # Total gain, and number of moves.


class Scratch(NamedTuple):
    """One thread's own memory."""

    link: np.ndarray  # Per community; all zero between nodes.
    seen: np.ndarray
    nominees: np.ndarray
    woken: np.ndarray  # Per node, the end in the queue of the last batch in which a neighbour moved.


@kernel
def sweep(network: Network, state: State, shares: Shares, plan: Plan, scratch: Scratch) -> bool:
    """Take part in a sweep. False means that there is more to do, and that the caller should call again."""
    counters = plan.counters
    n_chunks = -(-len(plan.queue) // plan.chunk)
    idle = 0
    while idle < PATIENCE:
        chunk, limit = atomic_read(counters, CLAIMED), min(atomic_read(counters, OPEN), n_chunks)
        if chunk >= n_chunks:
            return True
        if chunk >= limit or not atomic_swap(counters, CLAIMED, chunk, chunk + 1):
            idle += 1
            continue
        first = (chunk - chunk % CHUNKS_PER_BATCH) * plan.chunk
        stop = min(limit * plan.chunk, len(plan.queue))
        _choose(network, state, shares, plan, scratch, chunk * plan.chunk, first, stop)
        chosen = atomic_read(counters, CHOSEN)
        while not atomic_swap(counters, CHOSEN, chosen, chosen + 1):
            chosen = atomic_read(counters, CHOSEN)
        if chosen + 1 == limit:
            _commit(network, state, shares, plan, first, stop)
            atomic_swap(counters, OPEN, limit, limit + CHUNKS_PER_BATCH)
    return False


@kernel(inline=True)
def _choose(
    network: Network,
    state: State,
    shares: Shares,
    plan: Plan,
    scratch: Scratch,
    start: int,
    batch_start: int,
    batch_stop: int,
) -> None:
    """Write the best move of each node in one chunk to the plan. Changes no label."""
    indptr, indices, weights, masses, groups = network
    labels, queue, link, seen = state.labels, plan.queue, scratch.link, scratch.seen
    refining, has_groups = len(state.parent) > 0, len(groups.members) > 0
    stop = min(start + plan.chunk, batch_stop)
    for place in range(start, stop):
        load_ahead(network, labels, queue, place)
        if place + 4 < len(queue):
            prefetch(masses, queue[place + 4])
            prefetch(state.mass, labels[queue[place + 4]])
            prefetch(state.sizes, labels[queue[place + 4]])
        node = queue[place]
        own, mass = labels[node], masses[node]
        plan.anchor[place - batch_start] = STAY
        if (refining and state.sizes[own] > 1) or (state.keep_count and state.sizes[own] == 1):
            continue
        row, degree = indptr[node], indptr[node + 1] - indptr[node]
        n_groups = groups.node_ptr[node + 1] - groups.node_ptr[node] if has_groups else 0
        in_groups = n_groups > 0
        staying = (state.inertia[node] if len(state.inertia) else 0.0) - mass * (state.mass[own] - mass)
        if plan.wake and not in_groups and staying + _margin(network, labels, node) >= 0:
            continue
        for entry in range(np.uint64(degree)):
            community = np.uint32(labels[np.uint32(indices[np.uint64(row) + entry])])
            link[community] += weights[np.uint64(row) + entry]
            seen[entry] = community
            prefetch(state.mass, community)
        n_seen = degree
        own_link = link[own]
        staying += own_link
        if in_groups:
            n_seen += _nominate(network, labels, scratch, node, plan.salt, degree)
            staying += link_through_groups(groups, shares, node, own, True)

        best, best_link, best_gain = STAY, 0.0, staying
        if staying < 0 and state.sizes[own] > 1 and not state.keep_count:
            best, best_gain = ALONE, 0.0
        record, too_many = -np.inf, degree * n_groups > MAX_LOOKUPS
        link[own] = -np.inf  # Marks a community as weighed.
        for entry in range(np.uint64(n_seen)):
            community = seen[entry]
            gain = listed = np.float64(link[community])
            gain -= mass * state.mass[community]
            if in_groups and listed > -np.inf:
                # With many groups, a neighbouring community is looked up only if it beats those before it.
                if entry < degree and gain <= record and too_many:
                    continue
                record = max(record, gain)
                gain += link_through_groups(groups, shares, node, community, False)
                link[community] = -np.inf
            if gain > best_gain and not (refining and state.parent[community] != state.parent[node]):
                best, best_link, best_gain = int(np.int64(entry)), listed, gain
        link[own] = 0
        for entry in range(np.uint64(n_seen)):
            link[seen[entry]] = 0
        if best == STAY:
            continue

        target = ALONE
        if best >= 0:
            target = int(np.int64(seen[best]))
            best = indices[row + best] if best < degree else scratch.nominees[best - degree]
        plan.anchor[place - batch_start] = best
        plan.target[place - batch_start] = target
        plan.link_gain[place - batch_start] = best_link - own_link
        if plan.wake:
            for entry in range(degree):
                if seen[entry] != target:
                    scratch.woken[indices[row + entry]] = batch_stop


@kernel(inline=True)
def _margin(network: Network, labels: np.ndarray, node: int) -> float:
    """A node's weight inside its community, less that to all others. Far quicker than weighing each."""
    own, inside, positive = labels[node], np.float32(0), np.float32(0)
    for entry in range(np.uint64(network.indptr[node]), np.uint64(network.indptr[node + 1])):
        weight = network.weights[entry]
        inside += weight * np.float32(labels[np.uint32(network.indices[entry])] == own)
        positive += abs(weight)  # A cannot-link's negative weight must not hide a rival.
    return float(2 * inside - positive)


@kernel(inline=True)
def _nominate(network: Network, labels: np.ndarray, scratch: Scratch, node: int, salt: int, at: int) -> int:
    """Add the communities of some fellow members of `node`'s groups to those seen. Returns how many."""
    groups = network.groups
    first, n_groups = groups.node_ptr[node], groups.node_ptr[node + 1] - groups.node_ptr[node]
    draw = salt + node * 0x2545F4914F6CDD1D
    for nominee in range(NOMINEES):
        draw = (draw ^ (draw >> 31)) * 6364136223846793005 + 1442695040888963407
        group = groups.node_groups[first + (salt + nominee) % n_groups]
        size = groups.member_ptr[group + 1] - groups.member_ptr[group]
        scratch.nominees[nominee] = groups.members[groups.member_ptr[group] + (draw >> 24) % size]
        scratch.seen[at + nominee] = labels[scratch.nominees[nominee]]
    return NOMINEES


@kernel(inline=True)
def _commit(network: Network, state: State, shares: Shares, plan: Plan, first: int, stop: int) -> None:
    """Make those of a batch's moves that the earlier ones have not spoilt."""
    labels, sizes, unused, groups = state.labels, state.sizes, state.unused, network.groups
    refining, has_groups = len(state.parent) > 0, len(groups.members) > 0
    for place in range(first, stop):
        anchor, target, node = plan.anchor[place - first], plan.target[place - first], plan.queue[place]
        if place + 8 < stop and plan.anchor[place + 8 - first] >= 0:
            prefetch(labels, plan.anchor[place + 8 - first])
            prefetch(state.mass, plan.target[place + 8 - first])
            prefetch(sizes, plan.target[place + 8 - first])
        if anchor == STAY:
            continue
        own, mass = labels[node], network.strength[node]
        if sizes[own] == 1 and (anchor == ALONE or state.keep_count):
            continue
        if anchor == ALONE:
            target = unused[unused[-1] - 1]
        elif labels[anchor] != target or (refining and sizes[own] > 1):
            continue
        gain = plan.link_gain[place - first] - mass * (state.mass[target] - state.mass[own] + mass)
        if has_groups:
            gain += link_through_groups(groups, shares, node, target, False)
            gain -= link_through_groups(groups, shares, node, own, True)
        if gain <= 0:
            continue
        if has_groups:
            shift(groups, shares, node, own, -1.0)
            shift(groups, shares, node, target, 1.0)
        labels[node] = target
        state.mass[own] -= mass
        state.mass[target] += mass
        sizes[own] -= 1
        sizes[target] += 1
        unused[-1] -= anchor == ALONE
        if sizes[own] == 0:
            state.mass[own] = 0.0
            unused[unused[-1]] = own
            unused[-1] += 1
        plan.outcome[0] += gain
        plan.outcome[1] += 1
