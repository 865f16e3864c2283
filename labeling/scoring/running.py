"""Running a scorer: over candidates in memory, or over a project's solutions with the scores stored."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from labeling.corpus.bulk import insert_rows, select_rows
from labeling.corpus.merging import READ_THE_REFERENCE
from labeling.corpus.models import Problem, Score, Scorer, Solution
from labeling.endpoints.client import Client
from labeling.jobs.running import Progress
from labeling.projects.locking import turn
from labeling.scoring.candidates import read_candidates
from labeling.scoring.interface import Candidate, Outcome
from labeling.scoring.kinds import KINDS
from labeling.scoring.models import Abstention
from labeling.wording import counted


class Tally(NamedTuple):
    scored: int
    # How many were left unscored, by cause.
    causes: Counter[str]


def score_candidates(scorer: Scorer, candidates: Sequence[Candidate], client: Client) -> list[Outcome]:
    """Their outcomes, in order. Nothing is stored."""
    outcomes = {it.candidate: it for batch in _run(scorer, candidates, client) for it in batch}
    return [outcomes[candidate] for candidate in candidates]


def score_solutions(
    scorer: Scorer, solutions: QuerySet[Solution], progress: Progress, limit: int | None = None
) -> Tally:
    """Store scores for those of `solutions` that have none from this version, so a repeat pays for nothing twice."""
    unscored = solutions.filter(~Exists(Score.stored.filter(scorer=scorer, solution=OuterRef("pk"))))
    unscored = unscored.filter(~Exists(scorer.abstentions.filter(solution=OuterRef("pk"))))
    total = unscored.count()
    progress.begin(f"Scoring with {scorer}", total if limit is None else min(total, limit))
    candidates = islice(read_candidates(scorer.project_id, unscored, KINDS[scorer.kind].needs_company), limit)
    scored, causes = 0, Counter[str]()
    if total:
        with Client(progress) as client:
            for batch in _run(scorer, candidates, client):
                scored += _store(scorer, batch)
                causes.update(outcome.cause for outcome in batch if outcome.scores is None)
                progress.advance(len(batch))
    return Tally(scored, causes)


def _run(scorer: Scorer, candidates: Iterable[Candidate], client: Client) -> Iterator[list[Outcome]]:
    for batch in KINDS[scorer.kind].score(scorer, candidates, client):
        yield [_checked(outcome) for outcome in batch]


def _checked(outcome: Outcome) -> Outcome:
    candidate, scores = outcome.candidate, outcome.scores
    if scores is None:
        return outcome
    if len(scores) != len(candidate.steps):
        return Outcome(
            candidate,
            None,
            f"The scorer gave {counted(len(scores), 'scores')} for {counted(len(candidate.steps), 'steps')}.",
        )
    if not all(0 <= score <= 1 for score in scores):
        return Outcome(candidate, None, "The scorer gave numbers that aren't probabilities.")
    return outcome


def _store(scorer: Scorer, outcomes: Sequence[Outcome]) -> int:
    fresh = {it.candidate.solution_id: it for it in outcomes if it.scores or it.lasting}
    if not fresh:
        return 0
    with turn(scorer.project_id):
        # Meanwhile another job may have scored a solution, or its import been undone.
        for solution_id, _ in select_rows(Score, ["solution", "scorer"], [(pk, scorer.pk) for pk in fresh], []):
            del fresh[solution_id]
        kept = [(pk, fresh[pk]) for (pk,) in select_rows(Solution, ["id"], [(pk,) for pk in fresh], [])]
        if scorer.kind in READ_THE_REFERENCE:
            kept = _with_current_reference(kept)
        rows = [(scorer.pk, pk, it, math.prod(it), min(it), it[-1]) for pk, outcome in kept if (it := outcome.scores)]
        insert_rows(Score, ["scorer", "solution", "steps", "total", "lowest", "last"], rows)
        abstentions = [Abstention(scorer=scorer, solution_id=pk, cause=it.cause) for pk, it in kept if not it.scores]
        Abstention.objects.bulk_create(abstentions, ignore_conflicts=True)
    return len(rows)


def _with_current_reference(outcomes: list[tuple[int, Outcome]]) -> list[tuple[int, Outcome]]:
    """A lead may have corrected one while the scorer was at work."""
    keys = list({(it.candidate.problem.pk,) for _, it in outcomes})
    current = set(map(tuple, select_rows(Problem, ["id"], keys, ["reference_answer"])))
    return [
        (pk, it) for pk, it in outcomes if (it.candidate.problem.pk, it.candidate.problem.reference_answer) in current
    ]
