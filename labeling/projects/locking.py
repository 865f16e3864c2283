"""One writer at a time for a project's queues, reviews and verdicts, except for a hand-out beside a plain submit.

SQLite's IMMEDIATE transactions already take turns. Advisory locks make PostgreSQL do the same for each project, so that
no action has to reason about rows' locks, or about a review that lands while a verdict is computed.
"""

import fcntl
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from enum import IntEnum

from django.conf import settings
from django.db import DatabaseError, connection, transaction

from labeling.prepared import planned_once
from labeling.projects.models import Member

# Statistics can't keep up with a queue, and a plan that reads a whole table stays in use as that table grows.
_BY_INDEX = [
    f"set_config('{name}', 'off', true)"
    for name in ("enable_seqscan", "enable_hashjoin", "enable_mergejoin", "enable_material")
]


class Lock(IntEnum):
    """The first half of an advisory lock's key, whose second is an id. They are always taken in this order."""

    REWEIGHING = 0
    INTAKE = 1
    MEMBER = 2
    SUBMITS = 3
    HAND_OUTS = 4


def project_transaction(project_id: int, *, few_rows: bool = False) -> AbstractContextManager[None]:
    """A transaction that waits for the project's other ones. Keep it to milliseconds: reviewers wait on it.

    `few_rows` has PostgreSQL find every row through an index, whatever its estimates say.
    """
    return _transaction({Lock.SUBMITS: project_id, Lock.HAND_OUTS: project_id}, few_rows)


def hand_out_transaction(member: Member) -> AbstractContextManager[None]:
    """It may change what is the member's own, and claim open slots. It may free no slot, and settle nothing."""
    return _transaction({Lock.MEMBER: member.pk, Lock.HAND_OUTS: member.project_id}, few_rows=True)


def submit_transaction(member: Member) -> AbstractContextManager[None]:
    """Until `stop_hand_outs`, it may touch no open slot and nobody else's lease."""
    return _transaction({Lock.MEMBER: member.pk, Lock.SUBMITS: member.project_id}, few_rows=True)


def stop_hand_outs(project_id: int) -> None:
    """Makes a `submit_transaction` as good as a `project_transaction`."""
    _take({Lock.HAND_OUTS: project_id}, few_rows=False)


@contextmanager
def turn(project_id: int) -> Iterator[None]:
    """One of a run of transactions.

    A writer that waits for SQLite's lock sleeps between tries, and never gets in if the lock is retaken at once.
    """
    with project_transaction(project_id):
        began = time.monotonic()
        yield
    if connection.vendor == "sqlite":
        time.sleep((time.monotonic() - began) / 3)


def lasting_lock(lock: Lock, project_id: int) -> AbstractContextManager[Callable[[], bool]]:
    """Yields a function that tries to take it. It is then held across transactions, and dies with its process."""
    return (_database_lock if connection.vendor == "postgresql" else _file_lock)(lock, project_id)


@contextmanager
def _transaction(locks: dict[Lock, int], few_rows: bool) -> Iterator[None]:
    with _waiting_in_line(), transaction.atomic():
        _take(locks, few_rows)
        yield


def _take(locks: dict[Lock, int], few_rows: bool) -> None:
    if connection.vendor == "postgresql":
        calls = [f"pg_advisory_xact_lock({lock.value}, %s)" for lock in locks] + (_BY_INDEX if few_rows else [])
        with planned_once(), connection.cursor() as cursor:
            cursor.execute(f"SELECT {', '.join(calls)}", list(locks.values()))


@contextmanager
def _waiting_in_line() -> Iterator[None]:
    """SQLite's waiters sleep for up to 100 ms between tries, and can lose for seconds. A file lock wakes them."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with (settings.DATA_DIR / "writer.lock").open("a") as file:
        # Whoever is next holds the gate, or a run of batches would take the lock again before they woke.
        with (settings.DATA_DIR / "gate.lock").open("a") as gate:
            fcntl.flock(gate, fcntl.LOCK_EX)
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def _file_lock(lock: Lock, project_id: int) -> Iterator[Callable[[], bool]]:
    def acquire() -> bool:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    with (settings.DATA_DIR / f"{lock.name.lower()}-{project_id}.lock").open("w") as file:
        yield acquire


@contextmanager
def _database_lock(lock: Lock, project_id: int) -> Iterator[Callable[[], bool]]:
    held = False

    def call(function: str) -> bool:
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s, %s)", [lock.value, project_id])
            return bool(cursor.fetchone()[0])

    def acquire() -> bool:
        nonlocal held
        held = call("pg_try_advisory_lock")
        return held

    try:
        yield acquire
    finally:
        # A lost connection has released it already.
        with suppress(DatabaseError):
            if held:
                call("pg_advisory_unlock")
