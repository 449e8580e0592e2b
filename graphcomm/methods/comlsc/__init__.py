"""co-MLSC: a partition per view, each improved by the others, and their consensus."""

from pydantic import BaseModel

from graphcomm.methods.consensus import find_consensus
from graphcomm.methods.problem import Problem, Solution


class Parameters(BaseModel):
    borrow: bool = True


def solve(problem: Problem) -> Solution:
    return find_consensus(problem)
