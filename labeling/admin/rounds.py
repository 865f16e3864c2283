"""Starting a round, and reading what it picked and why."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from labeling.access import LEADS, READERS
from labeling.admin.counting import Figure
from labeling.admin.jobs import RESULT_TEMPLATES, job_url
from labeling.admin.lists import ProjectAdmin, badge, project_list
from labeling.admin.pages import form_page, posted, render_page
from labeling.admin.round_form import RoundForm
from labeling.admin.site import ProjectRequest, page_url, site
from labeling.charts import Axis, Chart, Point, Series
from labeling.projects.models import Project
from labeling.selection.actions import start_round
from labeling.selection.models import Pick, Round
from labeling.selection.yields import FOUND, Yield, compare_with_control, measure_yields

RESULT_TEMPLATES["round"] = "admin/rounds/result.html"
FILTERS = {"domains": "Domains", "generators": "Generators", "splits": "Splits", "where": "Metadata"}
MOST_PICKS_COUNTED_LIVE = 20_000
YIELDS = Figure("yields", list[Yield], lambda project, number: measure_yields(project.rounds.get(number=number)))


@site.page("rounds/new/", "round_new", LEADS, shortcut="Start a round")
def new_round(request: ProjectRequest) -> HttpResponseBase:
    def save(form: RoundForm) -> str:
        return job_url(start_round(request.project, form.plan(), request.user))

    form = RoundForm(request.project, **posted(request))
    return form_page(request, "Start a round", form, save, template="admin/rounds/new.html", submit="Start")


@project_list(Round, "rounds/", "rounds", group="Work")
class RoundList(ProjectAdmin[Round]):
    title = "Rounds"
    empty = "A round picks the solutions that are most worth reviewing. Start one to fill a queue."
    buttons = [("Start a round", "round_new")]
    row_page = "round"
    list_display = ["name", "strategy", "scorer", "picked", "created_at"]
    list_select_related = ("scorer",)

    def row_url(self, project: Project, row: Round) -> str:
        return page_url(project, "round", row.number)

    @admin.display(description="Round")
    def name(self, round_: Round) -> str:
        return str(round_)

    def strategy(self, round_: Round) -> str:
        return str(round_.settings["strategy"])


@site.page("rounds/<int:number>/", "round", READERS)
def show_round(request: ProjectRequest, number: int) -> HttpResponse:
    round_ = get_object_or_404(request.project.rounds.select_related("scorer", "queue"), number=number)
    counted = YIELDS.read(request.project, str(number), is_large=round_.picked > MOST_PICKS_COUNTED_LIVE)
    yields = counted.value or []
    queries = [{"round": round_.pk, "reason": it.reason, "drawn_at_random": it.is_control} for it in yields]
    return render_page(
        request,
        "admin/rounds/round.html",
        str(round_),
        round=round_,
        stored=counted.stored,
        filters=[(label, round_.settings[name]) for name, label in FILTERS.items() if round_.settings.get(name)],
        yields=list(zip(yields, map(urlencode, queries), strict=True)),
        comparison=compare_with_control(yields, round_.scorer is not None),
        rates=_chart_rates(yields, round_.scorer is not None),
    )


def _chart_rates(yields: list[Yield], has_scorer: bool) -> Chart:
    rates = {"Errors": [it.flawed_an_hour for it in yields]}
    if has_scorer:
        rates["Passed by the scorer"] = [it.missed_an_hour for it in yields]
    names = [f"{it.reason} (control)" if it.is_control else it.reason for it in yields]
    series = [
        Series(kind, [Point(name, *rate) for name, rate in zip(names, values, strict=True) if rate])
        for kind, values in rates.items()
    ]
    return Chart("bars", "Errors found for each expert hour", series, y=Axis("Errors an hour"))


class FoundFilter(admin.SimpleListFilter):
    title = "what was found"
    parameter_name = "found"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        return [("settled", "Settled"), ("flawed", "A wrong step"), ("missed", "A wrong step that the scorer passed")]

    def queryset(self, request: Any, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(FOUND.get(self.value() or "", Q()))


@project_list(Pick, "rounds/picks/", "picks", group=None)
class PickList(ProjectAdmin[Pick]):
    title = "Picks"
    intro = "What each round picked, in the order of its queue, and why."
    empty = "Start a round, and its picks appear here."
    project_path = "round__project"
    row_page = "solution"
    ordering = ["-round", "position"]
    list_display = ["problem", "round", "reason", "solution_score", "answer", "reference", "grade", "shared_by"]
    list_filter = ["round", "reason", FoundFilter]
    list_select_related = ("round", "solution__problem")
    lookups = ["drawn_at_random"]

    def get_queryset(self, request: Any) -> QuerySet[Pick]:
        return super().get_queryset(request).defer("solution__steps", "solution__context")

    def row_url(self, project: Project, row: Pick) -> str:
        return page_url(project, "solution", row.solution_id)

    def problem(self, pick: Pick) -> str:
        return str(pick.solution.problem)

    @admin.display(description="Score")
    def solution_score(self, pick: Pick) -> str:
        return "" if pick.score is None else f"{pick.score:.3f}"

    def answer(self, pick: Pick) -> str:
        return pick.solution.final_answer[:40]

    def reference(self, pick: Pick) -> str:
        return "None: by majority" if pick.graded_by_majority else pick.solution.problem.reference_answer[:40]

    def grade(self, pick: Pick) -> str:
        return badge(pick.solution.answer_grade)

    @admin.display(description="Samples with this answer")
    def shared_by(self, pick: Pick) -> str:
        return f"{pick.sharing} of {pick.samples}"
