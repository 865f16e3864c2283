"""Making a solution gold, or correcting its answer."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from labeling.access import LEADS
from labeling.admin.pages import form_page, posted
from labeling.admin.site import ProjectRequest, page_url, site
from labeling.admin.solution import SOLUTION_PANELS, solution_context
from labeling.corpus.models import Solution
from labeling.projects.models import Project
from labeling.quality.models import Gold
from labeling.quality.queries import doubted_gold
from labeling.quality.wording import name_errors
from labeling.queues.gold import Answer, add_gold, answers_from_verdicts, correct_gold

NO_ERROR = "none"


class ExplainedGoldForm(forms.Form):
    explanation = forms.CharField(
        required=False,
        max_length=20_000,
        widget=forms.Textarea({"rows": 4}),
        help_text="Newcomers read it after they practise on this solution. It may hold mathematics.",
    )
    for_practice = forms.BooleanField(
        label="Keep it for practice", required=False, help_text="Its answer is shown, so it never counts in accuracy."
    )


class GoldForm(ExplainedGoldForm):
    first_errors = forms.MultipleChoiceField(
        error_messages={"required": "Tick at least one fair answer: a step, or that no step is wrong."}
    )

    def __init__(self, solution: Solution, **arguments: Any) -> None:
        super().__init__(**arguments)
        field: Any = self.fields["first_errors"]
        field.choices = [(value, value) for value in [*map(str, range(solution.step_count)), NO_ERROR]]

    def clean_first_errors(self) -> list[int | None]:
        return [None if value == NO_ERROR else int(value) for value in self.cleaned_data["first_errors"]]


@site.page("gold/<int:solution_id>/", "gold_solution", LEADS)
def edit_gold(request: ProjectRequest, solution_id: int) -> HttpResponseBase:
    """It makes a solution gold, or corrects one that is."""
    project = request.project
    solution = get_object_or_404(Solution.objects.select_related("problem"), project=project, pk=solution_id)
    gold = project.gold.filter(solution=solution).first()

    def save(form: GoldForm) -> str:
        values = form.cleaned_data
        if gold:
            correct_gold(gold, actor=request.user, **values)
        else:
            answer = Answer(solution, values["first_errors"], values["explanation"])
            add_gold(project, [answer], request.user, values["for_practice"])
        messages.success(request, f"{solution} is saved as gold.")
        return page_url(project, "gold")

    form = GoldForm(solution, initial=_initial(project, solution, gold), **posted(request))
    said = Counter(gold.attempts.filter(answered=True).values_list("first_error", flat=True) if gold else [])
    return form_page(
        request,
        f"Gold: solution {solution.pk}" if gold else f"Make solution {solution.pk} gold",
        form,
        save,
        template="admin/quality/gold.html",
        gold=gold,
        doubted=gold and doubted_gold(project).filter(pk=gold.pk).exists(),
        **solution_context(project, solution),
        steps=[(str(index), text, said[index]) for index, text in enumerate(solution.steps)],
        found_none=said[None],
        ticked=form["first_errors"].value() or [],
    )


def _initial(project: Project, solution: Solution, gold: Gold | None) -> dict[str, Any]:
    known = gold or next(iter(answers_from_verdicts(project.verdicts.filter(solution=solution))), None)
    if known is None:
        return {}
    return {
        "first_errors": [NO_ERROR if step is None else str(step) for step in known.first_errors],
        "explanation": known.explanation,
        "for_practice": bool(gold and gold.for_practice),
    }


def describe_quality(request: ProjectRequest, solution: Solution) -> dict[str, Any]:
    gold = request.project.gold.filter(solution=solution).first()
    return {"gold": gold, "fair_answers": gold and name_errors(gold.first_errors)}


SOLUTION_PANELS.append(("admin/quality/solution_panel.html", describe_quality))
