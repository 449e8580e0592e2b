"""Checks on the files that a run will write, to be made before it does its work."""

import os
from collections.abc import Iterable
from itertools import combinations, product
from pathlib import Path

from graphcomm.errors import InputError


def check_destinations(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse an output that cannot be written, or is an input or another output under any name."""
    wanted = [path for path in outputs if path]
    for output in wanted:
        _check_writable(output)
    for output, source in product(wanted, filter(None, inputs)):
        if same_file(output, source):
            raise InputError(f"writing {output} would overwrite the input {source}; choose another name")
    for one, other in combinations(wanted, 2):
        if same_file(one, other):
            raise InputError(f"the outputs {one} and {other} are the same file; give each its own name")


def same_file(one: Path, other: Path) -> bool:
    """True through symbolic and hard links too, and for files that do not exist yet."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def _check_writable(path: Path) -> None:
    folder = Path(os.path.realpath(path)).parent
    try:
        if path.is_dir():
            fault = "it is a folder; name a file in it"
        elif path.exists() and not os.access(path, os.W_OK):
            fault = "it is read-only"
        elif path.exists() and not path.is_file():
            return  # A pipe or a device is written in place.
        elif not folder.is_dir():
            fault = f"there is no folder {folder}"
        elif not os.access(folder, os.W_OK | os.X_OK):
            fault = f"the folder {folder} is read-only"
        else:
            return
    except OSError as error:
        fault = error.strerror or str(error)
    raise InputError(f"cannot write {path}: {fault}")
