"""From a result and what is stored to what a night must write."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from graphcomm.data.properties import PropertyNames, node_properties
from graphcomm.data.result import Result
from graphcomm.neo4j.night.handover import Handover
from graphcomm.neo4j.night.stored import Stored
from graphcomm.neo4j.night.updates import Updates, within_tolerance


class Plan(NamedTuple):
    """The `updates`, and the nodes that they reach: the result's own, and those `outside` it."""

    updates: Updates
    selected: np.ndarray
    outside: np.ndarray


def plan(
    result: Result,
    stored: Stored,
    last: Handover,
    names: PropertyNames,
    write_views: Iterable[str] | None,
    tolerance: float,
) -> Plan:
    exact = node_properties(result, names.community, write_views, last.properties)
    updates = Updates.between(stored.columns, within_tolerance(exact, stored.columns, names, tolerance))
    selected, outside = np.split(updates.nodes, [np.searchsorted(updates.nodes, stored.n_selected)])
    return Plan(updates, selected[~stored.missing[selected]], outside)
