"""Cytoscape's SIF: a node, a kind of interaction, and one or more nodes. Each kind is a view."""

from pathlib import Path

from graphcomm.files import columns
from graphcomm.files.errors import naming
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Collector, Rows
from graphcomm.files.streams import open_text


def read_sif(path: Path, options: ReadOptions) -> Rows:
    with naming(path):
        columns.choose([], "weight", options)
        split = columns.choose(["interaction"], "view", options) is not None
    # One tab anywhere makes spaces part of the names.
    with open_text(path, options.encoding) as text:
        delimiter = options.delimiter or ("\t" if any("\t" in line.strip() for line in text) else None)
    collector, alone = Collector(path, ("source", "target", "view")), []
    with open_text(path, options.encoding) as text:
        for line in text:
            cells = [cell for cell in map(str.strip, line.split(delimiter)) if cell]
            if line.startswith("# "):
                continue
            if len(cells) == 2:
                raise text.error("a line is one node, or a node, an interaction and its other nodes")
            alone += cells * (len(cells) == 1)
            for target in cells[2:]:
                collector.add(text.line, cells[0], target, cells[1] if split else None)
    return Rows(collector.finish(), alone)
