"""Learn what the user left open: the views' weights and the resolution, in turn until they agree."""

from dataclasses import replace

import numpy as np

from graphcomm.inference.count import resolution_for
from graphcomm.inference.prediction import Folds, is_significant
from graphcomm.inference.problem import Calibration, Problem
from graphcomm.inference.resolution import learn_density, learn_resolution, tested
from graphcomm.inference.weights import first_weights, predict_views, weights_from

# The weights have settled when a round moves less than this share of the edges' weight between views.
SETTLED, MAX_ROUNDS = 0.1, 8


def calibrate(problem: Problem) -> Calibration:
    """The view weights and the resolution: as given, or as learned.

    They are properties of the graph, so neither the folds nor these searches depend on the seed.
    """
    stack, resolution, rng = problem.stack, problem.resolution, np.random.default_rng(0)
    if problem.view_weights is None and stack.n_views > 1:
        learned = _learn_weights(problem, rng)
    else:
        weights = np.ones(1) if problem.view_weights is None else stack.from_input_scale(problem.view_weights)
        learned = Calibration(weights, stack.mix(weights))
        if resolution is None:
            learned = _at_its_scale(learned, Folds.of(learned.network, stack.entry_fold), problem, rng)
    if resolution is not None:
        return replace(learned, resolution=resolution)
    return replace(
        learned, refines=problem.objective == "modularity" and bool(is_significant(learned.prediction))
    )


def _at_its_scale(
    given: Calibration, folds: Folds, problem: Problem, rng: np.random.Generator
) -> Calibration:
    """A view may tell areas apart and not groups, so views are judged at the scale that is asked for."""
    if problem.objective == "cpm":
        return learn_density(given, folds._replace(objective="cpm"), rng)
    if (count := problem.n_communities) is None or count == 1:
        return learn_resolution(given, folds, rng)
    return tested(given, folds, resolution_for(given.network, count, rng), rng)


def _learn_weights(problem: Problem, rng: np.random.Generator) -> Calibration:
    stack = problem.stack
    weights, apart = first_weights(stack), None
    for done in range(MAX_ROUNDS):
        network = stack.mix(weights)
        folds = Folds.of(network, stack.entry_fold)
        apart = apart or Folds.of(*stack.apart, stack.layer_view, folds.n_folds)
        learned = _at_its_scale(Calibration(weights, network), folds, problem, rng)
        assert learned.fold_labels is not None
        found = weights_from(
            predict_views(stack, apart, folds, learned.fold_labels), learned.prediction.chance
        )
        if found is None and not done:
            # Noise may hide the structure of the sum, so start again from the views that have some alone.
            found = is_significant(apart.predict(apart.partition(1.0, rng))).astype(float)
        if found is None or not found.any():
            return learned
        # Ever shorter steps end a swing between two weightings. Noise is dropped at once.
        found = np.where(found * weights > 0, weights + (found - weights) / max(done, 1), found)
        before, after = (each * stack.totals / (each @ stack.totals) for each in (weights, found))
        weights = found / found.max()
        if converged := bool(abs(after - before).sum() / 2 < SETTLED):
            break
    return replace(learned, weights=weights, network=stack.mix(weights), converged=converged)
