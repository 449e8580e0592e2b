"""Which column plays which role: source and target, or node and group; view; weight."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from graphcomm.errors import InputError
from graphcomm.files.options import ReadOptions

Roles = dict[str, int]  # role -> position of its column; the two roles of the ids come first
EDGE, MEMBERSHIP = ("source", "target"), ("node", "group")

# The earlier pair wins: beside source and target, start and end are dates.
_ENDS = [
    *[(source, target) for source in ("source", "src") for target in ("target", "dst", "dest", "tgt")],
    ("from", "to"),
    ("source", "destination"),
    ("origin", "destination"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("caller", "callee"),
    ("citing", "cited"),
    ("follower", "followee"),
    ("ego", "alter"),
    ("head", "tail"),
    ("u", "v"),
    ("start", "end"),
]
# Where these hold times, any other pair of ids wins.
_PERIODS = {("from", "to"), ("start", "end")}
# A year, seconds or milliseconds since 1970, a date, or a time of day.
_TIME = re.compile(
    r"(1[89]|20)\d\d(-\d\d|([-/.]\d\d?){2}([ t].*)?)?|(9|1\d)\d{8}(\d{3})?"
    r"|\d\d?[-/.]\w{1,3}[-/.]\d{2,4}( .*)?|\d\d?:\d\d(:\d\d)?"
)
# A role's own name wins; among the others there must be only one.
USUAL = {
    "node": ("member", "author", "person", "user", "actor", "customer"),
    "group": ("paper", "publication", "affiliation", "movie", "film", "event", "project", "team", "product"),
    "view": (
        "layer",
        "relation",
        "relationship",
        "relationshiptype",
        "reltype",
        "edgetype",
        "type",
        "kind",
        "venue",
        "labele",
    ),
    "weight": ("weights", "edgeweight", "rweight", "strength", "count", "value"),
}
DISPLAY = ("name", "title", "label")  # of a node, by preference
_WORDS = {word for words in (*_ENDS, USUAL, *USUAL.values()) for word in words if len(word) > 1}
# What Gephi puts in its column "Type".
_DIRECTIONS = {"directed", "undirected", "mixed", "mutual"}


def folded(name: str) -> str:
    """A column's name without case, punctuation, a unit in brackets, or a type as in ``weight:float``."""
    name = unicodedata.normalize("NFKC", name[:200]).casefold()
    return re.sub(r"[\W_]", "", re.sub(r"(?<=\w)\s*([(\[].*|:(float|double|int|long|string))", "", name))


def _stem(name: str) -> str:
    """``source`` for ``Source ID``, ``source_node`` and ``SourceNodeId``."""
    return re.sub(r"(?<=.)(node|vertex)?(id|key|name)?$", "", folded(name), count=1)


def is_usual(name: str, role: str) -> bool:
    return (_stem(name) if role != "weight" else folded(name)) in (role, *USUAL[role])


def has_usual_name(names: Sequence[str]) -> bool:
    """Whether any of these cells is what a column is usually called."""
    return not _WORDS.isdisjoint(map(_stem, names))


def are_times(values: Collection[str]) -> bool:
    return bool(values) and all(map(_TIME.fullmatch, values))


def listed(names: Sequence[str]) -> str:
    """Names for a message."""
    return ", ".join(repr(name[:40]) for name in names[:12]) + (", ..." if len(names) > 12 else "")


def describe(
    path: Path, roles: dict[str, str], names: Iterable[str], what: str = "column"
) -> tuple[str, ...]:
    """A note on what the result does not show: which columns were guessed, and which were not read."""
    unused = [name for name in names if name and name not in roles.values()]
    if not unused and all(folded(name) == role for role, name in roles.items()):
        return ()
    read = ", ".join(f"{name!r} as {role}" for role, name in roles.items())
    parts = [f"read {what} {read}"] * bool(roles) + [f"did not use {what} {listed(unused)}"] * bool(unused)
    return (f"{path.name}: {'; '.join(parts)}",)


def position(names: Sequence[str], wanted: str) -> int | None:
    """The column that a flag names: exactly, or else in any case, or else by its number from 1."""
    for form in (str.strip, folded):
        found = [i for i, name in enumerate(names) if form(name) == form(wanted) != ""]
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are called {wanted!r}; choose one by its number")
        if found:
            return found[0]
    return int(wanted) - 1 if re.fullmatch(r"\d{1,5}", wanted) and 0 < int(wanted) <= len(names) else None


def choose(names: Sequence[str], role: str, options: ReadOptions, taken: Sequence[int] = ()) -> int | None:
    """The column for the view or the weight: the one that is asked for, or one with a usual name."""
    wanted = getattr(options, role)
    if wanted:
        found = position(names, wanted)
        if found is None and (role, wanted) != ("weight", "weight"):
            raise InputError(f"--{role} {wanted!r} is not there; the file has {listed(names) or 'none'}")
        return found
    if wanted == "":
        return None
    usual = [i for i, name in enumerate(names) if i not in taken and is_usual(name, role)]
    usual = [i for i in usual if folded(names[i]) == role or names[i] == "_type"] or usual
    if len(usual) > 1:
        raise InputError(
            f"the {role} could be any of {listed([names[i] for i in usual])}; choose with --{role} NAME "
            f"(or its number), or --{role} '' for none"
        )
    return usual[0] if usual else None


