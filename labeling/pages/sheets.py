"""An assignment as the review page receives it: a sheet to show, and the state of the work on it."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any

from labeling.batches import batched
from labeling.corpus.transcript import Context, context_by_step
from labeling.pages.images import image_urls
from labeling.projects.models import Project
from labeling.queues.blind import BlindView
from labeling.queues.models import Assignment
from labeling.reviews.models import Review

# The browser lays out a long trace one such run at a time, as it comes near the screen.
STEPS_A_RUN = 20
# A longer problem goes beside the steps, where the screen is wide enough.
LONG_PROBLEM_LINES = 6
CHARACTERS_A_LINE = 80


@dataclass(frozen=True)
class Step:
    number: int
    text: str
    alternatives: list[str]
    context: Context


@dataclass(frozen=True)
class Sheet:
    view: BlindView
    edition: str
    runs: list[list[Step]]
    closing_context: Context
    images: dict[str, str]
    reference: str
    long_problem: bool
    problem_digest: str
    steps_json: str


def edition_of(view: BlindView) -> str:
    """Names a sheet as it stands. The reference answer is the one part that a lead can change."""
    return f"{view.id}.{_digest(view.reference_answer or '')}"


def make_sheet(view: BlindView, project: Project) -> Sheet:
    context = context_by_step(view.context, len(view.steps))
    steps = [Step(index + 1, text, view.alternatives[index], context[index]) for index, text in enumerate(view.steps)]
    statement = "\n".join([view.problem, *view.options])
    lines = sum(len(line) // CHARACTERS_A_LINE + 1 for line in statement.splitlines() if line)
    identity = "\n".join([statement, *sorted(view.problem_images.values())])
    return Sheet(
        view=view,
        edition=edition_of(view),
        runs=list(batched(steps, STEPS_A_RUN)),
        closing_context=context[len(steps)],
        images=image_urls(project, view.images),
        reference=_with_delimiters(view.reference_answer or ""),
        long_problem=lines > LONG_PROBLEM_LINES or bool(view.problem_images),
        problem_digest=_digest(identity),
        steps_json=json.dumps(view.steps, ensure_ascii=False),
    )


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def _with_delimiters(answer: str) -> str:
    """Data sets give a mathematical answer as bare TeX."""
    is_bare_tex = re.search(r"\\[a-zA-Z%$]|\^", answer) and not re.search(r"(?<!\\)\$|\\[(\[]|\n|`", answer)
    has_prose = re.search(r"[^\W\d]{2,} [^\W\d]{2,}", re.sub(r"\\(text\w*|mbox)\s*\{.*?\}|\\[a-zA-Z]+", "", answer))
    return rf"\({answer}\)" if is_bare_tex and not has_prose else answer


def describe_work(assignment: Assignment) -> dict[str, Any]:
    """What the server has of a reviewer's own work on an assignment."""
    work = {
        "id": str(assignment.pk),
        "state": assignment.state,
        "revision": assignment.revision,
        "version": assignment.draft_version,
        "draft": assignment.draft,
    }
    if assignment.revision:
        own = Review.objects.filter(member=assignment.member_id, solution=assignment.solution_id, kind=assignment.kind)
        work["submitted"] = own.values("marks", "outcome", "reason", "elapsed_ms", "active_ms").latest("revision")
    return work
