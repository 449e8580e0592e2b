"""How fine the partition should be.

Where a graph has a natural scale, the partition barely changes over a range of resolutions. So climb to
the resolution that the planted-partition model asks for (Newman 2016), and walk down from there in search
of such a plateau. On graphs made of cliques the climb runs away, as each partition asks for a finer one.
Those have structure at every scale, and get the simplest partition that costs next to no modularity.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graphcomm.engine.leiden import aggregate, leiden
from graphcomm.engine.network import Network
from graphcomm.engine.quality import Fit, entropy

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


def learn_resolution(network: Network, start: np.ndarray | None, rng: np.random.Generator) -> Scale:
    """The scale to partition `network` at. `start`, if given, was found at resolution 1."""
    plain = leiden(network, seed=rng) if start is None else start
    fit = Fit.of(network, plain)
    if (best := float(fit.modularity())) < 1e-6:
        return Scale(1.0, plain)
    top = _climb(network, plain, fit, rng)
    rungs: list[Rung] = []
    flattest, least_rise = None, FLAT
    for rung in _descend(network, top or Scale(1.0, plain), rng):
        rungs.append(rung)
        best = max(best, rung.modularity)
        if len(rungs) >= 3 and rungs[-2].modularity >= BAND * best:
            if (rise := abs(rungs[-3].entropy - rung.entropy)) < least_rise:
                flattest, least_rise = rungs[-2], rise
            elif flattest:
                break
        if rung.resolution < 1 and rung.modularity < BAND * best:
            break
    if flattest:
        return Scale(flattest.resolution, flattest.labels, on_plateau=True)
    if top and top.resolution < STEADY * fit.resolution and rungs[0].modularity >= BAND * best:
        # With no plateau to confirm the model, go half-way from plain modularity to what it asks for.
        return Scale(top.resolution**0.5, top.labels)
    for rung, below in reversed(list(pairwise(rungs))):
        if rung.resolution < 1 and rung.modularity >= NARROW_BAND * best and below.modularity >= BAND * best:
            return Scale(rung.resolution, rung.labels)
    return Scale(1.0, plain)


def _climb(network: Network, labels: np.ndarray, fit: Fit, rng: np.random.Generator) -> Scale | None:
    """The resolution that its own partition asks for; None if the climb runs away."""
    floor = 0.8 * fit.modularity()
    for _ in range(MAX_CLIMBS):
        resolution = max(float(fit.resolution), 1.0)
        labels = leiden(network, resolution, start=labels, seed=rng, rounds=1)
        fit = Fit.of(network, labels)
        if fit.modularity() < floor:
            break
        if fit.resolution < ARRIVED * resolution:
            return Scale(resolution, labels)
    return None


def _descend(network: Network, top: Scale, rng: np.random.Generator) -> Iterator[Rung]:
    """The partitions at falling resolutions, each started from the one before."""
    resolution, labels, atoms = top.resolution, top.labels, np.arange(network.n_nodes)
    if not network.is_small:  # Then only the top rung's communities move, not single nodes.
        network, atoms, labels = (
            aggregate(network, labels),
            labels,
            np.arange(labels.max() + 1, dtype=np.int32),
        )
    while resolution > LOWEST:
        modularity = float(Fit.of(network, labels).modularity())
        yield Rung(resolution, labels[atoms], modularity, entropy(network.strength, labels))
        resolution /= STEP
        labels = leiden(network, resolution, start=labels, seed=rng, rounds=1)
