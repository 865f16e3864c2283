"""The list of solutions, from which a lead fills queues and grades answers again."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from labeling.access import LEADS
from labeling.admin.evidence import EvidenceFilter
from labeling.admin.filters import filter_on
from labeling.admin.jobs import job_url
from labeling.admin.lists import ProjectAdmin, badge, excerpt, project_list
from labeling.admin.score_column import ScorerChoice, page_by_score, shown_scorer
from labeling.admin.searching import MetadataFilter, search_rows
from labeling.admin.site import ProjectRequest, page_url, site
from labeling.corpus.models import Score, Solution
from labeling.errors import Refused
from labeling.jobs.actions import start_job
from labeling.queues.actions import add_by_hand, create_queue
from labeling.queues.eligibility import stranded_tasks
from labeling.queues.gold import add_gold, answers_from_verdicts

MOST_GOLD_AT_ONCE = 2000
MOST_QUEUED_AT_ONCE = 50_000


class OwnOrProblemMetadataFilter(MetadataFilter):
    columns = ("metadata", "problem__metadata")


class NeedsFilter(admin.SimpleListFilter):
    title = "needs"
    parameter_name = "needs"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        return [("queue", "A queue"), ("reviewer", "An eligible reviewer"), ("grade", "A grade")]

    def queryset(self, request: Any, queryset: QuerySet[Solution]) -> QuerySet[Solution]:
        match self.value():
            case "queue":
                return queryset.filter(Q(task=None) | Q(task__state="withdrawn"), verdict=None, gold=None)
            case "reviewer":
                return queryset.filter(pk__in=stranded_tasks(request.project).values("solution"))
            case "grade":
                return queryset.filter(grader_version=None)
        return queryset


class GoldFilter(admin.SimpleListFilter):
    title = "gold"
    parameter_name = "is_gold"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Gold"), ("no", "Not gold")]

    def queryset(self, request: Any, queryset: QuerySet[Solution]) -> QuerySet[Solution]:
        if self.value() == "yes":
            return queryset.filter(pk__in=request.project.gold.values("solution"))
        return queryset.filter(gold=None) if self.value() == "no" else queryset


@project_list(Solution, "solutions/", "solutions", group="Data")
class SolutionList(ProjectAdmin[Solution]):
    title = "Solutions"
    empty = "Upload a file of model solutions from the overview, or run import_solutions."
    change_list_template = "admin/solutions.html"
    row_page = "solution"
    list_display = ["number", "asked", "generator", "answer", "grade", "score", "progress"]
    list_select_related = ("problem", "task", "verdict", "gold")
    list_filter = [
        "answer_grade",
        "generator",
        filter_on(Solution, "verdict__status", "verdict"),
        filter_on(Solution, "task__queue", "queue"),
        filter_on(Solution, "task__state", "task"),
        "problem__split",
        "problem__domain",
        EvidenceFilter,
        NeedsFilter,
        GoldFilter,
        OwnOrProblemMetadataFilter,
        ScorerChoice,
    ]
    lookups = ["problem", "origin"]
    search_fields = ["problem__text"]
    search_index = "solutions"
    most_searched = 5_000
    search_help_text = "Problem, steps or answer"
    sortable_by = ["number", "score"]
    actions = ["add_to_queue", "make_gold"]

    def get_queryset(self, request: Any) -> QuerySet[Solution]:
        scores = Score.objects.filter(solution=OuterRef("pk"), scorer=shown_scorer(request))
        rows = super().get_queryset(request).defer("steps", "context", "extras", "problem__reference_solution")
        return rows.annotate(shown_score=Subquery(scores.values("total")))

    def find_page(self, request: Any, rows: QuerySet[Solution], page: slice, most: int) -> tuple[list[Any], int]:
        ids = page_by_score(request, rows, page, most)
        return (ids, most) if ids else super().find_page(request, rows, page, most)

    def get_search_results(self, request: Any, queryset: QuerySet[Solution], term: str) -> tuple[Any, bool]:
        return search_rows(queryset, term, ["problem__text", "problem__key", "final_answer"], ["steps"]), False

    def list_context(self, request: ProjectRequest) -> dict[str, Any]:
        return {"queues": request.project.queues.order_by("-pk")}

    @admin.display(description="No.", ordering="pk")
    def number(self, solution: Solution) -> str:
        return f"#{solution.pk}"

    @admin.display(description="Problem")
    def asked(self, solution: Solution) -> str:
        return excerpt(solution.problem.text)

    @admin.display(description="Answer")
    def answer(self, solution: Solution) -> str:
        return solution.final_answer[:30] or "–"

    @admin.display(description="Grade")
    def grade(self, solution: Solution) -> str:
        return badge(solution.answer_grade, solution.get_answer_grade_display())

    @admin.display(description="Score", ordering=F("shown_score").asc())
    def score(self, solution: Any) -> str:
        return "–" if solution.shown_score is None else f"{solution.shown_score:.3f}"

    @admin.display(description="Review")
    def progress(self, solution: Solution) -> str:
        if hasattr(solution, "gold"):
            return badge("gold", "Gold")
        if verdict := getattr(solution, "verdict", None):
            return badge(verdict.status, verdict.get_status_display())
        task = getattr(solution, "task", None)
        return badge(task.state, task.get_state_display()) if task else "–"

    @admin.action(description="Add to the queue")
    def add_to_queue(self, request: ProjectRequest, rows: QuerySet[Solution]) -> HttpResponse:
        chosen = list(rows.values_list("pk", flat=True)[: MOST_QUEUED_AT_ONCE + 1])
        if not chosen or len(chosen) > MOST_QUEUED_AT_ONCE:
            raise Refused(f"Choose from 1 to {MOST_QUEUED_AT_ONCE:,} solutions at a time.")
        if (queue_id := request.POST.get("queue", "")).isdecimal():
            queue = get_object_or_404(request.project.queues, pk=queue_id)
        else:
            queue = create_queue(request.project, f"Chosen by hand, {timezone.localtime():%d %b %H:%M}")
        added = add_by_hand(queue, chosen, request.user)
        messages.success(request, f"Solutions added to {queue}: {added:,}.")
        if left_out := len(chosen) - added:
            messages.warning(request, f"Left out, as gold, already in a queue or of a broken problem: {left_out:,}.")
        return redirect(page_url(request.project, "queue", queue.pk))

    @admin.action(description="Make gold")
    def make_gold(self, request: ProjectRequest, rows: QuerySet[Solution]) -> HttpResponse:
        chosen = list(rows.values_list("pk", flat=True)[: MOST_GOLD_AT_ONCE + 1])
        if len(chosen) > MOST_GOLD_AT_ONCE:
            raise Refused(f"Choose at most {MOST_GOLD_AT_ONCE:,} solutions at a time. Gold stays out of every export.")
        answers = answers_from_verdicts(request.project.verdicts.filter(solution__in=chosen))
        added = add_gold(request.project, answers, request.user)
        messages.success(request, f"New gold: {added:,}.")
        if left_out := len(chosen) - added:
            messages.warning(request, f"Left out, as gold already or not settled by people: {left_out:,}.")
        return redirect(page_url(request.project, "gold"))


@site.page("solutions/grade/", "grade_again", LEADS)
@require_POST
def grade_again(request: ProjectRequest) -> HttpResponse:
    return redirect(job_url(start_job(request.project, "grade", {"all": "all" in request.POST}, request.user)))
