"""FWNMF-MC: the views' factorisations, the consensus that ties them, and the labels read from it."""

import logging
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
import scipy.sparse as sp
from pydantic import BaseModel, ConfigDict, Field

from graphcomm.data.features import Features, scale_rows, unit_rows
from graphcomm.inference.points import Block, kmeans
from graphcomm.kernels.network import indicator
from graphcomm.kernels.runtime import checkpoint, run_threads
from graphcomm.methods.fwnmf.factors import ViewFactors
from graphcomm.methods.fwnmf.support import Full, Pattern, Support, cross_product, strongest

logger = logging.getLogger(__name__)

# Beyond this many communities a node may join only its own and those of its closest neighbours.
FULL_RANK = 48
_CANDIDATES = 4
_START_BLUR = 0.2
_START_STEPS = 30
_STEPS_PER_SWEEP = 3
# A random start explains no feature, so features are weighed only after this many sweeps.
_WARM_UP = 30
_SMOOTHING, _SMOOTHING_STEPS = 30.0, 10
_LLOYD_STEPS = 20


class Parameters(BaseModel):
    """The options of FWNMF-MC. See docs/methods/fwnmf.md."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    weighting: Literal["bounded", "paper", "none"] = "bounded"
    alpha: float = Field(0.7, gt=0, lt=1)
    delta: float = Field(1.0, gt=0)
    coupling: float = Field(1.0, gt=0)
    balance: bool = True
    smoothing: float | None = Field(None, ge=0)
    init: Literal["clusters", "random"] = "clusters"
    scale: bool = True
    max_iter: int = Field(500, ge=1)
    tol: float = Field(1e-3, ge=0)


class Factorisation(NamedTuple):
    labels: np.ndarray
    consensus: np.ndarray | sp.csr_array  # nodes × communities
    feature_weights: dict[str, np.ndarray]
    losses: list[float]  # the objective after each sweep
    converged: bool


def factorise(
    named: Mapping[str, Block],
    graph: sp.csr_array,
    start: np.ndarray,
    options: Parameters,
    seed: int,
    least_share: float = 0.0,
) -> Factorisation:
    """Factorise non-negative views, with a column for each label of ``start``.

    ``graph`` links the nodes whose rows of the consensus should be alike. Above `FULL_RANK`, the
    factors have no entry for a tie under ``least_share`` of its row's strongest.
    """
    blocks = list(named.values())
    support, consensus = _first_consensus(graph, start, options, seed, least_share)
    parts = [support.take(block.nodes) for block in blocks]
    views = [
        ViewFactors(block.rows, own, consensus[at], least_share)
        for block, (own, at) in zip(blocks, parts, strict=True)
    ]
    for view in views:
        view.fit_basis(_START_STEPS)
        if options.balance:
            view.balance()
    delta = options.delta if options.weighting == "bounded" else None
    presence = np.zeros(len(start))
    for block in blocks:
        presence[block.nodes] += block.weight
    smoothing = _SMOOTHING if options.smoothing is None else options.smoothing
    graph = graph * (smoothing * presence.sum() / max(graph.sum(), 1e-300))
    degree = graph.sum(axis=1)[support.rows]
    grip = np.maximum(presence[support.rows] + degree, 1e-300)

    warm_up = _WARM_UP if options.init == "random" else 0

    def improve(number: int) -> float:
        view, target = views[number], consensus[parts[number][1]]
        if options.weighting != "none" and len(losses) >= warm_up:
            view.weigh_features(options.alpha, delta)
        for _ in range(_STEPS_PER_SWEEP):
            checkpoint()
            view.step(target, options.coupling)
        return blocks[number].weight * view.loss(target, options.coupling, delta)

    losses: list[float] = []
    converged = False
    while not converged and len(losses) < options.max_iter:
        roughness = (
            consensus * (degree * consensus - support.product(graph, support.matrix(consensus)))
        ).sum()
        losses.append(sum(run_threads(improve, range(len(views)))) + options.coupling * float(roughness))
        votes = np.zeros_like(consensus)
        for block, view, (_, at) in zip(blocks, views, parts, strict=True):
            votes[at] += block.weight * view.coefficients
        for _ in range(_SMOOTHING_STEPS if smoothing else 1):
            consensus = (votes + support.product(graph, support.matrix(consensus))) / grip
        converged = len(losses) > warm_up + 1 and abs(losses[-2] - losses[-1]) <= options.tol * abs(
            losses[-1]
        )
        logger.debug("FWNMF sweep %d: objective %.6g", len(losses), losses[-1])
    rows = unit_rows(support.matrix(consensus))
    if options.init == "random" and isinstance(support, Full):
        afresh = kmeans(rows, support.shape[1], seed)[0]
        start = afresh if afresh.max() == start.max() else start
    labels = _read_labels(support, rows, start)
    weights = {name: view.feature_weights for name, view in zip(named, views, strict=True)}
    return Factorisation(labels, support.matrix(consensus), weights, losses, converged)


def _first_consensus(
    graph: sp.csr_array, start: np.ndarray, options: Parameters, seed: int, least_share: float
) -> tuple[Support, np.ndarray]:
    own = indicator(start)
    support: Support = Full(*own.shape)
    if own.shape[1] > FULL_RANK:
        support = Pattern(strongest(graph @ own, _CANDIDATES, least_share) + own)
    values = (start[support.rows] == support.columns) + _START_BLUR
    if options.init == "random":
        values = np.random.default_rng(seed).uniform(0.1, 1, values.shape)
    return support, values / support.matrix(values).sum(axis=1)[support.rows]


def _read_labels(support: Support, rows: Features, labels: np.ndarray) -> np.ndarray:
    """k-means on the consensus's rows, from these labels. No community is emptied.

    A row is compared with the centres in its support only, which scikit-learn's k-means cannot do.
    """
    for _ in range(_LLOYD_STEPS):
        sizes = np.bincount(labels)
        centres = cross_product(rows, scale_rows(indicator(labels), 1 / sizes[labels]))
        closeness = support.product(rows, centres) - (centres * centres).sum(axis=0)[support.columns] / 2
        moved = support.best(closeness)
        while len(emptied := np.flatnonzero(np.bincount(moved, minlength=len(sizes)) == 0)):
            moved = np.where(np.isin(labels, emptied), labels, moved)
        if np.array_equal(moved, labels):
            break
        labels = moved
    return labels
