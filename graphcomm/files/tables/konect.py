"""KONECT's ``out.*`` files: node, node, weight and time, below a line such as ``% bip unweighted``."""

import re
from dataclasses import replace
from pathlib import Path

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.columns import EDGE, MEMBERSHIP, Sample
from graphcomm.files.errors import naming
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Rows, numbered_nodes
from graphcomm.files.streams import open_text
from graphcomm.files.tables.delimited import read_delimited
from graphcomm.files.tables.headerless import data_rows
from graphcomm.files.tables.layout import Layout


def read_konect(path: Path, options: ReadOptions) -> Rows:
    """A bipartite file numbers each kind of node from 1, so the second kind is read as groups."""
    with open_text(path, options.encoding) as text:
        kind, sizes = (next(filter(str.strip, text), "").strip("%, \t\n") for _ in range(2))
    words = re.split(r"[\s,]+", kind)
    if "dynamic" in words:
        raise InputError(f"{path} lists additions and removals of edges; keep the edges of one moment")

    def layout(head: Sample) -> Layout:
        first, rows = data_rows(head)
        names = [str(number + 1) for number in range(max(map(len, rows)))]
        ids = options.ids or dict(zip(MEMBERSHIP if words[0] == "bip" else EDGE, "12", strict=True))
        weighted = options.weight in (None, "weight") and len(names) > 2 and options.view != "3"
        roles = columns.recognise(
            names, options.model_copy(update=ids | ({"weight": "3"} if weighted else {})), ()
        )
        if roles is None:
            raise InputError("name both columns of ids by number, 1 and 2")
        return Layout(
            names, roles | ({"time": roles.get("time", 3)} if len(names) > 3 else {}), first, has_header=False
        )

    rows = read_delimited(path, options, layout)
    counts = re.fullmatch(r"(\d{1,18})\s+(\d{1,18})\s+(\d{1,18})", sizes)
    if counts and int(counts[1]) == len(rows.table) and not options.ids:
        with naming(path):
            rows = replace(rows, nodes=numbered_nodes(int(counts[2]), listed=2 * len(rows.table)))
    return rows
