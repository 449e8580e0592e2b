"""Cut timestamps into steps. Tables, files and Neo4j all do it here."""

from collections.abc import Callable
from datetime import date
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from graphcomm.data.ids import is_gap
from graphcomm.errors import InputError
from graphcomm.kernels.stack import MAX_VIEWS

# Since 1970, each of these units reaches the years 1973 to 5138 with numbers that no other one does.
_UNITS = {"s": 1e11, "ms": 1e14, "us": 1e17, "ns": 2.0**63}


def checked_every(every: Any) -> float | str | None:
    """A positive number, or the text of a pandas period."""
    if isinstance(every, str):
        try:
            every = float(every)
        except ValueError:
            try:
                if pd.Period("2000", every).freq.n > 0:
                    return every
            except (ValueError, TypeError, OverflowError):
                pass
    if every is None:
        return None
    if isinstance(every, Real) and not isinstance(every, bool) and 0 < float(every) < np.inf:
        return float(every)
    raise InputError(
        f"every must be a period, such as '15min', '1h', '1D', '1W', '1M' or '1Y', or a positive number; "
        f"got {every!r}"
    )


def cut(times: Any, every: float | str | None, name: object) -> tuple[pd.Categorical, list[str]]:
    """The step of each row, whose categories are the steps' names in order; and a note on rows with no time.

    Args:
        times: Numbers, ISO 8601 text, dates or datetimes. Those with an offset are cut in UTC.
        every: A pandas period, a width in the numbers' own unit, or None for a step per distinct time.
        name: What the user calls the times.
    """
    every = checked_every(every)
    try:
        rows, distinct = pd.Series(times, copy=False).factorize()
    except (TypeError, NotImplementedError) as error:
        raise InputError(f"the time {name!r} must hold numbers, ISO 8601 text or dates: {error}") from None
    has_time = np.ones(len(distinct), np.bool_)
    if distinct.dtype.kind not in "iuM":
        has_time = ~np.fromiter(map(is_gap, distinct.tolist()), np.bool_, len(distinct))
    if len(rows) and not has_time.any():
        raise InputError(f"no row has a time {name!r}; fill it in, or leave out time and every")
    keys, spell = _keys(_parsed(distinct[has_time], name), every, name)
    steps, step = np.unique(keys, return_inverse=True)
    if len(steps) > MAX_VIEWS:
        raise InputError(
            f"the time {name!r} makes {len(steps):,} steps, of at most {MAX_VIEWS:,}; give a longer every"
        )
    codes = np.full(len(distinct) + 1, -1)
    codes[np.flatnonzero(has_time)] = step
    missing = np.count_nonzero(codes[rows] < 0)
    notes = [f"{missing:,} rows have no time {name!r} and were left out"] if missing else []
    return pd.Categorical.from_codes(codes[rows], list(map(spell, steps))), notes


def added_up(views: pd.Series) -> list[str]:
    """The note for rows whose views give way to steps."""
    count = views.nunique()
    return [f"The {count:,} views were added up in each step of time"] if count > 1 else []


def _parsed(times: pd.Index, name: object) -> pd.Index:
    """As numbers, or as datetimes without a time zone."""
    if times.dtype.kind != "M":
        values = np.asarray(times.to_timestamp() if isinstance(times, pd.PeriodIndex) else times)
        if values.dtype.kind == "O":
            # Neo4j's temporal types give their ISO text.
            is_plain = (str, Real, date)
            values = np.array([x if isinstance(x, is_plain) else str(x) for x in values], object)
            values[[isinstance(x, bool) for x in values]] = "a truth value"
        if values.dtype.kind in "iufO" and np.isfinite(pd.to_numeric(values[:1], errors="coerce")).all():
            numbers = pd.to_numeric(values, errors="coerce")
            _refuse_unread(values, ~np.isfinite(numbers), name, "a number, as the first is")
            return pd.Index(numbers)
        text = pd.Index(values).astype(str)
        # pandas also takes "now" and "today".
        times = pd.to_datetime(
            text.where(text.str.match(r"\s*\d{4}")), format="ISO8601", utc=True, errors="coerce"
        )
        _refuse_unread(
            values, times.isna(), name, "a number or an ISO 8601 date, such as 2024-03-31 or 2024-03-31T12:00"
        )
    return pd.DatetimeIndex(pd.to_datetime(times, utc=True)).tz_localize(None)


