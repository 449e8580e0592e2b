"""How kernels are compiled, and how work is spread over threads or a cluster.

Kernels release the GIL and run on plain threads that live for one call. numba's own threading layers
are not used: most are unsafe after a fork or when two threads enter at once.
"""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from hashlib import sha256
from itertools import count, pairwise
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache

from graphcomm.data.ids import scrambled

logger = logging.getLogger(__name__)

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# Units of work (about one edge each) under which a second thread costs more than it saves.
MIN_BLOCK = 40_000
# The most that one kernel call takes on. Compiled code is deaf to Ctrl-C until it returns.
MAX_BLOCK = 10_000_000


def kernel(function: Callable[..., Any] | None = None, *, inline: bool = False) -> Any:
    """Compile `function` on first use, without the GIL, and cache it where a folder is writable.

    ``@kernel(inline=True)`` is for a helper in a hot loop. It is merged into its callers and counts no
    references to its arrays, so it may neither allocate nor return one.
    """
    if function is None:
        return partial(kernel, inline=inline)
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    if inline:
        options.update(forceinline=True, no_cpython_wrapper=True, _nrt=False)
        return numba.njit(function, **options)
    compiled: Any = numba.njit(function, **options)
    with suppress(RuntimeError):  # No folder is writable.
        compiled._cache = _PackageCache(function)
    return compiled


class _PackageCache(FunctionCache):
    """numba's cache, which holds only while no file of the package changes.

    numba looks at the kernel's own file alone, and would keep the helpers and constants of other files
    as they were before an upgrade. It has no public way to say otherwise for one package.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = self._cache_file._source_stamp, _package_digest()


@cache
def _package_digest() -> str:
    """Of the sources' contents, since copies of one release differ in their files' times."""
    sources = sorted(Path(__file__).parents[1].rglob("[!.]*.py"))
    return sha256(b"\0".join(path.read_bytes() for path in sources)).hexdigest()


scramble = kernel(scrambled, inline=True)


class _CompileNotice(event.Listener):
    """Explains the wait when kernels are not in the cache."""

    said = False

    def on_start(self, event: Any) -> None:
        if not self.said and event.data["dispatcher"].py_func.__module__.startswith("graphcomm."):
            self.said = True
            logger.info("Compiling kernels; this takes some seconds, on first use only")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


@dataclass(frozen=True)
class _Team:
    size: int = 1
    pool: ThreadPoolExecutor | None = None
    stopped: threading.Event = field(default_factory=threading.Event)


_team = ContextVar("team", default=_Team())  # noqa: B039 (frozen, and never stopped)


@cache
def _cores() -> int:
    from joblib import cpu_count  # Knows about affinity masks and container quotas.

    return int(cpu_count())


@contextmanager
def threads(n_jobs: int) -> Iterator[None]:
    """Let the work inside use `n_jobs` threads. As in joblib, -1 is all cores and -2 all but one."""
    size = n_jobs if n_jobs > 0 else max(1, _cores() + 1 + n_jobs)
    with ThreadPoolExecutor(size, "graphcomm") as pool:
        team = _Team(size, pool)
        token = _team.set(team)
        try:
            yield
        finally:
            team.stopped.set()
            _team.reset(token)


def n_threads() -> int:
    return _team.get().size


def checkpoint() -> None:
    """End this task if the call that it serves was interrupted. Long loops call this between kernels."""
    if _team.get().stopped.is_set():
        raise CancelledError


def per_step(n_rows: int, work: int) -> int:
    """How many rows one kernel call may take on, if `n_rows` of them hold `work`."""
    return max(int(n_rows) * MAX_BLOCK // max(int(work), 1), 1)


def in_steps(n_rows: int, work: int) -> Iterator[tuple[int, int]]:
    """``(first, stop)`` for rows that must be worked through in order, with a checkpoint before each."""
    step = per_step(n_rows, work)
    for first in range(0, n_rows, step):
        checkpoint()
        yield first, min(first + step, n_rows)


def run_threads(function: Callable[[Task], Outcome], tasks: Iterable[Task]) -> list[Outcome]:
    """``[function(task) for task in tasks]`` on the threads, the calling one included."""
    team, todo = _team.get(), list(tasks)
    if len(todo) == 1:
        checkpoint()
        return [function(todo[0])]
    outcomes: list[Any] = [None] * len(todo)
    helpers = min(team.size, len(todo)) - 1
    claims = count()

    def work() -> None:
        # Tasks that share the threads must not ask for more of them.
        token = _team.set(_Team(stopped=team.stopped) if helpers > 0 else team)
        try:
            while (index := next(claims)) < len(todo):
                checkpoint()
                outcomes[index] = function(todo[index])
        finally:
            _team.reset(token)

    running = [team.pool.submit(work) for _ in range(helpers)] if team.pool else []
    work()
    for helper in running:
        helper.result()
    return outcomes


def run_blocks(
    function: Callable[[int, int], Outcome], offsets: np.ndarray, *, by_thread: bool = False
) -> list[Outcome]:
    """Call ``function(first, stop)`` on threads, for blocks of rows that hold about equal work.

    `offsets` is the running total of the rows' work, like a CSR's indptr. The blocks depend on it
    alone, so sums over them come out the same on any number of threads. Where the cuts cannot change the
    outcome, `by_thread` fits their number to the threads.
    """
    n_rows, work = len(offsets) - 1, int(offsets[-1])
    most = 4 * n_threads() if by_thread else 8
    n_blocks = max(min(work // MIN_BLOCK, most), work // MAX_BLOCK)
    if n_blocks <= 1:
        checkpoint()
        return [function(0, n_rows)]
    cuts = np.searchsorted(offsets, (np.arange(1, n_blocks) * (work / n_blocks)).astype(offsets.dtype))
    bounds = sorted({0, *cuts.tolist(), n_rows})
    return run_threads(lambda block: function(*block), pairwise(bounds))


def run_all(function: Callable[[Task], Outcome], tasks: Iterable[Task]) -> list[Outcome]:
    """Run independent tasks on the threads, or inside ``joblib.parallel_config("dask")`` on that cluster.

    A task must carry its own seed and, to reach a cluster, be picklable.
    """
    if "distributed" in sys.modules:
        from joblib import Parallel, delayed, parallel

        if type(parallel.get_active_backend()[0]).__name__ == "DaskDistributedBackend":
            return list(Parallel(n_jobs=-1)(delayed(function)(task) for task in tasks))
    return run_threads(function, tasks)


class _BlasLimit:
    """Counts the calls that need BLAS on one thread, since that setting belongs to the whole process."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.limits: list[Any] = []


_blas = _BlasLimit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: vars(_blas).update(vars(_BlasLimit())))


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> Any:
    """Finding the loaded libraries takes 4 ms, so it is done again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def serial_libraries() -> Iterator[None]:
    """Keep the BLAS and OpenMP libraries loaded so far on one thread, so import what you need first.

    Their sums depend on their number of threads, and labels must not. Use `run_threads` to go faster.
    OpenMP's limit holds for the calling thread only.
    """
    libraries = _libraries(len(sys.modules))
    with _blas.lock:
        _blas.users += 1
        _blas.limits.append(libraries.select(user_api="blas").limit(limits=1))
    try:
        with libraries.select(user_api="openmp").limit(limits=1):
            yield
    finally:
        with _blas.lock:
            _blas.users -= 1
            while _blas.limits and not _blas.users:
                _blas.limits.pop().restore_original_limits()
