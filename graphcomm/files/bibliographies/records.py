"""Records that list a group's members in one field, whether a table's rows or a bibliography's entries."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import blake2b
from itertools import chain, islice
from pathlib import Path
from typing import Any

from graphcomm.errors import InputError
from graphcomm.files import columns
from graphcomm.files.columns import Sample
from graphcomm.files.errors import naming
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Collector, Rows
from graphcomm.files.tables.spelling import with_one_spelling

Record = Mapping[str, Any]  # field -> text, or a list of texts

# What Scopus, OpenAlex, Web of Science, RIS and BibTeX call each thing, best first.
_FIELDS = {
    "ids": "authorsid authorsids authorshipsauthorid authorids",
    "names": "authorfullnames af authorshipsauthordisplayname authornames authors au a1 author "
    "members participants",
    "key": "eid ut utuniquewosid workid id doi di do",
    "title": "title articletitle documenttitle displayname ti t1",
    "venue": "sourcetitle so primarylocationsourcedisplayname primarylocationdisplayname "
    "hostvenuedisplayname venue journal journaltitle booktitle publicationtitle jf t2 jo bt ja j2",
    "year": "year publicationyear py y1 publicationdate date",
}
# Where exports have a usual separator, a comma is part of a name.
_SEPARATORS = dict.fromkeys(("authorsid", "authorsids", "authorfullnames", "af", "au"), ";")
_SEPARATORS |= dict.fromkeys(("authorshipsauthorid", "authorshipsauthordisplayname"), "|")
# Placeholders, which would join all who have them. The last two are OpenAlex's unknown and deleted authors.
_NOBODY = re.compile(
    r"\[(no author.*|anonymous)\],?|none|null|others|et al\.?|.*\bA(9{10}|5317838346)", re.IGNORECASE
)
_INITIALS = re.compile(r"(\w\.[ -]*)+|[JS]r\.?|I{2,3}")


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name[:200].casefold())


def _fields(names: Sequence[str], what: str) -> list[str]:
    by_bare_name = {_bare(name): name for name in reversed(names)}
    return [by_bare_name[each] for each in _FIELDS[what].split() if each in by_bare_name]


def lists_members(names: Sequence[str], options: ReadOptions, sample: Sample) -> bool:
    """Whether a table with this header has all of a group's members in one cell."""
    if options.members:
        return columns.position(names, options.members) is not None
    if options.ids.keys() - {"group"}:
        return False
    for name in _fields(names, "ids") + _fields(names, "names"):
        if _bare(name) in _SEPARATORS and any(_fields(names, what) for what in ("key", "title", "venue")):
            return True
        marks = "[;|,]| and " if _bare(name).endswith("s") else "[;|]| and "
        if len(name) > 2 and any(
            re.search(marks, cell) for cell in columns.values_of(sample, names.index(name))
        ):
            return True
    return False


def read_records(path: Path, names: Sequence[str], records: Iterable[Record], options: ReadOptions) -> Rows:
    """Memberships, with the year as their time. `names` are the fields that a record may have."""
    with naming(path):
        fields = _chosen_fields(names, options)
        records = iter(records)
        first = list(islice(records, 1000))
        separators = {name: _separator(name, first, options) for name in fields["ids"] + fields["names"]}
    wanted = {venue.casefold() for venue in options.venues or ()}
    collector = Collector(path, ("node", "group", "view", "time"), unit="record")
    shown: dict[str, str] = {}
    venues, anonymous = set(), 0
    for number, record in enumerate(chain(first, records), 1):
        group, title, venue, view, date = (
            _text(record, fields[f]) for f in ("group", "title", "venue", "view", "year")
        )
        year = found[0] if (found := re.search(r"\d{4}", date)) else None
        venues.add(venue)
        if (wanted and venue.casefold() not in wanted) or (
            options.years is not None and int(year or 0) not in options.years
        ):
            continue
        members = _members(record, fields, separators)
        anonymous += not members
        shown.update((member, name) for member, name in members.items() if name and member not in shown)
        group = group or _key(record, fields["key"], title, [venue, date, *members]) or f"{path}:{number}"
        view = (year or "") if fields["view"] == fields["year"] else view
        time = _text(record, fields["time"]) if fields["time"] else year
        for member in members:
            collector.add(number, member, group, view or None, time or None)
    held = {"members": fields["ids"] + fields["names"], "view": fields["view"]}
    read = {role: found[0] for role, found in held.items() if found}
    columns.log_roles(path, read)
    notes = (f"{path.name}: left out {anonymous:,} records without {read['members']!r}",) * bool(anonymous)
    is_bibliography = bool(fields["title"] or fields["venue"]) and not fields["group"]
    rows = Rows(collector.finish(), (), shown, notes, venues=frozenset(venues), is_batch=is_bibliography)
    if "," in separators.values():  # A full stop may end the list.
        ids = set(rows.table["node"].cat.categories)
        rows = rows.with_nodes({f"{name}.": name for name in ids if f"{name}." in ids})
    return with_one_spelling(path, rows)


