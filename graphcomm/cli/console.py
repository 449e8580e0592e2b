"""What the commands print. Results go to standard output; progress and errors go to standard error.

Names in users' data reach the terminal as text, never as markup or as control characters.
"""

import json
import logging
import re
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, NoReturn, TextIO

import typer

from graphcomm.errors import BusyError, GraphcommError, GraphcommWarning, InputError, RefusedError


class Terminated(KeyboardInterrupt):
    """SIGTERM, which unwinds a run just as Ctrl-C does."""


# The first match decides.
_OUTCOMES: dict[type[BaseException], tuple[str, int]] = {
    InputError: ("invalid", 2),
    RefusedError: ("refused", 3),
    BusyError: ("busy", 4),
    Terminated: ("stopped", 143),
    KeyboardInterrupt: ("stopped", 130),
    GraphcommError: ("failed", 1),
    OSError: ("failed", 1),
    MemoryError: ("failed", 1),
}
# Control characters but tab and newline, the marks that reorder a line, and bytes that are not text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """Spell out what a terminal would obey: an escape character becomes the four characters ``\\x1b``."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def _for_stream(text: object, stream: TextIO) -> str:
    encoding = stream.encoding or "utf-8"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def say(text: object = "", *, error: bool = False) -> None:
    """Print plain text, unwrapped."""
    stream = sys.stderr if error else sys.stdout
    print(_for_stream(text, stream), file=stream, flush=True)


def print_json(value: Any) -> None:
    """Print one JSON document. It may hold numpy values and paths."""
    say(json.dumps(value, indent=2, default=lambda x: x.tolist() if hasattr(x, "tolist") else str(x)))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """Print a table. Columns of numbers are set right, and floats get three decimals."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, column in enumerate(columns):
        numeric = all(isinstance(row[position], int | float | None) for row in rows)
        table.add_column(Text(_cell(column)), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    say(f"\n{title}" if title else "")
    Console(width=None if sys.stdout.isatty() else 110).print(table)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else _for_stream(value, sys.stdout)


@contextmanager
def exit_codes(*, as_json: bool) -> Iterator[None]:
    """Turn each expected failure, SIGTERM included, into one message and an exit code."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, _terminate))
        try:
            yield
        except BrokenPipeError:
            raise  # `graphcomm ... | head`: typer ends that quietly
        except tuple(_OUTCOMES) as error:
            status, code = next(outcome for kind, outcome in _OUTCOMES.items() if isinstance(error, kind))
            message = str(error) or ("out of memory" if isinstance(error, MemoryError) else "interrupted")
            say(f"{'Error' if code <= 2 else status.capitalize()}: {message}", error=True)
            if as_json:
                print_json({"status": status, "error": message, "exit_code": code})
            raise typer.Exit(code) from None


def _terminate(*_: object) -> NoReturn:
    raise Terminated("received SIGTERM")


@contextmanager
def progress(*, quiet: bool) -> Iterator[None]:
    """Show the library's log and warnings: as a live line on a terminal, as dated lines anywhere else."""
    logger = logging.getLogger("graphcomm")
    handler = _LiveLine() if sys.stderr.isatty() and not quiet else _LogLines()
    level = logger.level
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
    logger.addHandler(handler)
    try:
        with _warnings_to(logger):
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        handler.close()


@contextmanager
def _warnings_to(logger: logging.Logger) -> Iterator[None]:
    """Log each distinct warning once, as its message alone."""
    log_once = cache(lambda message: logger.warning("%s", message))
    with warnings.catch_warnings(action="always", category=GraphcommWarning):
        warnings.showwarning = lambda message, *_, **__: log_once(str(message))
        yield


class _LogLines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))
        say(f"{moment} {record.levelname} {record.getMessage()}", error=True)


class _LiveLine(logging.Handler):
    """The latest step with a spinner and a clock. Warnings stay on the screen."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        super().__init__()
        self._display = Progress(
            SpinnerColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=Console(stderr=True, soft_wrap=True),
            transient=True,
            # On one terminal, what is printed must go above the live line; into a pipe it goes untouched.
            redirect_stdout=sys.stdout.isatty(),
        )
        self._task = self._display.add_task("", total=None)

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            say(f"Warning: {record.getMessage()}", error=True)
        else:
            self._display.update(self._task, description=printable(record.getMessage()))
            self._display.start()

    def close(self) -> None:
        if self._display.live.is_started:
            self._display.stop()
        super().close()
