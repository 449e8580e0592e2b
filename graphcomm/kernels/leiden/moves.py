"""One node's move: choosing it against frozen labels, and making it if it still gains."""

import numpy as np

from graphcomm.kernels.intrinsics import prefetch
from graphcomm.kernels.leiden.shares import link_through_groups, shift
from graphcomm.kernels.leiden.state import ALONE, STAY, Partition, Rules, Scratch
from graphcomm.kernels.network import Network
from graphcomm.kernels.runtime import kernel

# A large group has too many members to weigh them all, so it nominates a few at random.
NOMINEES = 8
MAX_LOOKUPS = 256


@kernel(inline=True)
def choose(
    network: Network, partition: Partition, rules: Rules, scratch: Scratch, node: int, salt: int, quiet: bool
) -> tuple[int, int, float]:
    """The best move of `node`, as the fields of a CHOICE. `quiet` says that it will probably stay."""
    labels, communities, link, seen = partition.labels, partition.communities, scratch.link, scratch.seen
    own, mass, groups = np.uint32(labels[node]), network.strength[node], network.groups
    size = communities[own].size
    if (rules.refining and size > 1) or (rules.keep_count and size == 1):
        return STAY, STAY, 0.0
    n_groups = groups.node_ptr[node + 1] - groups.node_ptr[node] if len(groups.members) else 0
    in_groups = n_groups > 0
    staying = (rules.inertia[node] if len(rules.inertia) else 0.0) - mass * (communities[own].mass - mass)
    if quiet and not in_groups and staying + _margin(network, labels, node) >= 0:
        return STAY, STAY, 0.0

    row = np.uint64(network.indptr[node])
    n_seen = degree = np.uint64(network.indptr[node + 1]) - row
    for place in range(degree):
        community = np.uint32(labels[np.uint32(network.indices[row + place])])
        link[community] += network.weights[row + place]
        seen[place] = community
        prefetch(communities, community)
    own_link, link[own] = link[own], 0
    staying += own_link
    if in_groups:
        n_seen += np.uint64(NOMINEES)
        _nominate(network, partition, scratch, node, salt)
        staying += link_through_groups(groups, partition.shares, node, own, True)
    # A community that is met again has a link of 0 by then. That does harm only to a move that may lose.
    if in_groups or rules.keep_count:
        _drop_repeats(scratch, np.int64(n_seen), own)

    best, best_link, best_gain = STAY, np.float32(0), staying
    if staying < 0 and size > 1 and not rules.keep_count:
        best, best_gain = ALONE, 0.0
    record, too_many = -np.inf, np.int64(degree) * n_groups > MAX_LOOKUPS
    for place in range(n_seen):
        community = seen[place]
        listed, link[community] = link[community], 0
        gain = listed - mass * communities[community].mass
        if in_groups and _may_join(partition, rules, own, community):
            # With many groups, a neighbouring community is looked up only if it beats those before it.
            if too_many and place < degree and gain <= record:
                continue
            record = max(record, gain)
            gain += link_through_groups(groups, partition.shares, node, community, False)
        if gain > best_gain and _may_join(partition, rules, own, community):
            best, best_link, best_gain = int(np.int64(place)), listed, gain
    link_gain = np.float64(best_link) - own_link
    if best < 0:
        return best, best, link_gain
    beyond = best - np.int64(degree)
    return (
        network.indices[np.int64(row) + best] if beyond < 0 else scratch.nominees[beyond],
        seen[best],
        link_gain,
    )


@kernel(inline=True)
def _may_join(partition: Partition, rules: Rules, own: int, other: int) -> bool:
    communities = partition.communities
    return other != own and not (rules.refining and communities[other].parent != communities[own].parent)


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
def _nominate(network: Network, partition: Partition, scratch: Scratch, node: int, salt: int) -> None:
    """List the communities of some fellow members of `node`'s groups after those of its neighbours."""
    groups, degree = network.groups, network.indptr[node + 1] - network.indptr[node]
    first, n_groups = groups.node_ptr[node], groups.node_ptr[node + 1] - groups.node_ptr[node]
    draw = salt + np.int64(node) * 0x2545F4914F6CDD1D
    for nominee in range(NOMINEES):
        draw = (draw ^ (draw >> 31)) * 6364136223846793005 + 1442695040888963407
        group = groups.node_groups[first + (salt + nominee) % n_groups]
        size = groups.member_ptr[group + 1] - groups.member_ptr[group]
        scratch.nominees[nominee] = groups.members[groups.member_ptr[group] + (draw >> 24) % size]
        scratch.seen[degree + nominee] = partition.labels[scratch.nominees[nominee]]


@kernel(inline=True)
def _drop_repeats(scratch: Scratch, n_seen: int, own: int) -> None:
    """Leave each community in its last place in the list, and put `own` in its others."""
    for place in range(n_seen):
        scratch.last_place[scratch.seen[place]] = place
    for place in range(n_seen):
        if scratch.last_place[scratch.seen[place]] != place:
            scratch.seen[place] = own


@kernel(inline=True)
def make(network: Network, partition: Partition, rules: Rules, node: int, choice: np.record) -> float:
    """Make a move, unless those made since it was chosen have spoilt it. Returns the gain, or 0."""
    labels, communities, unused, shares = partition
    anchor, target, groups = choice.anchor, choice.target, network.groups
    own, mass = np.uint32(labels[node]), network.strength[node]
    source = communities[own]
    if source.size == 1 and (anchor == ALONE or rules.keep_count):
        return 0.0
    if anchor == ALONE:
        target = unused[unused[-1] - 1]
    elif labels[np.uint32(anchor)] != target or (rules.refining and source.size > 1):
        return 0.0
    goal = communities[np.uint32(target)]
    gain = choice.link_gain - mass * (goal.mass - source.mass + mass)
    if len(shares):
        gain += link_through_groups(groups, shares, node, target, False)
        gain -= link_through_groups(groups, shares, node, own, True)
    if gain <= 0:
        return 0.0
    if len(shares):
        shift(groups, shares, node, own, -1.0)
        shift(groups, shares, node, target, 1.0)
    labels[node] = target
    goal.mass += mass
    goal.size += 1
    source.size -= 1
    source.mass = (source.mass - mass) * (source.size > 0)
    height = unused[-1] - (anchor == ALONE)
    unused[np.uint32(height)] = own
    unused[-1] = height + (source.size == 0)
    return gain