def apoc_node_part(names: Sequence[str]) -> range:
    """APOC exports all as one table: _id and more about nodes, then _start, _end and more about edges."""
    names = [name.strip() for name in names]
    if not {"_id", "_start", "_end"} <= set(names):
        return range(0)
    node, ends = names.index("_id"), (names.index("_start"), names.index("_end"))
    return range(node, min(ends)) if node < min(ends) else range(max(ends) + 1, node + 1)


def recognise(names: Sequence[str], options: ReadOptions, sample: Sequence[Sequence[str]]) -> Roles | None:
    """The roles of a header's columns, or None if it lacks the ids. `sample` is a few of the rows below."""
    of_nodes = apoc_node_part(names)
    names = ["" if position in of_nodes else name for position, name in enumerate(names)]
    if of_nodes and not (options.source or options.target or options.node or options.group):
        options = options.model_copy(update={"source": "_start", "target": "_end"})
    roles = _ids(names, options, sample)
    return roles and _with_view_and_weight(roles, names, options, sample)


def _with_view_and_weight(
    ids: Roles, names: Sequence[str], options: ReadOptions, sample: Sequence[Sequence[str]]
) -> Roles:
    roles = dict(ids)
    directions = [
        i
        for i, name in enumerate(names)
        if folded(name) == "type" and sample and _values(sample, i) <= _DIRECTIONS
    ]
    for role in ("view", "weight"):
        found = choose(names, role, options, [*roles.values(), *directions])
        if found is not None:
            roles[role] = found
    return roles


def _values(sample: Sequence[Sequence[str]], column: int) -> set[str]:
    return {row[column].strip().casefold() for row in sample if column < len(row)} - {""}


def _ids(names: Sequence[str], options: ReadOptions, sample: Sequence[Sequence[str]]) -> Roles | None:
    stems = [_stem(name) for name in names]
    for pair in (EDGE, MEMBERSHIP):
        asked = {role: position(names, wanted) for role in pair if (wanted := getattr(options, role))}
        if asked:
            return _completed(pair, asked, names, stems)
    period = None
    for ends in _ENDS:
        if set(ends) <= set(stems):
            roles = {role: _best(names, stems, [end], role) for role, end in zip(EDGE, ends, strict=True)}
            if ends not in _PERIODS or not are_times(_values(sample, roles["source"])):
                return roles
            period = period or roles
    if ends_by_number := _numbered_pair(names, sample):
        return ends_by_number
    kinds = {role: [role] if role in stems else USUAL[role] for role in MEMBERSHIP}
    if all(set(usual) & set(stems) for usual in kinds.values()):
        return {role: _best(names, stems, usual, role) for role, usual in kinds.items()}
    return period


def _best(names: Sequence[str], stems: list[str], usual: Sequence[str], role: str) -> int:
    """Of ``author_id`` and ``author_name``, the id; of ``author`` and ``user``, neither."""
    found = [i for i, stem in enumerate(stems) if stem in usual]
    if len({stems[i] for i in found}) == 1:
        found = [i for i in found if not folded(names[i]).endswith("name")] or found
        found = [i for i in found if folded(names[i]).endswith(("id", "key"))] or found
    if len(found) > 1:
        raise InputError(
            f"the {role} could be any of {listed([names[i] for i in found])}; "
            f"choose with --{role} NAME (or its number)"
        )
    return found[0]


def _completed(
    pair: tuple[str, str], asked: dict[str, int | None], names: Sequence[str], stems: list[str]
) -> Roles | None:
    """With one of the two ids named, the other is the only column that is left, or has a usual name."""
    roles = {role: found for role, found in asked.items() if found is not None}
    if len(roles) < len(asked):
        return None
    for role in set(pair) - set(asked):
        left = [i for i, name in enumerate(names) if name.strip() and i not in roles.values()]
        usual = USUAL.get(role) or [ends[pair.index(role)] for ends in _ENDS]
        left = [i for i in left if stems[i] in (role, *usual) or len(left) == 1]
        if len(left) != 1:
            return None
        roles[role] = left[0]
    if len(set(roles.values())) == 1:
        raise InputError(f"--{pair[0]} and --{pair[1]} name the same column")
    return {role: roles[role] for role in pair}


def _numbered_pair(names: Sequence[str], sample: Sequence[Sequence[str]]) -> Roles | None:
    """``author1`` and ``author2``, or ``protein_a`` and ``protein_b``, unless the rows look the same."""
    at = {folded(name): i for i, name in enumerate(names)}
    for name, source in at.items():
        stem, target = name[:-1], at.get(name[:-1] + {"1": "2", "a": "b"}.get(name[-1:], "?"))
        if target is not None and len(stem) > 1 and stem.isalpha() and not {stem + "3", stem + "c"} & set(at):
            below = _values(sample, source) | _values(sample, target)
            if not any(re.fullmatch(rf"{stem}(\d+|[a-z])", folded(value)) for value in below):
                return {"source": source, "target": target}
    return None
