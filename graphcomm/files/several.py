"""Several files as one graph: which rows belong together, the names of their views, and which ids match."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
from pandas.api.types import is_integer_dtype, union_categoricals

from graphcomm.data.graph import view_names
from graphcomm.errors import InputError
from graphcomm.files.columns import EDGE, MEMBERSHIP
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import UNNAMED_VIEW, Rows
from graphcomm.files.streams import unpacked_name
from graphcomm.files.tables.spelling import with_point
from graphcomm.inputs.periods import added_up, cut


class Part(NamedTuple):
    """A file, a sheet, or one network of a Pajek project."""

    path: Path
    name: str | None  # what the caller called it
    sheet: str | None  # where several are read
    rows: Rows


def together(parts: list[Part]) -> list[Rows]:
    """The rows of each network, with views that differ in name, and ids that mean one node throughout."""
    listed = [part for part in parts if part.rows.only_nodes]
    parts = [part for part in parts if not part.rows.only_nodes]
    if not parts:
        raise InputError(
            f"{listed[0].path} lists nodes, and no file holds edges; "
            "name their columns with --source and --target"
        )
    batches = [part for part in parts if part.rows.is_batch and not part.name]
    if len(batches) > 1:
        parts = [batches[0]._replace(rows=joined([part.rows for part in batches]))] + [
            p for p in parts if p not in batches
        ]
    spaces = {part.rows.id_space for part in parts} - {None}
    networks = _with_matching_ids([_in_id_space(rows, spaces) for rows in _with_distinct_views(parts)])
    for part in listed:
        networks = _with_listed_nodes(networks, part, spaces)
    return networks


def joined(parts: list[Rows]) -> Rows:
    """The parts as one table."""
    if len({rows.kind for rows in parts}) > 1:
        raise InputError("some of the files hold edges and some memberships; give each kind on its own")
    tables = [rows.table for rows in parts]
    ids = (*(EDGE if parts[0].kind == "edges" else MEMBERSHIP), "view")
    table = pd.DataFrame({column: _united([each[column] for each in tables]) for column in ids})
    for column, default in (("weight", 1.0), ("time", None)):
        if any(column in each for each in tables):
            values = [each.get(column, pd.Series(default, each.index)) for each in tables]
            table[column] = pd.concat(values, ignore_index=True)
    return Rows(
        table,
        list(dict.fromkeys(node for rows in parts for node in rows.nodes)),
        {node: name for rows in parts for node, name in rows.names.items()},
        tuple(note for rows in parts for note in rows.notes),
    )


def in_steps(parts: list[Rows], options: ReadOptions) -> list[Rows]:
    """The parts that have times as one, with a view for each step. The others stay, as timeless views."""
    timed = [rows for rows in parts if "time" in rows.table]
    if not timed:
        raise InputError(
            "no time was found to cut into steps; name its column with --time, in a format that has one"
        )
    rows = timed[0] if len(timed) == 1 else joined(timed)
    steps, notes = cut(rows.table["time"], options.every, options.time or "time")
    table, notes = rows.table.assign(view=steps), notes + added_up(rows.table["view"])
    if steps.isna().any():
        rows, table = replace(rows, nodes=list(rows.ids)), table[~steps.isna()]
    return [replace(rows, table=table, notes=(*rows.notes, *notes)), *(x for x in parts if x not in timed)]


def _united(columns: list[pd.Series]) -> pd.Categorical:
    columns = [column for column in columns if len(column)] or columns[:1]
    return union_categoricals([c.cat.rename_categories(c.cat.categories.astype(object)) for c in columns])


def _with_distinct_views(parts: list[Part]) -> list[Rows]:
    """A file's only view takes the file's name. Where named views clash, each gets it as a prefix."""
    paths = list(dict.fromkeys(part.path for part in parts))
    stems = dict(zip(paths, _distinct_stems(paths), strict=True)) if len(paths) > 1 else {}
    named = [(":".join(filter(None, [p.name or stems.get(p.path), p.sheet])), p.rows) for p in parts]
    uses = Counter(name if view == UNNAMED_VIEW else view for name, rows in named for view in rows.views)
    clash = any(count > 1 for count in uses.values())
    renamed = []
    for name, rows in named:
        views = {view: f"{name}:{view}" if clash else view for view in rows.views} | {UNNAMED_VIEW: name}
        renamed.append(rows.with_views(views) if name else rows)
    view_names(view for rows in renamed for view in rows.views)
    return renamed


def _in_id_space(rows: Rows, spaces: set[str | None]) -> Rows:
    """Where the files of a Neo4j import link nodes of several id spaces, 1 becomes ``Reader:1``."""
    if len(spaces) < 2 or not rows.id_space:
        return rows
    return rows.with_nodes({node: f"{rows.id_space}:{node}" for node in rows.ids})


def _with_listed_nodes(networks: list[Rows], part: Part, spaces: set[str | None]) -> list[Rows]:
    """Add a table of nodes, which the edges may refer to by id or by name."""
    first, listed = networks[0], _in_id_space(part.rows, spaces)
    if spaces and listed.id_space not in (None, *spaces):
        note = f"{part.path.name}: left out, since its ids ({listed.id_space}) are not those of the nodes"
        return [replace(first, notes=(*first.notes, note)), *networks[1:]]
    linked = {str(node): node for rows in networks for node in rows.ids}
    if len(linked.keys() & listed.names.values()) > len(linked.keys() & listed.nodes):
        listed = listed.with_nodes(listed.names)
    if linked.keys().isdisjoint(listed.nodes):
        raise InputError(
            f"{part.path} was read as a table of nodes, but has none that the other files link; "
            "leave it out (in a workbook, with --sheet), or name its columns with --source and --target"
        )
    if all(isinstance(node, int) for node in linked.values()):
        listed = listed.with_nodes(
            {n: int(n) for n in map(str, listed.nodes) if n.isdecimal() and n == str(int(n[:19]))}
        )
    return [
        replace(first, nodes=[*first.nodes, *listed.nodes], names={**first.names, **listed.names}),
        *networks[1:],
    ]


def _distinct_stems(paths: list[Path]) -> list[str]:
    """The shortest names that tell the files apart: ``calls``, ``calls.csv`` or ``2024/calls``."""
    stems = [unpacked_name(path.absolute()) for path in paths]
    choices = [
        [stem.stem for stem in stems],
        [f"{stem.parent.name}/{stem.stem}" for stem in stems],
        [path.name for path in paths],
    ]
    return next((names for names in choices if len(set(names)) == len(names)), list(map(str, paths)))


def _with_matching_ids(parts: list[Rows]) -> list[Rows]:
    """Make one id mean one node in all the files."""
    numbered = [is_integer_dtype(rows.table[rows.node_columns[0]].cat.categories) for rows in parts]
    if not all(numbered):
        parts = [
            rows.with_nodes({n: str(n) for n in rows.ids}) if own else rows
            for rows, own in zip(parts, numbered, strict=True)
        ]
    if len(parts) > 1 and (whole := with_point([pa.array(map(str, x.ids), pa.string()) for x in parts])):
        note = f"Ids such as {min(whole)!r} are read as whole numbers, as another file has them"
        parts = [rows.with_nodes(whole) for rows in parts]
        parts[0] = replace(parts[0], notes=(*parts[0].notes, note))
    # igraph and Pajek number the nodes of each file afresh: n3 in one may be n7 in the next.
    names: dict[Hashable, str] = {}
    known: set[str] = set()
    for rows in parts:
        for node, name in rows.names.items():
            if names.get(node, name) != name and name in known:
                return _matched_by_name(
                    parts, f"{node!r} is {names[node]!r} in one file and {name!r} in another"
                )
        names.update(rows.names)
        known.update(rows.names.values())
    return parts


def _matched_by_name(parts: list[Rows], conflict: str) -> list[Rows]:
    if any(len(set(rows.names.values())) < len(rows.names) for rows in parts):
        raise InputError(
            f"the node {conflict}, and names are not unique either; give a node one id in all files"
        )
    parts = [rows.with_nodes(rows.names) for rows in parts]
    return [
        replace(parts[0], notes=(*parts[0].notes, f"Nodes are matched by name, since {conflict}")),
        *parts[1:],
    ]
