"""One writer of a project's problems and solutions at a time, and clearing up after one that died."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import QuerySet

from labeling.corpus.models import Import, Solution
from labeling.errors import Conflict
from labeling.projects.locking import Lock, lasting_lock, turn

ROWS_A_TRANSACTION = 500
_POLL_SECONDS = 0.2


def refuse_to_wait() -> None:
    raise Conflict("An import into this project is under way. Try again when it has finished.")


@contextmanager
def intake(project_id: int, while_waiting: Callable[[], None] = refuse_to_wait) -> Iterator[None]:
    """Hold the right to add to a project. Enter it outside any transaction.

    The lock dies with its process, so whatever is unpublished when it is taken was left by a writer that is gone.
    """
    with lasting_lock(Lock.INTAKE, project_id) as acquire:
        while not acquire():
            while_waiting()
            time.sleep(_POLL_SECONDS)
        for abandoned in Import.objects.filter(project=project_id, published_at=None):
            erase(abandoned)
        yield


def erase(unpublished: Import) -> None:
    """Delete an import and every row that points at it."""
    relations = [field for field in Import._meta.get_fields(include_hidden=True) if field.one_to_many]
    # Solutions go first, so that deleting a few problems never takes thousands of them along.
    for relation in sorted(relations, key=lambda relation: relation.related_model is not Solution):
        link: Any = relation
        rows = link.related_model._base_manager.filter(**{link.field.name: unpublished})
        while batch := list(rows.values_list("pk", flat=True)[:ROWS_A_TRANSACTION]):
            with turn(unpublished.project_id):
                rows.filter(pk__in=batch).only("pk").delete()
    unpublished.delete()


def in_batches(rows: QuerySet[Any], field: str = "pk") -> Iterator[list[int]]:
    """The distinct values of an integer field, a transaction's worth at a time, with no cursor left open."""
    values = rows.order_by(field).values_list(field, flat=True).distinct()
    last = 0
    while batch := list(values.filter(**{f"{field}__gt": last})[:ROWS_A_TRANSACTION]):
        yield batch
        last = batch[-1]
