"""Form fields that several pages share."""

from typing import Any

from django import forms
from django.utils.html import format_html

from labeling.admin.filters import ROWS_SAMPLED
from labeling.projects.models import Project, Role

MOST_LINES = 100
MOST_DOMAINS_NAMED = 30
ROLE_CHOICES = [
    (Role.REVIEWER, "Reviewer: labels solutions, and sees only their own work"),
    (Role.READER, "Reader: sees the data and the results, and changes nothing"),
    (Role.LEAD, "Lead: runs the project, and may review too"),
]


class LinesField(forms.CharField):
    """A list of distinct texts, written one on each line."""

    def __init__(self, longest: int, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": 6}), **options)
        self.longest = longest

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        lines = list(dict.fromkeys(filter(None, map(str.strip, super().clean(value).splitlines()))))
        if len(lines) > MOST_LINES or any(len(line) > self.longest for line in lines):
            raise forms.ValidationError(f"Give at most {MOST_LINES} lines, each of at most {self.longest} characters.")
        return lines


def expertise_field(project: Project) -> LinesField:
    newest = project.problems.order_by("-pk").values_list("domain", flat=True)[:ROWS_SAMPLED]
    domains = ", ".join(sorted(set(newest) - {""})[:MOST_DOMAINS_NAMED])
    hint = f"This project's domains include: {domains}." if domains else "This project's problems have none so far."
    help_text = format_html("One on each line. A problem that has a domain goes only to those who have it. {}", hint)
    return LinesField(100, label="Fields of expertise", help_text=help_text)


def optional_choice(label: str, choices: Any, help_text: str = "") -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=choices, required=False, help_text=help_text)
