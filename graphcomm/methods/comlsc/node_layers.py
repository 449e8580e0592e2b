"""The views' own partitions, laid out so that kernels can ask what each view says about a node."""

from typing import NamedTuple

import numpy as np

from graphcomm.kernels.network import Members
from graphcomm.kernels.stack import Stack


class NodeLayers(NamedTuple):
    """Those of node i are ``order[ptr[i]:ptr[i + 1]]``, and `views` names their views in that order."""

    ptr: np.ndarray
    order: np.ndarray
    views: np.ndarray

    @classmethod
    def of(cls, stack: Stack) -> "NodeLayers":
        ptr, order = Members.of(stack.layer_node, stack.network.n_nodes)
        return cls(ptr, order, stack.layer_view[order])


def joined(stack: Stack, view_labels: list[np.ndarray]) -> np.ndarray:
    """A label per node-layer. Each view's are raised by its first one, so that no two views share one."""
    return (np.concatenate(view_labels) + stack.view_ptr[stack.layer_view]).astype(np.int32)
