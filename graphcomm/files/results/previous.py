"""The ids in an earlier output, or in any table with the columns node and community."""

import csv
import json
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from graphcomm.api.frames import LEVEL_PREFIX, NAMES, SCORES
from graphcomm.data.ids import NO_ID, intersection
from graphcomm.data.lasting import EarlierIds, held_ids
from graphcomm.data.tree import Tree
from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.networks import markup, xml_graphs
from graphcomm.files.results.outputs import COUNTER, FORMAT_VERSION, undefused
from graphcomm.files.results.writing import WRITERS
from graphcomm.files.streams import open_bytes, open_text, unpacked_name

_VIEW_PREFIX = NAMES.of_view("")
_OF_IDS = re.compile(rf"community|{_VIEW_PREFIX}.*|{LEVEL_PREFIX}\d{{1,3}}", re.DOTALL)
_Columns = dict[str, list[Any]]


@dataclass(frozen=True)
class EarlierOutput:
    path: Path
    nodes: list[str]
    ids: dict[str, np.ndarray]  # by column
    totals: dict[str, Any] = field(default_factory=dict)  # of the run; only JSON and Parquet hold them all
    replaceable: bool = False  # it holds nothing but what a new output would hold
    tree: Tree | None = None

    def lined_up(self, nodes: Sequence[Hashable]) -> EarlierIds:
        """The ids for these nodes, which are matched as text."""
        known = {str(node): position for position, node in enumerate(nodes)}
        positions = np.array([known.get(node, -1) for node in self.nodes], np.int64)
        if not (positions >= 0).any():
            raise InputError(f"{self.path} has none of this graph's nodes; its first are {self.nodes[:3]}")
        consensus = self.ids["community"]
        ids = np.full(len(nodes), NO_ID, np.int64)
        ids[positions[positions >= 0]] = consensus[positions >= 0]
        views = {c.removeprefix(_VIEW_PREFIX): x for c, x in self.ids.items() if c.startswith(_VIEW_PREFIX)}
        return EarlierIds(
            ids,
            {view: held_ids(positions, labels) for view, labels in views.items()},
            departed=consensus[(positions < 0) & (consensus != NO_ID)],
            tree=self.tree and self.tree.moved(positions, len(nodes)),
            **{
                key: self.totals[key]
                for key in ("next_id", "next_view_ids", "fingerprint")
                if key in self.totals
            },
        )


def is_output(path: Path) -> bool:
    """Whether the file is named as `write` names its files."""
    return unpacked_name(path).suffix.lower()[1:] in WRITERS


def read_table(path: Path, needed: str) -> tuple[_Columns, dict[str, Any]]:
    """The columns of a file in an output format, among them node and `needed`, and any totals."""
    if not is_output(path):
        raise InputError(f"cannot read {path}: its name must end in one of .{', .'.join(WRITERS)}")
    try:
        table, totals = _READERS[unpacked_name(path).suffix.lower()[1:]](path)
        is_newer = (version := totals.get("format_version", FORMAT_VERSION)) > FORMAT_VERSION
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, csv.Error) as error:
        raise InputError(f"{path} is not an output of graphcomm, or a table like one: {error!r}") from None
    if is_newer:
        raise InputError(f"{path} has format version {version}, from a newer graphcomm; upgrade to read it")
    table = {columns.folded(c) if columns.folded(c) in ("node", needed) else c: x for c, x in table.items()}
    if not {"node", needed} <= table.keys():
        raise InputError(f"{path} needs the columns node and {needed}, and has {columns.listed(list(table))}")
    return table, totals


def read_output(path: Path, write_scores: bool = True) -> EarlierOutput:
    """`write_scores` is that of the run which may replace the file."""
    table, totals = read_table(path, "community")
    nodes = list(map(str, table["node"]))
    if len(set(nodes)) < len(nodes):
        raise InputError(f"{path} lists a node twice; keep one row for each")
    ids = {c: _ids(path, c, x) for c, x in table.items() if _OF_IDS.fullmatch(c)}
    if COUNTER in table:
        next_id = int(_ids(path, COUNTER, table.pop(COUNTER)).max(initial=0))
        views = [view for c in ids if (view := NAMES.view_of(c)) is not None]
        totals = {"next_id": next_id, "next_view_ids": dict.fromkeys(views, next_id)}
    others = table.keys() - ids.keys() - {"node", "name", "label", NAMES.also}
    # Just node and community is most likely a table of the user's own.
    replaceable = others == set(SCORES) or (not others and (len(ids) > 1 or not write_scores))
    return EarlierOutput(path, nodes, ids, totals, replaceable, _tree(path, ids, totals))


