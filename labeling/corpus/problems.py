"""Storing the problems of a batch of drafts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from django.db import transaction

from labeling.corpus.bulk import fields_of, insert_rows, select_rows
from labeling.corpus.drafts import Draft
from labeling.corpus.identity import digest_problem, plain, split_of
from labeling.corpus.images import store_images
from labeling.corpus.merging import REFERENCE_FIELDS, merge_offer, save_changes
from labeling.corpus.models import Import, Problem, RepeatedProblem

_FIELDS = fields_of(Problem)

Refuse = Callable[[int, str], None]


class ProblemBatch:
    """The problems that some drafts name: found or made in memory by `place`, and then written by `save`."""

    def __init__(self, project_id: int, origin: Import | None, tally: Counter[str]) -> None:
        self._project_id, self._origin, self._tally = project_id, origin, tally
        self._origin_id = origin.pk if origin else None
        self._by_digest: dict[str, Problem] = {}
        self._changed: dict[str, dict[str, Any]] = defaultdict(dict)
        self._offers: dict[str, list[dict[str, Any]]] = defaultdict(list)

    def place(self, drafts: Sequence[Draft], refuse: Refuse) -> list[Problem | None]:
        """Each draft's problem. One that can't be stored is passed to `refuse` by its index, and has None."""
        # Samples of a problem come in runs, and only the first of a run needs any work.
        descriptions = list(map(_description, drafts))
        firsts = [index for index in range(len(drafts)) if not index or descriptions[index] != descriptions[index - 1]]
        identities = {index: self._identify(drafts[index]) for index in firsts}
        digests = {digest for digest, _ in identities.values()}
        stored = Problem.stored.filter(project=self._project_id, digest__in=digests)
        self._by_digest = {problem.digest: problem for problem in stored}
        placed: list[Problem | None] = []
        for index, draft in enumerate(drafts):
            if index in identities:
                problem = self._meet(draft, *identities[index])
            if problem is None:
                refuse(index, f"the problem key {draft.problem_key!r} already belongs to a problem with another text")
            elif draft.split and draft.split != problem.split:
                self._tally["other_split"] += 1
            placed.append(problem)
        return placed

    def withdraws_grades(self) -> bool:
        """Whether `save` will change solutions that are stored already, because their problem's reference changes."""
        changed = (self._by_digest[digest] for digest, old in self._changed.items() if REFERENCE_FIELDS & old.keys())
        return any(problem.pk is not None and self._owns(problem) for problem in changed)

    def save(self) -> set[int]:
        """Returns the ids of the problems that are new."""
        new = {digest: problem for digest, problem in self._by_digest.items() if problem.pk is None}
        old = [problem for problem in self._by_digest.values() if problem.pk is not None]
        with transaction.atomic(savepoint=False):
            for problem in old:
                if self._owns(problem) and problem.digest in self._changed:
                    save_changes(problem, self._changed[problem.digest])
            repeats = [(self._origin_id, it.pk, self._offers[it.digest]) for it in old if not self._owns(it)]
            insert_rows(RepeatedProblem, ["origin", "problem", "offered"], repeats)
            insert_rows(Problem, _FIELDS, ([getattr(problem, name) for name in _FIELDS] for problem in new.values()))
        keys = [(digest, self._project_id) for digest in new]
        for digest, _, pk in select_rows(Problem, ["digest", "project"], keys, ["id"]):
            new[digest].pk = pk
        self._tally["problems"] += len(new)
        return {problem.pk for problem in new.values()}

    def _identify(self, draft: Draft) -> tuple[str, dict[str, str]]:
        images = store_images(self._project_id, self._origin, draft.images)
        return digest_problem(draft.problem_key, draft.problem, draft.options, images), images

    def _meet(self, draft: Draft, digest: str, images: dict[str, str]) -> Problem | None:
        offer = _offer_of(draft)
        problem = self._by_digest.get(digest)
        if problem is None:
            problem = self._by_digest[digest] = self._make(draft, digest, images, offer)
        # A conversation carries its own opening message, so only there may one key have several texts.
        elif draft.problem_key and not draft.context and plain(draft.problem) != plain(problem.text):
            return None
        elif before := merge_offer(problem, offer):
            self._changed[digest] |= before
            self._offers[digest].append(offer)
            self._tally["amended"] += problem.pk is not None and not self._owns(problem)
        return problem

    def _make(self, draft: Draft, digest: str, images: dict[str, str], offer: dict[str, Any]) -> Problem:
        return Problem(
            project_id=self._project_id,
            origin_id=self._origin_id,
            digest=digest,
            key=draft.problem_key,
            text=draft.problem,
            options=draft.options,
            images=images,
            reference_status=draft.reference_status,
            rival_answers=draft.rival_answers,
            split=draft.split or split_of(digest),
            status=draft.problem_status,
            **offer,
        )

    def _owns(self, problem: Problem) -> bool:
        """Whether the row may change at once: it is hidden with this import, or there is no import to wait for."""
        return self._origin_id is None or problem.origin_id == self._origin_id


def _description(draft: Draft) -> tuple[object, ...]:
    identity = draft.problem, draft.problem_key, draft.options, draft.images, not draft.context
    return identity, draft.reference_answer, draft.reference_solution, draft.tests, draft.domain, draft.problem_metadata


def _offer_of(draft: Draft) -> dict[str, Any]:
    return {
        "reference_answer": draft.reference_answer,
        "reference_solution": draft.reference_solution,
        "tests": draft.tests,
        "domain": draft.domain,
        "metadata": draft.problem_metadata,
    }
