"""The errors that graphcomm raises, and its one kind of warning.

GraphcommError
├── InputError      the data or the options are wrong
├── ServerError     Neo4j cannot be reached, or failed
├── RefusedError    a safety check stopped the run before it wrote
└── BusyError       another run holds the lease
"""

import inspect
import warnings
from collections.abc import Iterable
from difflib import get_close_matches


class GraphcommError(Exception):
    """Base of every error that bad input or a bad server state causes."""


class InputError(GraphcommError, ValueError):
    """The data or the options are wrong. The message names the cause and the mend."""


class ServerError(GraphcommError):
    """Neo4j cannot be reached, refuses the login, or failed in mid-run."""


class RefusedError(GraphcommError):
    """A safety check stopped the run, and nothing was written."""


class BusyError(GraphcommError):
    """Another run is writing the same property of the same label."""


class GraphcommWarning(UserWarning):
    """The work went on, but something was left out, altered or assumed."""


def warn(message: str) -> None:
    """Issue a `GraphcommWarning` at the line that called into the package, however deep it arose."""
    frame, depth, outermost = inspect.currentframe(), 1, 1
    while frame:
        if frame.f_globals.get("__name__", "").startswith("graphcomm."):
            outermost = depth
        frame, depth = frame.f_back, depth + 1
    warnings.warn(message, GraphcommWarning, stacklevel=outermost + 1)


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The error for a name that does not exist, with the nearest that does or a list of them."""
    names = [str(each) for each in known]
    by_lower_case = {each.lower(): each for each in names}
    if close := get_close_matches(str(name).lower(), by_lower_case, n=1):
        hint = f"did you mean {by_lower_case[close[0]]!r}?"
    elif names:
        hint = "choose from " + ", ".join(map(repr, names[:20])) + (", ..." if len(names) > 20 else "")
    else:
        hint = "there is none at all"
    return InputError(f"there is no {kind} {name!r}; {hint}")
