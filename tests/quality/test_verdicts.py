import random

import pytest
from django.core.management import CommandError, call_command

from labeling.corpus.models import Solution
from labeling.errors import Conflict, Refused
from labeling.projects.models import Member
from labeling.quality.reliability import Overlap, estimate_reliability
from labeling.queues.actions import create_queue, enqueue
from labeling.queues.adjudicating import adjudicate, disputes
from labeling.queues.gold import set_policy
from labeling.queues.handout import hand_out
from labeling.queues.models import Slot
from labeling.queues.reweighing import keep_weights_current
from labeling.queues.settling import settle_in_batches
from labeling.queues.standings import suspend
from labeling.reviews.consensus import combine
from labeling.reviews.likelihood import weigh_positions
from labeling.reviews.models import Review, Verdict
from tests.factories import (
    make_member,
    make_problem,
    make_queue,
    make_solution,
    ratings_of,
    rebuild_verdicts,
    review_next,
    review_of,
)
from tests.quality.building import make_gold, reloaded, work


def adaptive_queue(project, count=1, **fields):
    solutions = [make_solution(project, **fields) for _ in range(count)]
    enqueue(create_queue(project, "Adaptive", adaptive=True), [solution.pk for solution in solutions])
    return solutions


def member_of(project, reliability):
    member = make_member(project)
    Member.objects.filter(pk=member.pk).update(reliability=reliability)
    return member


def state():
    verdict = Verdict.objects.get()
    return verdict.status, verdict.doubt, Slot.objects.filter(state="open").count()


@pytest.mark.parametrize(("reviews", "seconds"), [(None, 5), (1, 0)])
def test_by_default_a_tenth_get_a_second_review_which_holds_nothing_back(project, reviewer, reviews, seconds):
    make_queue(project, 50, reviews)
    assert len(work(reviewer, 60)) == 50
    assert Verdict.objects.filter(status="settled").count() == 50
    assert len(work(make_member(project), 60, on_work=[-1])) == seconds
    assert disputes(project).count() == seconds
    assert hand_out(make_member(project)) == []


@pytest.mark.parametrize(("second", "doubt"), [((1, 1, 1), "unexplained"), ((1, -1), "disagreement")])
def test_a_wrong_answer_with_no_wrong_step_gets_one_more_review_then_the_lead(project, reviewer, second, doubt):
    make_queue(project, [make_solution(project, answer_grade="wrong")], None)
    review_next(reviewer, 1, 1, 1)
    assert state() == ("pending", "unexplained", 1)
    review_next(make_member(project), *second)
    assert state() == ("unsettled", doubt, 0)


def test_with_an_exact_number_it_goes_straight_to_the_lead(project, reviewer):
    make_queue(project, [make_solution(project, answer_grade="wrong")], 1)
    review_next(reviewer, 1, 1, 1)
    assert state() == ("unsettled", "unexplained", 0)


def test_it_goes_to_the_lead_when_those_asked_for_one_more_give_up(project, reviewer):
    make_queue(project, [make_solution(project, answer_grade="wrong")], None)
    review_next(reviewer, 1, 1, 1)
    for _ in range(2):
        review_next(make_member(project), outcome="give_up", reason="Too long.")
    assert state() == ("unsettled", "unexplained", 0)


def test_an_imported_label_stays_settled_whatever_the_grade(project):
    solution = make_solution(project, answer_grade="wrong")
    Review.objects.create(project=project, solution=solution, source="imported", marks=[{"rating": 1}] * 3)
    settle_in_batches(project.pk, [solution.pk])
    assert ratings_of(solution) == [1, 1, 1]


@pytest.mark.parametrize(("before", "reference", "status"), [("wrong", "14", "settled"), ("right", "9", "unsettled")])
def test_a_grade_that_changes_later_reaches_the_verdict(project, reviewer, before, reference, status):
    problem = make_problem(project, reference_answer=reference)
    make_queue(project, [make_solution(project, problem, answer_grade=before)])
    review_next(reviewer, 1, 1, 1)
    assert Verdict.objects.get().status != status
    call_command("grade_answers", project=project.slug)
    assert Verdict.objects.get().status == status


def test_adaptive_review_trusts_a_reliable_reviewer_alone(project):
    adaptive_queue(project)
    review_next(member_of(project, 0.95), 1, -1)
    assert state() == ("settled", "", 0)


def test_adaptive_review_asks_again_until_it_is_confident(project):
    (solution,) = adaptive_queue(project)
    for reliability, ratings in [(0.7, [1, -1]), (0.7, [-1])]:
        review_next(member_of(project, reliability), *ratings)
        assert state() == ("pending", "uncertain", 1)
    review_next(member_of(project, 0.9), 1, -1)
    assert ratings_of(solution) == [1, -1, None]


def test_adaptive_review_gives_up_after_five(project):
    adaptive_queue(project)
    for ratings in ([-1], [1, -1], [1, 1, -1], [1, 1, 1], [-1]):
        review_next(member_of(project, 0.4), *ratings)
    assert state() == ("unsettled", "uncertain", 0)


