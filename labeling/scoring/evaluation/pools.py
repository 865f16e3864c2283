"""Best-of-N over a project's stored samples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from django.db.models import Count, Q, QuerySet, Sum

from labeling.batches import batched
from labeling.corpus.models import AnswerGrade, Problem, Scorer, Solution
from labeling.endpoints.client import Client
from labeling.jobs.running import Progress
from labeling.quality.agreement import Estimate
from labeling.scoring.candidates import PROBLEMS_A_QUERY, read_samples
from labeling.scoring.evaluation.best_of_n import MAJORITY, SCORER, Sample, sizes_up_to, solve_rates
from labeling.scoring.evaluation.blinding import telling_scorers, without_grades
from labeling.scoring.evaluation.metrics import Numbers, mean_of
from labeling.scoring.evaluation.queries import NEEDS_REFERENCE, TOTALS, open_problems
from labeling.scoring.evaluation.report import BestOfN, Evaluation, Report
from labeling.scoring.kinds import KINDS
from labeling.scoring.running import score_candidates

# The curves end at the largest N that this share of the problems reach. Every point then has the same problems.
COVERED = 0.9
_UNKNOWN = Q(answer_grade=AnswerGrade.UNKNOWN)


def compare_choosers(
    report: Report, scorer: Scorer, outcome: Scorer | None, plan: Evaluation, progress: Progress
) -> None:
    if scorer.kind == NEEDS_REFERENCE:
        report.notes.append("No best-of-N: rollouts need the reference answer, which a chooser doesn't have.")
        return
    solutions = Solution.objects.filter(generator=plan.generator) if plan.generator else Solution.objects.all()
    problem_ids, most = _choose_problems(report, scorer.project_id, solutions, plan.problems)
    if not problem_ids:
        report.notes.append("No best-of-N: it needs problems with a reference answer and two or more samples each.")
        return
    progress.begin("Best-of-N", len(problem_ids))
    sizes, chance = sizes_up_to(most), np.random.default_rng(0)
    rates, unscored = [], 0
    for samples in _read_pool(problem_ids, solutions, scorer, outcome, plan.score, progress):
        if samples:
            rates.append(solve_rates(samples, sizes, chance))
        else:
            unscored += 1
        progress.advance()
    if unscored:
        report.notes.append(
            f"Problems left out of best-of-N, as some of their samples lack a score from {scorer}"
            f"{f' or {outcome}' if outcome else ''}: {unscored:,}. Run score_solutions, or import the scores."
        )
    if rates:
        tables = {method: np.array([it[method] for it in rates]) for method in rates[0]}
        curves = {method: [_share(column) for column in table.T] for method, table in tables.items()}
        gain = mean_of(tables[SCORER][:, -1] - tables[MAJORITY][:, -1])
        report.best_of_n = BestOfN(len(rates), sizes, curves, gain, str(outcome) if outcome else None)


def _choose_problems(
    report: Report, project_id: int, solutions: QuerySet[Solution], limit: int
) -> tuple[list[int], int]:
    """Problems that have enough samples, and that number."""
    problem_ids = list(
        open_problems(project_id, report.splits).exclude(reference_answer="").values_list("pk", flat=True)
    )
    counts: dict[int, tuple[int, int]] = {}
    for batch in batched(problem_ids, PROBLEMS_A_QUERY):
        by_problem = solutions.filter(problem__in=batch).values_list("problem")
        rows = by_problem.annotate(
            total=Sum("sample_count"),
            unknown=Sum("sample_count", filter=_UNKNOWN, default=0),
            graded=Count("pk", filter=~_UNKNOWN),
        )
        counts |= {pk: (total, unknown) for pk, total, unknown, graded in rows if graded and total > 1}
        if len(counts) >= limit:
            break
    usable = [pk for pk in problem_ids if pk in counts][:limit]
    if not usable:
        return [], 0
    most = sorted(counts[pk][0] for pk in usable)[int(len(usable) * (1 - COVERED))]
    chosen = [pk for pk in usable if counts[pk][0] >= most]
    if short := len(usable) - len(chosen):
        report.notes.append(f"Problems left out of best-of-N, as they have fewer than {most:,} samples: {short:,}.")
    if unknown := sum(counts[pk][1] for pk in chosen):
        report.notes.append(
            f"Samples in best-of-N whose grade is unknown: {unknown:,}. They can be picked, as they could in use, "
            "and then the problem doesn't count as solved."
        )
    return chosen, most


def _read_pool(
    problem_ids: list[int],
    solutions: QuerySet[Solution],
    scorer: Scorer,
    outcome: Scorer | None,
    score: str,
    progress: Progress,
) -> Iterator[list[Sample]]:
    """Each problem's samples. Empty unless all are scored, since which ones are may depend on their grades."""
    for batch in batched(problem_ids, PROBLEMS_A_QUERY):
        wanted = solutions.filter(problem__in=batch)
        scores = _totals(scorer, batch, wanted, score, progress)
        outcomes = _totals(outcome, batch, wanted, "last", progress) if outcome else {}
        grouped, incomplete = defaultdict(list), set()
        fields = ("pk", "problem", "sample_count", "answer_grade", "canonical_answer")
        for pk, problem_id, count, grade, answer in wanted.order_by("pk").values_list(*fields):
            if pk not in scores or (outcome and pk not in outcomes):
                incomplete.add(problem_id)
            else:
                grouped[problem_id].append(
                    Sample(count, grade == AnswerGrade.RIGHT, answer, scores[pk], outcomes.get(pk))
                )
        yield from ([] if pk in incomplete else grouped[pk] for pk in batch)


def _totals(
    scorer: Scorer, problem_ids: Sequence[int], solutions: QuerySet[Solution], score: str, progress: Progress
) -> dict[int | None, float]:
    """A solution on which the scorer couldn't tell goes last."""
    if not KINDS[scorer.kind].needs_company:
        ids = solutions.values("pk")
        stored = scorer.scores.filter(solution__in=ids).values_list("solution", "steps")
        abstained = scorer.abstentions.filter(solution__in=ids).values_list("solution", flat=True)
        return {**dict.fromkeys(abstained, 0.0), **{pk: TOTALS[score](steps) for pk, steps in stored}}
    # Its stored scores were given with the grades in view.
    wanted, telling = set(solutions.values_list("pk", flat=True)), telling_scorers(scorer.project_id)
    groups = read_samples(list(Problem.objects.filter(pk__in=problem_ids))).values()
    blinded = [
        it for group in groups for it in without_grades([it for it in group if it.solution_id in wanted], telling)
    ]
    with Client(progress) as client:
        outcomes = score_candidates(scorer, blinded, client)
    return {it.candidate.solution_id: TOTALS[score](it.scores) if it.scores else 0 for it in outcomes}


def _share(values: Numbers) -> Estimate:
    return Estimate(*(min(max(it, 0), 1) for it in mean_of(values) if it is not None))
