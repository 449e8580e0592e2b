"""One partition of the weighted sum of the views, with whatever the user left open learned first."""

from dataclasses import replace

import numpy as np

from graphcomm.inference.count import partition_into, to_count
from graphcomm.inference.posterior import likeliest_labels
from graphcomm.inference.problem import Calibration, Problem, Solution
from graphcomm.inference.resolution import learn_resolution
from graphcomm.inference.weights import learn_weights, tempered
from graphcomm.kernels.leiden import leiden, split_disconnected

# From a start, a node or part of a community moves only to gain this share of its strength.
INERTIA = 0.05


def calibrate(problem: Problem, rng: np.random.Generator) -> Calibration:
    """Settle the view weights and the resolution: as given, or by learning them."""
    stack, resolution = problem.stack, problem.resolution
    if problem.view_weights is None:
        weights, hint = learn_weights(stack, rng)
    else:
        weights, hint = stack.from_input_scale(problem.view_weights), None
        if resolution is not None:
            return Calibration(weights, stack.mix(weights), resolution)
    learned = learn_resolution(Calibration(weights, stack.mix(weights), hint=hint), rng)
    if problem.view_weights is None and not learned.on_plateau:
        learned = replace(learned, weights=tempered(weights), network=stack.mix(tempered(weights)))
    if resolution is not None:
        return Calibration(learned.weights, learned.network, resolution, hint=hint)
    return learned


def find_consensus(problem: Problem, calibration: Calibration, rng: np.random.Generator) -> Solution:
    """Leiden on the weighted views, from the problem's start if it has one, and to its count."""
    network, resolution, count = calibration.network, calibration.resolution, problem.n_communities
    labels, start = calibration.hint, problem.start
    if count is not None:
        if start is None:
            labels, resolution = partition_into(network, count, rng, hints=[] if labels is None else [labels])
        else:
            labels = to_count(network, start, count, rng, resolution=resolution, inertia=INERTIA)
        return Solution(labels, replace(calibration, resolution=resolution))
    if start is not None:
        labels = leiden(network, resolution, start=start, seed=rng, inertia=INERTIA)
    # On a plateau the search that found it has already settled the communities. A large graph saves a run.
    elif labels is None or not calibration.on_plateau or network.is_small:
        labels = leiden(network, resolution, start=labels, seed=rng)
    if calibration.on_plateau:  # The planted-partition model fits, and places single nodes better.
        labels = split_disconnected(network, likeliest_labels(network, labels))
    return Solution(labels, calibration)
