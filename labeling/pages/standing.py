"""What the reviewers' pages say of practice, screening and the lead's feedback."""

from typing import Any

from django.template.loader import render_to_string

from labeling.evidence.second_looks.queries import has_second_look
from labeling.projects.models import Member
from labeling.quality.models import Stage
from labeling.quality.queries import unread_feedback
from labeling.quality.wording import name_errors
from labeling.queues.models import Assignment
from labeling.queues.progress import ended_a_passed_screening, practice_attempt, progress_of
from labeling.queues.submitting import Receipt


def describe_standing(member: Member, has_work: bool) -> dict[str, Any]:
    """`banner` stands above the solution. `halt` names the reason why there is none."""
    progress = progress_of(member)
    if progress is None:
        news = ["The lead has left you feedback. Read it in My reviews."] if unread_feedback(member.pk) else []
        news += ["A second look waits for you in My reviews."] if has_second_look(member.pk) else []
        return {"banner": " ".join(news), "halt": ""}
    if progress.stage == Stage.FAILED:
        return {"banner": "", "halt": "failed"}
    if progress.stage == Stage.PRACTICE:
        banner = f"Practice: {progress.done} done. You see the answer after each, and none of them counts."
    else:
        banner = (
            f"Screening: {progress.done} of {progress.size} done. The pass mark is {progress.pass_percent}%. "
            "Only your first answer counts, and leaving a solution is a miss."
        )
    return {"banner": banner, "halt": "" if has_work else "stalled"}


def give_practice_feedback(assignment: Assignment, receipt: Receipt) -> str | None:
    attempt = practice_attempt(assignment)
    if attempt is None:
        return None
    context = {
        "assignment": assignment,
        "attempt": attempt,
        "said": name_errors([attempt.first_error]),
        "fair": name_errors(attempt.gold.first_errors),
        "wrong_step": next((assignment.solution.steps[at] for at in attempt.gold.first_errors if at is not None), ""),
    }
    return render_to_string("pages/review/practice.html", context)


def announce_a_pass(assignment: Assignment, receipt: Receipt) -> str | None:
    if receipt.revision <= 1 and ended_a_passed_screening(assignment):
        return "You passed the screening. From here on, your reviews are real work."
    return None