def _refuse_unread(values: np.ndarray, is_unread: np.ndarray, name: object, expected: str) -> None:
    if is_unread.any():
        raise InputError(
            f"the time {name!r} has {is_unread.sum():,} values that cannot be read (first: "
            f"{str(values[is_unread.argmax()])[:60]!r}); each must be {expected}"
        )


def _keys(
    times: pd.Index, every: float | str | None, name: object
) -> tuple[np.ndarray, Callable[[Any], str]]:
    """For each time a number that it shares with just those of its step, and how to name a step by it."""
    if isinstance(every, str):
        period = pd.Period("2000", every).freq
        moments = times if isinstance(times, pd.DatetimeIndex) else _moments(times.to_numpy(), period, name)
        # Several years start at a round one; all else is counted from 1970.
        origin = 1970 * period.rule_code.startswith("Y")
        keys = (moments.to_period(period.base).asi8 + origin) // period.n * period.n - origin
        if (
            moments is not times
            and len(times) > 1
            and np.ptp(keys) == 0
            and abs(times.to_numpy()).max() < 1e8
        ):
            raise InputError(
                f"the time {name!r} holds numbers that, as seconds, all fall in one {every!r}; "
                "give every as a number in their own unit"
            )
        return keys, lambda key: str(pd.Period(ordinal=key, freq=period.base))
    if isinstance(times, pd.DatetimeIndex):
        if every is not None:
            raise InputError(f"the time {name!r} holds dates, so every must be a period, such as '1D'")
        is_daily = (times == times.normalize()).all()
        return times.to_numpy(), lambda key: str(pd.Timestamp(key).date() if is_daily else pd.Timestamp(key))
    numbers = times.to_numpy()
    if every is not None and numbers.dtype.kind != "f" and every.is_integer() and every < 2**63:
        numbers = numbers // int(every) * int(every)
    elif every is not None:  # Rounded, since 0.3 / 0.1 falls just short of 3.
        numbers = (np.floor((numbers / every).round(9)) * every).round(12)
    return numbers, lambda key: str(int(key) if key == int(key) else key)


def _moments(numbers: np.ndarray, period: Any, name: object) -> pd.DatetimeIndex:
    """Numbers as dates: ISO 8601's 2024 or 20240331, or else the time since 1970."""
    if (numbers % 1 == 0).all():
        is_year = period.rule_code.startswith("Y") and ((numbers >= 1000) & (numbers < 10_000)).all()
        if is_year or ((numbers >= 10_000_101) & (numbers < 30_000_000)).all():
            days = numbers.astype(np.int64) * 10_000 + 101 if is_year else numbers.astype(np.int64)
            if not (dates := pd.to_datetime(days.astype(str), format="%Y%m%d", errors="coerce")).hasnans:
                return dates
    sizes = abs(numbers[numbers != 0].astype(float))
    low, high = np.searchsorted(
        list(_UNITS.values()), [sizes.min(initial=np.inf), sizes.max(initial=0)], "right"
    )
    if high == len(_UNITS) or (low < high and sizes.min() >= 1e9 and sizes.max() >= 500 * sizes.min()):
        raise InputError(
            f"the time {name!r} runs from {numbers.min()} to {numbers.max()}, in no one unit since 1970; "
            "convert them all to seconds, or give every as a number"
        )
    return pd.to_datetime(np.floor(numbers).astype(np.int64), unit=list(_UNITS)[high])
