"""The .mpx files of the multinet library. Each layer is a view."""

import re
from collections.abc import Iterator
from pathlib import Path

from graphcomm.files import columns
from graphcomm.files.errors import naming
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import UNNAMED_VIEW, Collector, Rows
from graphcomm.files.streams import Text, open_text
from graphcomm.files.tables.delimited import split

_HEADING = re.compile(
    r"# ?((?:ACTOR|VERTEX|NODE|EDGE) ATTRIBUTES|TYPE|VERSION|LAYERS|ACTORS|VERTICES|NODES|EDGES)"
    r"(?: (multiplex|multilayer|[\d.]+))?,*",
    re.IGNORECASE,
)


def read_multinet(path: Path, options: ReadOptions) -> Rows:
    with naming(path):
        by_layer = columns.choose(["layer"], "view", options) is not None
    # Declarations may follow the edges that they describe, so the file is read twice.
    actors: dict[str, None] = {}
    layers: list[str] = []
    attributes: list[tuple[str | None, str]] = []  # the layer, or None for all; the name
    multilayer = False
    with open_text(path, options.encoding) as text:
        for section, cells in _records(text, options):
            if section == "TYPE":
                multilayer = cells[0].lower() == "multilayer"
            elif section in ("ACTORS", "VERTICES", "NODES"):
                actors[cells[0]] = None
                layers += cells[1:2] * (section != "ACTORS")
            elif section == "LAYERS":
                layers.append(cells[0])
            elif section == "EDGE ATTRIBUTES" and len(cells) > 1:
                *owners, name, _ = list(filter(None, cells)) if all(cells[:2]) else ["", ""]
                if len(set(owners)) < 2:  # The rest belong to edges between layers.
                    attributes.append((owners[0] if owners else None, name))
    names = list(dict.fromkeys(name for _, name in attributes))
    with naming(path):
        chosen = columns.choose(names, "weight", options)
    roles = {} if chosen is None else {"weight": names[chosen]}

    collector = Collector(path, ("source", "target", "view", "weight"))
    weight_at: dict[str, int | None] = {}
    between = 0
    with open_text(path, options.encoding) as text:
        for section, cells in _records(text, options):
            if section != "EDGES":
                continue
            if len(cells) < 3 + multilayer or not all(cells[: 3 + multilayer]):
                form = "actor,layer,actor,layer" if multilayer else "actor,actor,layer"
                raise text.error(f"an edge is written {form}")
            if multilayer and (own := cells.pop(1)) != cells[2]:
                actors.update(dict.fromkeys(cells[:2]))
                layers += [own, cells[2]]
                between += 1
                continue
            source, target, layer, *values = cells
            if layer not in weight_at:
                weight_at[layer] = _position(attributes, layer, roles.get("weight"))
            at = weight_at[layer]
            weight = values[at] if at is not None and at < len(values) else ""
            collector.add(
                text.line,
                source,
                target,
                layer if by_layer else UNNAMED_VIEW,
                weight if weight not in ("", "NA") else None,
            )
    columns.log_roles(path, roles, names)
    notes = (f"{path.name}: left out {between:,} edges between layers",) * bool(between)
    return Rows(collector.finish(layers if by_layer else (), options.decimal), list(actors), notes=notes)


def _position(attributes: list[tuple[str | None, str]], layer: str, name: str | None) -> int | None:
    """Where an attribute stands among an edge's values: those of its layer, then those of all layers."""
    order = [each for scope in (layer, None) for owner, each in attributes if owner == scope]
    return order.index(name) if name in order else None


def _records(text: Text, options: ReadOptions) -> Iterator[tuple[str, list[str]]]:
    """Each line's cells, with the section that it is in. A file without sections is all edges."""
    section = "EDGES"
    for line in text:
        line = line.strip()
        if line.startswith("#") and (heading := _HEADING.fullmatch(" ".join(line[:100].split()))):
            section = heading[1].upper()
            if heading[2]:
                yield section, [heading[2]]
        elif line.startswith("#") and (options.delimiter or ",") not in line and line[1:].isupper():
            raise text.error(f"the section {line[:40]} is not one that is read; delete it")
        elif line.strip(",") and not line.startswith(("--", "# ")):
            yield section, [cell.strip() for cell in next(split([line], options.delimiter or ","))]
