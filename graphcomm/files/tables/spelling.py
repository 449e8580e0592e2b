"""Ids that a table spells in two ways, which would silently make two nodes of one."""

import re
import unicodedata
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphcomm.errors import InputError
from graphcomm.files.rows import Rows, recoded

_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")


def with_one_spelling(path: Path, rows: Rows) -> Rows:
    """Merge spellings that look the same on a screen, and note those that differ only in case."""
    table, nodes, notes = rows.table.copy(deep=False), rows.nodes, []
    for roles in (rows.node_columns, *([role] for role in ("group", "view") if role in table)):
        texts = [pa.array(table[role].cat.categories, pa.large_string()) for role in roles]
        if "view" not in roles:
            _refuse_rounded(path, texts)
        merged = with_point(texts) or _look_alikes(texts)
        if merged:
            for role in roles:
                table[role] = recoded(table[role], merged)
            if roles == rows.node_columns:
                nodes = [merged.get(str(node), node) for node in nodes]
            odd, plain = next(iter(merged.items()))
            notes.append(f"read {odd!a} as {plain!a}, and merged {len(merged):,} such spellings in all")
        if twins := _differ_in_case(texts):
            notes.append(f"{twins[0]!r} and {twins[1]!r} differ only in case, and are kept apart")
    return replace(
        rows, table=table, nodes=nodes, notes=rows.notes + tuple(f"{path.name}: {note}" for note in notes)
    )


def _refuse_rounded(path: Path, columns: list[pa.Array]) -> None:
    """A spreadsheet saves a long number as ``1.23457E+15``, which makes one node of many."""
    for texts in columns:
        rounded = texts.filter(pc.match_substring_regex(texts, r"^\d[.,]\d{1,5}E\+\d\d$"))
        if len(rounded):
            raise InputError(
                f"{path}: the id {rounded[0].as_py()!r} is a long number that a spreadsheet has rounded; "
                "export the table again with its ids as text"
            )


def with_point(columns: list[pa.Array]) -> dict[str, str]:
    """pandas writes a column of integers as ``7.0`` once it has had a gap, beside another with ``7``."""
    floats = [texts for texts in columns if _all_match(texts, r"^-?\d+(\.0+|E\+0\d)$")]
    if not floats or not any(_all_match(texts, r"^-?\d+$") for texts in columns):
        return {}
    return {text: f"{Decimal(text):.0f}" for texts in floats for text in texts.to_pylist()}


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return all(pc.all(pc.match_substring_regex(part, pattern)).as_py() for part in (texts[:1], texts))


def _look_alikes(columns: list[pa.Array]) -> dict[str, str]:
    """An accent as a character of its own, a no-break space, a zero-width one. A lone spelling stays."""
    texts = pa.concat_arrays(columns)
    unusual = texts.filter(pc.invert(pc.string_is_ascii(texts))).unique().to_pylist()
    odd = pd.Series({text: plain for text in unusual if (plain := _plain(text)) != text}, dtype=object)
    if odd.empty:
        return {}
    return odd[odd.duplicated(keep=False) | odd.isin(texts.to_pylist())].to_dict()


def _plain(text: str) -> str:
    return re.sub("[\u00a0\u2007\u202f]", " ", _INVISIBLE.sub("", unicodedata.normalize("NFC", text)))


def _differ_in_case(columns: list[pa.Array]) -> list[str]:
    texts = pa.concat_arrays(columns)
    if pc.utf8_lower(texts).equals(texts):
        return []
    texts = texts.unique()
    lower = pc.utf8_lower(texts)
    counts = lower.value_counts()
    repeated = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
    return texts.filter(pc.equal(lower, repeated[0])).to_pylist() if len(repeated) else []
