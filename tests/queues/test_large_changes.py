"""Reviewers wait on each batch of a change to a whole queue, so a batch takes no query for each task."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from labeling.queues.actions import create_queue, empty_queue, enqueue
from labeling.queues.models import Slot
from tests.factories import make_project, make_queue, make_solution, review_next


def queries_to_empty_and_queue_again(size):
    queue = make_queue(project := make_project(), size, reviews=2)
    with CaptureQueriesContext(connection) as queries:
        assert empty_queue(queue, None) == size
        assert not Slot.objects.filter(queue=queue).exists()
        assert enqueue(queue, list(project.solutions.values_list("pk", flat=True))) == size
    assert Slot.objects.filter(queue=queue, state="open").count() == 2 * size
    return len(queries)


def test_emptying_and_queueing_again_take_as_many_queries_at_any_size(db):
    assert queries_to_empty_and_queue_again(12) == queries_to_empty_and_queue_again(2)


def test_a_withdrawn_task_takes_its_filled_slot_to_its_new_place(project, reviewer):
    first, second = make_solution(project), make_solution(project)
    queue = make_queue(project, [first, second], reviews=2)
    review_next(reviewer, 1, -1)
    empty_queue(queue, None)
    enqueue(newer := create_queue(project, "Newer", 2), [second.pk, first.pk])
    slots = Slot.objects.filter(task__solution=first).order_by("number")
    assert list(slots.values_list("state", "queue", "position")) == [("filled", newer.pk, 2), ("open", newer.pk, 2)]
    assert list(newer.tasks.order_by("position").values_list("solution", flat=True)) == [second.pk, first.pk]
