"""The list of projects, a new project, and one project's front page."""

from typing import Any

from django import forms
from django.db.models import Count, Q
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string

from labeling import access
from labeling.admin.pages import form_page, posted, render_page
from labeling.admin.site import ProjectRequest, page_url, site
from labeling.corpus.models import Problem, Solution
from labeling.corpus.queries import count_published
from labeling.projects.actions import create_led_project
from labeling.queues.models import Task, TaskState
from labeling.reviews.models import VerdictStatus


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=200)
    slug = forms.SlugField(
        label="Short name",
        max_length=50,
        required=False,
        help_text="For addresses and commands. It can't be changed later. Leave it empty to take it from the name.",
    )


@site.site_page("", "index")
def list_projects(request: ProjectRequest) -> HttpResponse:
    projects = access.projects(request.user, access.READERS).order_by("name")
    projects = projects.annotate(people=Count("members", filter=Q(members__removed_at=None)))
    return render_page(request, "admin/projects.html", "Projects", projects=projects)


@site.site_page("new-project/", "project_new", operators_only=True)
def add_project(request: ProjectRequest) -> HttpResponseBase:
    def save(form: NewProjectForm) -> str:
        return page_url(create_led_project(lead=request.user, **form.cleaned_data), "overview")

    return form_page(request, "New project", NewProjectForm(**posted(request)), save, submit="Create the project")


@site.page("", "overview", access.READERS, nav=("", "Overview"))
def show_overview(request: ProjectRequest) -> HttpResponse:
    project = request.project
    frame = {"project": project, "is_lead": request.is_lead}
    return render_page(
        request,
        "admin/overview.html",
        project.name,
        buttons=[(link.label, page_url(project, link.name)) for link in site.shortcuts if request.role in link.roles],
        notices=[notice for find in site.notices if (notice := find(request)).count],
        panels=[render_to_string(template, frame | fill(request), request) for template, fill in site.panels],
    )


@site.panel("admin/overview/figures.html")
def count_progress(request: ProjectRequest) -> dict[str, Any]:
    project = request.project
    # Gold is no label to train on.
    settled_gold = project.gold.filter(solution__verdict__status=VerdictStatus.SETTLED).count()
    return {
        "problems": count_published(Problem, project),
        "solutions": count_published(Solution, project),
        "waiting": Task.objects.filter(queue__project=project, state=TaskState.OPEN).count(),
        "settled": project.verdicts.filter(status=VerdictStatus.SETTLED).count() - settled_gold,
    }
