"""Transactions on a borrowed driver: retried where that can help, and failing with one clear error."""

import logging
import os
import random
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from graphcomm.errors import GraphcommError, InputError, ServerError
from graphcomm.neo4j.queries import query as cypher_file

logger = logging.getLogger(__name__)
T = TypeVar("T")

DEFAULT_URI = "bolt://localhost:7687"
TRANSACTION_SECONDS = 600.0
RETRY_SECONDS = 30.0
CONNECT_SECONDS = 10.0
INTERRUPT_SECONDS = 1.0
# Work that can be made smaller waits only this long for the server's memory, since it may be the cause.
FALLBACK_SECONDS = 0.25
OLDEST_SERVER = (5, 26)

_NEEDED = "graphcomm needs Neo4j {}.{} or later".format(*OLDEST_SERVER)
_Failure = exceptions.DriverError | exceptions.Neo4jError | OSError
_has_fallback = ContextVar("has_fallback", default=False)


class TransactionTooLargeError(ServerError):
    """The server ran out of transaction memory. The same work may fit in smaller pieces."""


class TransactionTimeoutError(ServerError):
    """A transaction ran out of time, at work or waiting for a lock, and was rolled back."""


class ForbiddenError(InputError, ServerError):
    """The user lacks a privilege. That counts as bad input, since no later try can succeed."""


class QueryError(InputError):
    """The server rejected a statement, or the values that it met. ``code`` is Neo4j's status code."""

    code = ""


class Connection:
    """One database, reached through a driver that stays the caller's and is never closed.

    Threads may share a connection. Each transaction sees what earlier ones read or wrote, and what the caller
    wrote with ``driver.execute_query``, on a cluster too. ``timeout`` is the seconds that one transaction may
    take, and ``patience`` the seconds for which one is tried again. A server that has never answered is not
    waited for, so that a wrong address fails at once.
    """

    def __init__(
        self,
        driver: neo4j.Driver,
        database: str | None = None,
        timeout: float = TRANSACTION_SECONDS,
        patience: float = RETRY_SECONDS,
    ) -> None:
        if not isinstance(driver, neo4j.Driver):
            raise InputError(
                f"expected a driver from neo4j.GraphDatabase.driver, got {type(driver).__name__}"
            )
        self.driver, self.database, self.timeout, self.patience = driver, database, timeout, patience
        self._answered = self._is_supported = False

    def read(self, query: str, parameters: Mapping[str, Any] | None = None) -> list[neo4j.Record]:
        """The records of a query that only reads."""
        return self.transact(lambda tx: list(tx.run(query, dict(parameters or {}))), write=False)

    def write(self, query: str, parameters: Mapping[str, Any] | None = None) -> list[neo4j.Record]:
        """Run and commit a query, which must be safe to repeat."""
        return self.transact(lambda tx: list(tx.run(query, dict(parameters or {}))), write=True)

    def transact(self, work: Callable[[neo4j.Transaction], T], *, write: bool) -> T:
        """Call ``work`` in a transaction, in which the server allows changes only if ``write``.

        ``work`` may run again, even after a commit whose answer was lost. What it raises rolls it back.
        """
        first_failure, pause = None, 0.1
        while True:
            try:
                return _shielded(lambda abandoned: self._attempt(work, write, abandoned))
            except (exceptions.DriverError, exceptions.Neo4jError, OSError) as raised:
                error = _unwrapped(raised)
            self._answered |= isinstance(error, exceptions.Neo4jError | exceptions.SessionExpired)
            is_first, first_failure = first_failure is None, first_failure or time.monotonic()
            if is_first and not self._answered and _may_pass(error):
                continue  # The caller's pool may have held stale connections, which the driver now dropped.
            if not (_may_pass(error) and time.monotonic() - first_failure < self._patience_for(error)):
                raise self._explain(error) from None
            logger.info("Trying again: %s", self._explain(error))
            time.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, 2.0)

    def _patience_for(self, error: _Failure) -> float:
        if _out_of_memory(error) and _has_fallback.get():
            return min(self.patience, FALLBACK_SECONDS)
        return self.patience if self._answered else 0.0

    def _attempt(self, work: Callable[[neo4j.Transaction], T], write: bool, abandoned: threading.Event) -> T:
        # A read is committed too. Only that leaves a bookmark, which keeps the next off a server that lags.
        with (
            self.driver.session(
                database=self.database,
                default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
                bookmark_manager=self.driver.execute_query_bookmark_manager,
                notifications_min_severity="OFF",
            ) as session,
            session.begin_transaction(metadata={"app": "graphcomm"}, timeout=self.timeout) as tx,
        ):
            self._answered = True
            if not self._is_supported:
                require_supported(tx.run(cypher_file("read/greeting")).consume().server.agent)
                self._is_supported = True
            outcome = work(tx)
            if abandoned.is_set():
                tx.rollback()
        return outcome

    def _explain(self, error: _Failure) -> GraphcommError:
        if not isinstance(error, exceptions.Neo4jError):
            cause = (str(error).splitlines() or [type(error).__name__])[0]
            if isinstance(error, exceptions.ConfigurationError):
                return ServerError(f"{_NEEDED}, and this server's protocol is older or another ({cause})")
            if self._answered:
                return ServerError(f"lost the connection to Neo4j ({cause})")
            return ServerError(f"cannot connect to Neo4j ({cause}); check that it runs, and its address")
        code, message = error.code or "", error.message
        if isinstance(error, exceptions.AuthError) or code.endswith("AuthenticationRateLimit"):
            return ServerError(f"Neo4j refused the login; check the user name and the password ({code})")
        if isinstance(error, exceptions.Forbidden):
            return ForbiddenError(
                f"the Neo4j user lacks a privilege: {message} Reading needs ACCESS, MATCH and SHOW INDEX; "
                "writing also WRITE and NAME MANAGEMENT; and `load` also CREATE CONSTRAINT"
            )
        if code.endswith("DatabaseNotFound"):
            return ServerError(f"Neo4j has no database named {self.database!r}; SHOW DATABASES lists them")
        if _out_of_memory(error):
            return TransactionTooLargeError(f"Neo4j ran out of transaction memory: {message}")
        # Stopped while it waits for a lock, a transaction is not told why.
        if "TransactionTimedOut" in code or code.endswith("LockClientStopped"):
            return TransactionTimeoutError(
                f"Neo4j did not finish a transaction in {self.timeout:g} s; raise `timeout`"
            )
        if code.startswith(("Neo.ClientError.Statement.", "Neo.ClientError.Schema.")):
            rejected = QueryError(f"Neo4j rejected a query: {message}")
            rejected.code = code
            return rejected
        return ServerError(f"Neo4j failed: {message} ({code})")


