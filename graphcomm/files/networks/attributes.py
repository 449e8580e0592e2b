"""Rows from formats whose nodes and edges carry attributes by name."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.errors import naming
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import UNNAMED_VIEW, Collector, Rows
from graphcomm.files.views import confirm_views

CHANGING = "\0"  # in place of an attribute's several values over time
MAX_ATTRIBUTES = 1000


class Item(NamedTuple):
    """A node, with its one id, or an edge, with two. An id that is absent is ""."""

    line: int
    ids: tuple[str, ...]
    values: dict[str, str]


def read_items(
    path: Path, items: Callable[[], Iterable[Item]], options: ReadOptions, unit: str = "line"
) -> Rows:
    """Attributes may turn up at any point. If a better one for the view does, `items` is called again."""
    seen: dict[str, None] = {}
    chosen: dict[str, str] = {}
    while True:
        nodes: dict[str, str] = {}
        collector = Collector(path, ("source", "target", *options.roles), unit)
        for line, ids, values in items():
            if len(ids) == 1:
                if not ids[0]:
                    raise InputError(f"{path}, {unit} {line}: this node has no id")
                by_name = {
                    name.casefold(): value.strip() for name, value in values.items() if value != CHANGING
                }
                nodes[ids[0]] = next(
                    filter(None, map(by_name.get, columns.DISPLAY)), nodes.get(ids[0], ids[0])
                )
                continue
            if not values.keys() <= seen.keys():
                seen.update(dict.fromkeys(values))
                earlier, chosen = chosen, _choose(path, list(seen), options, final=False)
                if not earlier.items() <= chosen.items():
                    break
            cells = [values.get(chosen.get(role, CHANGING), "").strip() or None for role in options.roles]
            if CHANGING in cells:
                role = options.roles[cells.index(CHANGING)]
                raise InputError(
                    f"{path}, {unit} {line}: this edge's {role} changes over time; export one period, "
                    f"or pass --{role} '' to read none"
                )
            collector.add(line, ids[0] or None, ids[1] or None, cells[0] or UNNAMED_VIEW, *cells[1:])
        else:
            break
    chosen = _choose(path, list(seen), options, final=True)
    table = collector.finish(decimal=options.decimal)
    notes = confirm_views(path, table, chosen, options)
    names = {node: name for node, name in nodes.items() if name != node}
    columns.log_roles(path, chosen, seen)
    return Rows(table, list(nodes), names, notes)


def _choose(path: Path, names: list[str], options: ReadOptions, *, final: bool) -> dict[str, str]:
    chosen = {}
    with naming(path):
        if len(names) > MAX_ATTRIBUTES:
            raise InputError(f"its edges have more than {MAX_ATTRIBUTES:,} attributes, which is the limit")
        for role in options.roles:
            wanted = getattr(options, role)
            awaited = wanted and not final and columns.position(names, wanted) is None
            if not awaited and (found := columns.choose(names, role, options)) is not None:
                chosen[role] = names[found]
    return chosen
