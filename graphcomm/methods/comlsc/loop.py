"""co-MLSC's loop: partition each view, promote what the others agree with, and partition again."""

import logging
from dataclasses import replace

import numpy as np
from pydantic import BaseModel, Field

from graphcomm.engine.leiden import leiden
from graphcomm.engine.network import Network
from graphcomm.engine.quality import Fit
from graphcomm.methods.comlsc.edges import Edges
from graphcomm.methods.comlsc.selection import NO_TRUST, promote
from graphcomm.methods.comlsc.slots import Slots, joined
from graphcomm.methods.comlsc.trust import by_name, find_trust, from_names
from graphcomm.methods.comlsc.views import Order, Orders, partition_views
from graphcomm.methods.consensus import INERTIA, Weighted, partition, weigh
from graphcomm.methods.problem import Problem, Solution
from graphcomm.model.ids import as_partition, number_by_size

logger = logging.getLogger(__name__)

# With borrowing, one pass gains nearly all there is. The plain loop needs its product to build up.
BORROWING_ITERATIONS, PLAIN_ITERATIONS = 1, 6
# The consensus explains a view if it keeps this share of the modularity of the view's own partition.
EXPLAINED = 0.8


class Parameters(BaseModel):
    borrow: bool = True
    """Whether views borrow edges from the views that they trust. False is the paper's plain loop."""
    iterations: int | None = Field(default=None, ge=0, le=50)
    """The most passes over the views, after each is partitioned alone."""

    @property
    def passes(self) -> int:
        if self.iterations is not None:
            return self.iterations
        return BORROWING_ITERATIONS if self.borrow else PLAIN_ITERATIONS


def solve(problem: Problem) -> Solution:
    rng = np.random.default_rng(problem.seed)
    weighted = weigh(problem, rng)
    if len(problem.views) == 1 and problem.view_counts.get(problem.names[0]) == problem.n_communities:
        solution = partition(problem, weighted, rng)
        return replace(solution, view_labels=[solution.labels])
    orders = _orders(problem, weighted)
    settled = {view: order for view, order in orders.items() if problem.settled and order.labels is not None}
    if len(settled) == len(orders):
        return replace(partition(problem, weighted, rng), view_labels=_labels(orders))

    logger.info("Partitioning each of %s views", f"{len(orders):,}")
    slots = Slots.of(problem.stack)
    if problem.parameters.borrow and problem.parameters.passes:
        orders, trust = _borrowing_loop(problem, slots, orders, weighted)
    else:
        orders, trust = _plain_loop(problem, slots, orders), NO_TRUST
    orders |= settled
    if not weighted.kept and not problem.settled and (trust is NO_TRUST or trust.any()):
        network = _promoted_sum(problem, slots, orders, trust, weighted)
        weighted = replace(weighted, hint=leiden(network, weighted.resolution, start=weighted.hint, seed=rng))
    solution = partition(problem, weighted, rng)
    resolutions = {problem.names[v]: order.resolution for v, order in orders.items() if order.resolution}
    calibration = solution.calibration and replace(
        solution.calibration, view_resolutions=resolutions, trust=by_name(trust, problem.names)
    )
    return replace(solution, view_labels=_labels(orders), calibration=calibration)


def _orders(problem: Problem, weighted: Weighted) -> Orders:
    """What the user, and the run before, ask of each view."""
    resolutions = weighted.kept.view_resolutions if weighted.kept else {}
    orders = {}
    for index, (name, view) in enumerate(zip(problem.names, problem.views, strict=True)):
        start = problem.view_starts.get(name)
        orders[index] = Order(
            labels=None if start is None else as_partition(start),
            resolution=problem.resolution or resolutions.get(name),
            n_communities=problem.view_counts.get(name),
            inertia=0.0 if start is None else INERTIA,
            constraints=problem.constraints.among(view.nodes, problem.n_nodes),
        )
    return orders


def _borrowing_loop(
    problem: Problem, slots: Slots, orders: Orders, weighted: Weighted
) -> tuple[Orders, np.ndarray]:
    """All views step together, each on its own promoted edges and those of the views that it trusts."""
    stack, plain = problem.stack, problem.stack.network.weights
    kept = weighted.kept.trust if weighted.kept else {}
    if len(_labels(orders)) == len(orders) and kept.keys() >= set(problem.names):
        labels, trust = joined(stack, _labels(orders)), from_names(kept, problem.names)
    else:
        # Trust must rest on partitions that have borrowed nothing, so these do not start from earlier labels.
        resolution = problem.resolution or 1.0
        alone = {view: Order(None, resolution, order.n_communities) for view, order in orders.items()}
        alone = partition_views(Edges(stack), alone, problem.seed)
        labels = joined(stack, _labels(alone))
        trust = find_trust(stack, labels)
        orders = {
            v: _first_order(problem, weighted, v, order, alone[v], trust) for v, order in orders.items()
        }
    for _ in range(problem.parameters.passes):
        promoted = plain.copy()
        promote(stack, slots, labels, promoted, trust)
        orders = partition_views(Edges(stack, promoted, trust), orders, problem.seed)
        labels = joined(stack, _labels(orders))
    return orders, trust


def _first_order(
    problem: Problem, weighted: Weighted, view: int, order: Order, alone: Order, trust: np.ndarray
) -> Order:
    """Start a view from its earlier labels, or the consensus if that explains it, or else from `alone`."""
    assert alone.labels is not None
    if order.labels is not None:
        return order
    if weighted.hint is not None and trust[view].any():
        edges = problem.stack.views[view]
        shared = as_partition(weighted.hint[edges.nodes])
        fit = Fit.of(edges, shared)
        if fit.modularity() >= EXPLAINED * Fit.of(edges, alone.labels).modularity():
            asked = max(float(fit.resolution), 1.0) if weighted.resolution > 1 else np.inf
            return replace(
                order, labels=shared, resolution=order.resolution or min(weighted.resolution, asked)
            )
    return replace(order, labels=alone.labels, is_optimised=not trust[view].any())


def _plain_loop(problem: Problem, slots: Slots, orders: Orders) -> Orders:
    """The paper's: the views take turns, and each M multiplies the weights that the last one left."""
    stack, promoted = problem.stack, problem.stack.network.weights.copy()
    orders = partition_views(Edges(stack, promoted), orders, problem.seed)
    for _ in range(problem.parameters.passes):
        before = _labels(orders)
        for view in orders:
            promote(stack, slots, joined(stack, _labels(orders)), promoted, view=view)
            orders |= partition_views(Edges(stack, promoted), {view: orders[view]}, problem.seed)
        if all(map(np.array_equal, map(number_by_size, before), map(number_by_size, _labels(orders)))):
            break
    return orders


def _promoted_sum(
    problem: Problem, slots: Slots, orders: Orders, trust: np.ndarray, weighted: Weighted
) -> Network:
    """Σ β_v (A_v ∘ M_v), on which the views' own partitions lead the search for the consensus.

    The consensus is finished on Σ β_v A_v. Views are partitioned more coarsely than their sum can be, and
    given the last word they would merge communities that the sum tells apart.
    """
    plain, weights = weighted.network, weighted.network.weights.copy()
    promote(problem.stack, slots, joined(problem.stack, _labels(orders)), weights, trust)
    gained = plain._replace(weights=weights - plain.weights).pairs() @ np.ones(plain.n_nodes, np.float32)
    return plain._replace(weights=weights, strength=plain.strength + gained)


def _labels(orders: Orders) -> list[np.ndarray]:
    return [order.labels for order in orders.values() if order.labels is not None]
