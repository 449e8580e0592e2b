"""What every output format writes of a result."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from graphcomm.api.communities import Communities
from graphcomm.api.frames import NAMES, display_names, node_columns, overlap_column
from graphcomm.data.properties import MAX_DEFAULT_VIEWS, run_totals
from graphcomm.errors import InputError, warn

FORMAT_VERSION = 1
COUNTER = "next_id"

# A spreadsheet takes these for the start of a formula, unless a quote comes first. Text that already has
# quotes there gets one more, so that removing one always gives the text back. Negative numbers are harmless.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+@＝＋＠－]|\s*-(?!\d+(?:\.\d+)?\Z))")


def defused(text: str) -> str:
    """Text that a spreadsheet will not run."""
    return f"'{text}" if _FORMULA.match(text) else text


def undefused(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


@dataclass(frozen=True)
class Output:
    result: Communities
    write_views: Iterable[str] | None = None
    write_scores: bool = True
    write_levels: bool = False
    write_overlap: bool = False

    @cached_property
    def ids(self) -> list[str]:
        """The node ids as text."""
        ids = list(map(str, self.result.nodes))
        if len(set(ids)) < len(ids):
            raise InputError(
                "two nodes have the same id as text, as 1 and '1' do; write JSON, which keeps types"
            )
        return ids

    @cached_property
    def names(self) -> list[str | None] | None:
        """Display names, if any node has one."""
        return display_names(self.result) if self.result.graph and self.result.graph.names else None

    @cached_property
    def numbers(self) -> dict[str, np.ndarray]:
        """The columns of ids and scores of `Communities.to_frame`, for the chosen views."""
        result = self.result
        views = NAMES.chosen_views(result.view_labels, self.write_views)
        if self.write_views is None and len(result.view_labels) > MAX_DEFAULT_VIEWS:
            warn(f"Past {MAX_DEFAULT_VIEWS} views, only those in write_views (--write-view) get a column")
        columns = node_columns(result, self.write_scores, result.levels if self.write_levels else ())
        columns |= overlap_column(result) if self.write_overlap else {}
        return columns | {NAMES.of_view(view): result.view_labels[view] for view in views}

    @cached_property
    def numbers_with_counter(self) -> dict[str, np.ndarray]:
        """`numbers` for formats without totals, and the next free id where the ids no longer show it."""
        result = self.result
        counted = [(result.next_id, result.tree.ids if self.write_levels else result.labels)] + [
            (result.next_view_ids.get(view, 0), part.labels)
            for view, part in result.view_labels.parts.items()
            if NAMES.of_view(view) in self.numbers
            and not np.array_equal(part.labels, result.labels[part.nodes])
        ]
        if all(counter <= int(ids.max(initial=-1)) + 1 for counter, ids in counted):
            return self.numbers
        next_id = max([result.next_id, *result.next_view_ids.values()])
        return self.numbers | {COUNTER: np.full(len(result.nodes), next_id, np.int64)}

    def stored_totals(self) -> dict[str, Any]:
        """`totals`, and with levels the digests, by which a later run sees that edges alone have changed."""
        if not self.write_levels:
            return self.totals()
        digests = zip(self.result.tree.ids.tolist(), self.result.tree.digests.tolist(), strict=True)
        return self.totals() | {"digests": {str(id): f"{digest:016x}" for id, digest in digests}}

    def totals(self) -> dict[str, Any]:
        """The run as a whole, with what a later run needs to keep the ids."""
        result = self.result
        return {
            "format_version": FORMAT_VERSION,
            **run_totals(result),
            "resolution": float(result.resolution),
            "converged": bool(result.converged),
            "has_structure": bool(result.has_structure),
            "notes": list(result.notes),
            "fingerprint": result.fingerprint,
            "next_id": int(result.next_id),
            "next_view_ids": {view: int(counter) for view, counter in result.next_view_ids.items()},
        }
