"""Networks of some of another's edges. The nodes stay, with the strength that is left to them."""

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.ids import scrambled
from graphcomm.kernels.network import Groups, Network, row_numbers
from graphcomm.kernels.quality import Links, links
from graphcomm.kernels.runtime import in_steps, kernel
from graphcomm.kernels.stack import FOLDS

# Large groups are scaled so that each part has the same share of their weight as of the edges'.
_KEPT = 1 - 1 / FOLDS
_HELD = (1 - _KEPT) / (1 - _KEPT**2)


def hold_out(network: Network, entry_fold: np.ndarray, fold: int) -> tuple[Network, Network]:
    """The network without a fold, and that fold, which only `held_links` can read.

    A large group is too much to lose whole, so some members leave it, and their links to it are held out.
    """
    is_held = entry_fold == fold
    if not network.has_groups:
        return _kept(network, ~is_held), _kept(network, is_held)
    groups = network.groups.matrix()
    stays = scrambled(np.arange(groups.nnz, dtype=np.uint64)) % np.uint64(FOLDS) != fold
    rest = csr_array(
        (groups.data * stays / np.sqrt(_KEPT), groups.indices, groups.indptr), groups.shape
    ).copy()
    rest.eliminate_zeros()
    training, held = _kept(network, ~is_held, rest), _kept(network, is_held, groups * np.sqrt(_HELD))
    return training, held._replace(strength=np.maximum(network.strength - training.strength, 0))


def held_links(training: Network, held: Network, labels: np.ndarray) -> Links:
    """`links` of a fold. It has the large groups whole, so the pairs of those who stayed come off."""
    found = links(held, labels)
    if not training.has_groups:
        return found
    stayed = links(training._replace(indptr=np.zeros_like(training.indptr)), labels)
    return Links(*np.maximum(np.array(found) - _KEPT * _HELD * np.array(stayed), 0))


def inside(network: Network, labels: np.ndarray) -> Network:
    """Each community as a graph of its own."""
    is_inside = np.repeat(labels, np.diff(network.indptr)) == labels.take(network.indices)
    if not network.has_groups:
        return _kept(network, is_inside)
    groups = network.groups.matrix().tocoo()
    cells, cell = np.unique((groups.row.astype(np.int64) << 32) | labels[groups.col], return_inverse=True)
    cut = csr_array((groups.data, (cell, groups.col)), shape=(len(cells), network.n_nodes))
    return _kept(network, is_inside, cut[np.flatnonzero(np.diff(cut.indptr) > 1)])


def _kept(network: Network, is_kept: np.ndarray, groups: csr_array | None = None) -> Network:
    n_nodes, n_kept = network.n_nodes, np.count_nonzero(is_kept)
    rows = np.zeros(n_nodes + 1, np.int64), np.empty(n_kept + 1, np.int32), np.empty(n_kept + 1, np.float32)
    strength = np.empty(n_nodes)
    for first, stop in in_steps(n_nodes, len(is_kept)):
        _copy(network, is_kept, first, stop, *rows, strength)
    if groups is not None:
        others = groups.sum(axis=1)[row_numbers(groups.indptr)] - groups.data
        strength += np.bincount(groups.indices, groups.data * others, n_nodes)
    large = Groups.none(n_nodes) if groups is None else Groups.of(groups)
    return Network(rows[0], rows[1][: rows[0][-1]], rows[2][: rows[0][-1]], strength, large)


@kernel
def _copy(
    network: Network,
    is_kept: np.ndarray,
    first: int,
    stop: int,
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    strength: np.ndarray,
) -> None:
    used = np.uint64(indptr[first])
    for node in range(first, stop):
        total = 0.0
        for entry in range(np.uint64(network.indptr[node]), np.uint64(network.indptr[node + 1])):
            # Always written and only sometimes kept, since a branch here cannot be predicted.
            keep = is_kept[entry] & (network.weights[entry] > 0)
            indices[used], weights[used] = network.indices[entry], network.weights[entry]
            total += network.weights[entry] * keep
            used += np.uint64(keep)
        indptr[node + 1], strength[node] = used, total
