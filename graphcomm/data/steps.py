"""Which views are steps in time, and in what order."""

import math
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import takewhile
from typing import Any

from graphcomm.errors import InputError, unknown

Steps = bool | str | tuple[str, ...] | None


def step_names(views: Collection[str], steps: Steps) -> tuple[str, ...]:
    """The views that the option `steps` means: a list of them, True for all, or a pattern such as ``20*``."""
    if not steps:
        return ()
    if isinstance(steps, tuple):
        for name, count in Counter(steps).items():
            if name not in views:
                raise InputError(f"steps: {unknown('view', name, views)}")
            if count > 1:
                raise InputError(f"steps lists the view {name!r} twice; give each step once")
        return steps
    if steps in views:
        return (str(steps),)
    chosen = [name for name in views if steps is True or fnmatchcase(name, steps)]
    if not chosen:
        raise InputError(f"steps: {unknown('view', steps, views)}")
    if (ordered := in_order(chosen)) is None:
        shown = ", ".join(map(repr, sorted(chosen, reverse=True)[:5]))
        raise InputError(
            f"steps: the views' names are not all numbers or all dates ({shown}), so their order is unknown; "
            "list the steps in order, or match them by a pattern such as '20*'"
        )
    return tuple(ordered)


def sharing_ids(views: Collection[str], steps: tuple[str, ...]) -> list[tuple[str, ...]]:
    """The views, by the set of ids that they use: the steps share one, and each other view has its own."""
    timed = set(steps)
    return [steps] * bool(steps) + [(name,) for name in views if name not in timed]


def in_order(names: Collection[str]) -> list[str] | None:
    """`names` by their values, if all are numbers or all dates, but for a prefix that they share."""
    columns = zip(*names, strict=False)
    prefix = list(takewhile(lambda letters: len(set(letters)) == 1 and not letters[0].isdecimal(), columns))
    for start in (0, len(prefix)):
        for value in (_number, _moment):
            with suppress(ValueError, OverflowError):
                return sorted(names, key=lambda name: (value(name[start:]), name))
    return None


def _number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return int(text) if text.isdecimal() else number


def _moment(text: str) -> Any:
    """The start of an ISO 8601 date, or of a period as pandas writes it: 2024Q1, 2024-01-01/2024-01-07."""
    if not re.match(r"\d{4}(-\d|Q[1-4]$|$)", text):
        raise ValueError(text)
    import pandas as pd

    moment = (
        pd.Period(text).start_time if "Q" in text else pd.Timestamp(text.partition("/")[0].partition("[")[0])
    )
    return moment.tz_convert(None) if moment.tz else moment
