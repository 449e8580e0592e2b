"""The views' own partitions, laid out so that kernels can ask what each view says about a node."""

from typing import NamedTuple

import numpy as np

from graphcomm.engine.network import Members
from graphcomm.engine.stack import Stack


class Slots(NamedTuple):
    """The slots of node i are ``order[ptr[i]:ptr[i + 1]]``, and `views` names their views in that order."""

    ptr: np.ndarray
    order: np.ndarray
    views: np.ndarray

    @classmethod
    def of(cls, stack: Stack) -> "Slots":
        ptr, order = Members.of(stack.slot_node, stack.network.n_nodes)
        return cls(ptr, order, stack.slot_view[order])


def joined(stack: Stack, view_labels: list[np.ndarray]) -> np.ndarray:
    """A label per slot. Each view's labels are raised by its first slot, so that no two views share one."""
    return (np.concatenate(view_labels) + stack.view_ptr[stack.slot_view]).astype(np.int32)
