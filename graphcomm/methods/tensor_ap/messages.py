"""Affinity propagation (Frey and Dueck), with messages between each point and its candidates only."""

from functools import partial
from typing import NamedTuple

import numpy as np

from graphcomm.kernels.neighbours import Neighbours
from graphcomm.kernels.runtime import kernel, run_blocks

# The exemplars count as settled when no more than this share of the points has changed role lately.
RESTLESS_SHARE = 0.001
_JITTER = 1e-4
# Two points are twins if their squared distance is under this share of any other that matters to them.
_TWIN_SHARE = 0.01


class Schedule(NamedTuple):
    damping: float
    stable_iter: int
    max_iter: int


class Choice(NamedTuple):
    exemplar: np.ndarray  # per point, the point that stands for it
    n_iter: int
    converged: bool


class _Messages(NamedTuple):
    """Points × candidates. A point's first candidate is itself, with its preference as the similarity."""

    candidate: np.ndarray
    similarity: np.ndarray
    responsibility: np.ndarray
    availability: np.ndarray


def propagate(
    near: Neighbours, weights: np.ndarray, preference: float, schedule: Schedule, seed: int
) -> Choice:
    """Choose exemplars to maximise -Σ weight · distance² to the exemplar, plus ``preference`` for each.

    A point that stands for ``weights`` equal ones counts that many times. A point with no exemplar
    among its neighbours becomes one.
    """
    n = len(weights)
    candidate = np.column_stack([np.arange(n, dtype=np.int32), near.nearby])
    if n == 1:
        return Choice(candidate[:, 0], 0, True)
    similarity = np.column_stack([np.full(n, preference), -near.distance * weights[:, None]])
    # Two points that suit each other equally as exemplar would swap roles for ever.
    similarity *= 1 + _JITTER * np.random.default_rng(seed).random(n)[candidate]
    similarity[_lesser_twins(near, weights, preference), 0] *= 2
    messages = _Messages(candidate, similarity, np.zeros(candidate.shape), np.zeros(candidate.shape))
    work = np.arange(n + 1) * candidate.shape[1]
    support, chosen, changed_at = np.zeros(n), np.zeros(n, np.bool_), np.zeros(n, np.int64)
    converged, n_iter = False, 0
    while not converged and n_iter < schedule.max_iter:
        n_iter += 1
        support = np.sum(run_blocks(partial(_pass_messages, messages, support, schedule.damping), work), 0)
        now = messages.responsibility[:, 0] + messages.availability[:, 0] > 0
        changed_at[now != chosen] = n_iter
        chosen = now
        restless = np.count_nonzero(changed_at > n_iter - schedule.stable_iter)
        converged = bool(chosen.any() and restless <= RESTLESS_SHARE * n)
    # Candidates are listed nearest first, and where none is chosen argmax gives the point itself.
    return Choice(candidate[np.arange(n), chosen[candidate].argmax(axis=1)], n_iter, converged)


def _lesser_twins(near: Neighbours, weights: np.ndarray, preference: float) -> np.ndarray:
    """The lighter or later of each two twins, between which the jitter takes hundreds of rounds to choose."""
    scale = np.minimum(near.distance[:, 1:2].min(axis=1, initial=np.inf), -preference / weights)
    twin = near.nearby[:, 0]
    is_lesser = np.where(weights == weights[twin], np.arange(len(twin)) > twin, weights < weights[twin])
    return is_lesser & (near.distance[:, 0] < _TWIN_SHARE * scale)


@kernel
def _pass_messages(
    messages: _Messages, support: np.ndarray, damping: float, first: int, stop: int
) -> np.ndarray:
    """Update the availabilities and then the responsibilities of some points, in place.

    ``support[k]`` is r(k, k) + Σ max(0, r(j, k)) over the others. Returns these points' part of the next.
    """
    next_support = np.zeros(len(support))
    for point in range(first, stop):
        candidate, similarity = messages.candidate[point], messages.similarity[point]
        responsibility, availability = messages.responsibility[point], messages.availability[point]
        availability[0] += (1 - damping) * (support[point] - responsibility[0] - availability[0])
        best, runner_up, best_slot = availability[0] + similarity[0], -np.inf, 0
        for slot in range(1, len(candidate)):
            offered = min(0.0, support[np.uint32(candidate[slot])] - max(0.0, responsibility[slot]))
            availability[slot] += (1 - damping) * (offered - availability[slot])
            value = availability[slot] + similarity[slot]
            if value > best:
                best, runner_up, best_slot = value, best, slot
            elif value > runner_up:
                runner_up = value
        for slot in range(len(candidate)):
            rival = runner_up if slot == best_slot else best
            responsibility[slot] += (1 - damping) * (similarity[slot] - rival - responsibility[slot])
            if slot == 0 or responsibility[slot] > 0:
                next_support[np.uint32(candidate[slot])] += responsibility[slot]
    return next_support
