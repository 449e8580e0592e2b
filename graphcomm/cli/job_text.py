"""A job as the text of a job file."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any


def job_text(job: Mapping[str, Any], comments: Iterable[str] = ()) -> str:
    """TOML for `job`, under `comments`. No name in either can start a line or end a string."""
    import tomlkit

    # Tables stay inline, so that a key which the user adds at the end belongs to the job.
    def inline(value: Any) -> Any:
        if isinstance(value, Mapping):
            (table := tomlkit.inline_table()).update({key: inline(item) for key, item in value.items()})
            return table
        if isinstance(value, list):
            (array := tomlkit.array()).extend(map(inline, value))
            return array.multiline(not all(isinstance(item, str) for item in value))
        return value

    lines = tomlkit.dumps({key: inline(value) for key, value in job.items()}).rstrip("\n").split("\n")
    return "\n".join(map(_escaped, [*(f"# {comment}".rstrip() for comment in comments), *lines]))


def _escaped(line: str) -> str:
    # TOML allows characters that a terminal obeys. And a job file is UTF-8, so where the output is not, only
    # ASCII survives `> job.toml`.
    is_safe = str.isprintable if sys.stdout.encoding == "utf-8" else lambda letter: " " <= letter <= "~"
    return "".join(letter if is_safe(letter) else f"\\U{ord(letter):08X}" for letter in line)
