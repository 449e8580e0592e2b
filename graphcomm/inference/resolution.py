"""The resolution whose communities predict held-out edges best."""

from dataclasses import replace

import numpy as np

from graphcomm.inference.prediction import CLEAR, Folds, is_significant
from graphcomm.inference.problem import Calibration
from graphcomm.kernels.quality import Fit

# Resolutions are tried this factor apart, down to one at which only components stay apart.
STEP = 2**0.5
LOWEST = 0.1
# Partitions whose chance shares differ by less than this factor are taken to be one.
SAME = 1.01


def tested(given: Calibration, folds: Folds, resolution: float, rng: np.random.Generator) -> Calibration:
    """`given` at another resolution, with the prediction made there. The search starts from its last one."""
    labels = folds.partition(resolution, rng, given.fold_labels)
    prediction = Fit(*np.ravel(folds.predict(labels)))
    return replace(given, resolution=resolution, fold_labels=labels, prediction=prediction)


def learn_resolution(given: Calibration, folds: Folds, rng: np.random.Generator) -> Calibration:
    """`given`, at the coarsest resolution that predicts within a standard error of the best one found.

    From 1, the search goes up to where the planted-partition model asks (Newman 2016), while that gains.
    If it cannot, it goes down. Where nothing is significant it stays at 1.
    """

    plain = chosen = tested(given, folds, 1.0, rng)
    while is_significant(chosen.prediction) and (
        (asked := float(chosen.prediction.resolution)) > STEP**0.5 * chosen.resolution
    ):
        finer = tested(chosen, folds, asked, rng)
        gain = finer.prediction.information - chosen.prediction.information
        if gain <= _error(finer):
            break
        chosen = finer
    if chosen is not plain:
        return chosen
    best = coarser = first = plain
    while coarser.resolution > LOWEST and coarser.prediction.chance < 1 - 1e-6:
        coarser = tested(coarser, folds, coarser.resolution / STEP, rng)
        best = max(best, coarser, key=lambda trial: float(trial.prediction.information))
        most = best.prediction.information
        if is_significant(coarser.prediction) and (
            coarser.prediction.information >= max(most - _error(best), most / 2)
        ):
            chosen = coarser
            first = first if coarser.prediction.chance < SAME * first.prediction.chance else coarser
        elif (
            best.prediction.assortativity >= CLEAR
        ):  # Short of that, a large group may still be cut at random.
            break
    # One partition holds over a range of resolutions, and is least at risk in the middle of it.
    return (
        plain if first is plain else replace(chosen, resolution=(first.resolution * chosen.resolution) ** 0.5)
    )


def learn_density(given: Calibration, folds: Folds, rng: np.random.Generator) -> Calibration:
    """`given`, at the density that predicts best. The search halves it, starting near that of a clique."""
    best = last = tested(given, folds, 0.5, rng)
    while last.resolution * given.network.n_nodes > 1 and last.resolution * 4 > best.resolution:
        last = tested(last, folds, last.resolution / 2, rng)
        if last.prediction.information > best.prediction.information + _error(last):
            best = last
    return best


def _error(trial: Calibration) -> float:
    """The standard error of its information. A node's edges stand or fall with it, so count once."""
    fit = trial.prediction
    n_observed = min(float(fit.n_edges), trial.network.n_nodes) + 1e-9
    return float(np.sqrt(max(fit.inside * (1 - fit.inside), 0) / n_observed) * abs(fit.log_odds))
