"""Where each queue's work begins for a member, without passing the same slots of others at every hand-out.

Whatever lets someone take a slot that they couldn't before either sets its `opened_at` or drops the bookmarks.
"""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, FilteredRelation, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from labeling.prepared import prepared
from labeling.projects.models import Member
from labeling.queues.eligibility import open_to, slots_for, start_of_today
from labeling.queues.models import Bookmark, Queue, Slot, SlotState

# Passing fewer positions than this costs less than a write.
FEWEST_PASSED = 200
# Two servers' clocks may differ by this much.
CLOCK_SLACK = timedelta(seconds=5)
# The slots that have opened since a bookmark was made are read every time, so it mustn't grow old.
LIFETIME = timedelta(minutes=15)


def queues_with_work(member: Member) -> list[tuple[Queue, int]]:
    """In the order of their turns, each with the position of the member's first slot. Needs project_transaction.

    A queue has `left_today`, which is None where there is no cap.
    """
    found, fields = [], tuple(member.fields)
    for queue in _running_queues(member.pk, member.project_id, start_of_today(), fields=fields):
        if queue.tail is None:
            continue
        if queue.behind is not None:
            found.append((queue, queue.behind))
            continue
        reached = queue.tail + 1 if queue.ahead is None else queue.ahead
        if queue.head is not None and reached - queue.head >= FEWEST_PASSED:
            place = {"fields": str(fields), "position": reached, "made_at": timezone.now() - CLOCK_SLACK}
            Bookmark.objects.update_or_create(place, queue=queue, member=member)
        if queue.ahead is not None:
            found.append((queue, queue.ahead))
    return found


def reopen(slots: QuerySet[Slot]) -> None:
    # Whoever loses a lease may take the task's other slots again.
    Slot.objects.filter(task__in=list(slots.values_list("task", flat=True))).update(opened_at=timezone.now())
    slots.update(state=SlotState.OPEN, assignment=None)


def drop_bookmarks(project_id: int) -> None:
    Bookmark.objects.filter(queue__project=project_id).delete()


def drop_old_bookmarks() -> None:
    if (old := Bookmark.objects.filter(made_at__lt=timezone.now() - LIFETIME)).exists():
        old.delete()


@prepared
def _running_queues(member_id: int, project_id: int, midnight: datetime, *, fields: tuple[str, ...]) -> QuerySet[Any]:
    """With positions of open slots.

    `head` is the first from the bookmark on, and `tail` the last. Of those that the member may take, `ahead` is the
    first from the bookmark on, and `behind` the first before it.
    """

    def first(slots: QuerySet[Slot], order: Any = "position") -> Subquery:
        return Subquery(slots.order_by(order).values("position")[:1])

    is_open, onward = Q(queue=OuterRef("pk"), state=SlotState.OPEN), Q(position__gte=OuterRef("start"))
    everyones, theirs = Slot.objects.filter(is_open), slots_for(member_id, fields).filter(is_open)
    # As a sum, the position can't tempt the database away from the index of openings.
    reopened = theirs.alias(place=F("position") + 0).filter(opened_at__gte=OuterRef("since"))
    mark = FilteredRelation("bookmarks", condition=Q(bookmarks__member=member_id, bookmarks__fields=str(fields)))
    queues = open_to(member_id, project_id, midnight).alias(mark=mark)
    return (
        queues.alias(start=Coalesce("mark__position", 0), since=F("mark__made_at"))
        .annotate(head=first(everyones.filter(onward)), tail=first(everyones, "-position"))
        .annotate(ahead=first(theirs.filter(onward)))
        .annotate(behind=first(reopened.filter(place__lt=OuterRef("start")), "place"))
        .order_by("-priority", "pk")
    )
