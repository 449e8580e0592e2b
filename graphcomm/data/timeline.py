"""What becomes of communities from step to step."""

from typing import TYPE_CHECKING

import numpy as np

from graphcomm.data.ids import NO_ID, ranked
from graphcomm.data.result import Result
from graphcomm.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def timeline(result: Result) -> "pd.DataFrame":
    """See `Communities.timeline`."""
    import pandas as pd

    if not result.steps:
        raise InputError("this result has no steps in time; pass steps=True, or a list of views, to detect")
    parts = result.view_labels.parts
    names = [name for name in result.steps if len(parts[name].nodes)] or [result.steps[0]]
    nodes, ids = (np.concatenate(column) for column in zip(*(parts[name] for name in names), strict=True))
    step = np.repeat(np.arange(len(names)), [len(parts[name].nodes) for name in names])
    rows = pd.DataFrame({"step": step, "node": nodes, "community": ids})[ids != NO_ID]
    distinct, rows["community"] = ranked(rows["community"].to_numpy())
    rows["source"] = rows.groupby("node")["community"].shift(fill_value=-1)

    table = rows.groupby(["step", "community"]).size().reset_index(name="size")
    steps = table.groupby("community")["step"]
    before, after = steps.shift(fill_value=-2), steps.shift(-1, fill_value=-1)
    moves = rows[(rows["source"] >= 0) & (rows["source"] != rows["community"])]
    flows = moves.groupby(["step", "community", "source"]).size().reset_index(name="moved")
    flows = flows[flows["moved"] > 1]  # One node's move is no event.

    # A community splits off if it arrives with most of its members from one other.
    splits = flows.merge(table[before != table["step"] - 1])
    splits = splits[2 * splits["moved"] > splits["size"]]
    # It merges if it is gone, and most of those that are seen again, a fair part of all, went to one other.
    gone = table.assign(step=table["step"] + 1, is_last=after < 0).rename(columns={"community": "source"})
    gone = gone[(after != gone["step"]) & (gone["step"] < len(names))]
    seen = moves.groupby(["step", "source"]).size().reset_index(name="seen")
    mergers = flows.merge(gone).merge(seen)
    mergers = mergers[(2 * mergers["moved"] > mergers["seen"]) & (4 * mergers["moved"] >= mergers["size"])]

    table["event"] = np.select([before < 0, before != table["step"] - 1], ["born", "returned"], "continued")
    events: dict[tuple[int, int], tuple[str, list[int]]] = {}
    last = gone.loc[gone["is_last"], ["step", "source"]]
    ended: dict[tuple[int, int], list[int]] = {key: [] for key in last.itertuples(False, None)}
    for event, found in (("split", splits), ("merged", mergers)):
        for at, community, source in found[["step", "community", "source"]].itertuples(False, None):
            related = events.setdefault((at, community), (event, []))[1]
            related += [int(distinct[source])] * (distinct[source] not in related)
            if event == "merged":
                ended[at, source] = [int(distinct[community])]
    records = [
        (at, community, size, *events.get((at, community), (event, [])))
        for at, community, size, event in table.itertuples(False, None)
    ] + [(*key, 0, "ended", related) for key, related in ended.items()]
    table = pd.DataFrame(sorted(records), columns=["step", "community", "size", "event", "related"])
    return table.assign(
        step=np.array(names, object)[table["step"].to_numpy(int)],
        community=distinct[table["community"].to_numpy(int)],
    )
