"""Where the review page's outbox sends drafts and reviews."""

from typing import Annotated, Any
from uuid import UUID

import msgspec
from django.http import HttpRequest, HttpResponse, JsonResponse

from labeling import access
from labeling.errors import Conflict
from labeling.evidence.following import follow_submit
from labeling.pages.background import background_view, failure, read_body
from labeling.pages.notices import render_notices
from labeling.pages.second_looks import offer_second_look
from labeling.pages.sheets import describe_work
from labeling.queues.models import Assignment
from labeling.queues.submitting import save_draft, submit_review
from labeling.reviews.marks import Count, parse_submission

Storable = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$")]


class Envelope(msgspec.Struct):
    # Names the browser, whose own earlier drafts are never in conflict with it.
    writer: Storable
    # Of the draft that this work went on from.
    version: Count


class DraftEnvelope(Envelope):
    revision: Count
    # JSON inside a string, so that a half-typed text is stored whatever characters it holds.
    # Null discards the draft.
    content: Storable | None


class ReviewEnvelope(Envelope):
    review: dict[str, Any]


@background_view
def take_draft(request: HttpRequest, assignment_id: UUID) -> HttpResponse:
    assignment = access.own_assignment(request.user, assignment_id)
    sent = read_body(request, DraftEnvelope, "This review")
    draft = None if sent.content is None else {"writer": sent.writer, "content": sent.content}
    try:
        version = save_draft(assignment, draft, sent.revision, sent.version)
    except Conflict as error:
        return _conflict(assignment, error)
    if draft:
        return JsonResponse({"version": version})
    assignment.refresh_from_db()
    return JsonResponse({"version": version, "theirs": describe_work(assignment)})


@background_view
def take_review(request: HttpRequest, assignment_id: UUID) -> HttpResponse:
    assignment = access.own_assignment(request.user, assignment_id)
    sent = read_body(request, ReviewEnvelope, "This review")
    submission = parse_submission(sent.review)
    try:
        if submission.base_revision == assignment.revision:
            _protect_unseen_draft(assignment, sent)
        receipt = submit_review(assignment, submission)
    except Conflict as error:
        return _conflict(assignment, error)
    second_look = offer_second_look(assignment) if follow_submit(assignment, receipt) else ""
    return JsonResponse({"revision": receipt.revision, "notice": render_notices(assignment, receipt) + second_look})


def _protect_unseen_draft(assignment: Assignment, sent: Envelope) -> None:
    """A submit clears the draft, which may hold work from another device."""
    if assignment.draft and assignment.draft.get("writer") != sent.writer and assignment.draft_version != sent.version:
        raise Conflict("This review was changed on another device.")


def _conflict(assignment: Assignment, error: Conflict) -> HttpResponse:
    assignment.refresh_from_db()
    return failure(409, "conflict", str(error), theirs=describe_work(assignment))