def _tree(path: Path, ids: dict[str, np.ndarray], totals: dict[str, Any]) -> Tree | None:
    numbered = {int(c.removeprefix(LEVEL_PREFIX)): x for c, x in ids.items() if c.startswith(LEVEL_PREFIX)}
    if not numbered:
        return None
    levels = np.array([numbered[number] for number in sorted(numbered)])
    is_main = (levels == ids["community"]).all(axis=1)
    tree = Tree.of_ids(levels, int(is_main.argmax()))
    if not is_main.any() or not _is_nested(tree):
        raise InputError(
            f"{path}: the columns {LEVEL_PREFIX}* are not nested levels that include community; "
            "if you have edited ids, delete those columns"
        )
    try:
        digests = [int(totals.get("digests", {}).get(str(id), "0"), 16) for id in tree.ids.tolist()]
        return replace(tree, digests=np.array(digests, np.uint64))
    except (ValueError, TypeError, AttributeError, OverflowError):
        raise InputError(f"{path}: its digests are damaged; delete them") from None


def _is_nested(tree: Tree) -> bool:
    """Whether each id has the same members wherever it stands, and all of them go on to one parent."""
    placed = tree.levels[tree.main] != NO_ID
    if ((tree.levels != NO_ID) != placed).any():
        return False
    rows = tree.rows(tree.levels[:, placed])
    are_whole = all((np.bincount(level)[level] == tree.sizes[level]).all() for level in rows)
    return are_whole and all(
        len(np.unique(intersection(a, b))) == len(np.unique(a)) for a, b in pairwise(rows)
    )


def _ids(path: Path, column: str, values: list[Any]) -> np.ndarray:
    ids = np.full(len(values), NO_ID, np.int64)
    for row, value in enumerate(values):
        try:
            ids[row] = int(str(value).removesuffix(".0")) if value not in (None, "") else NO_ID
        except (ValueError, OverflowError):
            raise InputError(f"{path}: {value!r} in the column {column!r} is not a 64-bit integer") from None
    return ids


def _from_records(records: list[dict[str, Any]]) -> _Columns:
    return {key: [r.get(key) for r in records] for key in dict.fromkeys(k for r in records for k in r)}


def _from_text(path: Path) -> tuple[_Columns, dict[str, Any]]:
    with open_text(path) as text:
        first = next(iter(text), "")
        # A spreadsheet may have saved it again, with its own delimiter.
        delimiter = next((character for character in first if character in ",;\t"), ",")
        header, *rows = [row for row in csv.reader(chain([first], text), delimiter=delimiter) if any(row)]
    table = {
        name.strip(): [row[at] if at < len(row) else "" for row in rows] for at, name in enumerate(header)
    }
    return {c: list(map(undefused, x)) if columns.folded(c) == "node" else x for c, x in table.items()}, {}


def _from_parquet(path: Path) -> tuple[_Columns, dict[str, Any]]:
    from graphcomm.files.tables.parquet import open_parquet

    with open_parquet(path) as file:
        totals = (file.schema_arrow.metadata or {}).get(b"graphcomm", "{}")
        return file.read().to_pydict(), json.loads(totals)


def _from_json(path: Path) -> tuple[_Columns, dict[str, Any]]:
    with open_bytes(path) as stream:
        totals = json.load(stream)
    return _from_records(totals.pop("nodes")), totals


def _from_xml(path: Path) -> tuple[_Columns, dict[str, Any]]:
    records = [
        {"node": ids[0], **values}
        for _, ids, values in xml_graphs.items(path, markup.root_name(path))
        if len(ids) == 1 and values.keys() - {"label"}
    ]
    return _from_records(records), {}


_READERS = {
    "csv": _from_text,
    "tsv": _from_text,
    "parquet": _from_parquet,
    "json": _from_json,
    "graphml": _from_xml,
    "gexf": _from_xml,
}
