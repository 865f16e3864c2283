"""Storing reviews and verdicts. Callers hold the project's transaction."""

import hashlib
from collections.abc import Collection, Sequence
from operator import attrgetter

import msgspec

from labeling.corpus.bulk import fields_of, insert_row, insert_rows
from labeling.corpus.models import Solution
from labeling.projects.models import Member, Project, RatingMode
from labeling.reviews.marks import Rules, Submission, check_submission, first_error
from labeling.reviews.models import Review, Verdict

_VERDICT_FIELDS = fields_of(Verdict)


def rules_of(project: Project) -> Rules:
    return Rules(
        stop_at_first_error=project.rating_mode == RatingMode.FIRST_ERROR,
        critique_required=project.critique_required,
        categories=project.error_categories,
        criteria=project.rubric,
    )


def digest_submission(submission: Submission) -> str:
    content = msgspec.json.encode([submission.marks, submission.outcome, submission.reason])
    return hashlib.blake2b(content, digest_size=16).hexdigest()


def append_review(
    member: Member, solution: Solution, submission: Submission, kind: str, previous: Review | None, **fields: object
) -> Review:
    """Check a submission against the project's rules, and store it as the revision after `previous`."""
    project = member.project
    offered = [solution.alternatives_to(step) for step in range(min(len(submission.marks), solution.step_count))]
    check_submission(submission, solution.steps, offered, rules_of(project))
    marks = msgspec.to_builtins(submission.marks)
    for mark, texts in zip(marks, offered, strict=True):
        for alternative, text in zip(mark.get("alternatives", []), texts, strict=False):
            alternative["text"] = text
    if previous:
        Review.stored.filter(pk=previous.pk).update(is_current=False)
    review = Review(
        project=project,
        solution=solution,
        member=member,
        reviewer=member.pseudonym,
        kind=kind,
        revision=previous.revision + 1 if previous else 1,
        outcome=submission.outcome,
        reason=submission.reason,
        marks=marks,
        first_error=first_error([mark.rating for mark in submission.marks]),
        rating_mode=project.rating_mode,
        guideline_version=min(submission.guideline_version or project.guideline_version, project.guideline_version),
        elapsed_ms=submission.elapsed_ms,
        active_ms=submission.active_ms,
        submission_id=submission.submission_id or "",
        digest=digest_submission(submission),
        **fields,
    )
    insert_row(review)
    return review


def replace_verdicts(solution_ids: Collection[int], verdicts: Sequence[Verdict]) -> None:
    """Delete the verdicts that these solutions have, and store the new ones."""
    if solution_ids:
        Verdict.stored.filter(solution_id__in=solution_ids).delete()
    if len(verdicts) == 1:
        insert_row(verdicts[0])
    else:
        insert_rows(Verdict, _VERDICT_FIELDS, map(attrgetter(*_VERDICT_FIELDS), verdicts))
