"""The pictures. Each is a function that draws a `Survey` on the axes that it is given."""

from typing import Any

from graphcomm.errors import unknown
from graphcomm.report.figures.canvas import Picture, canvas
from graphcomm.report.figures.community_map import draw_map
from graphcomm.report.figures.distributions import draw_confidence, draw_sizes
from graphcomm.report.figures.flows import draw_flows
from graphcomm.report.figures.graph import draw_graph
from graphcomm.report.figures.timeline import draw_timeline
from graphcomm.report.figures.views import draw_agreement, draw_weights
from graphcomm.report.survey import Survey

# The function, and the width and height in inches.
KINDS: dict[str, tuple[Any, tuple[float, float]]] = {
    "map": (draw_map, (11.0, 6.2)),
    "graph": (draw_graph, (9.0, 6.2)),
    "weights": (draw_weights, (5.3, 4.4)),
    "agreement": (draw_agreement, (5.3, 4.4)),
    "flows": (draw_flows, (11.0, 5.0)),
    "timeline": (draw_timeline, (11.0, 5.0)),
    "sizes": (draw_sizes, (5.3, 2.7)),
    "confidence": (draw_confidence, (5.3, 2.7)),
}


def draw(survey: Survey, kind: str, **options: Any) -> Picture:
    """The picture of one of `KINDS`."""
    if kind not in KINDS:
        raise unknown("plot", kind, KINDS)
    function, (width, height) = KINDS[kind]
    if kind == "weights":  # Bars keep their thickness, however few they are.
        height = min(height, 0.2 + 0.7 * len(survey.main_views))
    with canvas((width, height)) as (picture, axes):
        function(survey, axes, **options)
    return picture
