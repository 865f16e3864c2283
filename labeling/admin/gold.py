"""The list of gold, and retiring it."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from labeling.access import LEADS
from labeling.admin.lists import ProjectAdmin, badge, count_some, excerpt, project_list
from labeling.admin.site import Notice, ProjectRequest, page_url, site
from labeling.projects.models import Project, Role
from labeling.projects.queries import active_team
from labeling.quality.models import Gold
from labeling.quality.queries import doubted_gold, policy_of, with_record
from labeling.quality.wording import name_errors
from labeling.queues.gold import remove_gold, set_retired
from labeling.queues.supply import supplies


class StateFilter(admin.SimpleListFilter):
    title = "state"
    parameter_name = "state"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        return [("testing", "In use"), ("practice", "Practice"), ("doubted", "Probably wrong"), ("retired", "Retired")]

    def queryset(self, request: Any, queryset: QuerySet[Gold]) -> QuerySet[Gold]:
        match self.value():
            case "testing" | "practice" as use:
                return queryset.filter(retired_at=None, for_practice=use == "practice")
            case "doubted":
                return queryset.filter(pk__in=doubted_gold(request.project).values("pk"))
            case "retired":
                return queryset.exclude(retired_at=None)
        return queryset


@project_list(Gold, "gold/", "gold", LEADS, group="Quality")
class GoldList(ProjectAdmin[Gold]):
    title = "Gold"
    intro = "Solutions whose first error is known. They test reviewers, and never reach a queue, a round or an export."
    empty = "No gold yet. Write some, import a labelled file, or open a settled solution and make it gold."
    change_list_template = "admin/quality/gold_list.html"
    row_page = "gold_solution"
    list_display = ["number", "asked", "fair_answers", "state", "record"]
    list_select_related = ("problem",)
    list_filter = [StateFilter, "problem__domain"]
    search_fields = ["problem__text", "explanation"]
    search_help_text = "Problem or explanation"
    actions = ["retire", "restore", "remove"]
    buttons = [("Import gold", "gold_import"), ("Write gold", "gold_write")]

    def get_queryset(self, request: Any) -> QuerySet[Gold]:
        rows = with_record(super().get_queryset(request), policy_of(request.project))
        return rows.annotate(doubted=Q(pk__in=doubted_gold(request.project).values("pk")))

    def row_url(self, project: Project, row: Gold) -> str:
        return page_url(project, "gold_solution", row.solution_id)

    def list_context(self, request: ProjectRequest) -> dict[str, Any]:
        project, live = request.project, Q(retired_at=None)
        team = list(active_team(project).filter(role=Role.REVIEWER))
        left = supplies(project, team).values()
        return {
            "policy": policy_of(project),
            "counts": project.gold.aggregate(
                testing=Count("pk", filter=live & Q(for_practice=False)),
                bare=Count("pk", filter=live & Q(for_practice=False, problem__reference_answer="")),
                practice=Count("pk", filter=live & Q(for_practice=True)),
            ),
            "doubted": doubted_gold(project).count(),
            "shortest": min(left, key=lambda supply: (supply.days is None, supply.days, supply.unseen), default=None),
        }

    @admin.display(description="Solution")
    def number(self, gold: Gold) -> str:
        return f"#{gold.solution_id}"

    @admin.display(description="Problem")
    def asked(self, gold: Gold) -> str:
        return excerpt(gold.problem.text)

    @admin.display(description="First error")
    def fair_answers(self, gold: Gold) -> str:
        return format_html('<span class="nowrap">{}</span>', name_errors(gold.first_errors).capitalize())

    def state(self, gold: Any) -> str:
        if gold.retired_at:
            return badge("retired", "Retired")
        if gold.doubted:
            return badge("doubtful", "Probably wrong")
        return badge("open", "Practice") if gold.for_practice else badge("done", "In use")

    @admin.display(description="Passed")
    def record(self, gold: Any) -> str:
        return f"{gold.passed} of {gold.tried}" if gold.tried else "–"

    @admin.action(description="Retire")
    def retire(self, request: ProjectRequest, rows: QuerySet[Gold]) -> None:
        _set_retired(request, rows, True)

    @admin.action(description="Put back in use")
    def restore(self, request: ProjectRequest, rows: QuerySet[Gold]) -> None:
        _set_retired(request, rows, False)

    @admin.action(description="Make ordinary again")
    def remove(self, request: ProjectRequest, rows: QuerySet[Gold]) -> None:
        chosen = Gold.objects.filter(pk__in=rows.values("pk"))
        count = chosen.count()
        removed = remove_gold(request.project, chosen, request.user)
        messages.success(request, f"Made ordinary again: {removed:,}.")
        if removed < count:
            messages.warning(request, f"Kept, as a reviewer has been given them: {count - removed:,}. Retire those.")


def _set_retired(request: ProjectRequest, rows: QuerySet[Gold], retired: bool) -> None:
    count = set_retired(request.project, Gold.objects.filter(pk__in=rows.values("pk")), retired, request.user)
    messages.success(
        request, f"Gold {'retired' if retired else 'put back in use'}: {count:,}. Standings are recomputed."
    )


@site.page("gold/<int:solution_id>/retire/", "gold_retire", LEADS)
@require_POST
def retire_gold(request: ProjectRequest, solution_id: int) -> HttpResponse:
    gold = get_object_or_404(request.project.gold, solution=solution_id)
    _set_retired(request, Gold.objects.filter(pk=gold.pk), "restore" not in request.POST)
    return redirect(page_url(request.project, "gold"))


@site.notice
def count_doubted_gold(request: ProjectRequest) -> Notice:
    count = count_some(doubted_gold(request.project)) if request.is_lead else 0
    return Notice(count, "Gold that good reviewers keep failing", page_url(request.project, "gold", state="doubted"))
