"""Generated networks whose communities are known, for demos, tests and benchmarks."""

from graphcomm.synthetic.planted import Planted, planted_overlap, planted_steps, planted_views

__all__ = ["Planted", "planted_overlap", "planted_steps", "planted_views"]
