"""Several detections on one graph, and how they compare."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from graphcomm.api.communities import Communities
from graphcomm.api.detect import detect
from graphcomm.data.graph import MultiViewGraph, require_graph
from graphcomm.data.ids import NO_ID
from graphcomm.detection.options import DetectOptions
from graphcomm.errors import InputError, unknown
from graphcomm.kernels.runtime import n_threads, run_all, threads

if TYPE_CHECKING:
    import pandas as pd


class Sweep(list[Communities]):
    """A list of results that can also be shown as a table or a picture."""

    def to_frame(self) -> "pd.DataFrame":
        """A row per result: the options that differ between them, and then what each found.

        That is the number of `communities`, the size of the `largest`, `modularity`, the mean `confidence`,
        the `agreement` with the row before (adjusted mutual information), `resolution_used` and `seconds`.
        """
        import pandas as pd

        from graphcomm.scores.partitions import compare

        sizes = [np.unique(x.labels[x.labels != NO_ID], return_counts=True)[1] for x in self]
        agreement = [compare(before.labels, after.labels)["ami"] for before, after in pairwise(self)]
        found = {
            "communities": list(map(len, sizes)),
            "largest": [each.max(initial=0) for each in sizes],
            "modularity": [result.modularity for result in self],
            "confidence": [result.confidence.sum() / max(len(result.nodes), 1) for result in self],
            "agreement": [np.nan, *agreement][: len(self)],
            "resolution_used": [result.resolution for result in self],
            "seconds": [result.seconds for result in self],
        }
        return pd.DataFrame(self._varied() | found)

    def plot(self, x: str | None = None) -> Any:
        """A matplotlib figure of the count and the scores, against the column `x` of `to_frame`.

        By default that is the option that was varied. With several, each run is labelled with all of them.
        """
        from graphcomm.report.figures.sweep import draw_sweep

        if not self:
            raise InputError("the sweep has no results to plot; give it at least one mapping of options")
        table = self.to_frame()
        if x is not None and x not in table:
            raise unknown("column", x, table.columns)
        return draw_sweep(table, list(self._varied()) if x is None else [x])

    def _varied(self) -> dict[str, list[Any]]:
        """An option that only some methods have differs only if it does among those."""
        settings = [result.settings for result in self]
        return {
            name: [each.get(name) for each in settings]
            for name in dict.fromkeys(name for each in settings for name in each)
            if any(a != b for a, b in pairwise(each[name] for each in settings if name in each))
        }

    def _repr_html_(self) -> str:
        return self.to_frame().to_html()


def sweep(graph: MultiViewGraph, settings: Iterable[Mapping[str, Any]], *, n_jobs: int = -1) -> Sweep:
    """Run `detect` once for each mapping of options, side by side on threads or on a Dask cluster.

    >>> results = sweep(graph, [{"resolution": r} for r in (0.5, 1, 2)])  # doctest: +SKIP
    >>> results.to_frame(), results.plot(), results[0].labels  # doctest: +SKIP
    """
    require_graph(graph)
    with threads(DetectOptions.parse({"n_jobs": n_jobs}).n_jobs):
        results = run_all(partial(_detect_apart, graph), settings)
    return Sweep(replace(result, nodes=graph.nodes, graph=graph) for result in results)


def _detect_apart(graph: MultiViewGraph, options: Mapping[str, Any]) -> Communities:
    """A result without its graph, which a cluster need not send back."""
    return replace(detect(graph, **{"n_jobs": n_threads(), **options}), graph=None)
