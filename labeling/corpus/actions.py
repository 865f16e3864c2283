"""Storing problems, solutions and scores, for imports, generation and gold alike."""

import math
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from operator import attrgetter
from typing import Any

from django.db import transaction
from msgspec import Struct

from labeling.corpus.answers import GRADER_VERSION, Question, assess
from labeling.corpus.bulk import insert_rows, select_rows, update_rows
from labeling.corpus.drafts import EXTRAS, Draft
from labeling.corpus.grading import question_of
from labeling.corpus.identity import digest_solution
from labeling.corpus.images import store_images
from labeling.corpus.intake import intake, refuse_to_wait
from labeling.corpus.models import Import, Problem, RepeatedSolution, Score, Scorer, Solution
from labeling.corpus.problems import ProblemBatch, Refuse
from labeling.corpus.writer import Writer
from labeling.errors import Refused

_SOLUTION_FIELDS = (
    *("project", "origin", "problem", "digest", "generator", "steps", "step_count", "context", "extras", "metadata"),
    *("sample_count", "cut_off", "stated_answer", "final_answer", "canonical_answer", "answer_grade", "grader_version"),
)
_SCORE_FIELDS = ("solution", "scorer", "origin", "steps", "total", "lowest", "last")
_extras_of = attrgetter(*EXTRAS)
# Scoring the same text twice differs by about this much, from rounding and the order of a batch.
_SAME_SCORE = 0.02

Scores = Mapping[str, Sequence[float]]


class Stored(Struct, gc=False):
    """Where a draft's solution is. Drafts of one solution share one of these."""

    problem: Problem
    draft: Draft
    digest: str
    images: dict[str, str]
    sample_count: int = 0
    solution_id: int = 0
    is_new: bool = True
    # It was there before this import began.
    is_older: bool = False


def _refuse(index: int, cause: str) -> None:
    raise Refused(f"Solution {index + 1}: {cause}.")


@contextmanager
def open_store(project_id: int, while_waiting: Callable[[], None] = refuse_to_wait) -> Iterator["Store"]:
    """A store whose rows are seen at once, and where a solution that comes again adds to its count.

    Open it outside any transaction, and keep it briefly: imports wait for it. Afterwards, pass the solutions whose
    `grader_version` is null to `grading.grade_solutions`.
    """
    with intake(project_id, while_waiting):
        yield Store(project_id)


