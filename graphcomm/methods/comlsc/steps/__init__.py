"""Views that are steps in time: a partition of each, informed by the others, in one set of labels."""

from graphcomm.methods.comlsc.steps.search import partition_steps

__all__ = ["partition_steps"]
