"""Whether a column that is named like the view holds views."""

from pathlib import Path

import pandas as pd

from graphcomm.files import columns
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import UNNAMED_VIEW, one_view

# Kinds recur. In free text, at least this share and number of the rows have a value to themselves.
_UNIQUE_SHARE, _UNIQUE_ROWS = 0.1, 5


def confirm_views(
    path: Path, table: pd.DataFrame, read: dict[str, str], options: ReadOptions
) -> tuple[str, ...]:
    """Make one view of `table` if its view column was a wrong guess, and say so.

    `read` has each role's column. Both it and `table` are changed in place.
    """
    name = read.get("view")
    if name is None or options.view or columns.is_relationship_type(name):
        return ()
    if columns.folded(name) in ("view", "layer", "venue", "labele"):
        return ()
    counts = table["view"].value_counts()
    kinds = counts.drop(UNNAMED_VIEW, errors="ignore")
    is_text = (kinds == 1).sum() >= max(_UNIQUE_ROWS, _UNIQUE_SHARE * len(table))
    fits = not is_text and not columns.are_directions(kinds.index)
    if columns.folded(name) in columns.LABELS:
        mostly_filled = kinds.sum() >= (1 - _UNIQUE_SHARE) * len(table)
        fits = fits and mostly_filled and len(kinds) > 1 and kinds.index.str.contains(r"[^\d.,eE+-]").any()
        if fits and counts.sum() < len(table):
            table["view"] = (
                table["view"].cat.set_categories(kinds.index.union([UNNAMED_VIEW])).fillna(UNNAMED_VIEW)
            )
    if fits:
        return ()
    table["view"] = one_view(len(table))
    del read["view"]
    advice = f"--view {name!r} makes {len(kinds):,} views"
    return (f"{path.name}: {name!r} holds free text, so all is one view; {advice}",) if is_text else ()
