"""What one run leaves for the next."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from graphcomm.data.properties import run_totals
from graphcomm.data.result import Result
from graphcomm.neo4j.night import drift
from graphcomm.scores.profiles import trusted_factors

UNKNOWN = -1
"""The number of edges of a view whose graph no run has seen."""


class Handover(BaseModel):
    """The state that a run leaves. The defaults describe a database that no run has written to.

    Neo4j stores no maps, so values by view or by run are parallel lists.
    """

    number: int = 0
    status: str = "complete"
    labels: list[str] = []
    key: str | list[str] = ""
    """One per label, if the job gave its labels as a list."""
    properties: list[str] = []
    holders: int = 0
    """How many nodes hold any of the `properties`."""
    next_id: int = 0
    counted_views: list[str] = []
    next_view_ids: list[int] = []
    fingerprint: str | None = None

    searched_afresh: bool = False
    moving_share: float = 0.0
    """The share of the labelled nodes that the run set out to move or to clear."""
    half_written: bool = False
    """Whether this run is an undo that went back to a run that was cut short."""
    undoable: list[int] = []
    """The runs that can be undone, the latest last."""
    undoable_nodes: list[int] = []
    trees: list[int] = []
    """The complete runs whose undo data holds a tree, the latest last."""

    community_nodes: str = ""
    community_job: str = ""
    """The mark on the job's community nodes, if it has ever had any."""
    community_properties: list[str] = []

    method: str | None = None
    settings: str = "{}"
    resolution: float | None = None
    nodes: int | None = None
    communities: int | None = None
    modularity: float | None = None
    has_structure: bool | None = None
    views: list[str] = []
    view_weights: list[float] = []
    view_factors: list[float] = []
    """What an input weight of 1 counts for in each view."""
    view_modularity: list[float] = []

    edges: int | None = None
    view_edges: list[int] = []
    edge_sample: list[int] = []
    sampled_views: list[str] = []
    view_samples: list[int] = []

    @property
    def was_cut_short(self) -> bool:
        return self.status != "complete" or self.half_written

    @property
    def edges_by_view(self) -> dict[str, int]:
        return dict.fromkeys(self.views, UNKNOWN) | dict(zip(self.views, self.view_edges, strict=False))

    @property
    def samples_by_view(self) -> dict[str, list[int]]:
        size = len(self.view_samples) // max(len(self.sampled_views), 1)
        return {
            view: self.view_samples[i * size : (i + 1) * size] for i, view in enumerate(self.sampled_views)
        }

    def but(self, **changes: Any) -> "Handover":
        return self.model_copy(update=changes)

    def owning_also(self, other: "Handover") -> "Handover":
        """While a write goes from one state to another, the names of both are ours."""
        lists = ("properties", "community_properties")
        return self.but(**{x: list(dict.fromkeys(getattr(self, x) + getattr(other, x))) for x in lists})

    def without_samples(self) -> "Handover":
        return self.but(edge_sample=[], sampled_views=[], view_samples=[])

    def after(self, result: Result, has_structure: bool | None) -> "Handover":
        """With the number, the totals and the counters of a next run that writes `result`."""
        totals, views = run_totals(result), list(result.view_weights)
        return self.but(
            **totals | {name: [totals[name][view] for view in views] for name in _BY_VIEW} | _as_text(totals),
            **self._edges_of(result),
            number=self.number + 1,
            half_written=False,
            next_id=result.next_id,
            counted_views=list(result.next_view_ids),
            next_view_ids=list(result.next_view_ids.values()),
            method=result.settings.get("method"),
            resolution=float(result.resolution),
            has_structure=has_structure,
            views=views,
        )

    def _edges_of(self, result: Result) -> dict[str, Any]:
        if (graph := result.graph) is None:
            # A loaded result knows no edges, and must not switch off the next run's checks.
            known = self.edges_by_view
            edges = [known.get(view, UNKNOWN) for view in result.view_weights]
            return {"view_edges": edges, "view_factors": list(result.view_weights.values())}
        factors = trusted_factors(result, graph)
        samples = drift.sample_views(graph)
        return {
            "edges": graph.n_edges,
            "view_edges": [graph.views[view].n_edges for view in result.view_weights],
            "view_factors": [float(factors[view]) for view in result.view_weights],
            "edge_sample": drift.sample_edges(graph),
            "sampled_views": list(samples),
            "view_samples": [pair for sample in samples.values() for pair in sample],
        }

    def with_undoable(self, n_nodes: int, keep: int) -> "Handover":
        """With this run, which changes `n_nodes`, as the next to undo, and `keep` such runs in all.

        Runs that change nothing use up no place, and a series of them is undone as one.
        """
        runs, nodes = self.undoable, self.undoable_nodes
        if n_nodes or nodes[-1:] != [0]:
            runs, nodes = [*runs, self.number], [*nodes, n_nodes]
        writing = [place for place, count in enumerate(nodes) if count]
        first = writing[-keep] if len(writing) > keep else 0
        # Undoing them all leads back to the last tree before them.
        outdated = max(sum(run < runs[first] for run in self.trees) - 1, 0)
        return self.but(undoable=runs[first:], undoable_nodes=nodes[first:], trees=self.trees[outdated:])

    @property
    def journals(self) -> list[int]:
        """The runs whose undo data is needed."""
        return self.undoable + self.trees

    @property
    def latest_writes(self) -> list[int]:
        """The undoable runs whose values the nodes should hold: one, or two after a run was cut short."""
        writing = [run for run, count in zip(self.undoable, self.undoable_nodes, strict=False) if count]
        return writing[-1 - self.was_cut_short :]

    def back_to(self, earlier: "Handover") -> "Handover":
        """What undoing the latest run leaves: the `earlier` state, but with counters that never fall."""
        return earlier.but(
            number=self.number + 1,
            labels=earlier.labels or self.labels,
            community_nodes=earlier.community_nodes or self.community_nodes,
            community_job=self.community_job,
            half_written=earlier.was_cut_short,
            next_id=self.next_id,
            counted_views=self.counted_views,
            next_view_ids=self.next_view_ids,
            undoable=self.undoable[:-1],
            undoable_nodes=self.undoable_nodes[:-1],
        )


_BY_VIEW = ("view_weights", "view_modularity")


def _as_text(totals: Mapping[str, Any]) -> dict[str, str]:
    return {"settings": json.dumps(totals["settings"], ensure_ascii=False, default=str)}
