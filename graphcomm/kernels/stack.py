"""All views in one network, from which any weighting of them is a single multiplication."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from graphcomm.data.view import View
from graphcomm.errors import InputError
from graphcomm.kernels.network import Groups, Network, list_small_groups, offsets, row_numbers
from graphcomm.kernels.runtime import kernel, run_blocks

MAX_VIEWS = 20_000


@dataclass(frozen=True, eq=False)
class Stack:
    """Views on a common scale: each one's weights are divided by its unit.

    A *node-layer* is a node's place in a view (Kivelä et al. 2014). They run view by view, in the order of
    each view's nodes.

    Attributes:
        views: The views themselves.
        pairs: Each view's edges and listed groups, without self-loops, in its own numbering and unit.
        network: The sum of the views. A row lists its entries view by view.
        entry_view: The view of each of the network's entries.
        group_view: The view of each of its large groups.
        units: Each view's mean weight per edge or membership, in the input.
        view_ptr: View v has the node-layers from ``view_ptr[v]`` to ``view_ptr[v + 1]``.
        layer_node: The node of each node-layer.
        layer_strength: The strength of that node in that view.
    """

    views: Sequence[View]
    pairs: Sequence[csr_array]
    network: Network
    entry_view: np.ndarray
    group_view: np.ndarray
    units: np.ndarray
    view_ptr: np.ndarray
    layer_node: np.ndarray
    layer_strength: np.ndarray

    @classmethod
    def of(cls, n_nodes: int, views: Sequence[View]) -> "Stack":
        if len(views) > MAX_VIEWS:
            raise InputError(
                f"the graph has {len(views):,} views and the limit is {MAX_VIEWS:,}; select fewer"
            )
        units = np.array([view.unit for view in views])
        pairs, groups = zip(*map(_pairs_and_groups, views), strict=True)
        layer_node = np.concatenate([view.nodes for view in views])
        layer_strength = np.concatenate(
            [view.strength / unit for view, unit in zip(views, units, strict=True)]
        )
        degrees = np.concatenate([np.diff(each.indptr) for each in pairs])
        indptr = offsets(np.bincount(layer_node, degrees, n_nodes).astype(np.int64))
        large = [
            csr_array((g.data / np.sqrt(unit), view.nodes[g.indices], g.indptr), (g.shape[0], n_nodes))
            for g, view, unit in zip(groups, views, units, strict=True)
            if g.nnz
        ]
        network = Network(
            indptr,
            np.empty(indptr[-1], np.int32),
            np.empty(indptr[-1], np.float32),
            np.bincount(layer_node, layer_strength, n_nodes),
            Groups.of(vstack(large, format="csr")) if large else Groups.none(n_nodes),
        )
        entry_view, cursor = np.empty(indptr[-1], np.uint16), indptr[:-1].copy()
        rows = [
            (p.indptr.astype(np.int32, copy=False), p.indices.astype(np.int32, copy=False), p.data)
            for p in pairs
        ]

        def copy_rows(first: int, stop: int) -> None:
            for index, view in enumerate(views):
                _copy_rows(
                    *rows[index],
                    view.nodes,
                    1 / units[index],
                    index,
                    first,
                    stop,
                    cursor,
                    network,
                    entry_view,
                )

        run_blocks(copy_rows, indptr)
        group_view = np.repeat(np.arange(len(views)), [g.shape[0] for g in groups])
        view_ptr = offsets(np.array([len(view.nodes) for view in views]))
        return cls(views, pairs, network, entry_view, group_view, units, view_ptr, layer_node, layer_strength)

    @property
    def n_views(self) -> int:
        return len(self.units)

    @cached_property
    def layer_view(self) -> np.ndarray:
        return row_numbers(self.view_ptr)

    @cached_property
    def totals(self) -> np.ndarray:
        """Each view's total strength: twice its number of edges, or its number of memberships."""
        return self.by_view(self.layer_strength)

    @cached_property
    def is_shared(self) -> np.ndarray:
        """Per node, whether it is in more than one view."""
        return np.bincount(self.layer_node, minlength=self.network.n_nodes) > 1

    @cached_property
    def work(self) -> np.ndarray:
        """The running total of the views' sizes, for `run_blocks`."""
        return offsets(np.array([view.edges.nnz + view.groups.nnz for view in self.views]))

    @cached_property
    def reach(self) -> np.ndarray:
        """The running total, over views, of all entries in the rows of the view's nodes."""
        return offsets(self.by_view(np.diff(self.network.indptr)[self.layer_node]).astype(np.int64))

    @cached_property
    def _large_groups(self) -> csr_array:
        return self.network.groups.matrix()

    def groups_of(self, view: int) -> Groups:
        """One view's large groups, in its own numbering."""
        nodes = self.layer_node[self.node_layers(view)]
        first, stop = np.searchsorted(self.group_view, [view, view + 1])
        return (
            Groups.of(self._large_groups[first:stop][:, nodes]) if stop > first else Groups.none(len(nodes))
        )

    def alone(self, view: int) -> Network:
        """One view's network, in its own numbering."""
        pairs = self.pairs[view]
        return Network(
            pairs.indptr.astype(np.int64),
            pairs.indices.astype(np.int32, copy=False),
            (pairs.data / self.units[view]).astype(np.float32),
            self.layer_strength[self.node_layers(view)],
            self.groups_of(view),
        )

    def node_layers(self, view: int) -> slice:
        return slice(self.view_ptr[view], self.view_ptr[view + 1])

    def by_view(self, per_layer: np.ndarray) -> np.ndarray:
        """Each view's sum of a value per node-layer."""
        return np.add.reduceat(per_layer, self.view_ptr[:-1], dtype=np.float64)

    def from_input_scale(self, factors: np.ndarray) -> np.ndarray:
        """The weights for `mix` that multiply each view's input weights by these factors."""
        weights = factors * self.units
        return weights / weights.max()

    def mix(self, weights: np.ndarray) -> Network:
        """The network Σ weights[v] · view v."""
        plain = self.network
        if (weights == 1).all():
            return plain
        factors, mixed = weights.astype(np.float32), np.empty_like(plain.weights)

        def scale(first: int, stop: int) -> None:
            part = slice(plain.indptr[first], plain.indptr[stop])
            _scale(plain.weights[part], self.entry_view[part], factors, mixed[part])

        run_blocks(scale, plain.indptr)
        strength = np.bincount(self.layer_node, self.layer_strength * weights[self.layer_view], plain.n_nodes)
        groups = plain.groups
        if plain.has_groups:
            groups = Groups.of(diags_array(np.sqrt(weights[self.group_view])) @ groups.matrix())
        return plain._replace(weights=mixed, strength=strength, groups=groups)


def _pairs_and_groups(view: View) -> tuple[csr_array, csr_array]:
    """A view's edges with its small groups listed among them, and its large groups."""
    if not view.groups.nnz:
        return view.links, view.groups
    pairs, large = list_small_groups(view.linking_groups)
    return (view.links + pairs if view.edges.nnz else pairs), large


@kernel
def _copy_rows(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    nodes: np.ndarray,
    factor: float,
    view: int,
    first: int,
    stop: int,
    cursor: np.ndarray,
    network: Network,
    entry_view: np.ndarray,
) -> None:
    """Append a view's rows to those of the network's nodes `first` to `stop`."""
    for row in range(len(nodes)):
        if first <= nodes[row] < stop:
            place = np.uint64(cursor[nodes[row]])
            for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                network.indices[place] = nodes[np.uint32(indices[entry])]
                network.weights[place] = weights[entry] * factor
                entry_view[place] = view
                place += np.uint64(1)
            cursor[nodes[row]] = place


@kernel
def _scale(weights: np.ndarray, entry_view: np.ndarray, factors: np.ndarray, scaled: np.ndarray) -> None:
    for entry in range(len(weights)):
        scaled[entry] = weights[entry] * factors[entry_view[entry]]
