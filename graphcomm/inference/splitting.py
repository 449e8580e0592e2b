"""Split the communities that themselves fall into clear groups, so that large and tiny ones can coexist.

One community has too few edges to hold any out. So the likelihood is that of all its edges, less the cost of
naming each node's part. That is the description length, which noise cannot shorten.
"""

import numpy as np

from graphcomm.data.ids import as_partition, compact, intersection
from graphcomm.inference.prediction import CLEAR, edge_unit
from graphcomm.kernels.leiden import leiden
from graphcomm.kernels.network import Network
from graphcomm.kernels.quality import Fit, links
from graphcomm.kernels.subgraphs import inside

# Parts this assortative are all but separate. They are split even where the model's own resolution limit
# would rather keep them together, as it would two cliques in a ring of thousands.
SEPARATE = 0.85
# From a start, a node or part of a community moves only to gain this share of its strength.
INERTIA = 0.05


def split_communities(
    network: Network,
    labels: np.ndarray,
    rng: np.random.Generator,
    *,
    blocks: np.ndarray | None = None,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """`labels`, with each community split, and its parts again, while the split is clear and significant.

    `blocks` is as in `leiden`. Against a `start`, a new split needs twice the evidence, and one that the
    start has needs half. So close calls stay as they were, yet parts that have grown together do merge.
    """
    blocks = np.zeros(network.n_nodes, np.int32) if blocks is None else blocks
    strength, unit = network.strength, edge_unit(network)
    share = strength / np.maximum(np.bincount(blocks, strength), 1e-300)[blocks]
    labels, nodes = labels.astype(np.int64), np.arange(network.n_nodes)
    while len(nodes):
        parents = as_partition(labels[nodes])
        network = inside(network, parents)
        earlier = None if start is None else intersection(parents, as_partition(start[nodes]))
        # At resolution 1 - r, a split beats the whole exactly if its assortativity is above r.
        parts = leiden(
            network,
            1 - CLEAR,
            blocks=parents,
            start=earlier,
            seed=rng,
            inertia=0.0 if start is None else INERTIA,
        )
        fit = _fit(network, parts, parents)
        caution = np.full(len(fit.chance), unit)
        if earlier is not None:
            was_split = 1 - _fit(network, earlier, parents).chance > (1 - fit.chance) / 2
            caution *= np.where(was_split, 1 / 2, 2)
        is_split = _is_worth_it(fit, parents, parts, strength[nodes], share[nodes], caution)
        is_split &= np.bincount(parents, 1 / np.bincount(parts)[parts]) > 1.5
        again = np.flatnonzero(is_split[parents])
        labels[nodes[again]] = labels.max() + 1 + compact(parts[again], len(parts))[1]
        nodes, network = nodes[again], network.restricted(again)
    return as_partition(labels)


def naming_cost(labels: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Per block, the nats that it takes to say which community each node is in."""
    return np.bincount(blocks, np.log(np.bincount(blocks)[blocks] / np.bincount(labels)[labels]))


def _is_worth_it(
    fit: Fit,
    parents: np.ndarray,
    parts: np.ndarray,
    strength: np.ndarray,
    share: np.ndarray,
    caution: np.ndarray,
) -> np.ndarray:
    """Per parent, whether its parts are significant in it, and either separate or likelier in the graph."""
    cost, n_edges = caution * naming_cost(parts, parents), np.bincount(parents, strength) / 2
    whole = Fit(fit.n_edges / np.maximum(n_edges, 1e-300), np.bincount(parents, share), n_edges)
    split = Fit(whole.inside * fit.inside, whole.chance * fit.chance, n_edges)
    is_likelier = n_edges * (split.information - whole.information) > cost
    is_clear = fit.assortativity >= np.where(is_likelier, CLEAR, SEPARATE)
    return is_clear & (fit.n_edges * fit.information > cost)


def _fit(network: Network, parts: np.ndarray, parents: np.ndarray) -> Fit:
    return Fit.by_block(links(network, parts), network.strength, parts, parents)
