"""From a table's first rows to its layout, and from its rows to :class:`Rows`, for text and sheets alike."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.bibliographies.records import read_records
from graphcomm.files.columns import EDGE, Sample
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Collector, Rows
from graphcomm.files.tables.layout import NODE_FILE, Layout, filled, find_header, likely_header, node_table
from graphcomm.files.tables.matrices import find_matrix, is_weighted, once_if_symmetric, read_matrix

NumberedRows = Iterable[tuple[int, Sequence[str]]]


def named_layout(head: Sample, options: ReadOptions, name: str) -> Layout | None:
    """The layout of a table whose top row shows it."""
    # In nodes.csv, the columns score1 and score2 are no pair of ids.
    pairs = not (options.among_others and NODE_FILE.search(name))
    return find_matrix(head, options, two_mode=False) or find_header(head, options, pairs)


def other_layout(head: Sample, options: ReadOptions, name: str) -> Layout | None:
    """For a header without columns of ids: nodes that other tables link, or a two-mode matrix."""
    if options.among_others and head and (nodes := node_table(head[top := likely_header(head)], name)):
        return nodes._replace(first_row=top + 1)
    return find_matrix(head, options, two_mode=True)


def read_shape(
    path: Path, layout: Layout, rows: NumberedRows, options: ReadOptions, point_is_usual: bool = True
) -> Rows:
    """Read a table whose rows are anything but edges or memberships."""
    if layout.shape == "matrix":
        return read_matrix(path, layout, rows, options, point_is_usual)
    rows = (
        (line, row) for line, row in rows if filled(row) and [c.strip("\ufeff ") for c in row] != layout.names
    )
    if layout.shape == "neighbours":
        return _read_neighbours(path, rows, options)
    if layout.shape == "members":
        return read_records(
            path, layout.names, (dict(zip(layout.names, row, strict=False)) for _, row in rows), options
        )
    return _read_nodes(path, layout, rows)


def _read_nodes(path: Path, layout: Layout, rows: NumberedRows) -> Rows:
    nodes: dict[str, str] = {}
    for line, row in rows:
        node, *name = (row[at].strip() if at < len(row) else "" for at in layout.roles.values())
        if not node or node in nodes:
            raise InputError(
                f"{path}, line {line}: as a table of nodes, it needs an id of its own in each row; "
                "if it holds edges, name their columns with --source and --target"
            )
        nodes[node] = "".join(name)
    names = {node: name for node, name in nodes.items() if name and name != node}
    space = columns.id_space(layout.names[layout.roles["node"]])
    return Rows(Collector(path, EDGE).finish(), list(nodes), names, id_space=space, only_nodes=True)


def _read_neighbours(path: Path, rows: NumberedRows, options: ReadOptions) -> Rows:
    is_weighted(path, options)
    collector = Collector(path, EDGE)
    nodes: dict[str, None] = {}
    for line, row in rows:
        node, *neighbours = filter(None, map(str.strip, row))
        nodes[node := node.removesuffix(":")] = None
        for neighbour in neighbours:
            if neighbour.startswith(("{", "[")) or ": " in node:
                raise InputError(
                    f"{path}, line {line}: an adjacency list holds only ids; write a list of edges"
                )
            collector.add(line, node, neighbour)
    return Rows(once_if_symmetric(collector.finish()), list(nodes))
