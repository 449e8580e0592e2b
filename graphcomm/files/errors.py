"""Errors that name their file."""

from collections.abc import Iterator
from contextlib import contextmanager

from graphcomm.errors import InputError


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put `place` before the errors of code that does not know which file it is looking at."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
