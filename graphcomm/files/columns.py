"""Which column plays which role, by its name: source and target, or node and group; view; weight."""

import logging
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from itertools import permutations
from pathlib import Path

from graphcomm.errors import InputError
from graphcomm.files.options import ReadOptions

logger = logging.getLogger(__name__)

Roles = dict[str, int]  # role -> position of its column; the two roles of the ids come first
Sample = Sequence[Sequence[str]]  # some rows of a table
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
    ("subject", "object"),
]
# Where these hold times, any other pair of ids wins.
_PERIODS = {("from", "to"), ("start", "end")}
# A year, seconds or milliseconds since 1970, a date, or a time of day.
_TIME = re.compile(
    r"(1[89]|20)\d\d(-\d\d|([-/.]\d\d?){2}([ t].*)?)?|(9|1\d)\d{8}(\d{3}|\.\d+)?"
    r"|\d\d?[-/.]\w{1,3}[-/.]\d{2,4}( .*)?|\d\d?:\d\d(:\d\d)?",
    re.IGNORECASE,
)
# A role's own name wins; among the others there must be only one.
USUAL = {
    "node": ("member", "author", "person", "user", "actor", "customer"),
    "group": ("paper", "publication", "affiliation", "movie", "film", "event", "project", "team", "product"),
    "view": (
        *("layer", "relation", "relationship", "relationshiptype", "reltype", "edgetype"),
        *("type", "kind", "venue", "labele"),
    ),
    "weight": ("weights", "edgeweight", "rweight", "strength", "count", "value"),
    "time": ("timestamp", "ts", "date", "datetime", "year"),
}
# These often hold something else, so one is the view only where no usual name is. The earlier wins.
LABELS = ("interaction", "sharedinteraction", "edgelabel")
DISPLAY = ("name", "title", "label")  # of a node, by preference
_NODE_WORDS = ("v", "x", "id", "node", "vertex", "gene", "protein", *USUAL["node"])
_WORDS = {word for words in (*_ENDS, USUAL, *USUAL.values()) for word in words if len(word) > 1}
_WORDS -= {"time", *USUAL["time"]}  # A time is read only on request, and makes no header.
_TYPED = r"(?<=\w)\s*([(\[].*|:(float|double|int|long|string|id|label)$)"


def folded(name: str) -> str:
    """A column's name without case, punctuation, a unit in brackets, or a type as in ``weight:float``."""
    return re.sub(r"[\W_]", "", re.sub(_TYPED, "", unicodedata.normalize("NFKC", name[:200]).casefold()))


def _stem(name: str) -> str:
    """``source`` for ``Source ID``, ``source_node`` and ``SourceNodeId``."""
    return re.sub(r"(?<=.)(node|vertex)?(id|key|name)?$", "", folded(name), count=1)


def is_usual(name: str, role: str) -> bool:
    return (_stem(name) if role != "weight" else folded(name)) in (role, *USUAL[role])


def is_relationship_type(name: str) -> bool:
    """Whether this is how APOC or ``neo4j-admin import`` marks the type of a relationship."""
    return name.partition(":")[0] == "_type" or name.upper().endswith(":TYPE")


def has_usual_name(names: Sequence[str]) -> bool:
    """Whether any of these cells is what a column is usually called."""
    return not _WORDS.isdisjoint(map(_stem, names))


def are_times(values: Collection[str]) -> bool:
    return bool(values) and all(map(_TIME.fullmatch, values))


def are_directions(values: Iterable[str]) -> bool:
    """Whether these are what Gephi puts in its column "Type"."""
    found = set(map(str.casefold, values))
    return "undirected" in found or set() < found <= {"directed", "mixed", "mutual"}


def values_of(sample: Sample, column: int) -> set[str]:
    return {row[column].strip() for row in sample if column < len(row)} - {""}


def listed(names: Sequence[str]) -> str:
    """Names for a message."""
    return ", ".join(repr(name[:40]) for name in names[:12]) + (", ..." if len(names) > 12 else "")


def log_roles(path: Path, roles: dict[str, str], names: Iterable[str] = ()) -> None:
    """Say which columns or attributes were read, and which not."""
    read = ", ".join(f"{name!r} as {role}" for role, name in roles.items())
    unused = listed([name for name in names if name and name not in roles.values()])
    logger.info("%s: read %s%s", path.name, read or "no attribute", unused and f"; did not use {unused}")


