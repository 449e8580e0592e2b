"""Multiplex ``.edges`` files: ``layer node node weight``, with names in two files beside them."""

from dataclasses import replace
from pathlib import Path

from graphcomm.errors import InputError
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Rows
from graphcomm.files.streams import UNPACKERS, open_text, unpacked_name
from graphcomm.files.tables.delimited import read_delimited, split


def read_layered(path: Path, options: ReadOptions) -> Rows:
    """Network Repository has the same suffix for node, node, and then a weight or a time or both."""
    beside = name_files(path)
    layers = "layers" in beside or unpacked_name(path).stem.endswith("_multiplex")
    rows = read_delimited(path, options, layers=layers or None)
    if "nodes" in beside:
        names = _labels(beside["nodes"], options)
        rows = replace(rows, nodes=list(names), names={node: name for node, name in names.items() if name})
    if "layers" in beside and options.view != "":
        labels = {layer: name or layer for layer, name in _labels(beside["layers"], options).items()}
        empty = [layer for layer in labels if layer not in rows.views]
        labels = {layer: layer for layer in rows.views} | labels
        if len(set(labels.values())) < len(labels):
            raise InputError(f"{beside['layers']}: two layers have the same name; rename one of them")
        table = rows.table.assign(view=rows.table["view"].cat.add_categories(empty))
        rows = replace(rows, table=table).with_views(labels)
    return rows


def name_files(path: Path) -> dict[str, Path]:
    """Those of ``X_nodes.txt`` and ``X_layers.txt`` that lie beside ``X_multiplex.edges`` or ``X.edges``."""
    stem = unpacked_name(path).stem
    candidates = {
        path.parent / f"{prefix}_{kind}.txt{packed}": kind
        for prefix in (stem.removesuffix("_multiplex"), stem)
        for kind in ("nodes", "layers")
        for packed in (*UNPACKERS, "")
    }
    return {kind: file for file, kind in candidates.items() if file.is_file()}


def _labels(path: Path, options: ReadOptions) -> dict[str, str]:
    """Id to label. A label may hold spaces, so it is all that the columns after it leave."""
    with open_text(path, options.encoding) as text:
        rows = [row for row in split(text, " ") if row and not row[0].startswith("#")]
    header = rows.pop(0) if rows and rows[0][0].casefold().endswith("id") else []
    after = max(len(header) - 2, 0)
    return {row[0]: " ".join(row[1 : max(len(row) - after, 2)]) for row in rows}
