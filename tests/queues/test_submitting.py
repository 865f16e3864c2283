import pytest

from labeling.errors import Conflict, Refused
from labeling.queues import actions
from labeling.queues.handout import hand_out
from labeling.queues.leases import release
from labeling.queues.models import Assignment
from labeling.queues.submitting import save_draft, submit_review
from labeling.reviews.marks import Alternative, Mark, Submission
from labeling.reviews.models import Review, Verdict
from tests.factories import make_member, make_queue, make_solution, ratings_of, rebuild_verdicts, review_next, review_of


@pytest.fixture
def assignment(project, reviewer):
    make_queue(project, 1)
    return hand_out(reviewer)[0]


def test_steps_after_the_first_error_are_unrated(assignment):
    submit_review(assignment, review_of(1, -1))
    assert ratings_of(assignment.solution) == [1, -1, None]


def test_the_same_body_again_is_a_repeat_and_another_is_a_revision(assignment):
    receipts = [submit_review(assignment, review_of(*ratings)) for ratings in ([-1], [-1], [1, 0, 1], [-1])]
    assert [receipt.revision for receipt in receipts] == [1, 1, 2, 3]
    assert [review.ratings for review in Review.objects.order_by("revision")] == [[-1], [1, 0, 1], [-1]]
    assert Verdict.objects.get().review_count == 1


def test_a_resent_submission_gets_its_first_result_even_after_a_revision(assignment):
    first = review_of(-1, submission_id="a", base_revision=0)
    submit_review(assignment, first)
    submit_review(assignment, review_of(1, -1, submission_id="b", base_revision=1))
    assert submit_review(assignment, first).revision == 1
    assert ratings_of(assignment.solution) == [1, -1, None]


def test_a_stale_base_is_a_conflict(assignment):
    submit_review(assignment, review_of(-1, base_revision=0))
    with pytest.raises(Conflict):
        submit_review(assignment, review_of(1, -1, base_revision=0))


def test_a_refused_submit_changes_nothing(assignment, reviewer):
    with pytest.raises(Refused):
        submit_review(assignment, review_of(1))
    assert hand_out(reviewer) == [assignment]
    assert assignment.solution.task.slots.get().state == "leased"


def test_a_late_submit_fills_the_free_slot(assignment, project):
    release(Assignment.objects.all())
    submit_review(assignment, review_of(-1))
    assert not Review.objects.get().surplus
    assert hand_out(make_member(project)) == []


def test_a_late_submit_with_no_free_slot_is_kept_and_counts(assignment, project):
    release(Assignment.objects.all())
    review_next(make_member(project), 1, -1)
    submit_review(assignment, review_of(-1))
    assert [review.surplus for review in Review.objects.order_by("pk")] == [False, True]
    assert Verdict.objects.get().status == "unsettled"


def test_work_under_way_in_an_emptied_queue_is_accepted(assignment):
    actions.empty_queue(assignment.solution.task.queue, None)
    submit_review(assignment, review_of(-1))
    assert ratings_of(assignment.solution) == [-1, None, None]


def test_a_verdict_waits_for_every_wanted_review(project):
    solution = make_queue(project, 1, reviews=3).tasks.get().solution
    seen = []
    for ratings in ([1, -1], [-1], [1, -1]):
        review_next(make_member(project), *ratings)
        seen.append(ratings_of(solution))
    assert seen == [None, None, [1, -1, None]]


@pytest.mark.parametrize("outcome", ["skip", "outside_field"])
def test_a_skipped_task_goes_to_others_and_never_returns(assignment, project, reviewer, outcome):
    for _ in range(2):
        submit_review(assignment, Submission(outcome=outcome, reason="Not now."))
    assert hand_out(reviewer) == []
    assert hand_out(make_member(project))[0].solution == assignment.solution
    assert not Review.objects.exists()


def test_a_task_closes_with_no_label_after_two_people_give_up(assignment, project):
    submit_review(assignment, review_of(1, outcome="give_up", reason="Too long."))
    review_next(make_member(project), outcome="give_up", reason="Too long.")
    assert hand_out(make_member(project)) == []
    assert not Verdict.objects.exists()


def test_revising_to_a_give_up_takes_the_label_back_and_reopens_the_task(assignment, project):
    submit_review(assignment, review_of(-1))
    submit_review(assignment, review_of(outcome="give_up", reason="I am no longer sure."))
    assert not Verdict.objects.exists()
    assert len(hand_out(make_member(project))) == 1


def test_alternatives_are_stored_with_the_text_that_was_shown(project, reviewer):
    make_queue(project, [make_solution(project, extras={"alternatives": {"0": ["Add first.", "Use precedence."]}})])
    rated = [Alternative(-1, "forged"), Alternative(1)]
    submit_review(hand_out(reviewer)[0], Submission([Mark(-1, "No.", alternatives=rated, chosen=1)]))
    assert Review.objects.get().marks[0]["alternatives"] == [
        {"rating": -1, "text": "Add first."},
        {"rating": 1, "text": "Use precedence."},
    ]


def test_a_draft_can_overwrite_neither_a_newer_draft_nor_a_submit(assignment):
    version = save_draft(assignment, {"marks": [1]}, 0, 0)
    with pytest.raises(Conflict):
        save_draft(assignment, {"marks": [0]}, 0, 0)
    submit_review(assignment, review_of(-1))
    with pytest.raises(Conflict):
        save_draft(assignment, {"marks": [1, 1]}, 0, version)
    assert Assignment.objects.get().draft is None


def test_rebuilding_verdicts_changes_nothing(project):
    make_queue(project, 3, reviews=2)
    for member, passes in ((make_member(project), [[-1], [1, 1, 1], [0, -1]]), (make_member(project), [[-1], [-1]])):
        for ratings in passes:
            review_next(member, *ratings)

    def verdicts():
        return [row | {"id": None} for row in Verdict.objects.order_by("solution").values()]

    before = verdicts()
    Verdict.objects.update(ratings=[1, 1, 1], status="settled")
    rebuild_verdicts(project)
    assert verdicts() == before
    assert len(before) == 3
