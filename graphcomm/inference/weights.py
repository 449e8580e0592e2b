"""How far to trust each view.

A view's weight is the evidence that one of its edges gives for its ends being together (Pamfil, Howison,
Lambiotte and Porter 2019). Measured on the partition that the view helped to make, that flatters noise and
cliques alike. So it is measured on nodes that were hidden from the view, and placed by the others.
"""

from typing import NamedTuple

import numpy as np

from graphcomm.data.ids import compact
from graphcomm.data.view import View
from graphcomm.inference.structure import SIGNIFICANT, has_structure, n_folds
from graphcomm.kernels.leiden import leiden
from graphcomm.kernels.network import Groups, Network, row_numbers
from graphcomm.kernels.quality import Fit, links
from graphcomm.kernels.runtime import kernel, run_blocks, run_threads
from graphcomm.kernels.stack import Stack

# A rejected view keeps this weight, to place the nodes that no other view holds.
FLOOR = 1e-4
# The share of a view's nodes that are hidden from it.
HIDDEN = 0.08
# A view that may be noise is rejected only if it is surely below this share of the best view's agreement.
WEAK = 0.25
# How far, as a share of the evidence of views that agree, one view's is expected to differ from the mean.
PRIOR_SPREAD = 0.4
# The test is repeated with the new weights while they differ from the old on this share of the edges.
UNSETTLED, MAX_TESTS = 0.25, 3
# With fewer edges, a view can fail the test for structure of its own through lack of evidence.
TOO_SMALL_TO_TEST = 200


class _Test(NamedTuple):
    weights: np.ndarray
    labels: np.ndarray
    agrees: np.ndarray  # Per view, whether it surely beats chance.


def learn_weights(stack: Stack, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray | None]:
    """Weigh the views by their agreement or, if none agrees with the rest, by having structure at all.

    Returns the weights, the largest being 1, and any partition that was found on the way.
    """
    if np.count_nonzero(stack.totals) < 2:
        return np.ones(stack.n_views), None
    # A huge view must not drown the others before it is tested, nor a tiny one be inflated.
    usual = np.quantile(stack.totals[stack.totals > 0], 0.5, method="lower")
    weights = np.minimum(1, 2 * usual / np.maximum(stack.totals, 1))
    test = _by_agreement(stack, weights, rng)
    if test is None:
        weights = _by_own_structure(stack, int(rng.integers(2**31)))
        if (weights == 1).sum() in (1, stack.n_views) or (test := _by_agreement(stack, weights, rng)) is None:
            return weights, None
    return _retested(stack, weights, test, rng)


def _retested(
    stack: Stack, weights: np.ndarray, test: _Test, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray | None]:
    """Repeat a test that ran on weights far from those that it found, or left much in doubt."""

    def shares(weights: np.ndarray) -> np.ndarray:
        return weights * stack.totals / (weights * stack.totals).sum()

    for _ in range(MAX_TESTS - 1):
        old, weights = weights, test.weights
        in_doubt = ~test.agrees & (weights > FLOOR)
        # Views in doubt sit out the next test. If they are noise, it is the sharper for that.
        if sit_out := shares(weights)[in_doubt].sum() >= UNSETTLED:
            weights = np.where(in_doubt, FLOOR, weights)
        elif abs(shares(weights) - shares(old)).sum() / 2 < UNSETTLED:
            break
        retest = _by_agreement(stack, weights, rng) or test
        if sit_out and (retest.weights[in_doubt] > FLOOR).all():
            break  # None was noise, so the test that they took part in is the fairer one.
        test = retest
    return test.weights, test.labels


def tempered(weights: np.ndarray) -> np.ndarray:
    """Weights drawn toward equal, for graphs that the planted-partition model does not fit.

    There views repeat each other's edges, and agreement rewards the repetition over what one view adds.
    """
    return np.where(weights > FLOOR, np.cbrt(weights), weights)


def _by_own_structure(stack: Stack, seed: int) -> np.ndarray:
    def passes(view: View) -> bool:
        alone = View(np.arange(len(view.nodes), dtype=np.int32), view.edges, view.groups)
        return view.n_edges < TOO_SMALL_TO_TEST or has_structure(len(view.nodes), [alone], np.ones(1), seed)

    passed = np.array(run_threads(passes, stack.views))
    return np.maximum(passed, FLOOR) if passed.any() else np.ones(stack.n_views)


