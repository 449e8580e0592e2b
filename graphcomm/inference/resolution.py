"""How fine the partition should be.

Where a graph has a natural scale, the partition barely changes over a range of resolutions. So climb to
the resolution that the planted-partition model asks for (Newman 2016), and look for such a plateau around
and below it. On graphs made of cliques the climb often runs away, as each partition asks for a finer one.
Those have structure at every scale, and get the simplest partition that costs next to no modularity.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graphcomm.inference.problem import Calibration
from graphcomm.kernels.leiden import aggregate, leiden
from graphcomm.kernels.network import Network
from graphcomm.kernels.quality import Fit, entropy

# The points of the resolution scan are this factor apart.
STEP, LOWEST = 2**0.5, 0.24
# The climb has arrived when the model asks for no more than this factor again.
ARRIVED, MAX_CLIMBS = 1.25, 4
# Without a plateau, the climb is believed only if it ends within this factor of its first step.
STEADY = 2.0
# A plateau: over a doubling of the resolution, the effective number of communities grows by under 20%.
FLAT = np.log(1.2)
# The share of the best modularity that a natural scale must keep, and that a merely simpler partition must.
BAND, NARROW_BAND = 0.9, 0.975


class ScanPoint(NamedTuple):
    resolution: float
    labels: np.ndarray
    modularity: float = 0.0
    entropy: float = 0.0
    asked: float = 0.0  # The resolution that this partition asks for.

    @classmethod
    def of(cls, network: Network, resolution: float, labels: np.ndarray) -> "ScanPoint":
        fit = Fit.of(network, labels)
        return cls(
            resolution,
            labels,
            float(fit.modularity()),
            entropy(network.strength, labels),
            float(fit.resolution),
        )


def learn_resolution(plain: Calibration, rng: np.random.Generator) -> Calibration:
    """`plain`, which is at resolution 1, at the resolution to partition its network at."""
    network = plain.network
    labels = leiden(network, seed=rng) if plain.hint is None else plain.hint
    plain, fit = replace(plain, hint=labels), Fit.of(network, labels)
    if (best := float(fit.modularity())) < 1e-6:
        return plain
    top = _climb(network, labels, fit, rng)
    plateau, points = _flattest(_descend(network, top or ScanPoint(1.0, labels), rng), best)
    best = max(best, *(point.modularity for point in points))
    if top and not plateau and points[0].modularity >= BAND * best:
        above = list(_ascend(network, top, rng))  # The top may be the middle or the foot of a plateau.
        plateau, _ = _flattest([*reversed(above), *points[:2]], best)
        # With no plateau to confirm it, the top counts only if it was soon reached and draws finer
        # partitions back to it. Even then, go just half-way from plain modularity.
        is_steady = (
            top.resolution < STEADY * fit.resolution and above[-1].asked * ARRIVED < above[-1].resolution
        )
        if not plateau and is_steady:
            return replace(plain, resolution=top.resolution**0.5, hint=top.labels)
    if plateau:
        return replace(plain, resolution=plateau.resolution, hint=plateau.labels, on_plateau=True)
    for point, below in reversed(list(pairwise(points))):
        if (
            point.resolution < 1
            and point.modularity >= NARROW_BAND * best
            and below.modularity >= BAND * best
        ):
            return replace(plain, resolution=point.resolution, hint=point.labels)
    return plain


def _flattest(scan: Iterable[ScanPoint], best: float) -> tuple[ScanPoint | None, list[ScanPoint]]:
    """Walk down to the flattest point of the first plateau, if any. Also returns the points walked."""
    points: list[ScanPoint] = []
    flattest, least_rise = None, FLAT
    for point in scan:
        points.append(point)
        best = max(best, point.modularity)
        if len(points) >= 3 and points[-2].modularity >= BAND * best:
            if (rise := abs(points[-3].entropy - point.entropy)) < least_rise:
                flattest, least_rise = points[-2], rise
            elif flattest:
                break
        if point.resolution < 1 and point.modularity < BAND * best:
            break
    return flattest, points


def _climb(network: Network, labels: np.ndarray, fit: Fit, rng: np.random.Generator) -> ScanPoint | None:
    """The resolution that its own partition asks for; None if the climb runs away."""
    floor = BAND**2 * fit.modularity()
    for _ in range(MAX_CLIMBS):
        resolution = max(float(fit.resolution), 1.0)
        labels = leiden(network, resolution, start=labels, seed=rng, rounds=1)
        fit = Fit.of(network, labels)
        if fit.modularity() < floor:
            break
        if fit.resolution < ARRIVED * resolution:
            return ScanPoint(resolution, labels)
    return None


def _ascend(network: Network, top: ScanPoint, rng: np.random.Generator) -> Iterator[ScanPoint]:
    """The two points above `top`."""
    labels = top.labels
    for resolution in (top.resolution * STEP, top.resolution * STEP**2):
        labels = leiden(network, resolution, start=labels, seed=rng, rounds=1)
        yield ScanPoint.of(network, resolution, labels)


def _descend(network: Network, top: ScanPoint, rng: np.random.Generator) -> Iterator[ScanPoint]:
    """The points from `top` down, each started from the one before."""
    resolution, labels, atoms = top.resolution, top.labels, np.arange(network.n_nodes)
    if not network.is_small:  # Then only the top point's communities move, not single nodes.
        network, atoms = aggregate(network, labels), labels
        labels = np.arange(network.n_nodes, dtype=np.int32)
    while resolution > LOWEST:
        yield ScanPoint.of(network, resolution, labels)._replace(labels=labels[atoms])
        resolution /= STEP
        labels = leiden(network, resolution, start=labels, seed=rng, rounds=1)
