"""A co-authorship network with venues, drawn around known research groups."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from graphcomm.data.graph import MultiViewGraph
from graphcomm.errors import InputError
from graphcomm.inputs.tables import from_affiliations

if TYPE_CHECKING:
    import networkx as nx

# Each field has a venue. The number is the share of a paper's co-authors who come from another group.
FIELDS = {"Databases": 0.12, "Data mining": 0.18, "Retrieval": 0.25, "Machine learning": 0.35}
# Venues whose papers are written by authors drawn at random.
NOISE_VENUES = ("Panels", "Tutorials")

_GROUP_SIZES = (15, 120)
_PAPERS_PER_AUTHOR = 2.6
_NOISE_PAPERS_PER_AUTHOR = 1.3  # In each noise venue.
_AT_HOME = 0.45  # The share of a group's papers that go to its own field, beyond an even spread.
_TEAM_SIZES = (2, 4)


@dataclass(frozen=True)
class Coauthors:
    """A generated bibliography.

    Attributes:
        authorship: A row per author of a paper, with the columns author, paper and venue.
        groups: Each author's research group, which is what there is to find.
    """

    authorship: pd.DataFrame
    groups: dict[str, int]

    @cached_property
    def graph(self) -> MultiViewGraph:
        """A view per venue."""
        return from_affiliations(self.authorship, node="author", group="paper", view="venue")

    def networkx(self) -> "nx.MultiGraph":
        """A new graph with an edge per pair of a paper's authors, which has a `venue` and a `weight`."""
        import networkx as nx

        teams: dict[tuple[int, str], list[str]] = {}
        for author, paper, venue in self.authorship.itertuples(index=False):
            teams.setdefault((paper, venue), []).append(author)
        G = nx.MultiGraph()
        G.add_nodes_from(self.groups)
        for (_, venue), team in teams.items():
            G.add_edges_from(combinations(team, 2), venue=venue, weight=1 / (len(team) - 1))
        return G


def coauthors(n_authors: int = 2000, seed: int = 0) -> Coauthors:
    """Draw research groups, and papers in the venues of `FIELDS` and `NOISE_VENUES`.

    A group publishes most in its own field, and works with the groups next to it on a ring. Outside its
    field it may publish as two separate teams, so the venues' partitions differ. A few authors write far
    more than the rest; any who drew no paper are left out.
    """
    if n_authors < _GROUP_SIZES[1]:
        raise InputError(f"n_authors must be at least {_GROUP_SIZES[1]}, the size of the largest group")
    rng = np.random.default_rng(seed)
    least, most = _GROUP_SIZES
    sizes = np.exp(rng.uniform(np.log(least), np.log(most), n_authors // least + 1)).round()
    group = np.searchsorted(np.cumsum(sizes), np.arange(n_authors), "right")
    n_groups = group[-1] + 1
    activity = np.minimum(1 + rng.pareto(2.5, n_authors), 12)

    def draw(first: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """For each range of authors, one of them, by activity."""
        line = np.append(0, np.cumsum(activity))
        return np.searchsorted(line, rng.uniform(line[first], line[stop]), "right") - 1

    def anyone(count: int) -> np.ndarray:
        return draw(np.zeros(count, int), np.full(count, n_authors))

    lead = anyone(round(n_authors * _PAPERS_PER_AUTHOR))
    home = np.arange(n_groups) * len(FIELDS) // n_groups
    elsewhere = rng.integers(len(FIELDS), size=len(lead))
    field = np.where(rng.random(len(lead)) < _AT_HOME, home[group[lead]], elsewhere)
    noise = np.repeat(np.arange(len(NOISE_VENUES)), round(n_authors * _NOISE_PAPERS_PER_AUTHOR))
    lead, venue = np.append(lead, anyone(len(noise))), np.append(field, len(FIELDS) + noise)

    # A seat is a place for a co-author on a paper.
    paper = np.repeat(np.arange(len(lead)), rng.integers(_TEAM_SIZES[0] - 1, _TEAM_SIZES[1], len(lead)))
    own, seat_venue = group[lead[paper]], venue[paper]
    guest = rng.random(len(paper)) < np.append(list(FIELDS.values()), np.ones(len(NOISE_VENUES)))[seat_venue]
    host = (own + guest * rng.choice([-1, 1], len(paper)) * rng.geometric(0.3, len(paper))) % n_groups
    first, stop = np.searchsorted(group, host), np.searchsorted(group, host, "right")
    divided = rng.random((n_groups, venue.max() + 1)) < 0.25
    halved = ~guest & divided[own, seat_venue] & (seat_venue != home[own])
    middle = (first + stop) // 2
    first = np.where(halved & (lead[paper] >= middle), middle, first)
    stop = np.where(halved & (lead[paper] < middle), middle, stop)
    seated = np.where(seat_venue < len(FIELDS), draw(first, stop), anyone(len(paper)))

    # Numbers are dealt at random, so that an author's name says nothing about the group.
    names = np.array([f"author {number}" for number in rng.permutation(n_authors) + 1], object)
    author, paper = np.append(lead, seated), np.append(np.arange(len(lead)), paper)
    venues = np.array([*FIELDS, *NOISE_VENUES], object)
    rows = pd.DataFrame({"author": names[author], "paper": paper, "venue": venues[venue[paper]]})
    rows = rows.drop_duplicates()
    rows = rows[rows.duplicated("paper", keep=False)].sort_values("paper", kind="stable")
    written = set(rows["author"])
    groups = {name: int(label) for name, label in sorted(zip(names, group, strict=True)) if name in written}
    return Coauthors(rows.reset_index(drop=True), groups)
