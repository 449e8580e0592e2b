"""The Cypher files under ``cypher/``, with names filled in.

Values travel as ``$parameters``. Labels, types and property names cannot, so a file marks their places as
``<label>``.
"""

import re
from functools import cache
from pathlib import Path

from graphcomm.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the folder inside the package, a checkout beside it.
FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


class Cypher(str):
    """Text that is Cypher already, and goes into a query as it is."""


def query(file: str, /, **places: str) -> Cypher:
    """The text of ``cypher/<file>.cypher``, each ``<place>`` filled with a quoted name or with `Cypher`."""

    def fill(match: re.Match[str]) -> str:
        value = places[match[1]]
        return value if isinstance(value, Cypher) else quote(value)

    # One pass, so that a name which looks like a place stays a name.
    return Cypher(re.sub(r"<([a-z_]+)>", fill, _template(file)))


def quote(name: str) -> Cypher:
    """A label, relationship type or property name as Cypher, whatever characters it holds."""
    if not name or "\0" in name:
        raise InputError(f"{name!r} cannot be a name in Neo4j, which takes no empty name and no NUL")
    # Neo4j decodes \uXXXX before it parses, even between backticks. It decodes once, so an encoded
    # backslash cannot start another escape.
    return Cypher("`" + name.replace("`", "``").replace("\\", "\\u005C") + "`")


def condition(where: str | None) -> Cypher:
    """A user's predicate as one term. The line break ends a comment that it may close with."""
    return Cypher(f"({where}\n)" if where else "true")


@cache
def _template(file: str) -> str:
    lines = (FOLDER / f"{file}.cypher").read_text(encoding="utf-8").splitlines()
    return "\n".join(line for line in lines if not line.startswith("//")).strip()
