"""A few pairs that stand for all those of a group, for work that must follow each tie singly."""

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.ids import scrambled
from graphcomm.kernels.network import LARGEST_LISTED_GROUP, row_numbers


def sampled_pairs(groups: csr_array, reach: int = LARGEST_LISTED_GROUP // 2) -> csr_array:
    """Seat each group's members in a random ring, and link each to the next `reach` on both sides.

    Two members of weights y and z are linked by y·z on average, as in `Groups`.
    """
    group = row_numbers(groups.indptr)
    seated = np.lexsort((scrambled(np.arange(1, groups.nnz + 1, dtype=np.uint64)), group))
    members, weights = groups.indices[seated], groups.data[seated]
    first, size = groups.indptr[group], np.diff(groups.indptr)[group]
    seat, reaches = np.arange(groups.nnz) - first, np.minimum(size - 1, reach)
    pairs = csr_array((groups.shape[1],) * 2)
    for distance in range(1, reach + 1):
        one = np.flatnonzero(reaches >= distance)
        other = first[one] + (seat[one] + distance) % size[one]
        weight = weights[one] * weights[other] * (size[one] - 1) / (2 * reaches[one])
        pairs += csr_array((weight, (members[one], members[other])), pairs.shape)
    return pairs + pairs.T
