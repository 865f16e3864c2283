"""One writer at a time for a project's queues, reviews and verdicts."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection, transaction

from labeling.prepared import planned_once

# Statistics can't keep up with a queue, and a plan that reads a whole table stays in use as that table grows.
_BY_INDEX = "".join(
    f", set_config('{name}', 'off', true)"
    for name in ("enable_seqscan", "enable_hashjoin", "enable_mergejoin", "enable_material")
)


@contextmanager
def project_transaction(project_id: int, *, few_rows: bool = False) -> Iterator[None]:
    """A transaction that waits for the project's other ones. Keep it to milliseconds: reviewers wait on it.

    SQLite's IMMEDIATE transactions already take turns. A lock makes PostgreSQL do the same for each project,
    so that no action has to reason about lock order or about a review that lands while a verdict is computed.
    `few_rows` has PostgreSQL find every row through an index, whatever its estimates say.
    """
    with _waiting_in_line(), transaction.atomic():
        if connection.vendor == "postgresql":
            with planned_once(), connection.cursor() as cursor:
                cursor.execute(f"SELECT pg_advisory_xact_lock(%s){_BY_INDEX if few_rows else ''}", [project_id])
        yield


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
