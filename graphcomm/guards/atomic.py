"""Replacing a file in one step, so that a failed run leaves the old one whole."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphcomm.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path to write to, which becomes `path` if the block ends without an error.

    The temporary file has the same name as `path`, so writers that choose a format by suffix work.
    A file that is replaced keeps its permissions, and a symbolic link keeps pointing at it.
    """
    path = Path(path)
    try:
        if path.exists() and not path.is_file() and not path.is_dir():
            yield path  # A pipe or a device such as /dev/stdout can only be written to.
            return
        target = path.resolve()
        with tempfile.TemporaryDirectory(prefix=".graphcomm-", dir=target.parent) as folder:
            draft = Path(folder, path.name)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
