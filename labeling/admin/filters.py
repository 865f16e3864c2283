"""List filters whose choices come only from the project in hand."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.utils import get_fields_from_path
from django.core.exceptions import ValidationError
from django.db import models

from labeling.corpus.models import Problem

MOST_CHOICES = 50
# Free values are gathered from this many of the newest rows, so that a list costs the same at a million.
ROWS_SAMPLED = 10_000
FEW_PROBLEMS = 1000


class FieldFilter(admin.SimpleListFilter):
    """`?FIELD=VALUE`. Django's own filters for relations and free values list those of every project."""

    parameter_name: str
    field: "models.Field[Any, Any]"

    def lookups(self, request: Any, model_admin: "admin.ModelAdmin[Any]") -> list[tuple[Any, str]]:
        if self.field.choices:
            return [(value, str(label)) for value, label in self.field.flatchoices]
        if isinstance(self.field, models.BooleanField):
            return [("1", "Yes"), ("0", "No")]
        if self.field.is_relation:
            related: Any = self.field.related_model
            rows = related._default_manager.filter(project=request.project).select_related().order_by("-pk")
            return [(row.pk, str(row)) for row in rows[:MOST_CHOICES]]
        newest = model_admin.get_queryset(request).order_by("-pk").values_list(self.parameter_name, flat=True)
        return [(value, str(value)) for value in sorted(set(newest[:ROWS_SAMPLED]) - {"", None})[:MOST_CHOICES]]

    def has_output(self) -> bool:
        # Django doesn't apply a filter that has nothing to show.
        return bool(self.lookup_choices or self.value())

    def queryset(self, request: Any, queryset: models.QuerySet[Any]) -> models.QuerySet[Any]:
        if not self.value():
            return queryset
        first, _, rest = self.parameter_name.partition("__")
        relation = queryset.model._meta.get_field(first)
        try:
            if rest and isinstance(relation, models.OneToOneRel):
                # Few solutions have a task or a verdict. Given a join, SQLite would try every one.
                related: Any = relation.related_model
                matching = related._base_manager.filter(**{rest: self.value()})
                return queryset.filter(pk__in=matching.values(relation.field.name))
            if rest and first == "problem":
                problems = Problem.stored.filter(project=request.project, **{rest: self.value()})
                # A rare value would have every solution read, to find its few.
                if not problems[FEW_PROBLEMS:].exists():
                    return queryset.filter(problem__in=list(problems.values_list("pk", flat=True)))
            return queryset.filter(**{self.parameter_name: self.value()})
        except (ValueError, ValidationError) as error:
            raise IncorrectLookupParameters(error) from error


def filter_on(model: type[models.Model], path: str, title: str = "") -> type[FieldFilter]:
    field: Any = get_fields_from_path(model, path)[-1]
    facts = {"parameter_name": path, "field": field, "title": title or field.verbose_name}
    return type("Filter", (FieldFilter,), facts)
