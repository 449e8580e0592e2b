"""The rows of a table as people keep it: padded cells, empty rows, repeated headers, a total at the foot."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.rows import BATCH_ROWS, Collector, Rows
from graphcomm.files.tables.layout import Head, Layout, filled
from graphcomm.files.tables.spelling import with_one_spelling

# The line of each row, and the text of the `wanted` columns.
Batch = tuple[Sequence[int] | np.ndarray, list[pa.Array]]
_NOT_AN_ID = r"(?i)^([#%]|```|[-=_+ ]{3,}$|\(\d+ rows?\)$|(grand |sub)?totals?:?$|sum:?$)"


class Table:
    """Turns batches of a table's cells into :class:`Rows`."""

    def __init__(self, path: Path, head: Head, layout: Layout, unit: str = "line") -> None:
        self._path, self._layout = path, layout
        self._collector = Collector(path, layout.roles, unit)
        self._node_columns = _apoc_node_columns(layout.names)
        self._nodes: dict[str, str] = {}
        self.left_out = sum(bool(filled(row)) for row in head[: layout.first_row - layout.has_header])
        self.width = len(layout.names)
        self.wanted = [*layout.roles.values(), *self._node_columns]

    def batches(self, rows: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Batch]:
        """Batches from numbered rows. A short row has empty cells at its end."""
        picked = ((line, *(row[i] if i < len(row) else "" for i in self.wanted)) for line, row in rows)
        while batch := list(islice(picked, BATCH_ROWS)):
            lines, *cells = zip(*batch, strict=True)
            yield np.array(lines), [pa.array(column, pa.string()) for column in cells]

    def read(self, batches: Iterable[Batch], decimal: str | None, point_is_usual: bool = True) -> Rows:
        n_roles = len(self._layout.roles)
        for lines, padded in batches:
            cells = [_trimmed(column) for column in padded]
            dropped = self._not_data(cells[:n_roles])
            if self._node_columns:
                self._declare_nodes(*cells[n_roles:])
            if dropped.true_count:
                kept = pc.invert(dropped)
                lines = np.asarray(lines)[kept.to_numpy(zero_copy_only=False)]
                cells = [column.filter(kept) for column in cells]
            self._collector.extend(lines, cells[:n_roles])
        table = self._collector.finish(decimal=decimal, point_is_usual=point_is_usual)
        names = {node: name for node, name in self._nodes.items() if name}
        notes = () if self._node_columns else self._layout.describe(self._path)
        if self.left_out:
            rows = "row" if self.left_out == 1 else "rows"
            notes += (f"{self._path.name}: left out {self.left_out:,} {rows} of titles, comments or totals",)
        _refuse_lists(self._path, table)
        return with_one_spelling(self._path, Rows(table, list(self._nodes), names, notes))

    def _not_data(self, cells: list[pa.Array]) -> pa.Array:
        """Empty rows, and those that count as left out: repeated headers, rules, comments and totals."""
        first, second = cells[:2]
        aside = pc.and_(_is_rule(first), _is_rule(second))
        if self._layout.has_header:
            names = [self._layout.names[at] for at in self._layout.roles.values()]
            # Where files were joined, a byte-order mark may stand before the header.
            again = pc.and_(pc.equal(pc.utf8_ltrim(first, "\ufeff"), names[0]), pc.equal(second, names[1]))
            aside = pc.or_(aside, again)
        aside = aside.fill_null(False)
        if first.null_count or second.null_count:
            remark = pc.match_substring_regex(pc.coalesce(*cells), _NOT_AN_ID).fill_null(False)
            aside = pc.or_(aside, pc.and_(remark, pc.or_(first.is_null(), second.is_null())))
        self.left_out += aside.true_count
        return pc.or_(aside, reduce(pc.and_, (column.is_null() for column in cells)))

    def _declare_nodes(self, ids: pa.Array, *names: pa.Array) -> None:
        name = pc.coalesce(*names, pa.nulls(len(ids), pa.string())).filter(ids.is_valid())
        self._nodes.update(zip(ids.drop_null().to_pylist(), name.to_pylist(), strict=True))


def _refuse_lists(path: Path, table: pd.DataFrame) -> None:
    """A row per paper, with all its authors in one cell, would link nobody."""
    if "group" in table and len(table["group"].cat.categories) == len(table):
        members = table["node"].cat.categories
        lists = members[members.str.contains("[;,|]| and ")]
        if len(lists):
            raise InputError(
                f"{path}: no group has two rows, and {lists[0][:60]!r} looks like a list of members; "
                "give each member a row"
            )


def _is_rule(cells: pa.Array) -> pa.Array:
    dashed = pc.starts_with(cells, "---")
    return pc.match_substring_regex(cells, "^-{3,}$") if dashed.true_count else dashed


def _trimmed(cells: pa.Array) -> pa.Array:
    """Without padding, and null where nothing is left."""
    cells = pc.utf8_trim_whitespace(cells)
    empty = pc.equal(cells, "")
    return pc.if_else(empty, None, cells) if empty.true_count else cells


def _apoc_node_columns(names: list[str]) -> list[int]:
    """The column of the nodes' ids, and those of their names."""
    at = {columns.folded(names[position]): position for position in columns.apoc_node_part(names)}
    return [names.index("_id"), *(at[name] for name in columns.DISPLAY if name in at)] if at else []
