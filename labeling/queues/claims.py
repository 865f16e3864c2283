"""Keeping a breakdown's claims from spoiling a blind review of the solution that they came from.

A claim tells which step a colleague doubted and which they passed. So whoever can review the solution does so first,
and whoever sees a claim without having reviewed the solution is never handed it.
"""

from datetime import datetime, timedelta

from labeling.corpus.models import Solution
from labeling.queues.models import Assignment, AssignmentState


def is_claim(solution: Solution) -> bool:
    return bool(solution.extras.get("claim"))


def solutions_above(solution: Solution) -> list[int]:
    """The one that a claim came from, and so on up to a real solution. For a real solution, none and no query."""
    above = []
    while is_claim(solution):
        solution = Solution.stored.only("extras").get(breakdowns__claims__solution=solution.pk)
        above.append(solution.pk)
    return above


def bar_from(member_id: int, solution_ids: list[int], working_since: datetime) -> None:
    """They are never handed these. A late submit on one that they held before still counts, but not as blind."""
    # Dated before the work in hand, which so stays the member's latest.
    barred = {
        "member_id": member_id,
        "state": AssignmentState.BARRED,
        "leased_at": working_since - timedelta(seconds=1),
    }
    Assignment.objects.bulk_create([Assignment(solution_id=pk, **barred) for pk in solution_ids], ignore_conflicts=True)
    unreviewed = Assignment.objects.filter(member=member_id, solution__in=solution_ids, revision=0)
    unreviewed.filter(state=AssignmentState.LAPSED).update(state=AssignmentState.BARRED)
    unreviewed.update(saw_evidence=True)
