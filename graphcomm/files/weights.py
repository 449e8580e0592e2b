"""Weights as people write them, ``0.5``, ``0,5`` or ``1.234,5``, turned into numbers."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphcomm.errors import InputError

_SPACING = "[ '\u2019\u00a0\u202f\u2009]"


def _grammar(decimal: str, thousands: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}(([{thousands}]|{_SPACING})\d{{3}})+)"
    return rf"^[+-]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?$"


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def parse_weights(
    cells: pa.ChunkedArray, decimal: str | None, point_is_usual: bool, where: Callable[[int], str]
) -> np.ndarray:
    """Finite numbers from 0 up, with 1 for a null. `where` describes a row for an error.

    Without `decimal`, the column as a whole settles the decimal mark. ``1,234`` settles nothing, and nor does
    ``1.234`` unless `point_is_usual`.
    """
    numbers = None
    if cells.type != pa.string() or decimal == "." or (decimal is None and point_is_usual):
        with suppress(pa.ArrowInvalid):
            numbers = pc.cast(cells, pa.float64(), safe=False)
    if numbers is None:
        decimal = _decimal_mark(cells, decimal, where)
        bare = pc.replace_substring_regex(cells, f"[{',' if decimal == '.' else '.'}]|{_SPACING}", "")
        numbers = pc.cast(pc.replace_substring(bare, ",", "."), pa.float64())
    weights = pc.fill_null(numbers, 1.0).to_numpy()
    bad = ~np.isfinite(weights) | (weights < 0)
    if bad.any():
        raise _not_a_weight(cells, int(bad.argmax()), where)
    return weights


def _decimal_mark(cells: pa.ChunkedArray, given: str | None, where: Callable[[int], str]) -> str:
    fits = {
        mark: pc.fill_null(pc.match_substring_regex(cells, grammar), True).to_numpy()
        for mark, grammar in _GRAMMARS.items()
    }
    if not (either := fits["."] | fits[","]).all():
        raise _not_a_weight(cells, int(either.argmin()), where)
    possible = [mark for mark in given or fits if fits[mark].all()]
    if not possible:
        misfits = [int(fits[mark].argmin()) for mark in given or fits]
        row, rival = max(misfits), repr(cells[min(misfits)].as_py())
        raise InputError(
            f"{where(row)}: the weight {cells[row].as_py()!r} has another decimal mark than "
            f"{f'--decimal {given!r}' if given else rival}; write all weights one way"
        )
    if len(possible) == 2 and (row := pc.index(pc.match_substring_regex(cells, "[.,]"), True).as_py()) >= 0:
        raise InputError(
            f"{where(row)}: the weight {cells[row].as_py()!r} could be a fraction or thousands; "
            "name the decimal mark with --decimal . or --decimal ,"
        )
    return possible[0]


def _not_a_weight(cells: pa.ChunkedArray, row: int, where: Callable[[int], str]) -> InputError:
    return InputError(
        f"{where(row)}: the weight {str(cells[row].as_py())[:40]!r} is not a finite number from 0 up; "
        "mend it, leave it empty for 1, choose another column with --weight, or pass --weight '' to read none"
    )