def require_supported(agent: str | None) -> None:
    """Refuse a server by the name that it gives. Other products say "Neo4j/5.11.0 compatible ..."."""
    version = re.fullmatch(r"Neo4j/(\d+)\.(\d+)\S*", agent or "")
    if not version or (int(version[1]), int(version[2])) < OLDEST_SERVER:
        raise ServerError(f"{_NEEDED}, and this server is {agent!r}")


@contextmanager
def has_fallback() -> Iterator[None]:
    """In this block and thread, a lack of memory is soon raised: the caller has a smaller way to work."""
    token = _has_fallback.set(True)
    try:
        yield
    finally:
        _has_fallback.reset(token)


def _shielded(attempt: Callable[[threading.Event], T]) -> T:
    """Run `attempt` off the thread that hears Ctrl-C. The event tells it that the caller has gone.

    An interrupt in the midst of a message corrupts the driver's connection, and surfaces as some other error.
    """
    abandoned, outcome = threading.Event(), Future[T]()
    if threading.current_thread() is not threading.main_thread():
        return attempt(abandoned)

    def run() -> None:
        try:
            outcome.set_result(attempt(abandoned))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="graphcomm-neo4j", daemon=True).start()
    try:
        return outcome.result()
    finally:
        abandoned.set()
        wait([outcome], INTERRUPT_SECONDS)  # A commit under way should land before the caller cleans up.


def _unwrapped(error: _Failure) -> _Failure:
    """A result of a failed transaction says only that it failed. Its cause says whether to try again."""
    cause = error.__cause__ if isinstance(error, exceptions.ResultFailedError) else None
    return cause if isinstance(cause, _Failure) else error


def _out_of_memory(error: Exception) -> bool:
    return any(word in (getattr(error, "code", None) or "") for word in ("OutOfMemory", "MemoryLimit"))


def _may_pass(error: _Failure) -> bool:
    if isinstance(error, exceptions.IncompleteCommit | OSError):
        return True
    # The pool is shared with other transactions, which end. A transaction's own limit stays.
    return "MemoryPool" in getattr(error, "code", "") if _out_of_memory(error) else error.is_retryable()


@contextmanager
def open_driver(
    uri: str | None = None, username: str | None = None, password_file: Path | str | None = None
) -> Iterator[neo4j.Driver]:
    """A driver of our own, closed on exit. What is not given comes from the environment.

    The variables are NEO4J_URI, NEO4J_USERNAME, and NEO4J_PASSWORD_FILE or else NEO4J_PASSWORD. Without a
    password, the server must have authentication off. No error repeats the URI, which may hold a secret.
    """
    uri = uri or os.environ.get("NEO4J_URI") or DEFAULT_URI
    if "@" in uri:
        raise InputError(
            "the Neo4j URI holds a user name or password; "
            "remove them, and set NEO4J_USERNAME and NEO4J_PASSWORD (or NEO4J_PASSWORD_FILE)"
        )
    username = username or os.environ.get("NEO4J_USERNAME") or "neo4j"
    password = _password(password_file or os.environ.get("NEO4J_PASSWORD_FILE"))
    try:
        _ = urlsplit(uri).port  # The driver would take any text for a port, and print it later.
        driver = neo4j.GraphDatabase.driver(
            uri,
            auth=neo4j.basic_auth(username, password) if password else None,
            connection_timeout=CONNECT_SECONDS,
        )
    except (exceptions.ConfigurationError, ValueError):
        raise InputError(
            f"the Neo4j URI is not valid; it should look like {DEFAULT_URI} or neo4j+s://host"
        ) from None
    with driver:
        yield driver


def database_name(given: str | None = None) -> str | None:
    """For a command: the database given, else NEO4J_DATABASE, else None for the user's home database."""
    return given or os.environ.get("NEO4J_DATABASE") or None


def _password(file: Path | str | None) -> str | None:
    if not file:
        return os.environ.get("NEO4J_PASSWORD")
    # The path stays out of messages too: it is an easy slip to give the password in its place.
    try:
        return Path(file).read_text(encoding="utf-8-sig").rstrip("\r\n")
    except OSError as error:
        raise InputError(f"cannot read the password file: {error.strerror}") from None
    except UnicodeError:
        raise InputError("the password file is not UTF-8 text") from None
