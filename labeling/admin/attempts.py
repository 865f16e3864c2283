"""The list of reviewers' attempts at gold."""

from django.contrib import admin

from labeling.access import LEADS
from labeling.admin.filters import filter_on
from labeling.admin.lists import ProjectAdmin, badge, project_list
from labeling.admin.site import page_url
from labeling.projects.models import Project
from labeling.quality.models import Attempt
from labeling.quality.wording import name_errors


@project_list(Attempt, "standings/attempts/", "attempts", LEADS, group=None)
class AttemptList(ProjectAdmin[Attempt]):
    title = "Attempts at gold"
    intro = "Each is a reviewer's first, blind answer. Practice and retired gold don't count in accuracy."
    empty = "Attempts appear here once the project has gold and reviewers are at work."
    project_path = "gold__project"
    row_page = "gold_solution"
    list_display = ["number", "member", "stage", "said", "fair_answers", "result", "created_at"]
    list_select_related = ("gold", "member__user")
    list_filter = [filter_on(Attempt, "member", "reviewer"), "stage", "passed"]
    lookups = ["gold"]

    def row_url(self, project: Project, row: Attempt) -> str:
        return page_url(project, "gold_solution", row.gold.solution_id)

    @admin.display(description="Solution")
    def number(self, attempt: Attempt) -> str:
        return f"#{attempt.gold.solution_id}"

    @admin.display(description="Their answer")
    def said(self, attempt: Attempt) -> str:
        return name_errors([attempt.first_error]).capitalize() if attempt.answered else "Took a way out"

    @admin.display(description="Fair answers")
    def fair_answers(self, attempt: Attempt) -> str:
        return name_errors(attempt.gold.first_errors).capitalize()

    def result(self, attempt: Attempt) -> str:
        if attempt.gold.retired_at:
            return badge("retired", "Retired")
        return badge("correct", "✓ Passed") if attempt.passed else badge("wrong", "✗ Missed")
