"""The result that users hold."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import fields, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from graphcomm.api import frames
from graphcomm.data import storage
from graphcomm.data.lasting import safe_counter
from graphcomm.data.memberships import Memberships
from graphcomm.data.result import VIEWS_IN_SUMMARY, Result
from graphcomm.data.timeline import timeline
from graphcomm.data.tree import Tree
from graphcomm.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


class Communities(Result):
    """The consensus partition of a graph, a partition per view, and the means to look at and keep them.

    `graphcomm.data.result.Result` lists the attributes.
    """

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(**{field.name: getattr(result, field.name) for field in fields(result)})

    @cached_property
    def tree(self) -> Tree:
        """The communities of all levels. Unless it follows an earlier tree, it is found on first use."""
        from graphcomm.detection.levels import find_tree

        return self.known_tree or find_tree(self)

    @property
    def levels(self) -> list[np.ndarray]:
        """Nested partitions, fine to coarse, one of which is `labels`. The values are ids in the tree."""
        return list(self.tree.levels)

    @cached_property
    def has_structure(self) -> bool:
        """Whether communities predict held-out edges better than chance. Tested on first use."""
        from graphcomm.detection.on_demand import find_structure

        return find_structure(self) if self.known_structure is None else self.known_structure

    def to_frame(
        self,
        *,
        write_views: Iterable[str] | None = None,
        write_scores: bool = True,
        write_levels: bool = False,
        write_overlap: bool = False,
        names: bool = False,
    ) -> "pd.DataFrame":
        """A row per node: node, community, confidence, modularity and community_in_<view>.

        Args:
            write_views: The views that get a column; by default all. The columns of more than 64 views are
                sparse if they have more than 10 million cells.
            write_scores: False leaves out confidence and modularity.
            write_levels: Adds ``community_level_<i>`` for each of `levels`.
            write_overlap: Adds `community_also`, the list of the node's further communities.
            names: Adds `name`, the display name.
        """
        shown = frames.display_names(self) if names else None
        columns = frames.node_columns(self, write_scores, self.levels if write_levels else (), shown)
        columns |= frames.overlap_column(self) if write_overlap else {}
        return frames.node_frame(self, columns, write_views)

    @cached_property
    def cover(self) -> Memberships:
        """`memberships` as arrays. They are found on first use."""
        from graphcomm.detection.on_demand import find_memberships

        return find_memberships(self, self.graph) if self.graph else super().cover

    @property
    def memberships(self) -> "pd.DataFrame":
        """A row for each node's own community, and then for any further ones: node, community and share.

        A node is also in a community that holds more of its ties than chance explains, in all views or in
        one. `share` is the part of its ties that it has as a member there.
        """
        return frames.membership_frame(self)

    @property
    def timeline(self) -> "pd.DataFrame":
        """A row per community and step in time: step, community, size, event and related.

        `event` is "born", "continued", "returned", "split" (from the `related` id), "merged" (with the
        `related` ids, which it took in) or, with size 0, "ended" (in the `related` id, if it merged).
        """
        return timeline(self)

    def describe(self, text: Mapping[Hashable, Any] | None = None) -> "pd.DataFrame":
        """A row per community of the tree, indexed by id. docs/python.md explains the columns.

        With `text`, a mapping of node to text, the table also has each community's `keywords`.
        """
        import pandas as pd

        from graphcomm.scores.profiles import keywords

        tree = self.tree
        columns = {"parent": tree.parents, "depth": tree.depths, "size": tree.sizes, "main": tree.is_main}
        words = {} if text is None else {"keywords": keywords(self.nodes, tree, text)}
        digests = {"digest": [f"{digest:016x}" if digest else None for digest in tree.digests.tolist()]}
        return pd.DataFrame(
            {**columns, **(self._profile or {}), **digests, **words}, pd.Index(tree.ids, name="id")
        )

    @cached_property
    def _profile(self) -> dict[str, Any] | None:
        from graphcomm.scores.profiles import profile

        return profile(self, self.graph, self.tree) if self.graph else self.known_profile

    def members(self, id: int) -> list[Hashable]:
        """The nodes of a community on any level, in the order of `nodes`."""
        if not isinstance(id, int | np.integer) or id not in self.tree.ids:
            raise InputError(f"there is no community {id!r}; the index of describe() lists the ids")
        return [self.nodes[at] for at in np.flatnonzero((self.tree.levels == id).any(axis=0)).tolist()]

    def explain(self, node: Hashable) -> "pd.DataFrame":
        """Why `node` is where it is: a row for its own community, and then for each other that it is tied to.

        The columns are `own`; the `share` of the node's trusted weight that goes there; the `probability`
        that it is the node's own; the node's share in `memberships`, or 0, as `membership`; its strongest
        `ties` there; and ``weight_in_<view>``, in the input's weights.
        """
        from graphcomm.scores.explanation import explain

        if self.graph is None:
            raise InputError("a loaded result has no edges to explain by; detect again with it as previous")
        return explain(self, self.graph, node)

    def with_tree(self) -> Self:
        """The same result with its tree as plain data, and a counter that is past the tree's ids."""
        return replace(self, known_tree=self.tree, next_id=safe_counter(self.next_id, self.tree.ids))

    def summary(self) -> str:
        """A few lines for people: the communities, the views, and anything to beware of."""
        sizes = np.sort(np.unique(self.labels[self.labels != -1], return_counts=True)[1])[::-1]
        lines = [
            f"{len(sizes):,} communities among {len(self.nodes):,} nodes; "
            f"modularity {self.modularity:.3f}, resolution {self.resolution:.3g}"
        ]
        if len(sizes):
            lines.append("Largest: " + ", ".join(f"{size:,}" for size in sizes[:8]))
        if len(self.levels) > 1:
            lines += map(self._level_line, range(len(self.levels)))
        if not self.has_structure:
            lines.append(
                "No community structure was found: held-out edges fall inside no more often than by chance."
            )
        if not self.converged:
            lines.append("The method did not converge, so the labels are provisional.")
        heaviest = sorted(self.view_weights, key=lambda name: -self.view_weights[name])
        for name in heaviest[:VIEWS_IN_SUMMARY]:
            lines.append(
                f"View {name}: weight {self.view_weights[name]:.2f}, "
                f"{len(self.view_labels.parts[name].nodes):,} nodes, "
                f"modularity {self.view_modularity[name]:.3f}"
            )
        if len(heaviest) > VIEWS_IN_SUMMARY:
            lines.append(f"... and {len(heaviest) - VIEWS_IN_SUMMARY:,} more views")
        return "\n".join([*lines, *self.notes])

    def _level_line(self, index: int) -> str:
        level = self.levels[index]
        sizes = np.unique(level[level != -1], return_counts=True)[1]
        line = f"Level {index}: {len(sizes):,} communities of up to {sizes.max(initial=0):,} nodes"
        return line + " (the main level)" * np.array_equal(level, self.labels)

    def save(self, path: str | PathLike[str]) -> None:
        """Store the result, for `graphcomm.load` and thereby for a later run's `previous`."""
        storage.save(
            replace(
                self,
                known_tree=self.tree,
                known_profile=self._profile,
                known_structure=self.has_structure,
                known_memberships=self.cover if self.graph else self.known_memberships,
            ),
            path,
        )

    def report(
        self,
        path: str | PathLike[str],
        *,
        title: str = "Communities",
        text: Mapping[Hashable, Any] | None = None,
    ) -> None:
        """Write a self-contained HTML report. See `write_report`."""
        write_report(self, path, title=title, text=text)

    def plot(self, kind: str = "map", *, community: int | None = None) -> Any:
        """A picture of the result, as a matplotlib figure to show, change or save.

        `kind` is ``"map"``, ``"graph"``, ``"weights"``, ``"agreement"``, ``"flows"``, ``"timeline"``,
        ``"sizes"`` or ``"confidence"``. ``"graph"`` draws the nodes and edges of a small graph, or of one
        `community` of the tree, whose parts then give the colours.
        """
        from graphcomm.report.figures import draw
        from graphcomm.report.survey import Survey

        if community is None:
            return draw(Survey(self), kind)
        if kind != "graph":
            raise InputError(f"only plot('graph') takes a community, and plot({kind!r}) shows them all")
        self.members(community)  # Refuses an unknown id.
        return draw(Survey(self), kind, tree=self.tree, community=community)

    def _repr_html_(self) -> str:
        from graphcomm.report.page import render_notebook

        return render_notebook(self, self.has_structure)

    def __repr__(self) -> str:
        return (
            f"<Communities: {self.n_communities:,} among {len(self.nodes):,} nodes, "
            f"modularity {self.modularity:.3f}>"
        )


def load(path: str | PathLike[str]) -> Communities:
    """Open a result that ``result.save(path)`` stored.

    Pass it to ``detect(graph, previous=...)`` to start from its communities and keep their ids.
    """
    return Communities.of(storage.load(path))


def write_report(
    result: Communities,
    path: str | PathLike[str],
    *,
    title: str = "Communities",
    text: Mapping[Hashable, Any] | None = None,
) -> Path:
    """Write one HTML page to explore `result` in, which needs no other file and no network.

    With `text`, a mapping of node to text, communities are named by their keywords. The page stays under
    10 MB, and says what it leaves out of a large graph. A result opened with `load` has no edges, so its
    page lacks the parts that need them. Returns the path.
    """
    from graphcomm.report.page import write_page

    write_page(result, result.tree, result.has_structure, Path(path), title, text)
    return Path(path)
