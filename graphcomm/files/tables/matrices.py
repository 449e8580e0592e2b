"""Matrices: a row per node, and a column per node or per group."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.columns import EDGE, MEMBERSHIP, Sample
from graphcomm.files.errors import naming
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Collector, Rows, without_unused
from graphcomm.files.tables.layout import MAX_COLUMNS, NUMBER, Layout, filled, is_comment

_AXES = ("rows", "columns")
_SQUARE, _TWO_MODE = {"source": 0, "target": 1}, {"node": 0, "group": 1}
_FEW_COLUMNS = 4
_MISSING = ("", "-", "NA", "NaN", "nan")
_ZERO = re.compile(r"-?[0.,]+([eE][+-]?\d+)?")
_TOTAL = re.compile(r"(grand )?totals?|sum|all", re.IGNORECASE)


def asked_axes(options: ReadOptions) -> dict[str, int]:
    """The roles of a matrix's rows (0) and columns (1), if the options name them."""
    for pair in (EDGE, MEMBERSHIP):
        for axes in ((0, 1), (1, 0)):
            roles = dict(zip(pair, axes, strict=True))
            if options.ids and options.ids.items() <= {r: _AXES[axis] for r, axis in roles.items()}.items():
                return roles
    return {}


def is_link(cell: str) -> bool:
    return cell not in _MISSING and not _ZERO.fullmatch(cell)


def find_matrix(head: Sample, options: ReadOptions, *, two_mode: bool) -> Layout | None:
    """A matrix whose rows and columns are the same nodes or, with `two_mode`, one that is largely zeros."""
    asked = asked_axes(options)
    rows = {i: row for i, row in enumerate(head[:100]) if filled(row) > 1 and not is_comment(row, len(row))}
    if (options.ids and not asked) or options.members or len(rows) < 2:
        return None
    top, *body = ([cell.strip() for cell in row] for row in rows.values())
    if not 2 < (width := len(body[0])) <= MAX_COLUMNS:
        return None
    if options.header is not True and (options.header is False or all(map(NUMBER.fullmatch, top))):
        found = Layout([str(n + 1) for n in range(width)], asked or _SQUARE, min(rows), False, "matrix")
        if asked or _has_empty_diagonal([top, *body], width):
            return found
    top = [""] * (len(top) == width - 1) + top  # R leaves out the corner.
    left = min(next(at for at, cell in enumerate(row) if cell) for row in body)
    roles = asked or (
        options.header is not False
        and left < len(top)
        and _axes(top[left:], [row[left:] for row in body], two_mode)
    )
    return Layout(top, roles | {"label": left}, min(rows) + 1, True, "matrix") if roles else None


def _has_empty_diagonal(rows: Sample, width: int) -> bool:
    """Whether these rows, without names, are a square matrix or the start of one."""
    numbers = all(len(row) == width and all(map(NUMBER.fullmatch, row[:10])) for row in rows)
    whole = len(rows) == width or _FEW_COLUMNS < len(rows) < width
    return numbers and whole and not any(is_link(row[at]) for at, row in enumerate(rows))


def _axes(top: list[str], body: Sample, two_mode: bool) -> dict[str, int]:
    """The roles of the rows and the columns, if the names along the top and the side are a matrix's."""
    corner, *names = top
    labels = [row[0] for row in body if not _TOTAL.fullmatch(row[0])]
    cells = [cell for row in body[:10] for cell in row[1:]]
    if len(set(labels)) < len(labels) or not all(
        cell in _MISSING or NUMBER.fullmatch(cell) for cell in cells
    ):
        return {}
    if len(labels) > 1 + bool(corner) and set(map(_bare, labels)) <= set(map(_bare, names)):
        return _SQUARE
    # A list of edges that pandas has numbered has an empty corner too, but few zeros.
    sparse = not corner and 3 * sum(map(is_link, cells)) < 2 * len(cells)
    binary = not NUMBER.fullmatch(corner) and set(cells) <= {"0", "1", ""}
    apart = len(set(names)) > max(len(names) / 2, 1 + bool(corner)) and set(labels).isdisjoint(names)
    return _TWO_MODE if two_mode and apart and (sparse or binary) else {}


def _bare(name: str) -> str:
    """R writes the column of ``Ann Lee`` as ``Ann.Lee``, and that of ``7`` as ``X7``."""
    return re.sub(r"^X(?=\d)|[\W_]", "", name).casefold()


def read_matrix(
    path: Path,
    layout: Layout,
    rows: Iterable[tuple[int, Sequence[str]]],
    options: ReadOptions,
    point_is_usual: bool,
) -> Rows:
    roles = dict(layout.roles)
    left = roles.pop("label", -1)
    weighted = is_weighted(path, options)
    names = {at: name for at, name in enumerate(layout.names) if name and at > left}
    by_axis = sorted(roles, key=roles.__getitem__)
    collector = Collector(path, (*by_axis, "weight"))
    labels: list[str] = []
    for line, row in rows:
        if not filled(row):
            continue
        if len(row) <= max(names, default=left) or not (
            label := row[left].strip() if layout.has_header else str(len(labels) + 1)
        ):
            raise InputError(
                f"{path}, line {line}: a row of this matrix needs a name and {len(names)} cells; fill it in"
            )
        labels.append(label)
        for at, name in names.items():
            if row[at] != "0" and is_link(cell := row[at].strip()):
                collector.add(line, label, name, cell if weighted else None)
    table = collector.finish(decimal=options.decimal, point_is_usual=point_is_usual)
    ids = dict(zip(by_axis, (labels, list(names.values())), strict=True))
    for role, listed in ids.items():
        if len(set(listed)) < len(listed):
            raise InputError(
                f"{path}: two rows or columns of the matrix have the same name; rename one of them"
            )
        if listed and _TOTAL.fullmatch(listed[-1]) and _is_sum(table, last := table[role] == listed[-1]):
            table = table[~last]
            listed.pop()
    if "node" in ids:
        return Rows(without_unused(table), ids["node"])
    spelt = dict(zip(map(_bare, labels), labels, strict=True))
    renamed = {name: spelt.get(_bare(name), name) for name in set(names.values()) - set(labels)}
    found = Rows(without_unused(table), ids["source"] + ids["target"]).with_nodes(renamed)
    return Rows(once_if_symmetric(found.table), list(dict.fromkeys(found.nodes)))


def _is_sum(table: pd.DataFrame, margin: pd.Series) -> bool:
    return "weight" not in table or bool(
        np.isclose(table["weight"][margin].sum(), table["weight"][~margin].sum())
    )


def is_weighted(path: Path, options: ReadOptions) -> bool:
    """Whether to read the values of a file that has no column to choose for the view or the weight."""
    with naming(path):
        columns.choose([], "view", options)
        return columns.choose(["weight"], "weight", options) is not None


def once_if_symmetric(table: pd.DataFrame) -> pd.DataFrame:
    """A symmetric matrix states each edge twice. In any other, opposite entries are two edges."""
    ids = table["source"].cat.categories.union(table["target"].cat.categories, sort=False)
    source, target = (table[end].cat.set_categories(ids).cat.codes.to_numpy() for end in EDGE)
    weights = table["weight"].to_numpy() if "weight" in table else np.ones(len(table))
    matrix = csr_array((weights, (source, target)), shape=(len(ids), len(ids)))
    return table if (matrix != matrix.T).nnz else table[source <= target].reset_index(drop=True)
