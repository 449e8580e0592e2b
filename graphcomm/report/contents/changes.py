"""What changed since the earlier run, and from where to where."""

from typing import Any

import numpy as np
import pandas as pd

from graphcomm.data.changes import Changes
from graphcomm.data.ids import NO_ID
from graphcomm.data.result import Result
from graphcomm.report.contents.columns import texts

_MOST_ROWS, _MOST_RELATED = 30_000, 12


def changes(result: Result, found: Changes, share: float, node_rows: np.ndarray) -> dict[str, Any]:
    most = int(share * _MOST_ROWS)
    before = result.labels.copy()
    if found.trees:
        before = found.trees[0].levels[found.trees[0].main].copy()
    before[found.moved_nodes] = found.moved_from
    events = {kind: getattr(found, kind) for kind in ("split", "merged", "new", "ended")}

    # Members that went from one id to another, and those that stayed with an id to which something happened.
    flows = pd.DataFrame({"from": before, "to": result.labels})
    flows = flows[(before != result.labels) | np.isin(before, [*found.split, *found.merged])]
    flows = flows.drop(found.moved_nodes[found.moved_from == NO_ID], errors="ignore")  # Not saved by 0.1.0.
    flows = flows.value_counts().head(most).reset_index()

    movers = found.moved_nodes[node_rows[found.moved_nodes] >= 0]
    movers = movers[np.argsort(node_rows[movers])]
    table = found.communities
    table = table.iloc[np.argsort(-(table["gained"] + table["lost"]).to_numpy(), kind="stable")[:most]]
    return {
        "counts": found.counts() | {"communities": len(found.communities)},
        "share": found.moved_share,
        "events": {kind: texts(ids[:most]) for kind, ids in events.items()},
        "flows": {"from": texts(flows["from"]), "to": texts(flows["to"]), "count": flows["count"].tolist()},
        "movers": {"node": node_rows[movers].tolist(), "from": texts(before[movers])},
        "communities": {
            "id": texts(table.index),
            **{name: table[name].tolist() for name in ("event", "gained", "lost")},
            **{
                name: [texts(ids[:_MOST_RELATED]) for ids in table[name]] for name in ("came_from", "went_to")
            },
        },
    }
