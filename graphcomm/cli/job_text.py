"""A job as the text of a job file."""

import json
import sys
from collections.abc import Iterable, Mapping
from typing import Any


def job_text(job: Mapping[str, Any], comments: Iterable[str] = ()) -> str:
    """TOML for `job`, under `comments`. No name in either can start a line or end a string."""
    lines = [f"# {_escaped(comment)}".rstrip() for comment in comments]
    for key, value in job.items():
        if isinstance(value, list):
            lines += [f"{key} = [", *(f"  {_value(item)}," for item in value), "]"]
        else:
            lines.append(f"{key} = {_value(value)}")
    return "\n".join(lines)


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {_value(item)}" for key, item in value.items()) + " }"
    return _escaped(json.dumps(value, ensure_ascii=False))


def _escaped(text: str) -> str:
    # A job file is UTF-8, so where the output is not, only ASCII survives `> job.toml`.
    is_safe = str.isprintable if sys.stdout.encoding == "utf-8" else lambda letter: " " <= letter <= "~"
    return "".join(letter if is_safe(letter) else f"\\U{ord(letter):08X}" for letter in text)
