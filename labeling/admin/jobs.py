"""Background jobs: their list, and one job's live progress."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import reselect, retarget

from labeling.access import LEADS, READERS
from labeling.admin.lists import ProjectAdmin, badge, project_list
from labeling.admin.pages import render_page
from labeling.admin.site import ProjectRequest, page_url, site
from labeling.errors import Refused
from labeling.jobs.actions import cancel_job, resume_job
from labeling.jobs.models import LARGEST_TOKEN_BUDGET, Job, JobState

LONG_WAIT = timedelta(seconds=20)
# A kind of job to the template that is shown with it when it is done: links to what it made, or a table.
RESULT_TEMPLATES: dict[str, str] = {}


class ResumeForm(forms.Form):
    token_budget = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_TOKEN_BUDGET)


def job_url(job: Job) -> str:
    return page_url(job.project, "job", job.pk)


@project_list(Job, "jobs/", "jobs", group="Project")
class JobList(ProjectAdmin[Job]):
    title = "Jobs"
    empty = "Uploads, rounds and exports run in the background. Once you start one, it appears here."
    row_page = "job"
    list_display = ["name", "status", "stage", "started_by", "created_at"]
    list_filter = ["state", "kind"]
    list_select_related = ("started_by",)

    def get_queryset(self, request: Any) -> QuerySet[Job]:
        return super().get_queryset(request).defer("arguments", "result")

    @admin.display(description="Job")
    def name(self, job: Job) -> str:
        return str(job)

    @admin.display(description="State")
    def status(self, job: Job) -> str:
        return badge(job.state, job.get_state_display())


@site.page("jobs/<int:job_id>/", "job", READERS)
def show_job(request: ProjectRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(request.project.jobs.select_related("started_by"), pk=job_id)
    polled = "HX-Request" in request.headers
    response = render_page(
        request,
        "admin/job_progress.html" if polled and job.is_active else "admin/job.html",
        str(job),
        job=job,
        no_worker=job.state == JobState.QUEUED and timezone.now() - job.created_at > LONG_WAIT,
        result_template=RESULT_TEMPLATES.get(job.kind),
    )
    # The outcome is swapped in, since a reload would cancel the loading of a link that was just followed.
    return retarget(reselect(response, ".admin-body"), ".admin-body") if polled and not job.is_active else response


@site.page("jobs/<int:job_id>/cancel/", "job_cancel", LEADS)
@require_POST
def cancel(request: ProjectRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(request.project.jobs, pk=job_id)
    cancel_job(job)
    return redirect(job_url(job))


@site.page("jobs/<int:job_id>/resume/", "job_resume", LEADS)
@require_POST
def resume(request: ProjectRequest, job_id: int) -> HttpResponse:
    # A command's job may name files on the server, which are not a lead's to read.
    job = get_object_or_404(request.project.jobs, pk=job_id, in_command=False)
    form = ResumeForm(request.POST)
    if not form.is_valid():
        raise Refused(f"A token budget is a whole number from 1 to {LARGEST_TOKEN_BUDGET:,}.")
    resume_job(job, form.cleaned_data["token_budget"])
    return redirect(job_url(job))


@site.panel("admin/overview/jobs.html")
def list_recent_jobs(request: ProjectRequest) -> dict[str, Any]:
    return {"jobs": request.project.jobs.defer("arguments").order_by("-pk")[:5]}
