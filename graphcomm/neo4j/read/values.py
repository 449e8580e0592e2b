"""The property values that name views and groups, and which of them ``only`` asks for."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from datetime import date, datetime, time
from enum import Enum
from typing import Any

import numpy as np

from graphcomm.data.ids import is_gap
from graphcomm.neo4j.nodes import hashable


class _Flag(Enum):
    """A boolean that differs from 1 and 0, as it does in Neo4j."""

    FALSE = False
    TRUE = True

    def __repr__(self) -> str:
        return str(self.value)

    __str__ = __repr__


def as_value(value: Any) -> Hashable:
    """A value that names a view or a group. Empty text, an empty list and NaN are gaps, so None."""
    if isinstance(value, bool):
        return _Flag(value)
    return None if is_gap(value := hashable(value)) or value == () else value


def coded(values: Iterable[Hashable], codes: dict[Hashable, int]) -> np.ndarray:
    """Each value's number in `codes`, to which new values are added."""
    return np.fromiter((codes.setdefault(value, len(codes)) for value in values), np.int64)


class Only:
    """The values that a view's ``only`` lists, each in any of its spellings. Without a list, all values."""

    def __init__(self, listed: Iterable[Any] | None) -> None:
        self._forms = None if listed is None else {form for value in listed for form in _meanings(value)}

    @property
    def texts(self) -> list[str]:
        """A stored text or integer is listed just if its text is among these."""
        return [form for form in self._forms or () if isinstance(form, str)]

    def admits(self, value: Hashable) -> bool:
        """Whether a result of `as_value` is listed. None is admitted, so that its rows can be counted."""
        return self._forms is None or value is None or not self._forms.isdisjoint(_forms(value))


def _forms(value: Any) -> set[Hashable]:
    """What a value goes by: the name of its view, and its plain form."""
    if isinstance(value, _Flag):
        return {str(value), str(value).lower()}
    if isinstance(value, float) and value.is_integer():
        return {str(value), str(int(value))}
    plain = value.to_native() if hasattr(value, "iso_format") and hasattr(value, "to_native") else value
    return {str(value), plain} if isinstance(plain, date | time) else {str(value)}


def _meanings(listed: Any) -> set[Hashable]:
    """Job files and flags may give a moment as text."""
    forms = _forms(as_value(listed))
    if isinstance(listed, str):
        for kind in (datetime, time) if ":" in listed else ():
            with suppress(ValueError):
                forms.add(kind.fromisoformat(listed))
    return forms
