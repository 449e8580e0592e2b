"""The consensus alone."""

from pydantic import BaseModel

from graphcomm.methods.consensus import find_consensus
from graphcomm.methods.problem import Problem, Solution


class Parameters(BaseModel):
    """This method has no options of its own."""


def solve(problem: Problem) -> Solution:
    return find_consensus(problem)
