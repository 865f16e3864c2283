"""One solution: its steps with scores, verdict and every review."""

from collections.abc import Callable, Sequence
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.utils.text import Truncator

from labeling.access import READERS
from labeling.admin.pages import render_page
from labeling.admin.site import ProjectRequest, page_url, site
from labeling.corpus.models import Score, Solution
from labeling.corpus.transcript import context_by_step
from labeling.evidence.breakdowns.queries import ancestry
from labeling.pages.images import image_urls
from labeling.projects.models import Project
from labeling.reviews.models import Review

# Sections above the steps: a template, and the function that returns its context.
SOLUTION_PANELS: list[tuple[str, Callable[[ProjectRequest, Solution], dict[str, Any]]]] = []


def reviewer_name(review: Review, is_lead: bool) -> str:
    """Readers get what exports show."""
    return str(review.member) if is_lead and review.member else Truncator(review.reviewer).chars(20) or "Unnamed"


def solution_context(project: Project, solution: Solution) -> dict[str, Any]:
    """For the templates that set out a problem and its solution."""
    return {
        "solution": solution,
        "problem": solution.problem,
        "images": image_urls(project, solution.problem.images | solution.images),
        "closing": context_by_step(solution.context, solution.step_count)[-1],
    }


def steps_of(solution: Solution) -> list[dict[str, Any]]:
    context = context_by_step(solution.context, solution.step_count)
    return [{"text": text, "context": context[index]} for index, text in enumerate(solution.steps)]


def quoted_by(mark: dict[str, Any], text: str) -> str:
    return text[slice(*mark["span"])] if mark.get("span") else ""


@site.page("solutions/<int:solution_id>/", "solution", READERS)
def show_solution(request: ProjectRequest, solution_id: int) -> HttpResponse:
    # A claim's review leads here, and a claim is shown with the solution that it came from.
    if (above := ancestry(solution_id)) and above[-1].solution.project_id == request.project.pk:
        return redirect(page_url(request.project, "solution", above[-1].solution_id))
    found = Solution.objects.filter(project=request.project)
    solution = get_object_or_404(
        found.select_related("problem", "verdict", "task__queue", "pick__round"), pk=solution_id
    )
    scores = list(solution.scores.select_related("scorer").order_by("scorer"))
    revisions = [
        (reviewer_name(review, request.is_lead), review)
        for review in solution.reviews.select_related("member__user").order_by("-is_current", "pk")
    ]
    current = [(name, review) for name, review in revisions if review.is_current]
    frame = {"project": request.project, "is_lead": request.is_lead, "solution": solution}
    return render_page(
        request,
        "admin/solution.html",
        str(solution),
        **solution_context(request.project, solution),
        scores=scores,
        metadata=list(solution.metadata.items()),
        revisions=revisions,
        steps=_annotate_steps(solution, scores, current),
        panels=[render_to_string(name, frame | fill(request, solution), request) for name, fill in SOLUTION_PANELS],
    )


def _annotate_steps(
    solution: Solution, scores: Sequence[Score], reviews: Sequence[tuple[str, Review]]
) -> list[dict[str, Any]]:
    verdict = getattr(solution, "verdict", None)
    steps: list[dict[str, Any]] = [
        step | {"author": solution.author_of(index), "rating": None, "scores": [], "marks": []}
        for index, step in enumerate(steps_of(solution))
    ]
    for step, rating in zip(steps, (verdict and verdict.ratings) or [], strict=False):
        step["rating"] = rating
    for score in scores:
        for step, value in zip(steps, score.steps, strict=False):
            step["scores"].append((score.scorer, value))
    for name, review in reviews:
        for step, mark in zip(steps, review.marks, strict=False):
            quoted = quoted_by(mark, step["text"])
            said = quoted or any(mark.get(key) for key in ("critique", "correction", "category", "criteria"))
            step["marks"].append(mark | {"by": name, "quoted": quoted, "said": bool(said or mark.get("alternatives"))})
    return steps
