import numpy as np
from hypothesis import given

import graphcomm as gcm
from graphcomm.kernels.network import row_numbers
from graphcomm.kernels.stack import FOLDS
from graphcomm.kernels.subgraphs import held_links, hold_out, inside
from tests.reference import dense_network, random_graph, random_labels, seeds, stack_of


@given(seeds)
def test_inside_keeps_the_links_within_communities(seed):
    network = stack_of(random_graph(seed)).network
    labels = random_labels(seed, network.n_nodes)
    expected, found = dense_network(network) * np.equal.outer(labels, labels), inside(network, labels)
    np.testing.assert_allclose(dense_network(found), expected, atol=1e-5)
    np.testing.assert_allclose(found.strength, expected.sum(axis=1), atol=1e-4)


@given(seeds)
def test_the_folds_share_out_the_listed_pairs(seed):
    stack = stack_of(random_graph(seed))
    whole, parts = (
        stack.network.pairs().toarray(),
        [hold_out(stack.network, stack.entry_fold, f) for f in range(FOLDS)],
    )
    np.testing.assert_allclose(sum(held.pairs().toarray() for _, held in parts), whole, atol=1e-5)
    for training, held in parts:
        np.testing.assert_allclose((training.pairs() + held.pairs()).toarray(), whole, atol=1e-5)
        np.testing.assert_allclose(training.strength, dense_network(training).sum(axis=1), atol=1e-4)


def test_a_fold_holds_the_links_of_the_members_that_left_a_large_group():
    stack = stack_of(gcm.from_affiliations({"node": range(40), "group": [0] * 40}))
    training, held = hold_out(stack.network, stack.entry_fold, 0)
    labels, has_left = random_labels(0, 40), training.strength == 0
    pairs = dense_network(stack.network) * np.logical_or.outer(has_left, has_left) * 0.2 / 0.36
    expected = pairs.sum(axis=1), (pairs * np.not_equal.outer(labels, labels)).sum(axis=1)
    assert has_left.any()
    np.testing.assert_allclose(held_links(training, held, labels), expected, atol=1e-6)


@given(seeds)
def test_a_pair_is_held_out_of_every_view_at_once(seed):
    stack = stack_of(random_graph(3 * seed, 12))
    (apart, apart_folds), nodes = stack.apart, stack.layer_node
    summed = set(zip(row_numbers(stack.network.indptr), stack.network.indices, stack.entry_fold, strict=True))
    assert summed == set(
        zip(nodes[row_numbers(apart.indptr)], nodes[apart.indices], apart_folds, strict=True)
    )
    assert len(summed) == len({(one, other) for one, other, _ in summed})
