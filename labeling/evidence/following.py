"""What follows a stored submit, whichever door it came by."""

from django.db.models import QuerySet

from labeling.evidence.breakdowns.actions import report_claim
from labeling.evidence.model_labels.actions import note_review
from labeling.evidence.models import Evidence
from labeling.evidence.queries import about_steps
from labeling.evidence.second_looks.actions import reconsider
from labeling.prepared import prepared
from labeling.queues.claims import is_claim
from labeling.queues.models import Assignment
from labeling.queues.submitting import Receipt


def follow_submit(assignment: Assignment, receipt: Receipt) -> bool:
    """Whether the solution has evidence, without which this is one query. A resent submit may repeat it."""
    if not receipt.revision:
        return False
    if is_claim(assignment.solution):
        report_claim(assignment.solution_id)
    rows = _evidence_on(assignment.solution_id)
    if rows:
        reconsider(assignment, [finding for row in rows for finding in row.findings])
        note_review(assignment.solution_id)
    return bool(rows)


@prepared
def _evidence_on(solution_id: int) -> QuerySet[Evidence]:
    return about_steps().filter(solution=solution_id).only("items")
