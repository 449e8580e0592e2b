import numpy as np
from hypothesis import given

from graphcomm.kernels.network import row_numbers
from graphcomm.kernels.stack import FOLDS
from graphcomm.kernels.subgraphs import hold_out, inside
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
        for part in (training, held):
            np.testing.assert_allclose(dense_network(part), dense_network(part).T, atol=1e-5)
            np.testing.assert_allclose(part.strength, dense_network(part).sum(axis=1), atol=1e-4)


@given(seeds)
def test_a_pair_is_held_out_of_every_view_at_once(seed):
    stack = stack_of(random_graph(3 * seed, 12))
    (apart, apart_folds), nodes = stack.apart, stack.layer_node
    summed = set(zip(row_numbers(stack.network.indptr), stack.network.indices, stack.entry_fold, strict=True))
    assert summed == set(
        zip(nodes[row_numbers(apart.indptr)], nodes[apart.indices], apart_folds, strict=True)
    )
    assert len(summed) == len({(one, other) for one, other, _ in summed})
