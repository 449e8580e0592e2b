"""Build views from columns of node positions. Every adapter ends here, so all share one meaning."""

from collections.abc import Callable, Hashable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from graphcomm.data.ids import compact
from graphcomm.data.view import View
from graphcomm.data.weights import checked_weights
from graphcomm.errors import InputError

# A member's links are found as its group's weight less its own, which rounding swallows beyond this ratio.
LOPSIDED = 1e12
# A value that this many nodes share is more often a placeholder, such as a company's address, than a tie.
LARGE_GROUP = 1_000


def edge_view(
    name: str, nodes: Sequence[Hashable], source: np.ndarray, target: np.ndarray, weight: Any = None
) -> View:
    """The view with these edges, whose ends are positions in `nodes`.

    Direction is ignored, parallel edges add up, a missing weight is 1 and a zero weight is no edge.
    """
    if weight is not None:
        weight = checked_weights(
            weight, name, lambda row: f"the edge {nodes[source[row]]!r} - {nodes[target[row]]!r}"
        )
        source, target, weight = _without_zeros(source, target, weight)
    present, ends = compact(np.concatenate([source, target]).astype(np.int32, copy=False), len(nodes))
    source, target = ends[: len(source)], ends[len(source) :]
    upper = _summed(np.minimum(source, target), np.maximum(source, target), weight, (len(present),) * 2)
    return View.of_edges(present, both_ways(upper))


def group_view(
    name: str,
    nodes: Sequence[Hashable],
    member: np.ndarray,
    group: np.ndarray,
    weight: Any = None,
    *,
    max_group_size: int | None = None,
    notes: list[str] | None = None,
    describe: Callable[[int], str] = str,
) -> View:
    """The view in which `member` (positions in `nodes`) belongs to `group` (any integer codes).

    Without weights a repeated membership counts once; with them, repeats add up. A group of one
    links nobody, and is dropped. So is one of more than `max_group_size` distinct members. `notes` is told
    of those or, without a limit, of very large groups; `describe` names a group by its code.
    """
    if weight is not None:
        weight = checked_weights(weight, name, lambda row: f"a membership of {nodes[member[row]]!r}")
        member, group, weight = _without_zeros(member, group, weight)
    codes, group = np.unique(group, return_inverse=True)
    groups = _summed(group, np.asarray(member, np.int32), weight, (len(codes), len(nodes)))
    if weight is None:
        groups.data[:] = 1.0
    sizes = np.diff(groups.indptr)
    is_large = sizes > _largest_size(max_group_size)
    if notes is not None and is_large.any():
        notes.append(_about_large(name, sizes[is_large], describe(codes[sizes.argmax()]), max_group_size))
    groups = groups[np.flatnonzero((sizes > 1) & ~is_large if max_group_size else sizes > 1)]
    if weight is not None and groups.nnz:
        _refuse_lopsided(name, nodes, groups)
    present, members = compact(groups.indices, len(nodes))
    local = csr_array((groups.data, members, groups.indptr), shape=(groups.shape[0], len(present)))
    return View.of_groups(present, local)


def _largest_size(max_group_size: int | None) -> int:
    if max_group_size is None:
        return LARGE_GROUP - 1
    if not isinstance(max_group_size, Integral) or max_group_size < 2:
        raise InputError(f"max_group_size must be a whole number of 2 or more, got {max_group_size!r}")
    return max_group_size


def _about_large(name: str, sizes: np.ndarray, largest: str, max_group_size: int | None) -> str:
    if max_group_size:
        return (
            f"view {name!r}: {len(sizes):,} groups of more than {max_group_size:,} members were left out, "
            f"with {sizes.sum():,} memberships; the largest, {largest}, has {sizes.max():,}"
        )
    others = f", and {len(sizes) - 1:,} other groups have {LARGE_GROUP:,} or more" if len(sizes) > 1 else ""
    return (
        f"view {name!r}: {sizes.max():,} nodes share {largest}{others}; "
        "set max_group_size, below that to leave such groups out or above it to accept them"
    )


def _refuse_lopsided(name: str, nodes: Sequence[Hashable], groups: csr_array) -> None:
    starts = groups.indptr[:-1]
    heaviest = np.maximum.reduceat(groups.data, starts)
    if len(lopsided := np.flatnonzero(heaviest > LOPSIDED * (groups.sum(axis=1) - heaviest))):
        raise InputError(
            f"view {name!r}: {nodes[groups[lopsided[:1]].argmax()]!r} outweighs the rest of a group more "
            f"than {LOPSIDED:g} times; compress the weights, for instance with numpy.log1p"
        )


def matrix_view(matrix: csr_array) -> View:
    """The view of a symmetric nodes × nodes matrix that has sorted rows and no stored zeros."""
    present = np.flatnonzero(np.diff(matrix.indptr)).astype(np.int32)
    rank = np.zeros(matrix.shape[0], np.int32)
    rank[present] = np.arange(len(present))
    indptr = np.append(matrix.indptr[present], matrix.indptr[-1])
    edges = csr_array((matrix.data, rank[matrix.indices], indptr), shape=(len(present),) * 2)
    return View.of_edges(present, edges)


def both_ways(directed: csr_array) -> csr_array:
    """The undirected form of directed edges: opposite edges add up, and a self-loop stays as it is."""
    undirected = directed + directed.T
    loops = directed.diagonal()
    return undirected - diags_array(loops, format="csr") if loops.any() else undirected


def split_rows(codes: np.ndarray, n_views: int) -> list[np.ndarray]:
    """For each code in ``range(n_views)``, the rows that carry it."""
    order = np.argsort(codes.astype(np.min_scalar_type(n_views)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(codes, minlength=n_views)))[:n_views]


def _without_zeros(first: np.ndarray, second: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, ...]:
    if weight.all():
        return first, second, weight
    kept = weight > 0
    return np.asarray(first)[kept], np.asarray(second)[kept], weight[kept]


def _summed(
    row: np.ndarray, column: np.ndarray, weight: np.ndarray | None, shape: tuple[int, ...]
) -> csr_array:
    """A matrix whose repeated entries are added up in an order that does not depend on the input's."""
    if not len(row):
        return csr_array(shape)
    keys = (row.astype(np.int64) << 32) | column
    if weight is None or (weight == 1).all():
        keys.sort()
        weight = np.ones(len(keys))
    else:
        order = np.argsort(keys)
        keys, weight = keys[order], weight[order]
        # Two floats add up alike in either order, but three need not.
        if len(thrice := np.flatnonzero(keys[2:] == keys[:-2])):
            repeated = np.zeros(len(keys), np.bool_)
            repeated[thrice] = repeated[thrice + 1] = repeated[thrice + 2] = True
            weight[repeated] = weight[repeated][np.lexsort((weight[repeated], keys[repeated]))]
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    if len(firsts) < len(keys):
        keys, weight = keys[firsts], np.add.reduceat(weight, firsts)
    indptr = np.zeros(shape[0] + 1, np.int32)
    np.cumsum(np.bincount(keys >> 32, minlength=shape[0]), out=indptr[1:])
    return csr_array((weight, keys.astype(np.int32), indptr), shape=shape)
