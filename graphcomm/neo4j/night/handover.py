"""What one run leaves for the next."""

from pydantic import BaseModel


class Handover(BaseModel):
    """What one run leaves for the next. The defaults describe a database that no run has written to."""

    number: int = 0
    status: str = "complete"
    key: str = ""
    properties: list[str] = []
    next_id: int = 0
    counted_views: list[str] = []
    next_view_ids: list[int] = []
    fingerprint: str | None = None
    edges: int | None = None
    edge_sample: list[int] = []
    searched_afresh: bool = False
    moving_share: float = 0.0
    """The share of the labelled nodes that the run set out to move."""

    @property
    def was_cut_short(self) -> bool:
        return self.status != "complete"