def _by_agreement(stack: Stack, weights: np.ndarray, rng: np.random.Generator) -> _Test | None:
    """None if no view's hidden nodes land with their neighbours more often than chance."""
    if not stack.is_shared.any():
        return None
    folds = [_test_fold(stack, weights, rng) for _ in range(n_folds(stack.views))]
    count, inside, chance, squares = np.sum([sums for sums, _ in folds], axis=0)
    # Each node is one observation, since its edges stand or fall together. One imagined node that
    # differs wholly from the mean keeps a few alike from looking certain.
    n = np.maximum(count, 1)
    lift = (inside - chance) / n
    error = np.sqrt(np.maximum(squares - n * lift**2, 0) + 1) / n
    agrees = lift > SIGNIFICANT * error
    if not agrees.any():
        return None
    # A view that lies mostly within one community has little room to beat chance, and so says little.
    room = np.maximum(1 - chance / n, 1e-6)
    passed = agrees | ((lift + 2 * error) / room >= WEAK * ((lift - 2 * error) / room).max())
    fit = Fit(inside / n, chance / n, count)
    evidence = np.maximum(fit.log_odds, 0)
    mean = np.average(evidence, weights=count * passed)
    share = (inside + 1) / (count + 2)
    precision, prior = count * share * (1 - share) * room**2, (PRIOR_SPREAD * evidence[agrees].mean()) ** -2
    shrunk = passed * (evidence * precision + mean * prior) / (precision + prior)
    return _Test(np.maximum(shrunk / shrunk.max(), FLOOR), folds[0][1], agrees)


def _test_fold(stack: Stack, weights: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Hide some nodes from one view each, and partition.

    Returns, per view, sums over its hidden nodes: 1, the share of the node's weight inside its
    community, that share by chance, and the square of their difference. And the partition.
    """
    drawn = np.flatnonzero((rng.random(len(stack.layer_node)) < HIDDEN) & stack.is_shared[stack.layer_node])
    drawn = rng.permutation(drawn)
    drawn = drawn[np.unique(stack.layer_node[drawn], return_index=True)[1]]
    labels = leiden(_hidden(stack, weights, drawn), seed=rng, rounds=1)
    inside, chance = (per_layer[drawn] for per_layer in _shares_by_layer(stack, labels))
    columns = stack.layer_strength[drawn] > 0, inside, chance, (inside - chance) ** 2
    return np.array([np.bincount(stack.layer_view[drawn], x, stack.n_views) for x in columns]), labels


def _hidden(stack: Stack, weights: np.ndarray, layers: np.ndarray) -> Network:
    """The weighted sum of the views, without the edges of these node-layers. A node has one at most."""
    network = stack.mix(weights)
    nodes, views = stack.layer_node[layers], stack.layer_view[layers]
    hidden_from = np.full(network.n_nodes, -1, np.int16)
    hidden_from[nodes] = views
    kept = np.empty_like(network.weights)
    run_blocks(lambda a, b: _hide(network, stack.entry_view, hidden_from, a, b, kept), network.indptr)
    lost = np.bincount(nodes, stack.layer_strength[layers] * weights[views], network.n_nodes)
    groups = network.groups
    if network.has_groups:
        matrix = groups.matrix()
        matrix.data *= hidden_from[matrix.indices] != stack.group_view[row_numbers(matrix.indptr)]
        matrix.eliminate_zeros()
        groups = Groups.of(matrix)
    return network._replace(weights=kept, strength=np.maximum(network.strength - lost, 0), groups=groups)


@kernel
def _hide(
    network: Network, entry_view: np.ndarray, hidden_from: np.ndarray, first: int, stop: int, kept: np.ndarray
) -> None:
    for node in range(first, stop):
        for entry in range(np.uint64(network.indptr[node]), np.uint64(network.indptr[node + 1])):
            view, other = entry_view[entry], np.uint32(network.indices[entry])
            kept[entry] = network.weights[entry] * (
                (hidden_from[node] != view) & (hidden_from[other] != view)
            )


def _shares_by_layer(stack: Stack, labels: np.ndarray) -> np.ndarray:
    """Per node-layer, the share of its weight inside its community, and that share by chance."""
    shares = np.zeros((2, len(stack.layer_node)))

    def measure(first: int, stop: int) -> None:
        for index in range(first, stop):
            view = stack.views[index]
            community = compact(labels[view.nodes], len(labels))[1]
            total, cut = links(view, community)
            inside, chance = shares[:, stack.node_layers(index)]
            np.divide(total - cut, total, out=inside, where=total > 0)
            others = np.bincount(community, total)[community] - total
            np.divide(others, total.sum() - total, out=chance, where=total > 0)

    run_blocks(measure, stack.work)
    return shares
