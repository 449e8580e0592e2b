"""The facts about a result that pictures and tables share, each worked out once and on first use."""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from graphcomm.data.ids import NO_ID
from graphcomm.data.lasting import look_up
from graphcomm.data.result import Result, ViewPart
from graphcomm.detection.on_demand import unborrowed_partitions
from graphcomm.kernels.network import offsets
from graphcomm.report.text import NAME_LENGTH, shorten_apart
from graphcomm.report.ties import Ties
from graphcomm.scores.agreement import view_agreement
from graphcomm.scores.profiles import display_name, trusted_factors

MOST_COMMUNITIES = 1000
MOST_VIEWS_DRAWN = 20
UNCERTAIN_BELOW = 0.5
# Agreement is scored on a sample of a large view, and not at all where large views share only a few nodes.
_SAMPLE, FEWEST_SHARED = 20_000, 30


class Survey:
    """A result with its communities ranked by size, since ids may be any integers.

    Attributes:
        views: The graph's views. A loaded result has none.
        ranks: Each node's community as 0 for the largest, 1 for the next, ..., or -1 for none.
        ids, sizes, terms, confidence: By rank, the id, the number of members, the term of the modularity
            and the members' mean confidence.
        n_listed: How many of the largest communities are described one by one.
    """

    def __init__(self, result: Result) -> None:
        self.result = result
        self.views = result.graph.views if result.graph else {}
        placed = np.flatnonzero(result.labels != NO_ID)
        ids, first, codes, sizes = np.unique(result.labels[placed], True, True, True)
        order = np.argsort(-sizes, kind="stable")
        self.ranks = np.full(len(result.labels), -1, np.int32)
        self.ranks[placed] = np.argsort(order)[codes]
        self.ids, self.sizes = ids[order], sizes[order]
        self.terms = result.community_modularity[placed[first[order]]]
        self.confidence = np.bincount(self.ranks[placed], result.confidence[placed]) / self.sizes
        self.starts = offsets(self.sizes)
        self.n_listed = min(len(ids), MOST_COMMUNITIES)

    @cached_property
    def ties(self) -> Ties:
        """All zero for a loaded result, which has no edges."""
        factors = trusted_factors(self.result, self.result.graph) if self.result.graph else {}
        trusted = [(view, factors[name]) for name, view in self.views.items()]
        return Ties(trusted, self.ranks, self.n_listed)

    def labels(self, positions: Iterable[int], length: int = NAME_LENGTH) -> list[str]:
        """The nodes' display names, or else their ids."""
        graph, nodes = self.result.graph, self.result.nodes
        return shorten_apart((display_name(graph, at) if graph else nodes[at] for at in positions), length)

    def leaders(self, rank: int) -> np.ndarray:
        """The members of a community, from the one with the most weight inside it downward."""
        return self.by_community[self.starts[rank] : self.starts[rank + 1]]

    @cached_property
    def by_community(self) -> np.ndarray:
        """The `leaders` of each rank in turn, which begin at `starts`, and then the nodes in no community."""
        return np.lexsort((-self.result.confidence, -self.ties.inside, self.ranks, self.ranks < 0))

    def largest_views(self, count: int) -> list[str]:
        """The `count` views with the most nodes, from the most trusted to the least."""
        parts = self.result.view_labels.parts
        largest = sorted(parts, key=lambda view: -len(parts[view].nodes))[:count]
        return sorted(largest, key=lambda view: -self.result.view_weights[view])

    @cached_property
    def main_views(self) -> list[str]:
        """The views that pictures show."""
        return self.largest_views(MOST_VIEWS_DRAWN)

    @cached_property
    def views_differ(self) -> bool:
        """False where each view's partition is just the consensus, as with most methods but co-MLSC."""
        parts = self.result.view_labels.parts.values()
        return len(parts) > 1 and any((part.labels != self.result.labels[part.nodes]).any() for part in parts)

    def view_labels_at(self, view: str, nodes: np.ndarray) -> np.ndarray:
        """The ids that `nodes` have in `view`, with -1 for those outside it."""
        return look_up(*self.result.view_labels.parts[view], nodes)[1]

    @cached_property
    def agreement(self) -> np.ndarray:
        """The adjusted Rand index of each two main views, partitioned alone, on shared nodes; or NaN."""
        parts = unborrowed_partitions(self.result, self.result.graph)
        scores = np.full((len(self.main_views),) * 2, np.nan)
        for (row, one), (column, other) in combinations(enumerate(self.main_views), 2):
            small, large = sorted([one, other], key=lambda view: len(parts[view].nodes))
            nodes, labels = (values[:: len(values) // _SAMPLE + 1] for values in parts[small])
            others = look_up(*parts[large], nodes)[1]
            shared = (labels != NO_ID) & (others != NO_ID)
            if np.count_nonzero(shared) >= min(FEWEST_SHARED, len(nodes) // 2 + 2):
                pair = [ViewPart(nodes[shared], ids[shared]) for ids in (labels, others)]
                scores[row, column] = scores[column, row] = view_agreement(pair)[0, 1]
        return scores

    @cached_property
    def shared_nodes(self) -> np.ndarray:
        """How many nodes each two main views have in common."""
        nodes = [self.result.view_labels.parts[view].nodes for view in self.main_views]
        starts, columns = offsets(np.array(list(map(len, nodes)))), np.concatenate([np.empty(0, int), *nodes])
        present = csr_array((np.ones(len(columns), int), columns, starts), (len(nodes), len(self.ranks)))
        return (present @ present.T).toarray()
