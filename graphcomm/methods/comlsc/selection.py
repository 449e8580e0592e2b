"""co-MLSC's selection matrix M, which promotes the pairs that other views put together.

For a pair i, j of view v, let h count the other views that put i and j together, and d all views. Then
M = exp(p), with p = 0 if h = 0, (1 + h)/d if v agrees, and h/2d if it does not. A pair with a node that no
other view recognises gets p = 1/d if regression puts it together. M is needed only where a
view has an edge, so it is never stored whole.
"""

import numpy as np

from graphcomm.engine.network import Members, Network
from graphcomm.engine.runtime import kernel, run_blocks
from graphcomm.engine.stack import Stack
from graphcomm.methods.comlsc.regression import predict_labels
from graphcomm.methods.comlsc.slots import Slots

ALL_VIEWS = -1
NO_TRUST = np.empty((0, 0), np.float32)


def promote(
    stack: Stack,
    slots: Slots,
    labels: np.ndarray,
    weights: np.ndarray,
    trust: np.ndarray = NO_TRUST,
    view: int = ALL_VIEWS,
) -> None:
    """Multiply `weights`, one per entry of the stack, by M: those of one view, or of all.

    Args:
        stack, slots: The views.
        labels: Their partitions, a label per slot.
        weights: Changed in place.
        trust: With it, a view's vote counts as far as it is trusted, and d counts only the views that
            hold both nodes. Otherwise 500 small views would leave every M at 1.
        view: The view to promote.
    """
    is_stranger = ~recognisable(stack, slots, labels, trust)
    if view != ALL_VIEWS:
        is_stranger &= stack.slot_view == view
    if len(trust):  # A view that trusts no other is left as it is.
        is_stranger &= trust.any(axis=1)[stack.slot_view]
    predicted = labels.copy()
    predicted[is_stranger] = predict_labels(stack, slots, labels, np.flatnonzero(is_stranger))
    by_node = labels[slots.order], predicted[slots.order], is_stranger[slots.order]

    def promote_rows(first: int, stop: int) -> None:
        place = np.full(stack.n_views, -1, np.int64)
        _promote(stack.network, stack.entry_view, slots, *by_node, trust, view, first, stop, place, weights)

    run_blocks(promote_rows, stack.network.indptr)


def recognisable(stack: Stack, slots: Slots, labels: np.ndarray, trust: np.ndarray = NO_TRUST) -> np.ndarray:
    """Per slot, whether some other view puts the node together with another node of this view."""
    found = np.zeros(len(labels), np.bool_)
    members = Members.of(labels)
    nodes = stack.slot_node[members.nodes]
    view_of = stack.slot_view[: len(members.ptr) - 1]  # A label is one of its view's slots.

    def mark(first: int, stop: int) -> None:
        _mark(
            members.ptr, nodes, view_of, slots, trust, first, stop, np.zeros(stack.n_views, np.int32), found
        )

    run_blocks(mark, members.ptr)
    by_slot = np.empty_like(found)
    by_slot[slots.order] = found
    return by_slot


@kernel
def _mark(
    member_ptr: np.ndarray,
    nodes: np.ndarray,
    view_of: np.ndarray,
    slots: Slots,
    trust: np.ndarray,
    first: int,
    stop: int,
    count: np.ndarray,
    found: np.ndarray,
) -> None:
    """For each community, count its members in every view, mark those that are not alone there, and clear."""
    for community in range(first, stop):
        source = view_of[community]
        for phase in range(3):
            for member in range(member_ptr[community], member_ptr[community + 1]):
                for place in range(slots.ptr[nodes[member]], slots.ptr[nodes[member] + 1]):
                    view = slots.views[place]
                    if phase == 0:
                        count[view] += 1
                    elif phase == 2:
                        count[view] = 0
                    elif view != source and count[view] > 1 and (not len(trust) or trust[source, view] > 0):
                        found[place] = True


@kernel
def _promote(
    network: Network,
    entry_view: np.ndarray,
    slots: Slots,
    labels: np.ndarray,
    predicted: np.ndarray,
    is_stranger: np.ndarray,
    trust: np.ndarray,
    only_view: int,
    first: int,
    stop: int,
    place_in: np.ndarray,
    weights: np.ndarray,
) -> None:
    """The three arrays per slot follow `slots.order`. `place_in` maps a view to one node's place in it."""
    by_trust = len(trust) > 0
    for node in range(first, stop):
        for place in range(slots.ptr[node], slots.ptr[node + 1]):
            place_in[slots.views[place]] = place
        for entry in range(network.indptr[node], network.indptr[node + 1]):
            view, other = entry_view[entry], network.indices[entry]
            if only_view != ALL_VIEWS and view != only_view:
                continue
            votes, voters, mine, theirs = 0.0, 1.0 if by_trust else len(place_in), place_in[view], 0
            for place in range(slots.ptr[other], slots.ptr[other + 1]):
                voter = slots.views[place]
                if voter == view:
                    theirs = place
                elif place_in[voter] >= 0:
                    vote = trust[view, voter] if by_trust else 1.0
                    voters += vote * by_trust
                    votes += vote * (labels[place_in[voter]] == labels[place])
            if is_stranger[mine] or is_stranger[theirs]:
                power = (predicted[mine] == predicted[theirs]) / len(place_in)
            elif labels[mine] == labels[theirs]:
                power = (min(votes, 1.0) + votes) / voters
            else:
                power = votes / (2 * voters)
            weights[entry] *= np.exp(np.float32(power))
        for place in range(slots.ptr[node], slots.ptr[node + 1]):
            place_in[slots.views[place]] = -1
