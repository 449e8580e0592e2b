"""Partition each view as it is ordered to be, on threads or on a cluster."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from graphcomm.engine.constraints import Constraints, honour
from graphcomm.engine.count import partition_into, to_count
from graphcomm.engine.network import Network
from graphcomm.engine.runtime import run_all
from graphcomm.methods.comlsc.bundle import Bundle
from graphcomm.methods.comlsc.edges import Edges

# Small views are bundled until they hold this many entries, since a run of Leiden has a fixed cost.
BUNDLE_SIZE = 100_000


@dataclass(frozen=True, eq=False)
class Order:
    """What is asked of one view's partition. It comes back with `labels` and `resolution` filled in.

    Attributes:
        labels: To start from.
        resolution: None to learn it.
        is_optimised: Whether `labels` already are this view's partition at resolution 1.
    """

    labels: np.ndarray | None = None
    resolution: float | None = None
    n_communities: int | None = None
    inertia: float = 0.0
    constraints: Constraints = field(default_factory=Constraints)
    is_optimised: bool = False

    @property
    def kind(self) -> tuple[float, bool, bool]:
        """Orders of one kind can be carried out in one run."""
        return self.inertia, self.is_optimised and self.resolution is None, self.labels is None


Orders = dict[int, Order]


def partition_views(edges: Edges, orders: Orders, seed: int) -> Orders:
    """Carry out the order for each view."""
    done = run_all(partial(_carry_out, edges, seed), _bundled(orders, np.diff(edges.stack.work)))
    return dict(sorted(pair for bundle in done for pair in bundle.items()))


def _bundled(orders: Orders, sizes: np.ndarray) -> Iterator[Orders]:
    bundle: Orders = {}
    load, kind = 0, None
    for view, order in sorted(orders.items(), key=lambda item: item[1].kind):
        size = BUNDLE_SIZE + 1 if order.n_communities else sizes[view]
        if bundle and (load + size > BUNDLE_SIZE or order.kind != kind):
            yield bundle
            bundle, load = {}, 0
        bundle[view] = order
        load, kind = load + size, order.kind
    yield bundle


def _carry_out(edges: Edges, seed: int, bundle: Orders) -> Orders:
    rng, orders = np.random.default_rng([seed, min(bundle)]), list(bundle.values())
    place_of = np.full(edges.stack.network.n_nodes, -1, np.int32)
    networks = [edges.network(view, place_of) for view in bundle]
    if count := orders[0].n_communities:
        found = [_into_count(networks[0], orders[0], count, rng)]
    else:
        found = _by_modularity(networks, orders, rng)
    done = {}
    for (view, order), network, (labels, resolution) in zip(bundle.items(), networks, found, strict=True):
        if order.constraints:
            # Must-links may leave a view fewer separate nodes than the count of the consensus.
            count = count and min(count, int(order.constraints.bundles(network.n_nodes).max()) + 1)
            labels = honour(order.constraints, network, labels, count, resolution=resolution, seed=rng)
        done[view] = replace(order, labels=labels, resolution=resolution, is_optimised=False)
    return done


def _into_count(
    network: Network, order: Order, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    if order.labels is None:
        return partition_into(network, count, rng, thorough=False)
    if not order.inertia:
        return partition_into(network, count, rng, hints=[order.labels], thorough=False)
    resolution = order.resolution or 1.0
    return to_count(
        network, order.labels, count, rng, resolution=resolution, inertia=order.inertia
    ), resolution


def _by_modularity(
    networks: list[Network], orders: list[Order], rng: np.random.Generator
) -> list[tuple[np.ndarray, float]]:
    inertia, is_optimised, _ = orders[0].kind
    bundle = Bundle(networks, inertia, rng)
    starts = [order.labels for order in orders if order.labels is not None]
    labels = bundle.join(starts) if starts else None
    resolutions = np.array([order.resolution or 1.0 for order in orders])
    if labels is None or not is_optimised:
        labels = bundle.partition(resolutions, labels)
    if (is_open := np.array([order.resolution is None for order in orders])).any():
        labels = bundle.climb(labels, resolutions, is_open)
    return list(zip(bundle.split(labels), resolutions.tolist(), strict=True))
