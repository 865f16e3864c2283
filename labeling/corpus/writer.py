"""Writing one batch while the next is prepared. Waiting for PostgreSQL would be two fifths of an import."""

from collections.abc import Callable, Iterator, Sequence, Set
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.db import connection, models, transaction

from labeling.corpus.bulk import draw_ids, insert_rows, inserted_ids
from labeling.overlapping import second_connection


class Writer:
    """Makes writes in the order given, each in a transaction: at once, or on `thread` and its own connection."""

    def __init__(self, thread: ThreadPoolExecutor | None = None) -> None:
        self._thread = thread
        self._keys: Set[object] = frozenset()
        self._earlier: list[Future[None]] = []
        self._latest: list[Future[None]] = []

    def begin_batch(self, keys: Set[object]) -> None:
        """From here on, a query sees whatever earlier batches wrote about these keys."""
        if not keys.isdisjoint(self._keys):
            self.wait()
        _finish(self._earlier)
        self._keys, self._earlier, self._latest = keys, self._latest, []

    def write(self, work: Callable[[], object]) -> None:
        """A write that fails on the thread raises its error from a later `begin_batch` or `wait`."""
        if self._thread:
            self._latest.append(self._thread.submit(_in_transaction, work))
        else:
            _in_transaction(work)

    def create(self, model: type[models.Model], fields: Sequence[str], rows: Sequence[Sequence[Any]]) -> Sequence[int]:
        """As `insert_rows`, and returns the rows' ids in order."""
        if not rows:
            return []
        if connection.vendor == "sqlite":
            self.write(partial(insert_rows, model, fields, rows))
            return inserted_ids(len(rows))
        ids = draw_ids(model, len(rows))
        self.write(
            partial(insert_rows, model, ["id", *fields], [(pk, *row) for pk, row in zip(ids, rows, strict=True)])
        )
        return ids

    def wait(self) -> None:
        _finish(self._earlier + self._latest)


@contextmanager
def writing_behind() -> Iterator[Writer]:
    """No write is under way once the block has ended, however it ends."""
    with second_connection() as thread:
        yield (writer := Writer(thread))
        writer.wait()


def _in_transaction(work: Callable[[], object]) -> None:
    with transaction.atomic():
        work()


def _finish(writes: list[Future[None]]) -> None:
    for write in writes:
        write.result()