def position(names: Sequence[str], wanted: str) -> int | None:
    """The column that a flag names: exactly, or else in any case, or else by its number from 1."""
    for form in (str.strip, folded):
        found = [i for i, name in enumerate(names) if form(name) == form(wanted) != ""]
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are called {wanted!r}; choose one by its number")
        if found:
            return found[0]
    return int(wanted) - 1 if re.fullmatch(r"\d{1,5}", wanted) and 0 < int(wanted) <= len(names) else None


def choose(names: Sequence[str], role: str, options: ReadOptions, taken: Collection[int] = ()) -> int | None:
    """The column that is asked for in this role, or one with a usual name."""
    wanted = getattr(options, role)
    if wanted:
        found = position(names, wanted)
        if found is None and (role, wanted) != ("weight", "weight"):
            raise InputError(f"--{role} {wanted!r} is not there; the file has {listed(names) or 'none'}")
        return found
    if wanted == "":
        return None
    free = {i: name for i, name in enumerate(names) if i not in taken}
    usual = [i for i, name in free.items() if is_usual(name, role)]
    usual = [i for i in usual if folded(names[i]) == role] or usual
    if role == "view":
        labels = [i for label in LABELS for i, name in free.items() if folded(name) == label]
        usual = [i for i, name in free.items() if is_relationship_type(name)] or usual or labels[:1]
    if len(usual) > 1:
        raise InputError(
            f"the {role} could be any of {listed([names[i] for i in usual])}; choose with --{role} NAME "
            f"(or its number), or --{role} '' for none"
        )
    return usual[0] if usual else None


def apoc_columns(names: Sequence[str]) -> tuple[range, list[int]]:
    """APOC exports all as one table: _id and more about nodes, then _start, _end and more about edges.

    Returns the columns about nodes, and those three. Tools that tidy names drop the underscores.
    """
    names = [name.strip().lower().partition(":")[0] for name in names]
    if "_id" not in names and "labels" in names:
        names = [f"_{name}" for name in names]
    if not {"_id", "_start", "_end"} <= set(names):
        return range(0), []
    node, *ends = map(names.index, ("_id", "_start", "_end"))
    return range(node, min(ends)) if node < min(ends) else range(max(ends) + 1, node + 1), [node, *ends]


def id_space(name: str, mark: str = "(?:START[_ ]|END[_ ])?ID") -> str | None:
    """``Book`` for ``:END_ID(Book)``, "" for ``:END_ID``, and None for a column without such a mark."""
    found = re.search(rf":\s*{mark}\s*(?:\((.*?)\))?(\{{.*\}})?\s*$", name[:200], re.IGNORECASE)
    return found and (found[1] or "")


def recognise(names: Sequence[str], options: ReadOptions, sample: Sample, pairs: bool = True) -> Roles | None:
    """The roles of a header's columns, or None if it lacks the ids. `sample` is a few of the rows below.

    `pairs` admits ids that are known only by the likeness of their two names.
    """
    of_nodes, apoc = apoc_columns(names)
    names = ["" if position in of_nodes else name for position, name in enumerate(names)]
    if of_nodes and not options.ids:
        options = options.model_copy(update={"source": str(apoc[1] + 1), "target": str(apoc[2] + 1)})
    if not (roles := _ids(names, options, sample, pairs)):
        return None
    types = {i: values_of(sample, i) for i, name in enumerate(names) if sample and folded(name) == "type"}
    directions = [
        i
        for i, values in types.items()
        if (are_directions(values) or not values) and not is_relationship_type(names[i])
    ]
    for role in options.roles:
        if (found := choose(names, role, options, [*roles.values(), *directions])) is not None:
            roles[role] = found
    if options.view is None and (predicates := [i for i, n in enumerate(names) if _stem(n) == "predicate"]):
        roles.setdefault("view", predicates[0])
    return roles


