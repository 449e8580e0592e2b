"""The steps as one network of node-layers, in the order of time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.ids import intersection
from graphcomm.inference.prediction import edge_unit
from graphcomm.kernels.network import Members, Network, offsets, row_numbers, side_by_side
from graphcomm.kernels.sampling import sampled_pairs
from graphcomm.kernels.stack import Stack

# The ties to each side that stand for a node's timeless community in a step.
TIMELESS_REACH = 2


class Layers(NamedTuple):
    """A node-layer is a node's place in a step. Those of step t run from ``ptr[t]`` to ``ptr[t + 1]``.

    Attributes:
        network: The steps side by side, as pairs whose weights behave like counts.
        step, node: Of each node-layer.
        of_node: Each node's node-layers, the earliest first.
        before: For each node-layer, the node's last one before it, or -1.
    """

    network: Network
    ptr: np.ndarray
    step: np.ndarray
    node: np.ndarray
    of_node: Members
    before: np.ndarray

    @classmethod
    def of(
        cls, stack: Stack, steps: Sequence[int], timeless: dict[int, np.ndarray], weights: np.ndarray
    ) -> "Layers":
        """`timeless` has the partitions of the other views, and `weights` those of all views.

        In every step, a node's community in such a view counts as one more tie, times the view's weight.
        """
        ptr = offsets(np.diff(stack.view_ptr)[list(steps)])
        step, node = row_numbers(ptr), np.concatenate([stack.views[view].nodes for view in steps])
        network = side_by_side([stack.alone(view) for view in steps])
        pairs = network.pairs()
        if network.has_groups:
            pairs = pairs + sampled_pairs(network.groups.matrix())
        for view, own in timeless.items():
            labels = np.full(stack.network.n_nodes, -1)
            labels[stack.views[view].nodes] = own
            if weights[view] and len(held := np.flatnonzero(labels[node] >= 0)):
                group = intersection(step[held], labels[node[held]])
                strength = np.sqrt(weights[view] / np.maximum(np.bincount(group) - 1, 1))[group]
                groups = csr_array((strength, (group, held)), (group.max() + 1, len(node)))
                pairs = pairs + sampled_pairs(groups, TIMELESS_REACH)
        network = Network.of(pairs)
        unit = edge_unit(network)
        network = network._replace(weights=network.weights / unit, strength=network.strength / unit)
        of_node, before = Members.of(node), np.full(len(node), -1, np.int32)
        earlier, later = of_node.nodes[:-1], of_node.nodes[1:]
        before[later] = np.where(node[earlier] == node[later], earlier, -1)
        return cls(network, ptr, step, node, of_node, before)

    @property
    def n_steps(self) -> int:
        return len(self.ptr) - 1

    def after(self) -> np.ndarray:
        """For each node-layer, the node's next one, or -1."""
        after, later = np.full_like(self.before, -1), np.flatnonzero(self.before >= 0)
        after[self.before[later]] = later
        return after

    def spans(self) -> list[slice]:
        """The node-layers of each step."""
        return list(map(slice, self.ptr[:-1], self.ptr[1:]))
