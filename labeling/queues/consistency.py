"""Finding, and mending, what is no longer as the reviews say it should be."""

from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from labeling.corpus.intake import in_batches
from labeling.projects.locking import project_transaction, turn
from labeling.projects.models import Project
from labeling.queues.models import Assignment, AssignmentState, Slot, SlotState, Task
from labeling.queues.settling import settle
from labeling.reviews.models import Review, Verdict


def find_stale_solutions(project: Project, *, repair: bool) -> list[int]:
    """Those whose verdict, task or slots change when they are settled again. The change is kept only with `repair`."""
    stale = []
    in_use = Q(task__isnull=False) | Q(verdict__isnull=False) | Q(pk__in=project.reviews.values("solution"))
    for batch in in_batches(project.solutions.filter(in_use)):
        with turn(project.pk):
            before = _derived_rows(batch)
            settle(batch)
            stale += sorted({row[0] for row in before ^ _derived_rows(batch)})
            transaction.set_rollback(not repair)
    return stale


def _derived_rows(solution_ids: list[int]) -> set[tuple[Any, ...]]:
    verdicts = Verdict.objects.filter(solution__in=solution_ids)
    tasks = Task.objects.filter(solution__in=solution_ids).annotate(slot_count=Count("slots"))
    return {
        *((pk, repr(rest)) for pk, *rest in verdicts.values_list("solution", "status", "ratings", "first_error")),
        *((pk, repr(sorted(ids))) for pk, ids in verdicts.values_list("solution", "review_ids")),
        *tasks.values_list("solution", "state", "slot_count"),
    }


def find_stuck_slots(project: Project, *, repair: bool) -> list[int]:
    """The solutions with a leased slot that nobody holds, so that its lease never runs out."""
    held = Assignment.objects.filter(state=AssignmentState.HELD, expires_at__isnull=False)
    leased = Slot.objects.filter(queue__project=project, state=SlotState.LEASED)
    stuck = leased.filter(Q(assignment=None) | ~Q(assignment__in=held))
    with project_transaction(project.pk):
        solution_ids = sorted(set(stuck.values_list("task__solution", flat=True)))
        if repair and solution_ids:
            holders = Assignment.objects.filter(slot__in=stuck, state=AssignmentState.HELD)
            holders.update(state=AssignmentState.LAPSED)
            stuck.update(state=SlotState.OPEN, assignment=None)
    return solution_ids


def find_tangled_revisions(project: Project) -> "QuerySet[Review, int]":
    """The solutions on which someone has several current revisions of a review, or none."""
    own = project.reviews.exclude(member=None).values("solution", "member", "kind")
    tangled = own.annotate(current=Count("pk", filter=Q(is_current=True))).exclude(current=1)
    return tangled.order_by("solution").values_list("solution", flat=True)