def _ids(names: Sequence[str], options: ReadOptions, sample: Sample, pairs: bool) -> Roles | None:
    stems = [_stem(name) for name in names]
    if options.ids:
        return _completed(options.ids, names, stems)
    marked = [
        i
        for mark in ("START[_ ]ID", "END[_ ]ID")
        for i, n in enumerate(names)
        if id_space(n, mark) is not None
    ]
    if len(marked) == 2:  # Reader 1 is not book 1.
        one_space = id_space(names[marked[0]]) == id_space(names[marked[1]])
        return dict(zip(EDGE if one_space else MEMBERSHIP, marked, strict=True))
    period = None
    for ends in _ENDS:
        if set(ends) <= set(stems):
            roles = {role: _best(names, stems, [end], role) for role, end in zip(EDGE, ends, strict=True)}
            if ends not in _PERIODS or not are_times(values_of(sample, roles["source"])):
                return roles
            period = period or roles
    kinds = {role: [role] if role in stems else USUAL[role] for role in MEMBERSHIP}
    if all(set(usual) & set(stems) for usual in kinds.values()):
        return {role: _best(names, stems, usual, role) for role, usual in kinds.items()}
    return (_matching_pair(names, options, sample) or period) if pairs else None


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


def _completed(asked: dict[str, str], names: Sequence[str], stems: list[str]) -> Roles | None:
    """With one of the two ids named, the other is the only column that is left, or has a usual name."""
    pair = EDGE if asked.keys() & EDGE else MEMBERSHIP
    roles = {role: at for role, wanted in asked.items() if (at := position(names, wanted)) is not None}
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


def _matching_pair(names: Sequence[str], options: ReadOptions, sample: Sample) -> Roles | None:
    """Two names that differ in one word: ``from_uid`` and ``to_uid``, ``V1`` and ``V2``, Cypher's ``a.name``
    and ``b.name``. Among several such pairs, that of ids wins, then that of names, then that of text."""
    words = [[w.lower() for w in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", name[:200])] for name in names[:50]]
    ranks: dict[tuple[int, int], tuple[bool, ...]] = {}
    for (i, first), (j, second) in permutations(enumerate(words), 2):
        differing = [(a, b) for a, b in zip(first, second, strict=False) if a != b]
        if len(first) != len(second) or len(differing) != 1:
            continue
        ends, rest = differing[0], "".join(word for word in first if word in second)
        sources, targets = values_of(sample, i), values_of(sample, j)
        below = sources | targets
        if are_times(sources) or any(re.fullmatch(r"-?\d*\.\d*[1-9]\d*", value) for value in below):
            continue  # x1 and x2 are measurements.
        is_id, is_name = rest.endswith(("id", "key")), rest.endswith("name")
        if ends in (("1", "2"), ("a", "b")) and ends[0] == first[-1] and rest.isalpha():
            third = [{"1": "3", "a": "c"}.get(word, word) for word in first]
            is_header = options.header or any(is_usual(name, "weight") for name in names)
            fits = third not in words and (is_header or not _is_spelt_like(names[i], rest, below))
        else:
            is_variable = i < j and re.fullmatch(rf"{ends[0]}\.\w+|\w*id\({ends[0]}\)", names[i].lower())
            is_data = any(value.lower().endswith(f".{first[-1]}") for value in below)  # a.org, or 1.0
            is_pair = ends in _ENDS or bool(is_variable and not is_data)
            fits = is_pair and (is_id or is_name or bool(sources & targets))
        if fits:
            ranks[i, j] = is_id, is_name, rest in _NODE_WORDS, not all(map(str.isdecimal, sources))
    best = [pair for pair, rank in ranks.items() if rank == max(ranks.values())]
    return dict(zip(EDGE, best[0], strict=True)) if len(best) == 1 else None


def _is_spelt_like(name: str, stem: str, values: set[str]) -> bool:
    """The genes ZOB1 and ZOB2 are spelt like the rows below them. The words gene1 and gene2 are not."""
    is_numbered = any(re.fullmatch(rf"{stem}(\d+|[a-z])", folded(value)) for value in values)
    return is_numbered or (stem not in _NODE_WORDS and _spelling(name) in map(_spelling, values))


def _spelling(text: str) -> str:
    return "capitals" if text.isupper() else re.sub(r"[^\W\d_]+", "a", re.sub(r"\d+", "1", text.strip()))
