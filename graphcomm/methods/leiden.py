"""The consensus alone."""

from pydantic import BaseModel

from graphcomm.inference.consensus import find_consensus as solve

__all__ = ["Parameters", "solve"]


class Parameters(BaseModel):
    """This method has no options of its own."""
