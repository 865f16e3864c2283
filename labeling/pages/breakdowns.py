"""Where the review page's dialog sends a step's claims, and asks for a model's proposal."""

from uuid import UUID

import msgspec
from django.http import HttpRequest, HttpResponse, JsonResponse

from labeling import access
from labeling.errors import Refused
from labeling.evidence.breakdowns.actions import MOST_CLAIMS, NewBreakdown, break_down, check_splittable, fields_of_team
from labeling.evidence.breakdowns.proposing import ask_for_proposal, proposal_for, proposing_model
from labeling.jobs.models import JobState
from labeling.pages.background import background_view, read_body
from labeling.reviews.marks import Count


class Enquiry(msgspec.Struct):
    step: Count
    propose: bool = False


@background_view
def describe_options(request: HttpRequest, assignment_id: UUID) -> HttpResponse:
    """It has no word of what others made of the claims, which is evidence."""
    assignment = access.own_assignment(request.user, assignment_id)
    sent, project = read_body(request, Enquiry, "These claims"), assignment.member.project
    check_splittable(assignment, sent.step)
    if assignment.breakdowns.filter(step=sent.step).exists():
        raise Refused("You have broken this step down already.")
    job = ask_for_proposal(assignment, sent.step) if sent.propose else proposal_for(assignment, sent.step)
    return JsonResponse(
        {
            "fields": fields_of_team(project),
            "most": MOST_CLAIMS,
            "mayPropose": bool(proposing_model(project)),
            "proposing": bool(job and job.is_active),
            "proposal": job.result.get("claims", []) if job else [],
        }
    )


@background_view
def take_claims(request: HttpRequest, assignment_id: UUID) -> HttpResponse:
    assignment = access.own_assignment(request.user, assignment_id)
    sent = read_body(request, NewBreakdown, "These claims")
    job = proposal_for(assignment, sent.step)
    proposed_by = job.arguments["model"] if job and job.state == JobState.DONE else ""
    return JsonResponse({"claims": break_down(assignment, sent.step, sent.claims, proposed_by).claims.count()})
