"""The lease that keeps two runs from writing the same property of a label that they share.

A run first commits a claim, and then locks every claim that it can see. Of any two runs, at least one
sees both claims, so they take turns on a lock and the later one finds that it has lost. No constraint is
needed, and so no right to change the schema.
"""

import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any, NoReturn, TypeVar
from uuid import uuid4

import neo4j

from graphcomm.errors import BusyError, GraphcommError
from graphcomm.neo4j.connection import Connection, QueryError, TransactionTimeoutError
from graphcomm.neo4j.queries import query
from graphcomm.neo4j.selection import listed, named

logger = logging.getLogger(__name__)
T = TypeVar("T")

LEASE_SECONDS = 30.0
WRITERS = 4
# A failed run does not wait for the server to come back: its lease expires by itself.
RELEASE_SECONDS = 3.0


class Lease:
    """The sole right to write `property` on the nodes of `label`, for `seconds` after each renewal."""

    def __init__(
        self,
        connection: Connection,
        label: str | list[str],
        property: str,
        seconds: float = LEASE_SECONDS,
        writers: int = WRITERS,
    ) -> None:
        self.connection, self.seconds, self.writers = connection, seconds, writers
        self.owner = uuid4().hex
        self._subject = f"{property!r} on {named(label)}"
        self._parameters = {
            "label": label,
            "labels": listed(label),
            "property": property,
            "owner": self.owner,
            "milliseconds": round(1000 * seconds),
        }

    @contextmanager
    def held(self) -> Iterator["Lease"]:
        """Claim the lease or raise `BusyError`, renew it in the background, and give it up at the end."""
        finished = threading.Event()
        renewer = threading.Thread(target=self._renew_until, args=[finished], daemon=True)
        process = f"process {os.getpid()} on {socket.gethostname()}"
        with _unwinding_on_sigterm():
            self.connection.write(
                query("run/lease_apply"), self._parameters | {"writers": self.writers, "process": process}
            )
            try:
                self._claim()
                renewer.start()
                yield self
            finally:
                finished.set()
                self._release()
                if renewer.is_alive():
                    renewer.join(RELEASE_SECONDS)

    def write(self, statement: str, parameters: dict[str, Any], slot: int = 0) -> list[neo4j.Record]:
        """Run a query, and commit it only if the lease is still ours. Each thread has its own `slot`."""

        def work(tx: neo4j.Transaction) -> list[neo4j.Record]:
            records = list(tx.run(statement, parameters))
            # Checked last, so that a batch which waits for a user's lock does not hold up a successor.
            self._renew(tx, slot)
            return records

        return self._transact(work)

    def _transact(self, work: Callable[[neo4j.Transaction], T]) -> T:
        """Run `work` within the connection's timeout, in attempts that last no longer than the lease.

        So the server frees the locks of a client that froze, or lost its network, when its lease expires.
        """
        brief, deadline = copy(self.connection), time.monotonic() + self.connection.timeout
        brief.timeout = min(brief.timeout, self.seconds)
        while True:
            try:
                return brief.transact(work, write=True)
            except TransactionTimeoutError:
                if time.monotonic() >= deadline:
                    raise TransactionTimeoutError(
                        f"Neo4j did not take a write within timeout={self.connection.timeout:g} s; look for "
                        "a transaction that locks the nodes (SHOW TRANSACTIONS), or lower batch_size"
                    ) from None
            except QueryError as error:
                # A node that someone has just deleted is no failure: the next try will not find it.
                if not error.code.endswith("EntityNotFound") or time.monotonic() >= deadline:
                    raise

    def _claim(self) -> None:
        def contest(tx: neo4j.Transaction) -> None:
            owners = tx.run(query("run/lease_lock"), self._parameters).value()
            claims = {claim["owner"]: claim for claim in tx.run(query("run/lease_claims"), owners=owners)}
            ours = claims.pop(self.owner, None)
            for rival in claims.values():
                if rival["seconds_left"] > 0:
                    raise BusyError(
                        f"another run ({rival['process']}) is writing {self._subject}; try again when it "
                        f"ends, or in {rival['seconds_left']:.0f} s if it has died"
                    )
            if ours is None:
                raise BusyError(f"another run started on {self._subject} at the same moment; try again")
            if claims:
                tx.run(query("run/lease_drop"), owners=list(claims))
            tx.run(query("run/lease_take"), self._parameters)

        self._transact(contest)

    def _renew(self, tx: neo4j.Transaction, slot: int = 0) -> None:
        if not list(tx.run(query("run/lease_renew"), self._parameters, slot=slot)):
            raise BusyError(
                f"this run lost its lease on {self._subject} and stopped writing; "
                "the run that holds the lease, or the next one, repairs the rest"
            )

    def _renew_until(self, finished: threading.Event) -> None:
        while not finished.wait(self.seconds / 6):
            # A lease that is lost for good fails the next write, which is the check that matters.
            with suppress(GraphcommError):
                self._transact(self._renew)

    def _release(self) -> None:
        hurried = copy(self.connection)
        hurried.timeout = hurried.patience = RELEASE_SECONDS
        try:
            hurried.write(query("run/lease_drop"), {"owners": [self.owner]})
        except GraphcommError as error:
            logger.info("Could not release the lease, which expires in %g s: %s", self.seconds, error)


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Where SIGTERM would end the program on the spot, end it through `finally` blocks instead."""

    def leave(number: int, _frame: object) -> NoReturn:
        raise SystemExit(128 + number)

    unhandled = signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    if not unhandled or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGTERM, leave)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