def _chosen_fields(names: Sequence[str], options: ReadOptions) -> dict[str, list[str]]:
    """For each thing, the fields that may hold it. A record's first filled one counts."""
    fields = {what: _fields(names, what) for what in _FIELDS}
    # In Scopus, beside its "Source title", "Source" is the database.
    fields["venue"] = fields["venue"] or [
        name for name in names if _bare(name) == "source" and fields["title"]
    ]
    if options.members:
        chosen = [names[at] for at in [columns.choose(names, "members", options)] if at is not None]
        fields |= {"ids": chosen} if chosen[0] in fields["ids"] else {"ids": [], "names": chosen}
    if not fields["ids"] + fields["names"]:
        raise InputError("no record has authors; export them too, or name their field with --members")
    if options.weight not in (None, "", "weight"):
        raise InputError(
            "members that share a cell have no weights; leave out --weight, or give each member a row"
        )
    is_named = options.time not in (None, "", "year") or (options.is_timed and not fields["year"])
    fields["time"] = [
        names[at] for at in [columns.choose(names, "time", options) if is_named else None] if at is not None
    ]
    for role in ("group", "view"):
        wanted = getattr(options, role)
        if role == "view" and (wanted in ("venue", "year") or wanted is None) and fields[wanted or "venue"]:
            fields[role] = fields[wanted or "venue"]
        elif wanted is None and (fields["title"] or role == "group"):
            fields[role] = []
        else:
            fields[role] = [names[at] for at in [columns.choose(names, role, options)] if at is not None]
    return fields


def _text(record: Record, fields: list[str]) -> str:
    for field in fields:
        value = record.get(field)
        if text := " ".join(
            (" ".join(map(str, value)) if isinstance(value, list) else str(value or "")).split()
        ):
            return text
    return ""


def _key(record: Record, fields: list[str], title: str, rest: list[str]) -> str:
    """What names a publication in any export. A plain id may start afresh in the next file."""
    keys = (
        _text(record, [field])
        for field in fields
        if _bare(field) != "id" or "openalex.org" in _text(record, [field])
    )
    key = next((key for key in keys if re.search(r"\d", key)), "")
    return key or (
        title and f"{title[:200]} {blake2b(repr([title, *rest]).encode(), digest_size=6).hexdigest()}"
    )


def _separator(name: str, records: list[Record], options: ReadOptions) -> str:
    if options.separator:
        return options.separator
    cells = [
        cell for record in records if isinstance(cell := record.get(name), str) and _literal(cell) is None
    ]
    if usual := _SEPARATORS.get(_bare(name)):
        return max((usual, ";", "|"), key=lambda mark: sum(mark in cell for cell in cells))
    best = max((";", "|", " and "), key=lambda mark: sum(mark in cell for cell in cells))
    divided = sum(best in cell for cell in cells)
    commas = [cell for cell in cells if best not in cell and len(_split(cell, ",")) > 1 + bool(divided)]
    if len(commas) <= divided:
        return best
    # "Roe, Ann" may be one person or two. "Roe A., Poe B." and "a, b, c" are several.
    if 2 * sum(
        len(parts := _split(cell, ",")) > 2 or all(" " in part for part in parts) for cell in commas
    ) > len(commas):
        return ","
    raise InputError(
        f"{commas[0][:60]!r} in {name!r} could be one member or several. For several, pass --separator ','. "
        "For one, pass --separator ';'."
    )


def _literal(cell: str) -> list[Any] | None:
    """The list in ``['a', 'b']``, as pandas and Neo4j write one."""
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return value if isinstance(value := ast.literal_eval(cell), list) else None
    return None


def _split(cell: Any, separator: str) -> list[str]:
    parts = cell if isinstance(cell, list) else _literal(text := str(cell or "").strip())
    if parts is None:
        parts = []
        for part in text.split(separator):
            if separator == "," and parts and _INITIALS.fullmatch(part.strip()):  # Roe, A., Poe, B.
                part = f"{parts.pop()},{part}"
            parts.append(part)
    names = ("" if part is None else " ".join(str(part).split()) for part in parts)
    return ["" if _NOBODY.fullmatch(name[:200]) else name for name in names]


def _members(record: Record, fields: dict[str, list[str]], separators: dict[str, str]) -> dict[str, str]:
    """Each member's id and display name. Without an id, the name is the id."""
    ids, names = (
        next(filter(any, (_split(record.get(field), separators[field]) for field in fields[what])), [])
        for what in ("ids", "names")
    )
    names = [re.sub(r" \(\d{5,}\)$", "", name) for name in names]  # Scopus repeats the id there.
    if not any(ids[len(names) :]) and len(ids) >= len(names):
        return {node or name: node and name for node, name in zip(ids, names, strict=False) if node or name}
    return dict.fromkeys(filter(None, ids or names), "")
