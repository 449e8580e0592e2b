"""The rows of a table as people keep it: padded cells, empty rows, repeated headers, a total at the foot."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.columns import Sample
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import BATCH_ROWS, Collector, Rows, without_unused
from graphcomm.files.tables.layout import Layout, filled, is_comment
from graphcomm.files.tables.spelling import with_one_spelling
from graphcomm.files.views import confirm_views

# The line of each row, and the text of the `wanted` columns.
Batch = tuple[Sequence[int] | np.ndarray, list[pa.Array]]
_TOTAL = r"(?i)^((grand |sub)?totals?|sum):?$"
_NOT_AN_ID = r"^([#%]|```|[-=_+ ]{3,}$|\(\d+ rows?\)$)"


class Table:
    """Turns batches of a table's cells into :class:`Rows`."""

    def __init__(self, path: Path, head: Sample, layout: Layout, unit: str = "line") -> None:
        self._path, self._layout = path, layout
        self._collector = Collector(path, layout.roles, unit)
        self._node_columns = _apoc_node_columns(layout.names)
        self._nodes: dict[str, str] = {}
        self.left_out = sum(bool(filled(row)) for row in head[: layout.first_row - layout.has_header])
        self.width = len(layout.names)
        self.wanted = [*layout.roles.values(), *self._node_columns]

    def batches(self, rows: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Batch]:
        """Batches from numbered rows. A short row has empty cells at its end."""
        picked = (
            (line, *(row[i] if i < len(row) else "" for i in self.wanted))
            for line, row in rows
            if not self._passed_over(row)
        )
        while batch := list(islice(picked, BATCH_ROWS)):
            lines, *cells = zip(*batch, strict=True)
            yield np.array(lines), [pa.array(column, pa.string()) for column in cells]

    def _passed_over(self, row: Sequence[str]) -> bool:
        self.left_out += (found := is_comment(row, self.width))
        return found

    def read(self, batches: Iterable[Batch], options: ReadOptions, point_is_usual: bool = True) -> Rows:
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
        table = self._collector.finish(decimal=options.decimal, point_is_usual=point_is_usual)
        if _ends_in_total(table):
            self.left_out += 1
            table = without_unused(table[:-1])
        names = {node: name for node, name in self._nodes.items() if name}
        rows = described(self._path, table, self._layout, options)
        notes = rows.notes
        if self.left_out:
            count = f"{self.left_out:,} row{'s' * (self.left_out > 1)}"
            notes += (f"{self._path.name}: left out {count} of titles, comments or totals",)
        return with_one_spelling(self._path, replace(rows, nodes=list(self._nodes), names=names, notes=notes))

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
        # A total lacks an id or a view, unless it is the last row, which `_ends_in_total` judges.
        needed = [
            c for role, c in zip(self._layout.roles, cells, strict=True) if role not in ("weight", "time")
        ]
        for pattern, parts in ((_NOT_AN_ID, cells[:2]), (_TOTAL, needed)):
            if any(part.null_count for part in parts):
                remark = pc.match_substring_regex(pc.coalesce(*cells), pattern).fill_null(False)
                aside = pc.or_(aside, pc.and_(remark, reduce(pc.or_, (part.is_null() for part in parts))))
        self.left_out += aside.true_count
        return pc.or_(aside, reduce(pc.and_, (column.is_null() for column in cells)))

    def _declare_nodes(self, ids: pa.Array, *names: pa.Array) -> None:
        name = pc.coalesce(*names, pa.nulls(len(ids), pa.string())).filter(ids.is_valid())
        self._nodes.update(zip(ids.drop_null().to_pylist(), name.to_pylist(), strict=True))


def described(path: Path, table: pd.DataFrame, layout: Layout, options: ReadOptions) -> Rows:
    """The rows of a table that has been read, once its content has confirmed what its header suggested."""
    read = {role: layout.names[at] for role, at in layout.roles.items()}
    _refuse_lists(path, table, read)
    notes = confirm_views(path, table, read, options)
    columns.log_roles(path, read, layout.names)
    if layout.is_guess:
        roles = ", ".join(sorted(read, key=layout.roles.__getitem__))
        notes += (f"{path.name} has no header, and its columns were read as {roles}",)
    space = None if options.source else columns.id_space(next(iter(read.values())))
    return Rows(table, notes=notes, id_space=space)


def _ends_in_total(table: pd.DataFrame) -> bool:
    """Total is also a company, so the last row must hold a count or the sum of those above."""
    if len(table) < 2 or not re.match(_TOTAL, str(table.iat[-1, 0])):
        return False
    (first, second), above = table.iloc[-1, :2], table[:-1]
    if (above.iloc[:, :2] == first).any(axis=None):
        return False
    ids = above.iloc[:, 1]
    totals = [len(above), ids.nunique(), pd.to_numeric(ids.astype(object), errors="coerce").sum()]
    summed = "weight" in table and np.isclose(table["weight"].iat[-1], above["weight"].sum())
    return bool(summed or first == second or pd.to_numeric(second, errors="coerce") in totals)


def _refuse_lists(path: Path, table: pd.DataFrame, read: dict[str, str]) -> None:
    """A row per paper, with all its authors in one cell, would link nobody."""
    if "group" in table and (groups := len(table["group"].cat.categories)) > 0.9 * len(table):
        members = table["node"].cat.categories.astype(str)
        lists = members[members.str.contains("[;,|]| and " if groups == len(table) else "[;|]")]
        if len(lists):
            raise InputError(
                f"{path}: hardly a group has two rows, and {lists[0][:60]!r} looks like a list of members; "
                f"pass --members {read['node']!r} --group {read['group']!r}"
            )


def _is_rule(cells: pa.Array) -> pa.Array:
    dashed = pc.starts_with(cells, "-")
    return pc.match_substring_regex(cells, "^-+$") if dashed.true_count else dashed


def _trimmed(cells: pa.Array) -> pa.Array:
    """Without padding, and null where nothing is left."""
    cells = pc.utf8_trim_whitespace(cells)
    empty = pc.equal(cells, "")
    return pc.if_else(empty, None, cells) if empty.true_count else cells


def _apoc_node_columns(names: list[str]) -> list[int]:
    """The column of the nodes' ids, and those of their names."""
    of_nodes, ids = columns.apoc_columns(names)
    at = {columns.folded(names[position]): position for position in reversed(of_nodes)}
    return [*ids[:1], *(at[name] for name in columns.DISPLAY if name in at)]
