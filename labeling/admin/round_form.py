"""The form that starts a round."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from labeling.corpus.models import Split
from labeling.corpus.queries import MOST_NAMES, names_in
from labeling.projects.models import Project
from labeling.queues.models import MOST_REVIEWS
from labeling.selection.plan import LARGEST_ROUND, Plan, strategy_names
from labeling.selection.strategies import DEFAULT_STRATEGY

USUAL = ["size", "strategy", "scorer", "reviews", "adaptive"]
MEANINGS = {
    "mixed": "60% convincing wrong, 30% right answers, 10% random",
    "balanced": "45% wrong answers, 45% right answers, 10% random",
    "paper": "80% convincing wrong, 20% the most convincing rest",
    "convincing_wrong": "the best-scored wrong answers",
    "right_answer": "right answers, at random",
    "wrong_answer": "wrong answers, at random",
    "convincing": "the best-scored, right or wrong",
    "suspect_right": "right answers with a low-scored step",
    "uncertainty": "the scores nearest to 0.5",
    "disagreement": "where two scorers differ most",
    "missed_errors": "likely errors that the scorer passes",
    "failed_check": "what a check has flagged",
    "random": "any solution",
    "evaluation": "an unbiased draw from validation and test problems",
}


class RoundForm(forms.Form):
    size = forms.IntegerField(label="Solutions to pick", min_value=1, max_value=LARGEST_ROUND, initial=100)
    strategy = forms.ChoiceField(
        choices=[(name, f"{name}: {MEANINGS[name]}" if name in MEANINGS else name) for name in strategy_names()],
        initial=DEFAULT_STRATEGY,
    )
    shares = forms.CharField(
        label="Your own mix, in place of the strategy",
        required=False,
        help_text="Such as convincing_wrong=50, uncertainty=40, random=10. The random share is the round's control.",
    )
    scorer = forms.TypedChoiceField(required=False, empty_value=None, help_text="It says what is convincing.")
    reviews = forms.IntegerField(
        label="Reviews per solution",
        required=False,
        min_value=1,
        max_value=MOST_REVIEWS,
        help_text="Exactly this many. Empty means one review, with a second on 10% to measure agreement.",
    )
    adaptive = forms.BooleanField(
        label="Adaptive review",
        required=False,
        help_text="In place of a number: another review only while the verdict is uncertain.",
    )
    against = forms.TypedChoiceField(
        label="Second scorer", required=False, empty_value=None, help_text="What disagreement compares with."
    )
    score = forms.TypedChoiceField(
        label="A solution's score",
        choices=[
            ("product", "The product of its step scores"),
            ("minimum", "The lowest"),
            ("last", "The last"),
        ],
        required=False,
        empty_value="product",
    )
    majority = forms.BooleanField(
        label="Use the majority answer where there is no reference",
        required=False,
        help_text="Only to pick by. Such picks are marked, and their answer grade stays unknown.",
    )
    domains = forms.MultipleChoiceField(label="Only these domains", required=False)
    generators = forms.MultipleChoiceField(label="Only these generators", required=False)
    splits = forms.MultipleChoiceField(label="Only these splits", required=False, choices=Split.choices)
    where = forms.CharField(label="Only this metadata", required=False, help_text="Such as level=4; level=5.")
    seed = forms.IntegerField(required=False, help_text="Leave it empty for a random one. The round records it.")

    def __init__(self, project: Project, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        scorers = _names(project.scorers.all(), "name")
        default = "The one that covers the most solutions" if scorers else "None: rank by how common a mistake is"
        offered = {
            "scorer": [("", default), *scorers],
            "against": [("", "The next widest"), *scorers] if scorers[1:] else [],
            "domains": _names(project.problems.all(), "domain"),
            "generators": [(name, name) for name in names_in(project.solutions.all(), "generator")],
        }
        for name, choices in offered.items():
            self.fields[name].choices = choices  # type: ignore[attr-defined]
            if not choices:
                del self.fields[name]

    @property
    def usual(self) -> dict[str, Any]:
        """This and `further` each stand for a form in admin/fields.html."""
        return {"non_field_errors": self.non_field_errors(), "visible_fields": [self[name] for name in USUAL]}

    @property
    def further(self) -> dict[str, Any]:
        return {"visible_fields": [field for field in self if field.name not in USUAL]}

    def plan(self) -> Plan:
        values = dict(self.cleaned_data)
        values["strategy"] = values.pop("shares") or values["strategy"]
        values["where"] = [condition.strip() for condition in values["where"].split(";") if condition.strip()]
        return Plan(**values)


def _names(rows: QuerySet[Any], field: str) -> list[tuple[str, str]]:
    names = rows.exclude(**{field: ""}).order_by(field).values_list(field, flat=True).distinct()[:MOST_NAMES]
    return [(name, name) for name in names]
