"""Queues: their order, progress, settings and forecast."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from labeling.access import LEADS, READERS, REVIEWERS
from labeling.admin.pages import form_page, posted, render_page
from labeling.admin.site import Notice, ProjectRequest, page_url, site
from labeling.admin.workload import WORKLOAD, read_outlooks, read_stranded
from labeling.projects.models import Member
from labeling.queues import actions
from labeling.queues.models import MOST_REVIEWS, Queue, ReviewRule

FURTHEST_PRIORITY = 1_000_000


class QueueForm(forms.Form):
    name = forms.CharField(max_length=200)
    priority = forms.IntegerField(
        min_value=-FURTHEST_PRIORITY,
        max_value=FURTHEST_PRIORITY,
        help_text="Higher goes first. Among equals, the older queue does.",
    )
    reviews_wanted = forms.IntegerField(
        label="Reviews per solution",
        min_value=1,
        max_value=MOST_REVIEWS,
        required=False,
        help_text="Exactly this many, each from a different person. Raising it opens finished solutions again. "
        "Empty means one review, with a second on 10% to measure agreement.",
    )
    adaptive = forms.BooleanField(
        label="Adaptive review",
        required=False,
        help_text="In place of a number: another review only while the verdict is uncertain.",
    )
    target_confidence = forms.FloatField(
        min_value=0.6,
        max_value=0.999,
        required=False,
        help_text="Adaptive review stops once a verdict is this likely to be right. Higher costs more reviews.",
    )
    lease_minutes = forms.IntegerField(
        label="Lease, in minutes",
        min_value=1,
        max_value=60 * 24 * 30,
        help_text="After this long without activity, a solution goes to someone else.",
    )
    daily_cap = forms.IntegerField(
        min_value=1,
        max_value=100_000,
        required=False,
        help_text="The most solutions that one person takes from this queue in a day. Empty for no limit.",
    )
    members = forms.ModelMultipleChoiceField(
        Member.objects.none(),
        label="Who may work on it",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With nobody ticked, everyone may.",
    )

    def __init__(self, queue: Queue, **arguments: Any) -> None:
        listed = list(queue.members.values_list("pk", flat=True))
        initial = forms.model_to_dict(queue, exclude=["members"]) | {
            "members": listed,
            "reviews_wanted": queue.reviews_wanted if queue.review_rule == ReviewRule.EXACT else None,
            "adaptive": queue.review_rule == ReviewRule.ADAPTIVE,
        }
        super().__init__(initial=initial, **arguments)
        # Someone listed stays on offer after they leave, so that saving can't open the queue to all by accident.
        offered = Member.objects.filter(role__in=REVIEWERS, removed_at=None) | Member.objects.filter(pk__in=listed)
        field: Any = self.fields["members"]
        field.queryset = offered.select_related("user").order_by("user__username")


@site.page("queues/", "queues", READERS, nav=("Work", "Queues"))
def list_queues(request: ProjectRequest) -> HttpResponse:
    found, stored = read_outlooks(request)
    found.sort(key=lambda outlook: outlook.done == outlook.total)
    context = {"outlooks": found, "stored": stored, "stranded": count_stranded(request)}
    return render_page(request, "admin/queues.html", "Queues", **context)


@site.page("queues/<int:queue_id>/", "queue", READERS)
def show_queue(request: ProjectRequest, queue_id: int) -> HttpResponseBase:
    queue = get_object_or_404(request.project.queues, pk=queue_id)

    def save(form: QueueForm) -> str:
        values = dict(form.cleaned_data)
        members, reviews_wanted = list(values.pop("members")), values.pop("reviews_wanted")
        adaptive, confidence = values.pop("adaptive"), values.pop("target_confidence")
        # First, because it alone can be refused.
        if {"reviews_wanted", "adaptive", "target_confidence"}.intersection(form.changed_data):
            actions.set_reviews_wanted(queue, reviews_wanted, request.user, adaptive, confidence)
        actions.configure_queue(queue, values, members, request.user)
        WORKLOAD.ask_again(request.project)
        messages.success(request, f"{queue} is saved.")
        return page_url(request.project, "queues")

    found, stored = read_outlooks(request)
    outlook = next(outlook for outlook in found if outlook.queue == queue)
    context: dict[str, Any] = {"queue": queue, "outlook": outlook, "stored": stored}
    form = QueueForm(queue, **posted(request))
    return form_page(request, queue.name, form, save, template="admin/queue.html", **context)


@site.page("queues/<int:queue_id>/steer/", "queue_steer", LEADS)
@require_POST
def steer_queue(request: ProjectRequest, queue_id: int) -> HttpResponse:
    queue = get_object_or_404(request.project.queues, pk=queue_id)
    match request.POST.get("action"):
        case "pause" | "resume" as action:
            actions.set_paused(queue, action == "pause", request.user)
        case "first":
            actions.put_first(queue, request.user)
        case "empty":
            withdrawn = actions.empty_queue(queue, request.user)
            WORKLOAD.ask_again(request.project)
            messages.success(request, f"{queue} is emptied. Solutions taken out: {withdrawn:,}. Reviews are kept.")
        case _:
            raise BadRequest("A queue has no such action.")
    return redirect(page_url(request.project, "queues"))


@site.notice
def count_stranded(request: ProjectRequest) -> Notice:
    url = page_url(request.project, "solutions", needs="reviewer")
    return Notice(read_stranded(request), "Queued solutions that nobody on the team may take", url)


@site.panel("admin/overview/queues.html")
def list_unfinished_queues(request: ProjectRequest) -> dict[str, Any]:
    found, stored = read_outlooks(request)
    return {"outlooks": [outlook for outlook in found if outlook.done < outlook.total], "stored": stored}
