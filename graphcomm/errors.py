"""The errors that graphcomm raises.

GraphcommError
├── InputError      the data or the options are wrong
├── ServerError     Neo4j cannot be reached, or failed
├── RefusedError    a safety check stopped the run before it wrote
└── BusyError       another run holds the lease
"""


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
