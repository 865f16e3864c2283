"""The solutions that wait for a lead's decision, and the page on which it is made."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string

from labeling import access
from labeling.access import LEADS
from labeling.admin.lists import ProjectAdmin, badge, count_some, excerpt, project_list
from labeling.admin.pages import form_page, posted
from labeling.admin.site import Notice, ProjectRequest, page_url, site
from labeling.admin.solution import quoted_by, reviewer_name, solution_context, steps_of
from labeling.corpus.models import Solution
from labeling.errors import Refused
from labeling.projects.models import Member, Project, User
from labeling.quality.wording import name_errors
from labeling.queues.adjudicating import adjudicate, disputes, open_questions
from labeling.reviews.actions import rules_of
from labeling.reviews.marks import LONGEST_TEXT, parse_submission
from labeling.reviews.models import Review, ReviewKind, Verdict, VerdictStatus
from labeling.reviews.verdicts import counts

TIMES = ("elapsed_ms", "active_ms")
# Sections between the problem and the steps, such as a debate: a template, and the function that returns its context.
ADJUDICATION_PANELS: list[tuple[str, Callable[[ProjectRequest, Solution], dict[str, Any]]]] = []


@project_list(Verdict, "adjudication/", "adjudication", LEADS, group="Quality")
class DisputeList(ProjectAdmin[Verdict]):
    title = "Adjudication"
    intro = (
        "Unsettled solutions wait for you, and come first. The others still expect a review, but you may decide them."
    )
    empty = "Nothing waits for a decision. Solutions come here when their reviews leave a doubt."
    change_list_template = "admin/quality/disputes.html"
    # A verdict gets a new id whenever it is derived, which may be while the list is read.
    row_key = "solution_id"
    row_page = "adjudicate"
    ordering = ["-status", "solution"]
    list_display = ["number", "asked", "why", "reviews"]
    list_select_related = ("solution__problem",)
    list_filter = ["doubt"]
    lookups = ["status"]

    def get_queryset(self, request: Any) -> QuerySet[Verdict]:
        return open_questions(request.project).defer("solution__steps", "solution__context")

    def row_url(self, project: Project, row: Verdict) -> str:
        return page_url(project, "adjudicate", row.solution_id)

    def list_context(self, request: ProjectRequest) -> dict[str, Any]:
        return {"first": disputes(request.project).order_by("solution").values_list("solution", flat=True).first()}

    @admin.display(description="Solution")
    def number(self, verdict: Verdict) -> str:
        return f"#{verdict.solution_id}"

    @admin.display(description="Problem")
    def asked(self, verdict: Verdict) -> str:
        return excerpt(verdict.solution.problem.text)

    def why(self, verdict: Verdict) -> str:
        return badge(verdict.status, verdict.get_doubt_display() or verdict.get_status_display())

    def reviews(self, verdict: Verdict) -> str:
        return f"{verdict.review_count}{', more to come' if verdict.status == VerdictStatus.PENDING else ''}"


class DecisionForm(forms.Form):
    marks = forms.JSONField(widget=forms.HiddenInput, error_messages={"required": "Rate the steps first."})
    last_seen = forms.IntegerField(min_value=0)
    # As with a review, these are totals over all the lead's decisions on the solution.
    elapsed_ms = forms.IntegerField(min_value=0, required=False, widget=forms.HiddenInput)
    active_ms = forms.IntegerField(min_value=0, required=False, widget=forms.HiddenInput)

    def __init__(self, reviews: Sequence[Review], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.recipients: dict[str, Member] = {}
        for review in reviews:
            if member := review.member:
                name = f"feedback_{member.pk}"
                self.recipients[name] = member
                box = forms.Textarea(
                    {"rows": 2, "data-error": -1 if review.first_error is None else review.first_error}
                )
                self.fields[name] = forms.CharField(
                    label=f"To {member}", required=False, max_length=LONGEST_TEXT, widget=box
                )

    def feedback_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.recipients]


@site.page("adjudication/<int:solution_id>/", "adjudicate", LEADS)
def decide(request: ProjectRequest, solution_id: int) -> HttpResponseBase:
    project = request.project
    found = Solution.objects.filter(project=project, gold=None).select_related("problem", "verdict")
    solution = get_object_or_404(found, pk=solution_id)
    current = list(solution.reviews.filter(is_current=True).select_related("member__user").order_by("pk"))
    reviews = [review for review in current if counts(review)]

    def save(form: DecisionForm) -> str:
        lead = access.memberships(request.user, LEADS).filter(project=project).select_related("project").first()
        if lead is None:
            raise Refused("A decision is credited to a lead of the project. Join it as one first, from People.")
        feedback = {member.pk: form.cleaned_data[name] for name, member in form.recipients.items()}
        decision = parse_submission({name: form.cleaned_data[name] for name in ("marks", *TIMES)})
        review = adjudicate(lead, solution, decision, form.cleaned_data["last_seen"], feedback)
        messages.success(request, f"{solution} is settled: {name_errors([review.first_error])}.")
        return _next_url(project, solution)

    work = [review for review in reviews if review.kind == ReviewKind.WORK]
    form = DecisionForm(work, initial=_time_spent(request.user, current), **posted(request))
    frame = {"project": project, "solution": solution}
    return form_page(
        request,
        f"Decide solution {solution.pk}",
        form,
        save,
        template="admin/quality/adjudicate.html",
        **solution_context(project, solution),
        columns=[(reviewer_name(review, is_lead=True), review) for review in reviews],
        steps=_side_by_side(solution, reviews),
        ways_out=[(reviewer_name(review, is_lead=True), review) for review in current if review.outcome != "finished"],
        panels=[render_to_string(name, frame | fill(request, solution), request) for name, fill in ADJUDICATION_PANELS],
        last_seen=current[-1].pk if current else 0,
        next_url=_next_url(project, solution),
        waiting=count_some(disputes(project)),
        script_data=_script_data(project, reviews, form),
    )


def _time_spent(lead: User, reviews: Sequence[Review]) -> dict[str, int | None]:
    decisions = (review for review in reviews if review.kind == ReviewKind.ADJUDICATION)
    own = next((review for review in decisions if review.member and review.member.user == lead), None)
    return {name: getattr(own, name, None) for name in TIMES}


def _script_data(project: Project, reviews: Sequence[Review], form: DecisionForm) -> dict[str, Any]:
    decisions = [review.marks for review in reviews if review.kind == ReviewKind.ADJUDICATION]
    # A decision that was refused comes back as it was sent.
    sent = form.cleaned_data.get("marks") if form.is_valid() else None
    return {
        "rules": asdict(rules_of(project)),
        "reviews": [review.marks for review in reviews],
        "begun": sent if isinstance(sent, list) else decisions[-1] if decisions else None,
    }


def _side_by_side(solution: Solution, reviews: Sequence[Review]) -> list[dict[str, Any]]:
    steps = steps_of(solution)
    for index, step in enumerate(steps):
        marks: list[dict[str, Any]] = [review.marks[index] if index < len(review.marks) else {} for review in reviews]
        step["marks"] = [mark and mark | {"quoted": quoted_by(mark, step["text"])} for mark in marks]
        step["disputed"] = len({mark.get("rating") for mark in marks} - {None}) > 1
    return steps


def _next_url(project: Project, solution: Solution) -> str:
    others = disputes(project).exclude(solution=solution).order_by("solution").values_list("solution", flat=True)
    following = others.filter(solution__gt=solution.pk).first() or others.first()
    return page_url(project, "adjudicate", following) if following else page_url(project, "adjudication")


@site.notice
def count_disputes(request: ProjectRequest) -> Notice:
    count = count_some(disputes(request.project)) if request.is_lead else 0
    return Notice(count, "Unsettled solutions that wait for your decision", page_url(request.project, "adjudication"))
