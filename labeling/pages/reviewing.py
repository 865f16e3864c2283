"""The review page, and the hand of solutions that it keeps ready."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_GET

from labeling import access
from labeling.errors import Refused
from labeling.pages.background import background_view
from labeling.pages.rendering import render_text
from labeling.pages.second_looks import describe_second_look
from labeling.pages.sheets import describe_work, edition_of, make_sheet
from labeling.pages.standing import describe_standing
from labeling.projects.models import Member
from labeling.queues.blind import blind_view
from labeling.queues.handout import hand_out, keep_working
from labeling.queues.models import Assignment, AssignmentState
from labeling.reviews.actions import rules_of
from labeling.reviews.marks import LONGEST_TEXT

AHEAD = 6
MOST_RESUMED = 20
# Named in the page, so that the browser fetches them together and not import by import.
MODULES = sorted(
    f"stepmark/review/{path.name}" for path in (Path(__file__).parents[1] / "static/stepmark/review").glob("*.js")
)


@never_cache
@gzip_page
@login_required
@require_GET
def show_review_page(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member(request.user, slug, access.REVIEWERS)
    context = _describe_hand(member, held=hand_out(member)[:1])
    return render(request, "pages/review.html", context | {"modules": MODULES})


@never_cache
@gzip_page
@login_required
@require_GET
def show_assignment(request: HttpRequest, assignment_id: UUID) -> HttpResponse:
    """The review page for one assignment alone, to revise or to finish it."""
    assignment = access.own_assignment(request.user, assignment_id)
    context = _describe_hand(assignment.member, resumed=[assignment])
    context["second_look"] = describe_second_look(assignment)
    return render(request, "pages/review.html", context | {"modules": MODULES, "only": assignment.pk})


@background_view
def refill_hand(request: HttpRequest, slug: str) -> HttpResponse:
    """`current` is on the reviewer's screen, `resume` has work in their browser, and `have` lists its sheets."""
    member = access.member(request.user, slug, access.REVIEWERS)
    current = _own_assignments(request, member, "current")
    is_alone = bool(request.POST.get("only"))
    for assignment in current:
        # For one that is held, the hand-out does as much in its own transaction.
        if is_alone or assignment.state != AssignmentState.HELD:
            keep_working(assignment)
            assignment.refresh_from_db(fields=["state", "revision", "draft", "draft_version"])
    held = [] if is_alone else hand_out(member, AHEAD, on_screen=current)
    resumed = [*current, *_own_assignments(request, member, "resume")]
    return render(
        request, "pages/review/hand.html", _describe_hand(member, held, resumed, request.POST.getlist("have"), AHEAD)
    )


@background_view
def preview_text(request: HttpRequest, slug: str) -> HttpResponse:
    access.member(request.user, slug, access.REVIEWERS)
    text = request.body.decode(errors="replace")
    if len(text) > LONGEST_TEXT:
        raise Refused(f"A text holds at most {LONGEST_TEXT:,} characters.")
    return JsonResponse({"html": render_text(text)})


def _own_assignments(request: HttpRequest, member: Member, field: str) -> list[Assignment]:
    found = []
    for value in request.POST.getlist(field)[:MOST_RESUMED]:
        # A browser may remember an assignment that a restored database does not have.
        with suppress(ValueError, Http404):
            found.append(access.own_assignment(request.user, UUID(value)))
    return [assignment for assignment in found if assignment.member_id == member.pk]


def _describe_hand(
    member: Member,
    held: Sequence[Assignment] = (),
    resumed: Sequence[Assignment] = (),
    have: Collection[str] = (),
    ahead: int = 0,
) -> dict[str, Any]:
    project = member.project
    assignments = {assignment.pk: assignment for assignment in [*resumed, *held]}.values()
    hand = {
        "held": [str(assignment.pk) for assignment in held],
        "work": [describe_work(assignment) for assignment in assignments],
        "full": len(held) > ahead,
        "rules": asdict(rules_of(project)),
        "guideline": {"version": project.guideline_version, "seen": member.guideline_seen},
        "suspended": member.suspended_at is not None,
        **describe_standing(member, has_work=bool(held)),
    }
    views = [blind_view(assignment, project) for assignment in assignments]
    sheets = [make_sheet(view, project) for view in views if edition_of(view) not in have]
    return {"project": project, "sheets": sheets, "hand_json": json.dumps(hand)}
