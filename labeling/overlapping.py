"""Keeping PostgreSQL at work on one batch while this process is busy with another."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from django.db import connection, connections

Batch = TypeVar("Batch")
Result = TypeVar("Result")


@contextmanager
def second_connection() -> Iterator[ThreadPoolExecutor | None]:
    """A thread with its own connection, whose work is all done when the block ends. None where it can't help."""
    # SQLite has no server to keep busy, and a second connection can't see into an open transaction.
    if connection.vendor == "sqlite" or connection.in_atomic_block:
        yield None
        return
    with ThreadPoolExecutor(1) as thread:
        try:
            yield thread
        finally:
            thread.submit(connections.close_all)


def read_ahead(read: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
    """As `map`, but the next batch is being read while the caller has this one."""
    with second_connection() as thread:
        if thread is None:
            yield from map(read, batches)
            return
        current: Future[Result] | None = None
        for batch in batches:
            following = thread.submit(read, batch)
            if current:
                yield current.result()
            current = following
        if current:
            yield current.result()
