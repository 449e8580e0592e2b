"""Venues that are asked for by name."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from graphcomm.errors import InputError


def check_venues(path: Path, wanted: Iterable[str], mentioned: Iterable[str]) -> None:
    """Refuse a venue that the file never mentions, in any case, and name those that come close."""
    seen = {venue.casefold(): venue for venue in mentioned if venue}
    for venue in wanted:
        if (folded := venue.casefold()) not in seen:
            close = sorted((v for v in seen if folded in v), key=len)[:5] or get_close_matches(folded, seen)
            hint = f"; did you mean {' or '.join(repr(seen[v]) for v in close)}?" if close else ""
            raise InputError(f"{path} has no venue {venue!r}{hint}")
