"""The Leiden algorithm (Traag, Waltman and van Eck 2019), threaded and deterministic."""

from graphcomm.kernels.leiden.aggregation import aggregate
from graphcomm.kernels.leiden.components import split_disconnected
from graphcomm.kernels.leiden.driver import Seed, leiden, polish

__all__ = ["Seed", "aggregate", "leiden", "polish", "split_disconnected"]
