"""All views in one network, from which any weighting of them is a single multiplication."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from graphcomm.data.view import View
from graphcomm.errors import InputError
from graphcomm.kernels.csr import Csr
from graphcomm.kernels.network import LARGEST_LISTED_GROUP, Groups, Network, offsets, row_numbers
from graphcomm.kernels.runtime import kernel, run_blocks, scramble

MAX_VIEWS = 20_000
# Edges and groups are dealt into this many folds, of which one at a time is held out.
FOLDS = 5


class _Source(NamedTuple):
    """One view, in its own numbering."""

    nodes: np.ndarray
    unit: float
    edges: Csr
    listed: Csr  # The pairs of its small groups, at column ``node * FOLDS + fold``.
    large: csr_array

    @classmethod
    def of(cls, view: View) -> "_Source":
        listed = large = view.linking_groups
        if listed.nnz:
            is_small = np.diff(large.indptr) <= LARGEST_LISTED_GROUP
            small, large = large[np.flatnonzero(is_small)], large[np.flatnonzero(~is_small)]
            columns = small.indices * FOLDS + row_numbers(small.indptr) % FOLDS
            shape = small.shape[0], len(view.nodes) * FOLDS
            listed = small.T.tocsr() @ csr_array((small.data, columns, small.indptr), shape)
            listed.data[listed.indices // FOLDS == row_numbers(listed.indptr)] = 0
            listed.eliminate_zeros()
            rows = Csr.of(listed)
        else:
            rows = Csr(np.zeros(len(view.nodes) + 1, np.int32), np.empty(0, np.int32), np.empty(0))
        return cls(view.nodes, view.unit, Csr.of(view.links), rows, large)


@dataclass(frozen=True, eq=False)
class Stack:
    """Views on a common scale: each one's weights are divided by its unit.

    A *node-layer* is a node's place in a view (Kivelä et al. 2014). They run view by view, in the order of
    each view's nodes.

    Attributes:
        views: The views themselves.
        network: The sum of the views. A row lists its entries view by view.
        entry_view: The view of each of the network's entries.
        entry_fold: The fold of each. A pair has one fold in all views, and a listed group's pairs share one.
        group_view: The view of each of its large groups.
        view_ptr: View v has the node-layers from ``view_ptr[v]`` to ``view_ptr[v + 1]``.
        layer_node: The node of each node-layer.
        layer_strength: The strength of that node in that view.
    """

    views: Sequence[View]
    network: Network
    entry_view: np.ndarray
    entry_fold: np.ndarray
    group_view: np.ndarray
    view_ptr: np.ndarray
    layer_node: np.ndarray
    layer_strength: np.ndarray
    _sources: Sequence[_Source]

    @classmethod
    def of(cls, n_nodes: int, views: Sequence[View]) -> "Stack":
        if len(views) > MAX_VIEWS:
            raise InputError(
                f"the graph has {len(views):,} views and the limit is {MAX_VIEWS:,}; select fewer"
            )
        sources = list(map(_Source.of, views))
        layer_node = np.concatenate([view.nodes for view in views])
        layer_strength = np.concatenate([view.strength / view.unit for view in views])
        network, entry_view, entry_fold = _laid_out(sources, layer_node, layer_strength, n_nodes)
        group_view = np.repeat(np.arange(len(views)), [source.large.shape[0] for source in sources])
        view_ptr = offsets(np.array([len(view.nodes) for view in views]))
        layers = view_ptr, layer_node, layer_strength
        return cls(views, network, entry_view, entry_fold, group_view, *layers, sources)

    @cached_property
    def apart(self) -> tuple[Network, np.ndarray]:
        """The views side by side as a network of node-layers, and the fold of each of its entries."""
        n_layers = len(self.layer_node)
        places = np.arange(n_layers, dtype=np.int32)
        network, _, entry_fold = _laid_out(self._sources, places, self.layer_strength, n_layers)
        return network, entry_fold

    @property
    def n_views(self) -> int:
        return len(self.views)

    @cached_property
    def units(self) -> np.ndarray:
        """Each view's mean weight per edge or membership, in the input."""
        return np.array([view.unit for view in self.views])

    @cached_property
    def layer_view(self) -> np.ndarray:
        return row_numbers(self.view_ptr)

    @cached_property
    def totals(self) -> np.ndarray:
        """Each view's total strength: twice its number of edges, or its number of memberships."""
        return self.by_view(self.layer_strength)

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
        network, layers = self.apart[0], self.node_layers(view)
        indptr = network.indptr[layers.start : layers.stop + 1]
        entries = slice(indptr[0], indptr[-1])
        indices = network.indices[entries] - np.int32(layers.start)
        return Network(
            indptr - indptr[0],
            indices,
            network.weights[entries],
            network.strength[layers],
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


def _laid_out(
    sources: Sequence[_Source], places: np.ndarray, strength: np.ndarray, n_nodes: int
) -> tuple[Network, np.ndarray, np.ndarray]:
    """The network in which each node-layer is at its place, and the view and the fold of each entry."""
    degrees = np.concatenate([np.diff(each.edges.starts + each.listed.starts) for each in sources])
    indptr = offsets(np.bincount(places, degrees, n_nodes).astype(np.int64))
    by_view = np.split(places, np.cumsum([len(source.nodes) for source in sources])[:-1])
    large = [
        csr_array(
            (groups.data / np.sqrt(unit), at[groups.indices], groups.indptr), (groups.shape[0], n_nodes)
        )
        for (_, unit, _, _, groups), at in zip(sources, by_view, strict=True)
        if groups.nnz
    ]
    network = Network(
        indptr,
        np.empty(indptr[-1], np.int32),
        np.empty(indptr[-1], np.float32),
        np.bincount(places, strength, n_nodes),
        Groups.of(vstack(large, format="csr")) if large else Groups.none(n_nodes),
    )
    entry_view, entry_fold = np.empty(indptr[-1], np.uint16), np.empty(indptr[-1], np.uint8)
    filled = indptr[:-1].copy(), network, entry_view, entry_fold

    def copy_rows(first: int, stop: int) -> None:
        for view, ((nodes, unit, edges, listed, _), at) in enumerate(zip(sources, by_view, strict=True)):
            for rows in (edges, listed):
                if len(rows.values) and at[0] < stop and at[-1] >= first:
                    _copy_rows(rows, rows is listed, nodes, at, 1 / unit, view, first, stop, *filled)

    run_blocks(copy_rows, indptr)
    return network, entry_view, entry_fold


@kernel
def _copy_rows(
    rows: Csr,
    is_listed: bool,
    nodes: np.ndarray,
    places: np.ndarray,
    factor: float,
    view: int,
    first: int,
    stop: int,
    cursor: np.ndarray,
    network: Network,
    entry_view: np.ndarray,
    entry_fold: np.ndarray,
) -> None:
    """Append a view's rows to the network's rows `first` to `stop`."""
    for row in range(np.searchsorted(places, first), np.searchsorted(places, stop)):
        node, at = nodes[row], np.uint64(cursor[places[row]])
        for entry in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
            column = draw = np.uint32(rows.columns[entry])
            if is_listed:
                column //= np.uint32(FOLDS)
            else:
                low, high = np.uint64(min(node, nodes[column])), np.uint64(max(node, nodes[column]))
                draw = np.uint32(scramble(low << np.uint64(32) | high))
            network.indices[at], network.weights[at] = places[column], rows.values[entry] * factor
            entry_view[at], entry_fold[at] = view, draw % np.uint32(FOLDS)
            at += np.uint64(1)
        cursor[places[row]] = at


@kernel
def _scale(weights: np.ndarray, entry_view: np.ndarray, factors: np.ndarray, scaled: np.ndarray) -> None:
    for entry in range(len(weights)):
        scaled[entry] = weights[entry] * factors[entry_view[entry]]
