"""Reading a project's pool for selection."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, Q, QuerySet

from labeling.batches import batched
from labeling.corpus.metadata import with_metadata
from labeling.corpus.models import Problem, ProblemStatus, ReferenceStatus, Score, Scorer, Solution
from labeling.errors import Refused
from labeling.evidence.queries import about_steps
from labeling.projects.models import Project
from labeling.queues.models import Task
from labeling.reviews.models import Source
from labeling.selection.models import Pick
from labeling.selection.plan import SCORE_FIELDS, Plan
from labeling.selection.samples import Counts, Numbers, Samples, among, sorted_ids
from labeling.selection.strategies import NEED_SCORES, USE_EVIDENCE

SOLUTIONS_A_QUERY = 5000
FEWEST_PROBLEMS = 16
# Scores are asked for by range wherever this many ids lie this close together, and by list elsewhere.
SHORTEST_RUN, WIDEST_GAP = 100, 4
IDS_A_QUERY = 900
_COLUMNS = {
    "id": "pk",
    "problem": "problem",
    "grade": "answer_grade",
    "answer": "canonical_answer",
    "times_sampled": "sample_count",
}


class Scorers(NamedTuple):
    main: Scorer | None
    other: Scorer | None


def find_scorers(project: Project, plan: Plan) -> Scorers:
    """A name means its latest version with scores. With no name, those that cover the most solutions."""
    versions = [
        scorer
        for scorer in project.scorers.defer("settings").order_by("version", "pk")
        if Score.objects.filter(scorer=scorer).exists()
    ]
    latest = {scorer.name: scorer for scorer in versions}
    named = {f"{scorer.name} v{scorer.version}": scorer for scorer in versions} | latest
    known = f"Its scorers are {', '.join(latest)}." if latest else "It has no scores."
    for name in filter(None, [plan.scorer, plan.against]):
        if name not in named:
            raise Refused(f"The project {project.slug} has no scorer {name!r} with scores. {known}")
    main, other = named.get(plan.scorer or ""), named.get(plan.against or "")
    main = main or _widest([scorer for scorer in latest.values() if scorer != other])
    if needy := main is None and sorted(NEED_SCORES & plan.shares.keys()):
        raise Refused(f"The strategy {needy[0]} needs scores. Import some, or run train_scorer, or use mixed.")
    if "disagreement" in plan.shares:
        other = other or _widest([scorer for scorer in latest.values() if scorer != main])
        if other in (None, main):
            raise Refused(f"The strategy disagreement needs two different scorers. {known}")
    return Scorers(main, other)


def _widest(scorers: list[Scorer]) -> Scorer | None:
    if len(scorers) < 2:
        return next(iter(scorers), None)
    return max(scorers, key=lambda scorer: Score.stored.filter(scorer=scorer).aggregate(rows=Count("*"))["rows"])


def problems_of(project: Project, plan: Plan) -> QuerySet[Problem]:
    problems = Problem.objects.filter(project=project)
    if plan.domains:
        problems = problems.filter(domain__in=plan.domains)
    return problems.filter(split__in=plan.chosen_splits) if plan.chosen_splits else problems


def filter_solutions(solutions: QuerySet[Solution], plan: Plan) -> QuerySet[Solution]:
    if plan.generators:
        solutions = solutions.filter(generator__in=plan.generators)
    return with_metadata(solutions, ["metadata", "problem__metadata"], plan.metadata)


def read_pool(project: Project, plan: Plan, scorers: Scorers, advance: Callable[[int], None]) -> Iterator[Samples]:
    """The open problems, a batch at a time. No cursor stays open between batches, so the caller may write."""
    labelled, taken = _used_before(project)
    failed = failed_a_check(project) if USE_EVIDENCE & plan.shares.keys() else sorted_ids([])
    problems = problems_of(project, plan).filter(status=ProblemStatus.OPEN)
    after, count = 0, FEWEST_PROBLEMS
    while batch := list(problems.filter(pk__gt=after).order_by("pk").values_list("pk", "reference_status")[:count]):
        span = (batch[0][0], batch[-1][0])
        in_batch = problems.filter(pk__range=span)
        # Where the ids have no gaps, their range alone is the cheaper query.
        solutions = Solution.objects.filter(problem__gte=span[0], problem__lte=span[1])
        if span[1] - span[0] >= len(batch):
            solutions = solutions.filter(problem__in=in_batch.values("pk"))
        samples = _read_samples(solutions, plan, scorers)
        samples.taken, samples.labelled = among(samples.id, taken), among(samples.id, labelled)
        samples.failed_check = among(samples.id, failed)
        confirmed = [pk for pk, status in batch if status == ReferenceStatus.CONFIRMED]
        samples.confirmed = among(samples.problem, sorted_ids(confirmed))
        if plan.majority:
            samples.by_majority = among(samples.problem, _ids(in_batch.filter(reference_answer="")))
        if plan.generators or plan.where:
            samples.wanted = among(samples.id, _ids(filter_solutions(solutions, plan)))
        yield samples
        advance(len(batch))
        fitting = count * SOLUTIONS_A_QUERY // max(len(samples), count)
        after, count = span[1], max(FEWEST_PROBLEMS, min(2 * count, fitting))


def failed_a_check(project: Project) -> Counts:
    return sorted_ids(list(about_steps().filter(project=project, outcome="fail").values_list("solution", flat=True)))


def _used_before(project: Project) -> tuple[Counts, Counts]:
    verdicts = project.verdicts.values_list("solution", flat=True)
    taken = {
        *Pick.objects.filter(round__project=project).values_list("solution", flat=True),
        *Task.objects.filter(queue__project=project).values_list("solution", flat=True),
        *verdicts.filter(source=Source.HUMAN),
        *project.gold.values_list("solution", flat=True),
    }
    return sorted_ids(list(verdicts.filter(source=Source.IMPORTED))), sorted_ids(taken)


def _ids(rows: QuerySet[Any]) -> Counts:
    return sorted_ids(list(rows.values_list("pk", flat=True)))


def _read_samples(solutions: QuerySet[Solution], plan: Plan, scorers: Scorers) -> Samples:
    rows = list(solutions.values_list(*_COLUMNS.values()))
    columns = zip(*rows, strict=True) if rows else [()] * len(_COLUMNS)
    samples = Samples.from_columns(dict(zip(_COLUMNS, columns, strict=True)))
    if rows and scorers.main:
        samples.score, samples.lowest = _read_scores(scorers.main, samples.id, SCORE_FIELDS[plan.score], "lowest")
    if rows and scorers.other:
        [samples.other_score] = _read_scores(scorers.other, samples.id, SCORE_FIELDS[plan.score])
    return samples


def _read_scores(scorer: Scorer, ids: Counts, *fields: str) -> Numbers:
    """A line for each field. They aren't joined to the solutions: PostgreSQL would scan all scores for each batch."""
    order = np.argsort(ids)
    in_order = ids[order]
    runs = np.split(in_order, np.flatnonzero(np.diff(in_order) > WIDEST_GAP) + 1)
    conditions = [Q(solution__gte=int(run[0]), solution__lte=int(run[-1])) for run in runs if len(run) >= SHORTEST_RUN]
    strays = [pk for run in runs if len(run) < SHORTEST_RUN for pk in run.tolist()]
    conditions += [Q(solution__in=batch) for batch in batched(strays, IDS_A_QUERY)]
    stored = Score.objects.filter(scorer=scorer).values_list("solution", *fields)
    rows = chain.from_iterable(stored.filter(condition) for condition in conditions)
    found = np.fromiter(chain.from_iterable(rows), float).reshape(-1, 1 + len(fields))
    found = found[among(found[:, 0].astype(np.int64), in_order)]
    scores = np.full((len(fields), len(ids)), np.nan)
    scores[:, order[np.searchsorted(in_order, found[:, 0])]] = found[:, 1:].T
    return scores