def test_a_round_can_be_adaptive_and_never_picks_gold(project):
    make_gold(project, 3)
    ordinary = make_solution(project)
    with pytest.raises(CommandError, match="either an exact number"):
        call_command("select_round", project=project.slug, size=4, adaptive=True, reviews=2)
    call_command("select_round", project=project.slug, size=4, adaptive=True, strategy="random")
    round_ = project.rounds.get()
    assert round_.queue.review_rule == "adaptive"
    assert [pick.solution for pick in round_.picks.all()] == [ordinary]


@pytest.mark.parametrize("every_step", [False, True])
def test_confidence_grows_with_agreement_and_reliability(every_step):
    def confidence(reviews, reliability):
        return combine(reviews, 3, every_step, [reliability] * len(reviews)).confidence

    one, other = [1, -1, 1], [-1, 1, 1]
    assert confidence([one], 0.6) < confidence([one], 0.9) < confidence([one, one], 0.9) < 1
    assert confidence([one, one, other], 0.9) < confidence([one, one], 0.9)


@pytest.mark.parametrize("every_step", [False, True])
def test_a_weighted_vote_follows_the_more_reliable_reviewer(every_step):
    reviews = [[1, 1, 1], [1, 1, -1]]
    assert combine(reviews, 3, every_step, [0.55, 0.95], weighted=True).ratings == [1, 1, -1]


@pytest.mark.parametrize("step_count", [1, 2, 7])
def test_the_chances_of_all_positions_add_up_to_one(step_count):
    positions = range(step_count + 1)
    assert sum(weigh_positions(positions, [0.8] * len(positions), step_count).values()) == pytest.approx(1)


def test_overlap_alone_reveals_each_reviewers_accuracy():
    chance, accuracies, overlaps = random.Random(0), [0.95, 0.8, 0.6], []
    for _ in range(400):
        truth = chance.randrange(1, 7)
        named = [truth if chance.random() < it else truth + chance.choice([-1, 1]) for it in accuracies]
        overlaps.append(Overlap([0, 1, 2], named, 8, "wrong"))
    assert list(estimate_reliability({}, overlaps).values()) == pytest.approx(accuracies, abs=0.07)


def test_rebuilding_changes_nothing_after_weights_suspensions_and_decisions(project, lead):
    random.seed(2)
    set_policy(project, {"gold_percent": 30, "suspends": False}, None)
    make_gold(project, 10)
    adaptive_queue(project, 12, answer_grade="wrong")
    make_queue(project, 6, None)
    make_queue(project, 3, 2)
    team = [make_member(project) for _ in range(4)]
    for _ in range(12):
        for member in team:
            ratings = random.choice([(1, -1), (1, -1), (1, -1), (-1,), (1, 0, 1)])
            work(member, 1, ratings, ratings)
        keep_weights_current()
    suspend(team[0], None)
    adjudicate(lead, Solution.objects.filter(verdict__isnull=False).first(), review_of(-1), last_seen=10**9)
    assert all(reloaded(member).reliability for member in team)

    def snapshot():
        verdicts = [row | {"id": None} for row in Verdict.objects.order_by("solution").values()]
        return verdicts, list(Slot.objects.order_by("pk").values())

    before = snapshot()
    Verdict.objects.all().delete()
    rebuild_verdicts(project)
    assert snapshot() == before
    assert len({row["confidence"] for row in before[0]}) > 3


@pytest.fixture
def disputed(project, reviewer):
    make_queue(project, 1, reviews=2)
    review_next(reviewer, -1)
    return review_next(make_member(project), 1, 1, 1).solution


def test_a_decision_settles_once_however_often_it_is_sent(project, lead, reviewer, disputed):
    seen = Review.objects.latest("pk").pk
    for _ in range(2):
        adjudicate(lead, disputed, review_of(0, -1), seen, {reviewer.pk: "Step 1 is only a plan."})
    verdict = Verdict.objects.get()
    assert (verdict.ratings, verdict.adjudicated, verdict.confidence) == ([0, -1, None], True, 1)
    assert reviewer.feedback.count() == project.audit_entries.filter(action="verdict.adjudicated").count() == 1


def test_a_decision_never_overrules_one_that_its_lead_has_not_seen(project, lead, disputed):
    seen = Review.objects.latest("pk").pk
    adjudicate(make_member(project, "lead"), disputed, review_of(-1), seen)
    with pytest.raises(Conflict):
        adjudicate(lead, disputed, review_of(1, 1, 1), seen)
    adjudicate(lead, disputed, review_of(1, 1, 1), Review.objects.latest("pk").pk)
    assert ratings_of(disputed) == [1, 1, 1]


def test_feedback_goes_only_to_those_who_reviewed(project, lead, disputed):
    with pytest.raises(Refused):
        adjudicate(lead, disputed, review_of(-1), 10**9, {make_member(project).pk: "Well done."})
    assert ratings_of(disputed) is None
