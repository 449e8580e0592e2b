"""How fine the partition should be.

Where a graph has a natural scale, the partition barely changes over a range of resolutions. So climb to
the resolution that the planted-partition model asks for (Newman 2016), and look for such a plateau around
and below it. On graphs made of cliques the climb often runs away, as each partition asks for a finer one.
Those have structure at every scale, and get the simplest partition that costs next to no modularity.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graphcomm.engine.leiden import aggregate, leiden
from graphcomm.engine.network import Network
from graphcomm.engine.quality import Fit, entropy

# Rungs of the ladder of resolutions are this factor apart.
STEP, LOWEST = 2**0.5, 0.24
# The climb has arrived when the model asks for no more than this factor again.
ARRIVED, MAX_CLIMBS = 1.25, 4
# Without a plateau, the climb is believed only if it ends within this factor of its first step.
STEADY = 2.0
# A plateau: over a doubling of the resolution, the effective number of communities grows by under 20%.
FLAT = np.log(1.2)
# The share of the best modularity that a natural scale must keep, and that a merely simpler partition must.
BAND, NARROW_BAND = 0.9, 0.975


class Scale(NamedTuple):
    """A resolution, and a partition to start from at it."""

    resolution: float
    labels: np.ndarray
    on_plateau: bool = False


class Rung(NamedTuple):
    resolution: float
    labels: np.ndarray
    modularity: float
    entropy: float
    asked: float  # The resolution that this partition asks for.

    @classmethod
    def of(cls, network: Network, resolution: float, labels: np.ndarray) -> "Rung":
        fit = Fit.of(network, labels)
        return cls(
            resolution,
            labels,
            float(fit.modularity()),
            entropy(network.strength, labels),
            float(fit.resolution),
        )


def learn_resolution(network: Network, start: np.ndarray | None, rng: np.random.Generator) -> Scale:
    """The scale to partition `network` at. `start`, if given, was found at resolution 1."""
    plain = Scale(1.0, leiden(network, seed=rng) if start is None else start)
    fit = Fit.of(network, plain.labels)
    if (best := float(fit.modularity())) < 1e-6:
        return plain
    top = _climb(network, plain.labels, fit, rng)
    plateau, rungs = _flattest(_descend(network, top or plain, rng), best)
    best = max(best, *(rung.modularity for rung in rungs))
    if top and not plateau and rungs[0].modularity >= BAND * best:
        above = list(_ascend(network, top, rng))  # The top may be the middle or the foot of a plateau.
        plateau, _ = _flattest([*reversed(above), *rungs[:2]], best)
        # With no plateau to confirm it, the top counts only if it was soon reached and draws finer
        # partitions back to it. Even then, go just half-way from plain modularity.
        is_steady = (
            top.resolution < STEADY * fit.resolution and above[-1].asked * ARRIVED < above[-1].resolution
        )
        if not plateau and is_steady:
            return Scale(top.resolution**0.5, top.labels)
    if plateau:
        return Scale(plateau.resolution, plateau.labels, on_plateau=True)
    for rung, below in reversed(list(pairwise(rungs))):
        if rung.resolution < 1 and rung.modularity >= NARROW_BAND * best and below.modularity >= BAND * best:
            return Scale(rung.resolution, rung.labels)
    return plain


def _flattest(ladder: Iterable[Rung], best: float) -> tuple[Rung | None, list[Rung]]:
    """Walk down to the flattest rung of the first plateau, if there is one. Also returns the rungs walked."""
    rungs: list[Rung] = []
    flattest, least_rise = None, FLAT
    for rung in ladder:
        rungs.append(rung)
        best = max(best, rung.modularity)
        if len(rungs) >= 3 and rungs[-2].modularity >= BAND * best:
            if (rise := abs(rungs[-3].entropy - rung.entropy)) < least_rise:
                flattest, least_rise = rungs[-2], rise
            elif flattest:
                break
        if rung.resolution < 1 and rung.modularity < BAND * best:
            break
    return flattest, rungs


def _climb(network: Network, labels: np.ndarray, fit: Fit, rng: np.random.Generator) -> Scale | None:
    """The resolution that its own partition asks for; None if the climb runs away."""
    floor = BAND**2 * fit.modularity()
    for _ in range(MAX_CLIMBS):
        resolution = max(float(fit.resolution), 1.0)
        labels = leiden(network, resolution, start=labels, seed=rng, rounds=1)
        fit = Fit.of(network, labels)
        if fit.modularity() < floor:
            break
        if fit.resolution < ARRIVED * resolution:
            return Scale(resolution, labels)
    return None


def _ascend(network: Network, top: Scale, rng: np.random.Generator) -> Iterator[Rung]:
    """The two rungs above `top`."""
    labels = top.labels
    for resolution in (top.resolution * STEP, top.resolution * STEP**2):
        labels = leiden(network, resolution, start=labels, seed=rng, rounds=1)
        yield Rung.of(network, resolution, labels)


def _descend(network: Network, top: Scale, rng: np.random.Generator) -> Iterator[Rung]:
    """The rungs from `top` down, each started from the one before."""
    resolution, labels, atoms = top.resolution, top.labels, np.arange(network.n_nodes)
    if not network.is_small:  # Then only the top rung's communities move, not single nodes.
        network, atoms = aggregate(network, labels), labels
        labels = np.arange(network.n_nodes, dtype=np.int32)
    while resolution > LOWEST:
        yield Rung.of(network, resolution, labels)._replace(labels=labels[atoms])
        resolution /= STEP
        labels = leiden(network, resolution, start=labels, seed=rng, rounds=1)