class Store:
    """Writes batches of drafts. Whoever makes one holds `intake`."""

    def __init__(self, project_id: int, origin: Import | None = None, writer: Writer | None = None) -> None:
        self.project_id, self.origin, self.writer = project_id, origin, writer or Writer()
        self.tally: Counter[str] = Counter()
        self._origin_id = origin.pk if origin else None
        self._scorer_ids: dict[str, int] = {}

    def add(self, drafts: Sequence[Draft], refuse: Refuse = _refuse) -> list[Stored | None]:
        """Store each draft's problem, solution and scores. A problem alone, or a refused draft, gives None."""
        batch = ProblemBatch(self.project_id, self.origin, self.tally)
        problems = batch.place(drafts, refuse)
        if batch.withdraws_grades():
            self.writer.wait()
        return self.add_solutions(problems, drafts, new_problems=batch.save())

    def add_solutions(
        self, problems: Sequence[Problem | None], drafts: Sequence[Draft], new_problems: Container[int] = ()
    ) -> list[Stored | None]:
        """For problems that are stored already. What the drafts say of their problems is not read."""
        distinct: dict[str, Stored] = {}
        placed = [
            self._place(problem, draft, distinct) if problem and draft.steps else None
            for problem, draft in zip(problems, drafts, strict=True)
        ]
        self.writer.begin_batch(distinct.keys())
        self._count_repeats({digest: it for digest, it in distinct.items() if it.problem.pk not in new_problems})
        self._insert([stored for stored in distinct.values() if stored.is_new])
        scored = [
            (it.solution_id, draft.scores) for it, draft in zip(placed, drafts, strict=True) if it and draft.scores
        ]
        self._add_scores(scored, met_before={it.solution_id for it in distinct.values() if not it.is_new})
        return placed

    def add_scores(self, scored: Sequence[tuple[int, Scores]]) -> None:
        """Takes solutions' ids, with one score a step. The first scores from a scorer stand."""
        self.writer.wait()
        self._add_scores(scored, met_before={solution_id for solution_id, _ in scored})

    def _add_scores(self, scored: Sequence[tuple[int, Scores]], met_before: Container[int]) -> None:
        offered: dict[tuple[int, int], Sequence[float]] = {}
        for solution_id, scores in scored:
            for name, values in scores.items():
                offered.setdefault((solution_id, self._scorer_ids.get(name) or self._find_scorer(name)), values)
        keys = [key for key in offered if key[0] in met_before]
        known = select_rows(Score, ["solution", "scorer"], keys, ["origin", "lowest"])
        for solution_id, scorer_id, origin_id, lowest in known:
            differs = abs(min(offered.pop((solution_id, scorer_id))) - lowest) > _SAME_SCORE
            self.tally["other_scores"] += differs and origin_id != self._origin_id
        rows = [(*key, self._origin_id, it, math.prod(it), min(it), it[-1]) for key, it in offered.items()]
        if rows:
            self.writer.write(partial(insert_rows, Score, _SCORE_FIELDS, rows))
        self.tally["scores"] += len(rows)

    def _place(self, problem: Problem, draft: Draft, distinct: dict[str, Stored]) -> Stored:
        images = store_images(self.project_id, self.origin, draft.step_images) if draft.step_images else {}
        digest = digest_solution(problem.digest, draft.generator, draft.steps, draft.context, images)
        stored = distinct.get(digest)
        if stored is None:
            stored = distinct[digest] = Stored(problem, draft, digest, images, draft.sample_count)
        else:
            stored.sample_count = _recount(stored.sample_count, draft.sample_count, draft)
            self.tally["duplicates"] += 1
        return stored

    def _count_repeats(self, distinct: dict[str, Stored]) -> None:
        keys = [(stored.problem.pk, digest) for digest, stored in distinct.items()]
        own, older = [], {}
        for _, digest, pk, origin_id, count in select_rows(
            Solution, ["problem", "digest"], keys, ["id", "origin", "sample_count"]
        ):
            stored = distinct[digest]
            stored.solution_id, stored.is_new = pk, False
            if self.origin is None or origin_id == self._origin_id:
                own.append((_recount(count, stored.sample_count, stored.draft), pk))
            else:
                older[pk], stored.is_older = (stored, count), True
        self.tally["duplicates"] += len(own)
        if own:
            with transaction.atomic():
                update_rows(Solution, ["sample_count"], own)
        if older:
            self._note_repeats(older)

    def _note_repeats(self, older: dict[int, tuple[Stored, int]]) -> None:
        """Solutions from before this import keep their counts until it is published."""
        keys = [(self._origin_id, pk) for pk in older]
        again = []
        for _, solution_id, pk, count in select_rows(
            RepeatedSolution, ["origin", "solution"], keys, ["id", "sample_count"]
        ):
            stored, _ = older.pop(solution_id)
            again.append((_recount(count, stored.sample_count, stored.draft), pk))
        rows = [(self._origin_id, pk, stored.sample_count, before) for pk, (stored, before) in older.items()]
        with transaction.atomic():
            update_rows(RepeatedSolution, ["sample_count"], again)
            insert_rows(RepeatedSolution, ["origin", "solution", "sample_count", "count_before"], rows)
        self.tally["duplicates"] += len(again)
        self.tally["known"] += len(rows)

    def _insert(self, new: list[Stored]) -> None:
        problems = {stored.problem.digest: stored.problem for stored in new}
        questions = {digest: question_of(problem) for digest, problem in problems.items()}
        rows = [self._row(stored, questions[stored.problem.digest]) for stored in new]
        for stored, pk in zip(new, self.writer.create(Solution, _SOLUTION_FIELDS, rows), strict=True):
            stored.solution_id = pk
        self.tally["solutions"] += len(new)

    def _row(self, stored: Stored, question: Question) -> tuple[Any, ...]:
        draft = stored.draft
        values = _extras_of(draft)
        extras = {name: value for name, value in zip(EXTRAS, values, strict=True) if value} if any(values) else {}
        if stored.images:
            extras["images"] = stored.images
        answer = assess(question, draft.steps, draft.stated_answer, draft.cut_off)
        return (
            *(self.project_id, self._origin_id, stored.problem.pk, stored.digest, draft.generator, draft.steps),
            *(len(draft.steps), draft.context, extras, draft.metadata, stored.sample_count, draft.cut_off),
            *(draft.stated_answer, answer.final_answer, answer.canonical, answer.grade),
            None if answer.pending else GRADER_VERSION,
        )

    def _find_scorer(self, name: str) -> int:
        """By the name that exports give it, which holds its version."""
        scorers = Scorer.stored.filter(project=self.project_id)
        scorer = next((scorer for scorer in scorers if str(scorer) == name), None)
        scorer = scorer or scorers.create(project_id=self.project_id, origin=self.origin, name=name)
        self._scorer_ids[name] = scorer.pk
        return scorer.pk


def _recount(count: int, more: int, draft: Draft) -> int:
    return count + more if draft.is_a_sample else max(count, more)
