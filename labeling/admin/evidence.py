"""Running checks, and reading their evidence."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase

from labeling.access import LEADS, READERS
from labeling.admin.adjudication import ADJUDICATION_PANELS
from labeling.admin.jobs import RESULT_TEMPLATES, job_url
from labeling.admin.pages import form_page, posted, render_page
from labeling.admin.settings_form import input_for
from labeling.admin.site import ProjectRequest, site
from labeling.admin.solution import SOLUTION_PANELS
from labeling.corpus.models import Solution
from labeling.corpus.queries import names_in
from labeling.endpoints.servers import served_models
from labeling.evidence.checks import CHECKS
from labeling.evidence.findings import ABOUT_THE_MODEL, Finding
from labeling.evidence.interface import Check
from labeling.evidence.models import Evidence, EvidenceOutcome
from labeling.evidence.running import OPTION_PREFIX, CheckPlan, start_check
from labeling.jobs.models import LARGEST_TOKEN_BUDGET
from labeling.projects.models import Project
from labeling.shapes import Field, describe_fields

RESULT_TEMPLATES["check"] = "admin/checks/result.html"
COMMON_OUTCOME = 100_000


def label_of(check: str) -> str:
    return CHECKS[check].label if check in CHECKS else check.capitalize()


class CheckForm(forms.Form):
    queued = forms.BooleanField(label="Only solutions that are in a queue, and gold", required=False)
    generator = forms.CharField(label="Only this generator's", max_length=200, required=False)
    limit = forms.IntegerField(label="At most this many solutions", min_value=1, max_value=10**9, required=False)
    again = forms.BooleanField(label="Also solutions that this check has seen", required=False)

    def __init__(self, project: Project, check: Check, **given: Any) -> None:
        super().__init__(**given)
        options = list(describe_fields(check.options))
        own = {OPTION_PREFIX + option.name: _field_for(option, project) for option in options}
        self.fields = own | self.fields
        if any(map(_names_a_model, options)):
            self.fields["token_budget"] = forms.IntegerField(
                min_value=1, max_value=LARGEST_TOKEN_BUDGET, required=False, help_text="Empty takes the site's default."
            )

    def plan(self, check: str) -> CheckPlan:
        given = {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}
        options = {
            name.removeprefix(OPTION_PREFIX): given.pop(name) for name in list(given) if name.startswith(OPTION_PREFIX)
        }
        return CheckPlan(check=check, options=options, **given)


def _names_a_model(option: Field) -> bool:
    return option.name.rpartition("_")[2] == "model"


def _field_for(option: Field, project: Project) -> forms.Field:
    """The check's own struct has the last word on what is valid."""
    if _names_a_model(option):
        models = [("", "The default")] * (option.default is not None) + [(it, it) for it in served_models(project)]
        field: forms.Field = forms.ChoiceField(choices=models)
    else:
        field = input_for(option)
    field.label, field.help_text = option.name.replace("_", " ").capitalize(), option.description
    field.initial, field.required = option.default, False
    return field


@site.page("checks/", "checks", READERS, nav=("Quality", "Checks"))
def show_checks(request: ProjectRequest) -> HttpResponse:
    # Counting an import under way too lets the index alone answer.
    rows = Evidence.stored.filter(project=request.project).values_list("check_name", "outcome").annotate(n=Count("*"))
    counts = {(check, outcome): count for check, outcome, count in rows.order_by()}
    checks = [
        {
            "name": name,
            "label": label_of(name),
            "check": CHECKS.get(name),
            "counts": [(outcome, counts.get((name, outcome), 0)) for outcome in EvidenceOutcome.values],
        }
        for name in dict.fromkeys([*CHECKS, *sorted(check for check, _ in counts)])
    ]
    return render_page(request, "admin/checks/checks.html", "Checks", checks=checks)


@site.page("checks/new/", "check_new", LEADS, shortcut="Run a check")
def run_check(request: ProjectRequest) -> HttpResponseBase:
    name = request.GET.get("check", "arithmetic")
    if name not in CHECKS:
        raise Http404

    def save(form: CheckForm) -> str:
        return job_url(start_check(request.project, form.plan(name), request.user))

    form = CheckForm(request.project, CHECKS[name], **posted(request))
    shown: dict[str, Any] = {"checks": CHECKS.items(), "chosen": name, "description": CHECKS[name].description}
    return form_page(request, "Run a check", form, save, template="admin/checks/new.html", submit="Run", **shown)


class EvidenceFilter(admin.SimpleListFilter):
    """`?evidence=fail` for any check of the steps, or `?evidence=CHECK:OUTCOME`."""

    title = "evidence"
    parameter_name = "evidence"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        names = _checks_run(request.project)
        choices = [(f"{name}:{it}", f"{label_of(name)}: {it}") for name in names for it in EvidenceOutcome.values]
        return [("fail", "Failed any check"), *choices] if choices else []

    def has_output(self) -> bool:
        return bool(self.lookup_choices or self.value())

    def queryset(self, request: Any, queryset: QuerySet[Solution]) -> QuerySet[Solution]:
        if not (chosen := self.value()):
            return queryset
        check, _, outcome = chosen.rpartition(":")
        checks = [check] if check else [name for name in _checks_run(request.project) if name not in ABOUT_THE_MODEL]
        wanted = {"check_name__in": checks, "outcome": outcome}
        if check and Evidence.stored.filter(project=request.project, **wanted)[COMMON_OUTCOME:].exists():
            # Too many to gather, and so many that a page's worth is soon met.
            return queryset.filter(Exists(Evidence.objects.filter(solution=OuterRef("pk"), **wanted)))
        return queryset.filter(pk__in=Evidence.objects.filter(project=request.project, **wanted).values("solution"))


def _checks_run(project: Project) -> list[str]:
    return names_in(Evidence.stored.filter(project=project), "check_name")


def describe_evidence(request: ProjectRequest, solution: Solution) -> dict[str, Any]:
    checks = []
    for row in solution.evidence.order_by("check_name"):
        is_about_steps = row.check_name not in ABOUT_THE_MODEL
        shown: list[tuple[Finding, str]] = []
        folded: list[tuple[Finding, str]] = []
        for finding in row.findings:
            quoted = "" if finding.step is None else solution.steps[finding.step][slice(*(finding.span or (0, 0)))]
            is_in_sight = len(row.items) == 1 or (is_about_steps and finding.outcome == "fail")
            (shown if is_in_sight else folded).append((finding, quoted))
        checks.append((row, label_of(row.check_name), is_about_steps, shown, folded))
    return {"checks": checks}


for panels in (SOLUTION_PANELS, ADJUDICATION_PANELS):
    panels.append(("admin/checks/solution_panel.html", describe_evidence))
