"""Taking a reviewer's answer to an assignment: a review, a way out, or a draft."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.utils import timezone
from msgspec.structs import replace

from labeling.errors import Conflict, Refused
from labeling.prepared import Change, prepared, prepared_update
from labeling.projects.locking import stop_hand_outs, submit_transaction
from labeling.queues.bookmarks import reopen
from labeling.queues.models import Assignment, AssignmentState, Slot, SlotState, Task
from labeling.queues.reports import update_reports
from labeling.queues.settling import settle
from labeling.queues.standings import apply_member_changes, score_answer
from labeling.reviews.actions import append_review, digest_submission
from labeling.reviews.marks import FINISHED, PASSES, Submission
from labeling.reviews.models import Review, ReviewKind
from labeling.reviews.pace import is_too_fast

_CLOSED = {"expires_at": None, "draft": None, "draft_version": F("draft_version") + 1}
_UNDONE = "This solution has just been taken out of the project, because its import was undone."


@dataclass(frozen=True)
class Receipt:
    """All that a reviewer may learn from a submit. It is the same for a repeat."""

    # 0 for a skip, which leaves no review.
    revision: int
    outcome: str


def submit_review(assignment: Assignment, submission: Submission) -> Receipt:
    """Store a review once, however often it is sent, and whether or not its lease still holds."""
    receipt = _store(assignment, _with_possible_times(assignment, submission))
    if assignment.kind == ReviewKind.GOLD and assignment.member.suspended_at:
        apply_member_changes(assignment.member.project_id)
    return receipt


def _with_possible_times(assignment: Assignment, submission: Submission) -> Submission:
    """Pay rests on times that the client reports, and nobody worked on a solution before they were given it."""
    most = max((timezone.now() - assignment.first_leased_at) // timedelta(milliseconds=1), 0)
    elapsed_ms, active_ms = (ms and min(ms, most) for ms in (submission.elapsed_ms, submission.active_ms))
    return replace(submission, elapsed_ms=elapsed_ms, active_ms=active_ms)


def _store(assignment: Assignment, submission: Submission) -> Receipt:
    member = assignment.member
    with submit_transaction(member):
        revisions = _revisions(member.pk, assignment.solution_id, assignment.kind)
        if repeated := _find_repeat(submission, revisions):
            return Receipt(repeated.revision, repeated.outcome)
        previous = revisions[-1] if revisions else None
        latest = previous.revision if previous else 0
        if submission.base_revision not in (None, latest):
            raise Conflict(
                f"This review is at revision {latest}, not {submission.base_revision}. It was saved elsewhere."
            )
        # Such a submit can only add slots, so it has no quarrel with a hand-out.
        is_plain = previous is None and submission.outcome == FINISHED and _fill_last_slot(assignment.pk)
        if not is_plain:
            stop_hand_outs(member.project_id)
        if submission.outcome in PASSES:
            return _pass_on(assignment, submission)
        surplus = not (is_plain or _fill_slot(assignment)) and previous is None and assignment.kind == ReviewKind.WORK
        flags = {"surplus": surplus, "too_fast": previous is None and _was_too_fast(assignment, submission)}
        flags["blind"] = not assignment.saw_evidence
        review = append_review(member, assignment.solution, submission, assignment.kind, previous, **flags)
        if not _close_as_submitted(assignment.pk, review.revision):
            raise Refused(_UNDONE)
        update_reports(review, previous)
        settle([assignment.solution_id])
        if assignment.kind != ReviewKind.WORK:
            score_answer(assignment, review)
    return Receipt(review.revision, review.outcome)


def save_draft(assignment: Assignment, draft: dict[str, Any] | None, base_revision: int, base_version: int) -> int:
    """Keep unfinished work, and return its new version. A draft from before a submit or a newer draft is refused."""
    unchanged = Assignment.objects.filter(pk=assignment.pk, revision=base_revision, draft_version=base_version)
    if not unchanged.update(draft=draft, draft_version=base_version + 1):
        raise Conflict("This review was changed in another tab or on another device.")
    return base_version + 1


@prepared
def _revisions(member_id: int, solution_id: int, kind: str) -> QuerySet[Review]:
    return Review.stored.filter(member=member_id, solution=solution_id, kind=kind).defer("marks").order_by("revision")


def _find_repeat(submission: Submission, revisions: list[Review]) -> Review | None:
    if submission.submission_id:
        return next((review for review in revisions if review.submission_id == submission.submission_id), None)
    if revisions and revisions[-1].digest == digest_submission(submission):
        return revisions[-1]
    return None


def _was_too_fast(assignment: Assignment, submission: Submission) -> bool:
    """The page times its reviews. For a client that doesn't, the time is that since the hand-out."""
    elapsed_ms = submission.elapsed_ms
    if elapsed_ms is None:
        elapsed_ms = (timezone.now() - (assignment.started_at or assignment.leased_at)) // timedelta(milliseconds=1)
    rated = assignment.solution.steps[: len(submission.marks)]
    return submission.outcome == FINISHED and is_too_fast(rated, elapsed_ms)


def _fill_slot(assignment: Assignment) -> bool:
    """Fill the slot that the assignment holds or, if its lease ran out, a free one."""
    if _fill_held_slot(assignment.pk):
        return True
    # Given joins and statistics that lag, PostgreSQL may try every slot with every task.
    task = Subquery(Task.objects.filter(solution=assignment.solution_id).values("pk"))
    free = Slot.objects.filter(task=task, state=SlotState.OPEN).values("pk")[:1]
    return bool(Slot.objects.filter(pk=Subquery(free)).update(state=SlotState.FILLED, assignment=assignment))


@prepared_update
def _fill_last_slot(assignment_id: UUID) -> Change:
    """The one that it holds, if the task has no other that is unfilled."""
    others = Slot.objects.filter(task=OuterRef("task")).exclude(pk=OuterRef("pk")).exclude(state=SlotState.FILLED)
    return Slot.objects.filter(~Exists(others), assignment=assignment_id), {"state": SlotState.FILLED}


@prepared_update
def _fill_held_slot(assignment_id: UUID) -> Change:
    return Slot.objects.filter(assignment=assignment_id), {"state": SlotState.FILLED}


def _pass_on(assignment: Assignment, submission: Submission) -> Receipt:
    state = Assignment.objects.filter(pk=assignment.pk).values_list("state", flat=True).first()
    if state is None:
        raise Refused(_UNDONE)
    if state == AssignmentState.SUBMITTED:
        raise Refused("A submitted review can't be skipped. Revise it, or give up on it.")
    if state not in PASSES:
        reopen(Slot.objects.filter(assignment=assignment))
        # Timesheets tell when a skip was made from its start and its length.
        started_at = timezone.now() - timedelta(milliseconds=submission.elapsed_ms or submission.active_ms or 0)
        times = {"started_at": started_at, "elapsed_ms": submission.elapsed_ms, "active_ms": submission.active_ms}
        Assignment.objects.filter(pk=assignment.pk).update(
            **_CLOSED, state=submission.outcome, reason=submission.reason, **times
        )
        settle([assignment.solution_id])
        if assignment.kind != ReviewKind.WORK:
            score_answer(assignment, None)
    return Receipt(0, submission.outcome)


@prepared_update
def _close_as_submitted(assignment_id: UUID, revision: int) -> Change:
    changes = {**_CLOSED, "state": AssignmentState.SUBMITTED, "revision": revision}
    return Assignment.objects.filter(pk=assignment_id), changes
