"""A team's actions on one small project, in any order, beside a plain record of what each person was told."""

import itertools
from datetime import timedelta

import msgspec
import pytest
from django.db import connection, transaction
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from exports.export import Export
from exports.options import ExportOptions
from labeling.corpus.models import Import, Solution
from labeling.errors import Conflict, Refused
from labeling.importing.undoing import run_undo
from labeling.jobs.running import run_job_here
from labeling.projects.models import Member
from labeling.queues import actions, adjudicating, handout, leases, standings, submitting
from labeling.queues.models import Assignment, Task
from labeling.reviews.models import Review, Verdict
from tests.factories import (
    make_member,
    make_problem,
    make_project,
    make_queue,
    make_solution,
    rebuild_verdicts,
    review_of,
)
from tests.faults.promises import find_broken_promises

PEOPLE = 3
people = st.integers(0, PEOPLE - 1)
# Taken modulo the number of things to choose from.
picks = st.integers(0, 11)
ratings = st.sampled_from([(1, 1, 1), (1, -1), (-1,), (1, 0, 1)])


def pick(things, number):
    return list(things)[number % len(things)]


class Team(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.ids = (f"submission-{number}" for number in itertools.count())
        # Assignment id to the assignment as it was handed out, for as long as a browser could still have it open.
        self.given = {}
        # Assignment id to its latest acknowledged revision, which is 0 after a skip.
        self.answered = {}
        self.acknowledged = []
        self.suspended = set()

    @initialize(reviews=st.integers(1, 3), marks=ratings)
    def open_project(self, reviews, marks):
        self.project = make_project()
        self.lead = make_member(self.project, "lead")
        self.member_ids = [make_member(self.project).pk for _ in range(PEOPLE)]
        now = timezone.now()
        self.origin = Import.objects.create(project=self.project, name="late", published_at=now, finished_at=now)
        problem = make_problem(self.project)
        self.solutions = [make_solution(self.project, problem, origin=origin) for origin in (None, None, self.origin)]
        self.queue = make_queue(self.project, self.solutions, reviews)
        # Work is under way from the start, so that few steps are spent on an empty project.
        self.claim_and_submit(0, marks)
        self.claim(1, ahead=2)

    def member(self, person):
        return Member.objects.get(pk=self.member_ids[person])

    def load(self, assignment):
        """As a request would."""
        return Assignment.objects.select_related("member__project", "solution").get(pk=assignment.pk)

    @rule(person=people, ahead=st.integers(0, 2))
    def claim(self, person, ahead):
        member = self.member(person)
        before = set(member.assignments.filter(state="held").values_list("pk", flat=True))
        held = handout.hand_out(member, ahead)
        new = [assignment for assignment in held if assignment.pk not in before]
        assert not (new and (self.queue.paused or person in self.suspended))
        assert before <= {assignment.pk for assignment in held}
        assert len(held) <= max(len(before), 1 + ahead)
        assert not any(assignment.pk in self.answered for assignment in held), "given a solution twice"
        self.given |= {assignment.pk: assignment for assignment in held}

    @precondition(lambda self: self.given)
    @rule(number=picks)
    def keep_working(self, number):
        handout.keep_working(self.load(pick(self.given.values(), number)))

    @precondition(lambda self: self.given)
    @rule(number=picks, marks=ratings, gives_up=st.sampled_from([False, False, False, True]))
    def submit_or_revise(self, number, marks, gives_up):
        assignment = self.load(pick(self.given.values(), number))
        base = self.answered.get(assignment.pk, 0)
        way_out = {"outcome": "give_up", "reason": "Too hard."} if gives_up else {}
        submission = review_of(
            *(() if gives_up else marks), submission_id=next(self.ids), base_revision=base, **way_out
        )
        receipt = submitting.submit_review(assignment, submission)
        assert receipt.revision == base + 1
        self.answered[assignment.pk] = receipt.revision
        self.acknowledged.append((assignment, submission, receipt))

    @rule(person=people, marks=ratings)
    def claim_and_submit(self, person, marks):
        self.claim(person, 0)
        if first := self.member(person).assignments.filter(state="held").order_by("leased_at").first():
            self.submit_or_revise(list(self.given).index(first.pk), marks, gives_up=False)

    @precondition(lambda self: self.acknowledged)
    @rule(number=picks)
    def resend(self, number):
        assignment, submission, receipt = pick(self.acknowledged, number)
        assert submitting.submit_review(self.load(assignment), submission) == receipt

    @precondition(lambda self: self.acknowledged)
    @rule(number=picks)
    def revise_from_a_stale_tab(self, number):
        assignment, submission, _ = pick(self.acknowledged, number)
        with pytest.raises(Conflict):
            stale = msgspec.structs.replace(submission, submission_id=next(self.ids))
            submitting.submit_review(self.load(assignment), stale)

    @precondition(lambda self: self.given)
    @rule(number=picks)
    def skip(self, number):
        assignment = self.load(pick(self.given.values(), number))
        if self.answered.setdefault(assignment.pk, 0):
            with pytest.raises(Refused):
                submitting.submit_review(assignment, review_of(outcome="skip"))
        else:
            submitting.submit_review(assignment, review_of(outcome="skip"))

    @rule(person=people, swept=st.booleans())
    def let_leases_run_out(self, person, swept):
        held = self.member(person).assignments.filter(state="held")
        held.update(expires_at=timezone.now() - timedelta(seconds=1))
        if swept:
            leases.expire_leases()
            assert not held.exists(), "stranded: a lease outlived its time"

    @rule(person=people)
    def suspend_or_reinstate(self, person):
        (standings.reinstate if person in self.suspended else standings.suspend)(self.member(person), None)
        self.suspended ^= {person}

    @rule(number=picks, marks=ratings)
    def adjudicate(self, number, marks):
        solution = pick(self.solutions, number)
        newest = solution.reviews.order_by("pk").last()
        adjudicating.adjudicate(self.lead, solution, review_of(*marks), newest.pk if newest else 0)
        assert Verdict.objects.get(solution=solution, status="settled").ratings[: len(marks)] == list(marks)

    @rule()
    def pause_or_resume(self):
        actions.set_paused(self.queue, not self.queue.paused, None)

    @rule(reviews=st.integers(1, 3))
    def change_reviews_wanted(self, reviews):
        actions.set_reviews_wanted(self.queue, reviews, None)

    @rule()
    def empty_or_refill(self):
        if self.queue.tasks.filter(state="open").exists():
            actions.empty_queue(self.queue, None)
            assert not self.queue.tasks.filter(state="open").exists()
        else:
            actions.enqueue(self.queue, [solution.pk for solution in self.solutions])

    @precondition(lambda self: self.origin)
    @rule()
    def undo_import(self):
        imported = self.solutions[-1]
        begun = imported.assignments.filter(state="held", started_at__isnull=False)
        must_stay = imported.reviews.exists() or begun.exists()
        in_flight = [self.load(it) for it in self.given.values() if it.solution_id == imported.pk]
        try:
            run_job_here(self.project, "undo_import", {"import": self.origin.pk}, run_undo)
        except Refused:
            assert must_stay
            return
        assert not must_stay and not Solution.stored.filter(pk=imported.pk).exists()
        self.origin = None
        self.solutions.pop()
        for assignment in in_flight:
            del self.given[assignment.pk]
            # Its request had found the assignment, and was waiting for its turn to write.
            for late in (review_of(1, 1, 1), review_of(outcome="skip")):
                with pytest.raises(Refused):
                    submitting.submit_review(assignment, late)

    @invariant()
    def every_acknowledged_review_is_there_once(self):
        stored = Review.objects.filter(project=self.project, kind="work").order_by("pk")
        assert [(it.submission_id, it.member_id, it.solution_id, it.revision, it.ratings) for it in stored] == [
            (sent.submission_id, on.member_id, on.solution_id, receipt.revision, [mark.rating for mark in sent.marks])
            for on, sent, receipt in self.acknowledged
        ], "lost or doubled"

    @invariant()
    def rows_keep_the_promises(self):
        broken = find_broken_promises(self.project)
        assert not broken, broken

    @rule()
    def take_stock(self):
        self.export()
        self.rebuild_verdicts()
        self.see_that_newcomers_could_finish()

    def export(self):
        rows = [row for batch in Export(self.project, ExportOptions(split="all")).batches() for row in batch]
        settled = Verdict.objects.filter(project=self.project, status="settled").order_by("solution")
        assert [row["labels"] for row in rows] == [
            [rating != -1 for rating in verdict.ratings if rating is not None] for verdict in settled
        ]

    def rebuild_verdicts(self):
        verdicts = Verdict.objects.filter(project=self.project).order_by("solution")
        fields = ["solution", "status", "ratings", "review_ids", "confidence"]
        before = list(verdicts.values_list(*fields))
        rebuild_verdicts(self.project)
        assert list(verdicts.values_list(*fields)) == before

    def see_that_newcomers_could_finish(self):
        with transaction.atomic():
            actions.set_paused(type(self.queue).objects.get(pk=self.queue.pk), False, None)
            Assignment.objects.filter(state="held").update(expires_at=timezone.now())
            for _ in range(3):
                newcomer = make_member(self.project)
                while held := handout.hand_out(newcomer):
                    submitting.submit_review(self.load(held[0]), review_of(1, 1, 1))
            assert not Task.objects.filter(queue=self.queue, state="open").exists(), "stranded: nobody can take a task"
            transaction.set_rollback(True)

    def teardown(self):
        try:
            if connection.vendor == "postgresql" and not connection.needs_rollback:
                connection.check_constraints()
        finally:
            transaction.set_rollback(True)
            self.transaction.__exit__(None, None, None)
