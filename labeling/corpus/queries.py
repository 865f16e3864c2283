"""Reading what a project holds, without reading every row."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from labeling.corpus.models import Import, Problem, ProblemStatus, Solution
from labeling.projects.models import Project

MOST_NAMES = 200


def count_published(model: type[Problem | Solution], project: Project) -> int:
    """Two counts that each stay in an index. Asking for the published rows would read every one."""
    unpublished = Import.stored.filter(project=project, published_at=None)
    return model.stored.filter(project=project).count() - model.stored.filter(origin__in=unpublished).count()


def names_in(rows: QuerySet[Any], field: str, most: int = MOST_NAMES) -> list[str]:
    """The values of an indexed text field, in order. Each is one look into the index, where DISTINCT reads all."""

    def walk(last: str = "") -> Iterator[str]:
        while last := rows.filter(**{f"{field}__gt": last}).order_by(field).values_list(field, flat=True).first() or "":
            yield last

    return list(islice(walk(), most))


def of_broken_problems(project: Project) -> QuerySet[Solution, int]:
    """Solutions' ids. Excluding these few is quicker than joining every row to its solution and problem."""
    broken = Problem.stored.filter(project=project, status=ProblemStatus.BROKEN)
    return Solution.stored.filter(problem__in=broken).values_list("pk", flat=True)
