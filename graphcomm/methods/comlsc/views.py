"""Partition each view on its own edges, promoted, and on those that it borrows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from graphcomm.engine.constraints import Constraints, honour
from graphcomm.engine.count import partition_into, to_count
from graphcomm.engine.learning.resolution import MAX_CLIMBS, NARROW_BAND, STEADY, STEP
from graphcomm.engine.leiden import leiden
from graphcomm.engine.network import Network, offsets, side_by_side
from graphcomm.engine.quality import Fit, links
from graphcomm.engine.runtime import kernel, run_all
from graphcomm.engine.stack import Stack
from graphcomm.methods.comlsc.trust import lenders
from graphcomm.model.ids import as_partition, compact

# Small views are laid side by side until they hold this many entries, and partitioned in one run.
BUNDLE = 100_000


class Order(NamedTuple):
    """What is asked of one view's partition. It is also how the partition comes back."""

    labels: np.ndarray | None = None  # To start from.
    resolution: float | None = None  # None to learn it.
    count: int | None = None
    inertia: float = 0.0
    constraints: Constraints | None = None
    is_optimised: bool = False  # Whether `labels` already are these edges' partition at resolution 1.

    @property
    def kind(self) -> tuple[float, bool, bool]:
        """Orders of one kind can be carried out in one run."""
        return self.inertia, self.is_optimised, self.labels is None


@dataclass(frozen=True, eq=False)
class Edges:
    """The edges that views are partitioned on.

    Attributes:
        promoted: For each entry of the stack, its weight in its own view; None for the input weights.
        trust: How far each view borrows from each other; None for not at all.
    """

    stack: Stack
    promoted: np.ndarray | None = None
    trust: np.ndarray | None = None

    def network(self, view: int, place_of: np.ndarray) -> Network:
        """One view's network. `place_of` is scratch: -1 for every node, before and after."""
        if self.promoted is None or (self.trust is not None and not self.trust[view].any()):
            return self.stack.alone(view)
        stack, nodes = self.stack, self.stack.slot_node[self.stack.slots(view)]
        factors = np.zeros(stack.n_views, np.float32) if self.trust is None else lenders(self.trust[view])
        factors[view] = 1
        room = stack.reach[view + 1] - stack.reach[view] + 1
        groups = stack.groups_of(view)
        strength = stack.slot_strength[stack.slots(view)].copy()
        indptr, indices, weights = (
            np.zeros(len(nodes) + 1, np.int64),
            np.empty(room, np.int32),
            np.empty(room, np.float32),
        )
        network = Network(indptr, indices, weights, strength, groups)
        place_of[nodes] = np.arange(len(nodes))
        _gather(stack.network, stack.entry_view, self.promoted, view, factors, nodes, place_of, network)
        place_of[nodes] = -1
        return network._replace(indices=indices[: indptr[-1]], weights=weights[: indptr[-1]])


def partition_views(edges: Edges, orders: dict[int, Order], seed: int) -> dict[int, Order]:
    """Carry out the order for each view, on threads or on a cluster."""
    bundles: list[dict[int, Order]] = []
    load, last_kind = BUNDLE, None
    for view, order in sorted(orders.items(), key=lambda item: item[1].kind):
        size = BUNDLE if order.count else edges.stack.work[view + 1] - edges.stack.work[view]
        if load + size > BUNDLE or order.kind != last_kind:
            bundles.append({})
            load = 0
        bundles[-1][view] = order
        load, last_kind = load + size, order.kind
    done = run_all(partial(_partition_bundle, edges, seed), bundles)
    return dict(sorted(pair for bundle in done for pair in bundle.items()))


def _partition_bundle(edges: Edges, seed: int, bundle: dict[int, Order]) -> dict[int, Order]:
    rng = np.random.default_rng([seed, min(bundle)])
    place_of = np.full(edges.stack.network.n_nodes, -1, np.int32)
    networks, orders = (
        [_compacted(edges.network(view, place_of), len(bundle)) for view in bundle],
        list(bundle.values()),
    )
    done = (
        [_into_count(networks[0], orders[0], rng)]
        if orders[0].count
        else _by_modularity(networks, orders, rng)
    )
    for index, (network, order) in enumerate(zip(networks, done, strict=True)):
        if order.constraints:
            count = order.count and min(
                order.count, int(order.constraints.bundles(network.n_nodes).max()) + 1
            )
            labels = honour(
                order.constraints, network, order.labels, count, resolution=order.resolution, seed=rng
            )
            done[index] = order._replace(labels=labels)
    return dict(zip(bundle, done, strict=True))


