"""How far two covers agree: sets of nodes that may overlap, and need not hold every node."""

from collections.abc import Collection, Hashable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

from graphcomm.data.ids import NO_ID, is_gap
from graphcomm.data.partitions import plain_partition
from graphcomm.data.result import Result
from graphcomm.errors import InputError
from graphcomm.kernels.network import offsets


def is_cover(given: Any) -> bool:
    """Whether `given` is a table of memberships, or sets of nodes that overlap."""
    if hasattr(given, "columns"):
        return {"node", "community"} <= set(given.columns)
    return _are_sets(given) and len(set().union(*given)) < sum(map(len, given))


def compare_covers(found: Any, known: Any) -> float:
    """The overlapping NMI of two covers or partitions. The nodes that `known` omits are not scored."""
    one, other = _as_sets(found), _as_sets(known)
    scored = set().union(*other)
    if all(map(scored.isdisjoint, one)):
        raise InputError("none of the nodes in known has a label; check that the ids are of one type")
    return overlapping_nmi([scored.intersection(members) for members in one], other)


def _are_sets(given: Any) -> bool:
    return isinstance(given, list | tuple) and bool(given) and all(isinstance(x, Set | list) for x in given)


def _as_sets(given: Any) -> Sequence[Collection[Hashable]]:
    if isinstance(given, Result):
        return given.communities(overlap=True)
    if _are_sets(given):
        return given
    if is_cover(given):
        pairs = list(zip(given["node"].tolist(), given["community"].tolist(), strict=True))
    else:
        labels = plain_partition(given)
        pairs = list(labels.items() if isinstance(labels, Mapping) else enumerate(labels))
    sets: dict[Hashable, set[Hashable]] = {}
    for node, label in pairs:
        if not is_gap(label) and label != NO_ID:
            sets.setdefault(label, set()).add(node)
    return list(sets.values())


def overlapping_nmi(one: Sequence[Collection[Hashable]], other: Sequence[Collection[Hashable]]) -> float:
    """The NMI of McDaid, Greene and Hurley (2011), normalised by the larger entropy, on all their nodes."""
    index = {node: at for at, node in enumerate(set().union(*one, *other))}

    def incidence(cover: Sequence[Collection[Hashable]]) -> csr_array:
        sets = [set(members) for members in cover if len(members)]
        columns = [index[node] for members in sets for node in members]
        indptr = offsets(np.array(list(map(len, sets)), np.int64))
        return csr_array((np.ones(len(columns)), columns, indptr), (len(sets), len(index)))

    first, second = incidence(one), incidence(other)
    (entropy, known), (other_entropy, other_known) = _explained(first, second), _explained(second, first)
    most = max(entropy, other_entropy)
    return (known + other_known) / 2 / most if most else float(bool(first.nnz) == bool(second.nnz))


def _explained(cover: csr_array, by: csr_array) -> tuple[float, float]:
    """The entropy of the sets of `cover`, and how much of it the best match of each in `by` explains."""
    n_nodes = max(cover.shape[1], 1)
    sizes, others = np.diff(cover.indptr) / n_nodes, np.diff(by.indptr) / n_nodes
    shared, best = (cover @ by.T).tocoo(), np.zeros(len(sizes))
    np.maximum.at(
        best, shared.row, _information(sizes[shared.row], others[shared.col], shared.data / n_nodes)
    )
    # A set can also match one that it shares no node with, but only if together they hold over half of all.
    for rows, columns in ((sizes > 0.25, others > 0), (sizes > 0, others > 0.25)):
        both = (cover[np.flatnonzero(rows)] @ by[np.flatnonzero(columns)].T).toarray() / n_nodes
        found = _information(sizes[rows, None], others[columns], both).max(axis=1, initial=0)
        best[rows] = np.maximum(best[rows], found)
    return float((entr(sizes) + entr(1 - sizes)).sum()), float(best.sum())


def _information(one: np.ndarray, other: np.ndarray, both: np.ndarray) -> np.ndarray:
    """The mutual information of two sets with these shares of the nodes; 0 if one is more a complement."""
    agreeing = entr(both) + entr(np.maximum(1 - one - other + both, 0))
    differing = entr(one - both) + entr(other - both)
    apart = entr(one) + entr(1 - one) + entr(other) + entr(1 - other)
    return np.where(agreeing >= differing, apart - agreeing - differing, 0)
