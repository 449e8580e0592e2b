"""co-MLSC (Yu, Lu and Guo): a partition per view, each improved by the others, and their consensus.

docs/methods/comlsc.md has the formulas, and says which are the paper's.
"""

from graphcomm.methods.comlsc.loop import Parameters, solve

__all__ = ["Parameters", "solve"]
