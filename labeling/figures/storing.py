"""Keeping a large project's dashboards: a visit asks for a new count, and a worker makes it."""

from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone

from labeling.figures.models import StoredBoard
from labeling.projects.models import Project
from labeling.queues.models import Task
from labeling.reviews.models import Review

MOST_REVIEWS_COUNTED_LIVE = 2000
MOST_TASKS_COUNTED_LIVE = 10_000
STALE_AFTER = timedelta(minutes=1)
# After this, a count that has not ended is taken to have died with its worker.
ABANDONED_AFTER = timedelta(minutes=10)
FORGOTTEN_AFTER = timedelta(days=30)


def is_small(project: Project) -> bool:
    reviews, tasks = Review.stored.filter(project=project), Task.objects.filter(queue__in=project.queues.all())
    return not (reviews[MOST_REVIEWS_COUNTED_LIVE:].exists() or tasks[MOST_TASKS_COUNTED_LIVE:].exists())


def ask_for_board(project: Project, name: str, key: str) -> StoredBoard:
    board, _ = StoredBoard.objects.defer("data").get_or_create(project=project, name=name, key=key)
    if not board.wanted and board.counted_at and timezone.now() - board.counted_at > STALE_AFTER:
        board.wanted = True
        project.stored_boards.filter(pk=board.pk).update(wanted=True)
    return board


def count_wanted_boards(count: Callable[[StoredBoard], tuple[str, bytes]]) -> None:
    """`count` returns a board's HTML and its data. Workers may run this at the same time."""
    for board in StoredBoard.objects.filter(wanted=True).defer("html", "data").select_related("project"):
        now, row = timezone.now(), StoredBoard.objects.filter(pk=board.pk)
        if row.filter(wanted=True).exclude(started_at__gt=now - ABANDONED_AFTER).update(started_at=now):
            html, data = count(board)
            row.update(html=html, data=data, counted_at=timezone.now())
            row.filter(started_at=now).update(wanted=False, started_at=None)
            StoredBoard.objects.filter(counted_at__lt=now - FORGOTTEN_AFTER, wanted=False).delete()
