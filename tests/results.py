"""Results with chosen labels, for tests of what happens to a result after detection."""

import numpy as np

from graphcomm.api.communities import Communities
from graphcomm.data.result import ViewLabels, ViewPart


def result_of(labels, nodes=None, views=None, **fields):
    """`views` maps a name to a label per node, with -1 outside the view."""
    labels = np.array(labels, np.int64)
    views = {name: np.array(ids, np.int64) for name, ids in (views or {}).items()}
    parts = {name: ViewPart(np.flatnonzero(ids != -1), ids[ids != -1]) for name, ids in views.items()}
    defaults = {
        "view_weights": dict.fromkeys(views, 1.0),
        "modularity": 0.5,
        "view_modularity": dict.fromkeys(views, 0.5),
        "community_modularity": np.full(len(labels), 0.25),
        "confidence": np.full(len(labels), 0.75),
        "resolution": 1.0,
    }
    return Communities(
        nodes=list(range(len(labels)) if nodes is None else nodes),
        labels=labels,
        view_labels=ViewLabels(len(labels), parts),
        **defaults | fields,
    )
