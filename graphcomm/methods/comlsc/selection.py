"""co-MLSC's selection matrix M, which promotes the pairs that other views put together.

For a pair i, j of view v, let h count the other views that put i and j together, and d all views. Then
M = exp(p), with p = 0 if h = 0, (1 + h)/d if v agrees, and h/2d if it does not. A pair with a node that no
other view recognises gets p = 1/d if regression puts it together. M is needed only where a
view has an edge, so it is never stored whole.
"""

import numpy as np

from graphcomm.kernels.intrinsics import prefetch
from graphcomm.kernels.network import Members, Network
from graphcomm.kernels.runtime import kernel, run_blocks
from graphcomm.kernels.stack import Stack
from graphcomm.methods.comlsc.node_layers import NodeLayers
from graphcomm.methods.comlsc.regression import predict_labels

ALL_VIEWS = -1
VIEW, LABEL, PREDICTED, IS_UNRECOGNISABLE = range(4)
NO_TRUST = np.empty((0, 0), np.float32)


def promote(
    stack: Stack,
    layers: NodeLayers,
    labels: np.ndarray,
    weights: np.ndarray,
    trust: np.ndarray = NO_TRUST,
    view: int = ALL_VIEWS,
    regression: bool = True,
) -> None:
    """Multiply `weights`, one per entry of the stack, by M: those of one view, or of all.

    Args:
        stack, layers: The views.
        labels: Their partitions, a label per node-layer.
        weights: Changed in place.
        trust: With it, a view's vote counts as far as it is trusted, and d counts only the views that
            hold both nodes. Otherwise 500 small views would leave every M at 1. A view that trusts
            no other is left as it is.
        view: The view to promote.
        regression: Without it, a node that no other view recognises keeps its label.
    """
    is_promoted = _taking_part(stack, trust)
    if view != ALL_VIEWS:
        is_promoted &= np.arange(stack.n_views) == view
    is_unrecognisable = ~recognisable(stack, layers, labels, trust) & is_promoted[stack.layer_view]
    predicted = labels.copy()
    if regression:
        predicted[is_unrecognisable] = predict_labels(
            stack, layers, labels, np.flatnonzero(is_unrecognisable)
        )
    # One row per node-layer, node by node, since fetching a neighbour's node-layers is most of the work.
    labels_of = (
        np.column_stack([stack.layer_view, labels, predicted, is_unrecognisable])
        .astype(np.int32)
        .take(layers.order, axis=0)
    )

    def promote_rows(first: int, stop: int) -> None:
        place = np.full(stack.n_views, -1, np.int64)
        _promote(
            stack.network,
            stack.entry_view,
            layers.ptr,
            labels_of,
            trust,
            is_promoted,
            first,
            stop,
            place,
            weights,
        )

    run_blocks(promote_rows, stack.network.indptr)


def recognisable(
    stack: Stack, layers: NodeLayers, labels: np.ndarray, trust: np.ndarray = NO_TRUST
) -> np.ndarray:
    """Per node-layer, whether some other view puts the node together with another node of this view."""
    found = np.zeros(len(labels), np.bool_)
    voting = np.flatnonzero(_taking_part(stack, trust)[stack.layer_view])
    members = Members.of(labels[voting])
    nodes = stack.layer_node[voting[members.nodes]]
    view_of = stack.layer_view[: len(members.ptr) - 1]  # A label is one of its view's node-layers.

    def mark(first: int, stop: int) -> None:
        _mark(
            members.ptr, nodes, view_of, layers, trust, first, stop, np.zeros(stack.n_views, np.int32), found
        )

    run_blocks(mark, members.ptr)
    by_layer = np.empty_like(found)
    by_layer[layers.order] = found
    return by_layer


def _taking_part(stack: Stack, trust: np.ndarray) -> np.ndarray:
    """Per view, whether it trusts any other."""
    return trust.sum(axis=1) > 0 if len(trust) else np.ones(stack.n_views, np.bool_)


@kernel
def _mark(
    member_ptr: np.ndarray,
    nodes: np.ndarray,
    view_of: np.ndarray,
    layers: NodeLayers,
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
                if phase == 0 and member + 12 < len(nodes):
                    prefetch(layers.ptr, nodes[member + 12])
                    prefetch(layers.views, layers.ptr[nodes[member + 6]])
                    prefetch(found, layers.ptr[nodes[member + 6]])
                for place in range(layers.ptr[nodes[member]], layers.ptr[nodes[member] + 1]):
                    view = layers.views[place]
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
    ptr: np.ndarray,
    labels_of: np.ndarray,
    trust: np.ndarray,
    is_promoted: np.ndarray,
    first: int,
    stop: int,
    place_in: np.ndarray,
    weights: np.ndarray,
) -> None:
    """`place_in` maps a view to the row of `labels_of` of the node in hand, and is -1 between nodes."""
    indices, by_trust, cells = network.indices, len(trust) > 0, labels_of.reshape(-1)
    for node in range(first, stop):
        for place in range(ptr[node], ptr[node + 1]):
            place_in[labels_of[place, VIEW]] = place
        for entry in range(network.indptr[node], network.indptr[node + 1]):
            if entry + 24 < len(indices):
                prefetch(ptr, indices[entry + 24])
                prefetch(cells, 4 * ptr[indices[entry + 12]])
                prefetch(cells, 4 * ptr[indices[entry + 12] + 1] - 1)
            view, other = entry_view[entry], np.uint32(indices[entry])
            if not is_promoted[view]:
                continue
            votes, voters, mine, theirs = 0.0, 1.0 if by_trust else len(place_in), place_in[view], 0
            # Written without branches, which the processor could not predict.
            for place in range(ptr[other], ptr[other + 1]):
                voter = np.uint32(labels_of[place, VIEW])
                theirs += place * (voter == view)
                vote = (trust[view, voter] if by_trust else 1.0) * ((voter != view) & (place_in[voter] >= 0))
                voters += vote * by_trust
                votes += vote * (labels_of[place_in[voter], LABEL] == labels_of[place, LABEL])
            if labels_of[mine, IS_UNRECOGNISABLE] | labels_of[theirs, IS_UNRECOGNISABLE]:
                power = (labels_of[mine, PREDICTED] == labels_of[theirs, PREDICTED]) / voters
            else:
                agrees = labels_of[mine, LABEL] == labels_of[theirs, LABEL]
                power = (votes + agrees * (votes + 2 * min(votes, 1.0))) / (2 * voters)
            weights[entry] *= np.exp(np.float32(power))
        for place in range(ptr[node], ptr[node + 1]):
            place_in[labels_of[place, VIEW]] = -1
