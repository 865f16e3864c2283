"""A lead's decision on a solution, and their feedback to its reviewers."""

from collections.abc import Mapping, Sequence

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from labeling.corpus.models import Solution
from labeling.corpus.queries import of_broken_problems
from labeling.errors import Conflict, Refused
from labeling.projects.actions import audit
from labeling.projects.locking import project_transaction
from labeling.projects.models import Member, Project
from labeling.quality.models import Feedback, Gold
from labeling.quality.wording import name_errors
from labeling.queues.settling import settle
from labeling.reviews.actions import append_review, digest_submission
from labeling.reviews.marks import FINISHED, Submission
from labeling.reviews.models import Review, ReviewKind, Verdict, VerdictStatus

FEEDBACK_SHOWN = 50


def open_questions(project: Project) -> QuerySet[Verdict]:
    """Verdicts that a lead can settle: the unsettled, and those that wait because of a doubt or for a person."""
    open_ = Q(status__in=[VerdictStatus.UNSETTLED, VerdictStatus.PENDING])
    # Given a join that must find nothing, PostgreSQL expects one row and starts from all the solutions.
    is_gold = Exists(Gold.objects.filter(solution=OuterRef("solution")))
    return project.verdicts.filter(open_, ~is_gold).exclude(solution__in=of_broken_problems(project))


def disputes(project: Project) -> QuerySet[Verdict]:
    """Those that nobody but a lead will settle."""
    return open_questions(project).filter(status=VerdictStatus.UNSETTLED)


def adjudicate(
    lead: Member, solution: Solution, decision: Submission, last_seen: int, feedback: Mapping[int, str] | None = None
) -> Review:
    """Settle a solution. `last_seen` is the id of its newest review on the lead's screen, or 0.

    `feedback` maps the id of a member who reviewed it to what they are told. The same decision again is a repeat.
    """
    if decision.outcome != FINISHED:
        raise Refused("A decision rates the steps. It has no way out.")
    with project_transaction(lead.project_id):
        reviews = list(solution.reviews.filter(is_current=True).defer("marks").order_by("pk"))
        decisions = [review for review in reviews if review.kind == ReviewKind.ADJUDICATION]
        own = next((review for review in decisions if review.member_id == lead.pk), None)
        if own and own is decisions[-1] and own.digest == digest_submission(decision):
            review = own
        elif reviews and reviews[-1].pk > last_seen:
            raise Conflict("Another review or decision came in meanwhile. Look at it, then decide again.")
        else:
            before = _describe(Verdict.objects.filter(solution=solution).first())
            review = append_review(lead, solution, decision, ReviewKind.ADJUDICATION, own, blind=False)
            settle([solution.pk])
            change = {"old": before, "new": name_errors([review.first_error])}
            audit(lead.project_id, lead.user, "verdict.adjudicated", solution=solution.pk, first_error=change)
        _leave_feedback(lead, solution, feedback or {}, {row.member_id for row in reviews})
    return review


def _describe(verdict: Verdict | None) -> str:
    if verdict is None:
        return "no verdict"
    return name_errors([verdict.first_error]) if verdict.status == VerdictStatus.SETTLED else verdict.status


def _leave_feedback(lead: Member, solution: Solution, feedback: Mapping[int, str], reviewers: set[int | None]) -> None:
    for member_id, text in feedback.items():
        if member_id not in reviewers:
            raise Refused("Feedback goes only to those who reviewed this solution.")
        if text.strip():
            Feedback.objects.get_or_create(member_id=member_id, solution=solution, author=lead.user, text=text.strip())


def take_feedback(member: Member) -> Sequence[Feedback]:
    """Their latest feedback, each with `assignment_id`. From now on it counts as seen."""
    own = member.assignments.filter(solution=OuterRef("solution")).values("pk")
    notes = member.feedback.select_related("author", "solution__problem", "solution__verdict")
    latest = list(
        notes.annotate(assignment_id=Subquery(own)).order_by(F("seen_at").desc(nulls_first=True), "-pk")[
            :FEEDBACK_SHOWN
        ]
    )
    if unseen := [note.pk for note in latest if note.seen_at is None]:
        Feedback.objects.filter(pk__in=unseen).update(seen_at=timezone.now())
    return latest