def _compacted(network: Network, n_views: int) -> Network:
    """Let go of the unused room behind a network's entries, where many networks are held at once."""
    return (
        network._replace(indices=network.indices.copy(), weights=network.weights.copy())
        if n_views > 1
        else network
    )


def _into_count(network: Network, order: Order, rng: np.random.Generator) -> Order:
    assert order.count
    if order.inertia and order.labels is not None:
        labels = to_count(
            network, order.labels, order.count, rng, resolution=order.resolution, inertia=order.inertia
        )
        return order._replace(labels=labels)
    hints = [] if order.labels is None else [order.labels]
    labels, resolution = partition_into(network, order.count, rng, hints=hints, thorough=False)
    return order._replace(labels=labels, resolution=resolution)


def _by_modularity(networks: list[Network], orders: list[Order], rng: np.random.Generator) -> list[Order]:
    """One run of Leiden for several views, each with its own null model and resolution.

    A resolution that is left open climbs toward the one that the view's partition asks for, unless
    that costs it much modularity.
    """
    whole, first = side_by_side(networks), offsets(np.array([network.n_nodes for network in networks]))
    view = np.repeat(np.arange(len(networks)), np.diff(first))
    totals = np.maximum(np.bincount(view, whole.strength), 1e-30)

    def run(resolutions: np.ndarray, start: np.ndarray | None) -> np.ndarray:
        per_node = (resolutions * totals.sum() / totals)[view]
        return leiden(whole, per_node, start=start, seed=rng, inertia=orders[0].inertia)

    def fit(labels: np.ndarray) -> Fit:
        shares = np.bincount(labels, whole.strength)[labels] / totals[view]
        cut, chance = np.bincount(view, links(whole, labels).cut), np.bincount(view, whole.strength * shares)
        return Fit(1 - cut / totals, chance / totals, totals / 2)

    starts = [
        np.arange(n.n_nodes) if o.labels is None else as_partition(o.labels)
        for n, o in zip(networks, orders, strict=True)
    ]
    start = (
        np.concatenate(starts) + first[view] if any(order.labels is not None for order in orders) else None
    )
    resolutions = np.array([order.resolution or 1.0 for order in orders])
    is_open = np.array([order.resolution is None for order in orders])
    if not (orders[0].is_optimised and is_open.all()):
        start = run(resolutions, start)
    labels = as_partition(start)
    if is_open.any():
        labels = _climb(run, fit, labels, resolutions, is_open, view)
    return [
        order._replace(
            labels=compact(part, 2 * len(labels))[1], resolution=float(resolution), is_optimised=False
        )
        for order, part, resolution in zip(orders, np.split(labels, first[1:-1]), resolutions, strict=True)
    ]


def _climb(
    run: Callable[[np.ndarray, np.ndarray], np.ndarray],
    fit: Callable[[np.ndarray], Fit],
    labels: np.ndarray,
    resolutions: np.ndarray,
    is_open: np.ndarray,
    view: np.ndarray,
) -> np.ndarray:
    """Raise the open `resolutions`, in place, toward what their partitions ask for. Returns the labels."""
    found = fit(labels)
    floor = NARROW_BAND * found.modularity()
    for climb in range(MAX_CLIMBS):
        asked = np.maximum(found.resolution / STEP, np.sqrt(found.resolution))
        is_open = is_open & (asked > STEADY * resolutions if climb else True)
        if not is_open.any():
            break
        finer = run(np.where(is_open, asked, resolutions), labels)
        found = fit(finer)
        is_open &= found.modularity() >= floor
        labels = as_partition(np.where(is_open[view], finer + len(labels), labels))
        resolutions[is_open] = asked[is_open]
    return labels


@kernel
def _gather(
    stacked: Network,
    entry_view: np.ndarray,
    promoted: np.ndarray,
    view: int,
    factors: np.ndarray,
    nodes: np.ndarray,
    place_of: np.ndarray,
    network: Network,
) -> None:
    """Fill `network` with the stack's entries among `nodes`, and add what they gained to its strengths."""
    used = np.uint64(0)
    for place in range(len(nodes)):
        gained = 0.0
        for entry in range(
            np.uint64(stacked.indptr[nodes[place]]), np.uint64(stacked.indptr[nodes[place] + 1])
        ):
            source = entry_view[entry]
            other = place_of[np.uint32(stacked.indices[entry])] if factors[source] > 0 else -1
            if other >= 0:
                weight = promoted[entry] if source == view else stacked.weights[entry] * factors[source]
                network.indices[used], network.weights[used] = other, weight
                gained += weight - stacked.weights[entry] * (source == view)
                used += np.uint64(1)
        network.indptr[place + 1] = used
        network.strength[place] += gained
