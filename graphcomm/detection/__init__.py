"""From a graph and options to communities: the part that is the same for every method."""

from graphcomm.detection.run import detect, sweep

__all__ = ["detect", "sweep"]
