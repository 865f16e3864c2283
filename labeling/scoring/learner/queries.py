"""What a learner may learn from."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from django.db.models import Count, QuerySet

from labeling.batches import batched
from labeling.corpus.models import Problem, ProblemStatus, Solution, Split
from labeling.evidence.findings import Finding
from labeling.evidence.queries import findings_about_steps
from labeling.projects.models import Project
from labeling.reviews.models import Source, Verdict, VerdictStatus
from labeling.scoring.candidates import PROBLEMS_A_QUERY, read_samples
from labeling.scoring.interface import Candidate
from labeling.scoring.learner import kind
from labeling.scoring.learner.evidence import ARITHMETIC

IDS_A_QUERY = 500


def settled_verdicts(project: Project) -> QuerySet[Verdict]:
    """Those that people made, on open problems, without gold."""
    verdicts = project.verdicts.filter(status=VerdictStatus.SETTLED, solution__problem__status=ProblemStatus.OPEN)
    return verdicts.exclude(source=Source.MODEL).exclude(solution__in=project.gold.values("solution"))


def training_verdicts(project: Project) -> QuerySet[Verdict]:
    return settled_verdicts(project).filter(solution__problem__split=Split.TRAIN)


def first_errors_of(verdicts: QuerySet[Verdict]) -> dict[int, int]:
    """By solution, with -1 for a sound one. A verdict that stops early and finds no error says neither."""
    rows: Iterable[tuple[int, int | None, Any]] = verdicts.values_list("solution", "first_error", "ratings")
    return {pk: -1 if error is None else error for pk, error, rated in rows if error is not None or None not in rated}


def grade_mix(project: Project) -> dict[str, int]:
    return dict(Solution.objects.filter(project=project).values_list("answer_grade").annotate(Count("pk")))


def other_scorers(project: Project) -> list[str]:
    """No learner is among them: it has seen the verdicts, and would look far better on those than it is."""
    return sorted(set(project.scorers.exclude(kind=kind.NAME).values_list("name", flat=True)))


def stored_evidence(solution_ids: Collection[int]) -> tuple[list[str], dict[int, list[Finding]]]:
    """The checks that have looked at any of these solutions, and what they found."""
    findings: dict[int, list[Finding]] = {}
    for ids in batched(list(solution_ids), IDS_A_QUERY):
        findings |= findings_about_steps(ids)
    return sorted({finding.check for some in findings.values() for finding in some} - {ARITHMETIC}), findings


def read_chosen(solution_ids: Collection[int]) -> Iterator[Candidate]:
    """With their company, at a cost that doesn't depend on the size of the project."""
    problem_ids = set[int]()
    for ids in batched(list(solution_ids), IDS_A_QUERY):
        problem_ids.update(Solution.objects.filter(pk__in=ids).values_list("problem", flat=True))
    for ids in batched(sorted(problem_ids), PROBLEMS_A_QUERY):
        samples = read_samples(list(Problem.objects.filter(pk__in=ids)))
        yield from (it for group in samples.values() for it in group if it.solution_id in solution_ids)
