"""What may go ahead while other work is part-way through. On SQLite, no hand-out may."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.db import connection

from labeling.projects.models import Member
from labeling.queues import submitting
from labeling.queues.handout import hand_out
from labeling.queues.leases import release
from labeling.queues.models import Assignment
from labeling.queues.reweighing import keep_weights_current
from tests.factories import make_member, make_queue, make_solution, review_next, review_of

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def hand_out_during(monkeypatch):
    """Whether the hand-out ended before the submit went on, and the solutions that it gave."""

    def take(member):
        try:
            return [assignment.solution_id for assignment in hand_out(member)]
        finally:
            connection.close()

    def run(assignment, submission, member, patience=0.3):
        settle, seen = submitting.settle, []

        def pause_and_settle(solution_ids):
            seen.append(taking := thread.submit(take, member))
            seen.append(bool(wait([taking], patience).done))
            settle(solution_ids)

        monkeypatch.setattr(submitting, "settle", pause_and_settle)
        with ThreadPoolExecutor(1) as thread:
            submitting.submit_review(assignment, submission)
        return seen[1], seen[0].result()

    return run


def test_another_task_is_handed_out_beside_a_plain_submit(project, reviewer, hand_out_during):
    make_queue(project, 2)
    (held,), overlaps = hand_out(reviewer), connection.vendor == "postgresql"
    (other,) = project.solutions.exclude(pk=held.solution_id)
    outcome = hand_out_during(held, review_of(1, -1), make_member(project), patience=60 if overlaps else 0.3)
    assert outcome == (overlaps, [other.pk])


def test_ones_own_hand_out_waits(project, reviewer, hand_out_during):
    make_queue(project, 2)
    (held,) = hand_out(reviewer)
    (other,) = project.solutions.exclude(pk=held.solution_id)
    assert hand_out_during(held, review_of(1, -1), reviewer) == (False, [other.pk])


def test_a_lease_that_ran_out_is_not_freed_while_its_review_is_stored(project, reviewer, hand_out_during):
    make_queue(project, 1)
    (held,) = hand_out(reviewer)
    Assignment.objects.update(expires_at=held.leased_at)
    assert hand_out_during(held, review_of(1, -1), make_member(project)) == (False, [])


def test_the_slot_that_a_late_submit_fills_is_not_handed_out(project, reviewer, hand_out_during):
    make_queue(project, 1)
    (held,) = hand_out(reviewer)
    release(Assignment.objects.all())
    assert hand_out_during(held, review_of(1, -1), make_member(project)) == (False, [])


def test_a_report_holds_its_problem_before_any_more_of_it_is_handed_out(project, reviewer, hand_out_during):
    first = make_solution(project)
    make_queue(project, [first, make_solution(project, first.problem)])
    (held,) = hand_out(reviewer)
    report = review_of(outcome="broken_problem", reason="It asks for nothing.")
    assert hand_out_during(held, report, make_member(project)) == (False, [])


def test_a_tasks_other_slot_waits_for_the_review_that_may_settle_it(project, reviewer, hand_out_during):
    make_queue(project, 1, reviews=2)
    (held,) = hand_out(reviewer)
    assert hand_out_during(held, review_of(1, -1), make_member(project)) == (False, [held.solution_id])


def test_the_schedule_starts_no_second_derivation_of_a_projects_verdicts(project, reviewer, monkeypatch):
    make_queue(project, 1)
    review_next(reviewer, 1, -1)
    Member.objects.update(unapplied_changes=1)
    runs = []

    def run_the_schedule_again(*batches):
        runs.append(batches)
        if len(runs) == 1:
            with ThreadPoolExecutor(1) as thread:
                thread.submit(lambda: (keep_weights_current(), connection.close())).result()

    monkeypatch.setattr("labeling.queues.standings.settle_in_batches", run_the_schedule_again)
    keep_weights_current()
    assert len(runs) == 1
    Member.objects.update(unapplied_changes=1)
    keep_weights_current()
    assert len(runs) == 2
