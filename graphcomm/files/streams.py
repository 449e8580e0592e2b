"""Files as streams of bytes or text: unpacked, within limits, and with errors that name the file."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from graphcomm.errors import InputError
from graphcomm.guards import memory

# Real networks shrink 3 to 50 times. The first bytes are free, since a small file's ratio means nothing.
MAX_EXPANSION = 250
FREE_BYTES = 32 << 20
MAX_LINE = 4 << 20


def _only_member(packed: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(packed)
    members = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX/")]
    if len(members) != 1:
        raise zipfile.BadZipFile(f"it holds {len(members)} files, not one; unpack it first")
    try:
        return archive.open(members[0])
    except RuntimeError as error:  # encrypted, or packed by a method that Python lacks
        raise zipfile.BadZipFile(f"{error}; unpack it first") from None


UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


def unpacked_name(path: Path) -> Path:
    """``edges.csv`` for ``edges.csv.gz``."""
    return path.with_suffix("") if path.suffix.lower() in UNPACKERS else path


def check_expansion(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > FREE_BYTES + MAX_EXPANSION * packed:
        raise InputError(
            f"{path} unpacks to more than {MAX_EXPANSION} times its size, which is the limit; "
            "if it is a real network, unpack it first"
        )


class _Limited(io.RawIOBase):
    def __init__(self, path: Path, packed: IO[bytes], unpacked: io.BufferedIOBase) -> None:
        self._path, self._packed, self._unpacked = path, packed, unpacked

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._unpacked.readinto(memoryview(buffer)[:FREE_BYTES])
        check_expansion(self._path, self._packed.tell(), self._unpacked.tell())
        return count


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if its suffix says that they are packed."""
    try:
        with ExitStack() as stack:
            stream: IO[bytes] = stack.enter_context(path.open("rb"))
            if unpack := UNPACKERS.get(path.suffix.lower()):
                unpacked = stack.enter_context(unpack(stream))
                stream = io.BufferedReader(_Limited(path, stream, unpacked), 1 << 16)
            yield stream
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


class Text:
    """A text file that counts its lines. Iterate over it for lines, or take many at once as a `block`."""

    def __init__(self, path: Path, stream: IO[str]) -> None:
        self.path = path
        self.line = 0  # the last line handed out
        self._stream = stream

    def __iter__(self) -> Iterator[str]:
        while line := self._rest_of_line():
            self.line += 1
            yield line

    def block(self, size: int = MAX_LINE) -> str:
        """The next whole lines, about `size` characters of them, each with its newline."""
        block = self._stream.read(size)
        self.line += block.count("\n")
        if block and not block.endswith("\n"):
            block += self._rest_of_line(len(block) - block.rfind("\n") - 1).removesuffix("\n") + "\n"
            self.line += 1
        return block

    def start(self, size: int = MAX_LINE) -> str:
        """The first characters, however they divide into lines."""
        return self._stream.read(size)

    def whole(self, bytes_per_character: int = 30) -> str:
        """All the text, for a parser that cannot stream and takes so much memory."""
        parts = []
        while part := self._stream.read(MAX_LINE):
            parts.append(part)
            memory.require(len(parts) * MAX_LINE * bytes_per_character, f"reading {self.path}")
        return "".join(parts)

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(f"{self.path}, line {line or self.line}: {message}")

    def _rest_of_line(self, taken: int = 0) -> str:
        rest = self._stream.readline(MAX_LINE + 1 - taken)
        if taken + len(rest) > MAX_LINE:
            self.line += 1
            raise self.error(f"the line is longer than the limit of {MAX_LINE:,} characters")
        return rest


@contextmanager
def open_text(path: Path, encoding: str | None = None, errors: str = "strict") -> Iterator[Text]:
    """The file's text, whatever its line ends. The default is UTF-8, with or without a byte-order mark."""
    encoding = encoding or "utf-8-sig"
    try:
        with open_bytes(path) as stream:
            try:
                decoded = io.TextIOWrapper(stream, encoding, errors)
            except LookupError:
                raise InputError(f"--encoding {encoding!r} is unknown; try utf-8, cp1252 or utf-16") from None
            yield Text(path, decoded)
    except UnicodeError:
        raise InputError(
            f"{path}, line {_undecodable_line(path, encoding)}: this is not {encoding.removesuffix('-sig')} "
            "text; name the file's encoding with --encoding, such as cp1252 (Windows) or utf-16"
        ) from None


def _undecodable_line(path: Path, encoding: str) -> int:
    """The decoder reads ahead, so the line of its failure is found by reading again."""
    line = 1
    with open_bytes(path) as stream:
        text = io.TextIOWrapper(stream, encoding, errors="replace")
        try:
            while block := text.read(1 << 20):
                before, bad, _ = block.partition("\ufffd")
                line += before.count("\n")
                if bad:
                    break
        except UnicodeError:  # UTF-16 without its byte-order mark
            pass
    return line
