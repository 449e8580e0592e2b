"""The table of `describe` as a file."""

import csv
import json
from collections.abc import Callable
from functools import partial
from typing import IO

import pandas as pd

from graphcomm.files.results.outputs import defused

_LISTS = ("leaders", "views", "keywords")


def _with_lists_as(table: pd.DataFrame, form: Callable[[map], object]) -> pd.DataFrame:
    """Leaders are names or ids of any type, and a column has one type."""
    return table.assign(**{c: [form(map(str, items)) for items in table[c]] for c in _LISTS if c in table})


def _write_csv(table: pd.DataFrame, stream: IO[bytes], delimiter: str = ",") -> None:
    # Some spreadsheets split at semicolons, so each item must be harmless on its own.
    table = _with_lists_as(table, lambda items: "; ".join(map(defused, items)))
    stream.write(table.to_csv(sep=delimiter, index=False, quoting=csv.QUOTE_NONNUMERIC).encode())


def _write_parquet(table: pd.DataFrame, stream: IO[bytes]) -> None:
    stream.write(_with_lists_as(table, list).to_parquet(index=False))


def _write_json(table: pd.DataFrame, stream: IO[bytes]) -> None:
    records = map(json.dumps, _with_lists_as(table, list).to_dict("records"))
    stream.write(("[\n" + ",\n".join(records) + "\n]\n").encode())


DESCRIBERS: dict[str, Callable[[pd.DataFrame, IO[bytes]], None]] = {
    "csv": _write_csv,
    "tsv": partial(_write_csv, delimiter="\t"),
    "parquet": _write_parquet,
    "json": _write_json,
}
