"""Bringing verdicts and slots into line with the reviews. Whatever changes what counts ends by calling this."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db.models import Case, F, QuerySet, When

from labeling.batches import batched
from labeling.corpus.bulk import insert_rows
from labeling.prepared import Change, prepared, prepared_update
from labeling.projects.locking import turn
from labeling.queues.bookmarks import reopen
from labeling.queues.demand import demand_of, reviews_missing, wants_a_second_review
from labeling.queues.models import Assignment, AssignmentState, Report, Slot, SlotState, Task, TaskState
from labeling.reviews.actions import replace_verdicts
from labeling.reviews.models import Outcome, Review, ReviewKind, Verdict
from labeling.reviews.verdicts import Demand, counts, derive_verdict

SOLUTIONS_A_TRANSACTION = 500
# One person's give-up passes the task on. After another, more tries would only cost more time.
MOST_GIVE_UPS = 2
REPORTED_OUTCOMES = (Outcome.BADLY_SPLIT, Outcome.BROKEN_PROBLEM, Outcome.WRONG_REFERENCE)

NewSlot = tuple[int, int, int, int, int]


def settle_in_batches(project_id: int, solution_ids: Iterable[int], size: int = SOLUTIONS_A_TRANSACTION) -> None:
    for batch in batched(solution_ids, size):
        with turn(project_id):
            settle(batch)


def settle(solution_ids: Collection[int]) -> None:
    """Derive these solutions' verdicts, and give their tasks the slots they need. Needs project_transaction."""
    reviews = defaultdict(list)
    facts = {}
    without_verdict = set()
    for review in _current_reviews(solution_ids := list(solution_ids)):
        reviews[review.solution_id].append(review)
        facts[review.solution_id] = (review.step_count, review.grade, review.hidden_under)
        if review.verdict_id is None:
            without_verdict.add(review.solution_id)
    tasks = {task.solution_id: task for task in _tasks(solution_ids)}
    slots = defaultdict(list)
    for slot in _slots([task.pk for task in tasks.values()]):
        slots[slot.task_id].append(slot)

    verdicts = []
    new_slots, spare_slots = [], []
    for solution_id in solution_ids:
        task = tasks.get(solution_id)
        team = [review for review in reviews[solution_id] if review.member and review.kind == ReviewKind.WORK]
        demand = demand_of(task, task.rule, task.target, _is_abandoned(team)) if task else Demand()
        step_count, grade, hidden_under = facts.get(solution_id, (0, "", None))
        verdict = derive_verdict(reviews[solution_id], step_count, demand, grade)
        if verdict:
            verdict.origin_id = hidden_under
            verdicts.append(verdict)
        if task:
            wanted = _balance(task, task.rule, team, verdict)
            new_slots += _missing_slots(task, slots[task.pk], wanted)
            spare_slots += _spare_slots(slots[task.pk], wanted)
    replace_verdicts(set(solution_ids) - without_verdict, verdicts)
    if spare_slots:
        lapse(Assignment.objects.filter(slot__in=spare_slots, started_at=None))
        Slot.objects.filter(pk__in=spare_slots, state=SlotState.OPEN).delete()
    if new_slots:
        insert_rows(Slot, ["task", "number", "queue", "problem", "position"], new_slots)


def lapse(assignments: QuerySet[Assignment]) -> int:
    """Open the slots of those that are held, whether or not their tasks need them. Others call `leases.release`."""
    held = list(assignments.filter(state=AssignmentState.HELD).values_list("pk", flat=True))
    if held:
        reopen(Slot.objects.filter(assignment__in=held))
        Assignment.objects.filter(pk__in=held).update(state=AssignmentState.LAPSED, expires_at=None)
    return len(held)


@prepared
def _current_reviews(solution_ids: list[int]) -> QuerySet[Any]:
    current = Review.objects.filter(solution__in=solution_ids, is_current=True).select_related("member")
    # The verdict on a claim is hidden with the claim.
    current = current.annotate(hidden_under=Case(When(solution__origin__holds_claims=True, then="solution__origin")))
    current = current.annotate(verdict_id=F("solution__verdict"))
    return current.annotate(step_count=F("solution__step_count"), grade=F("solution__answer_grade")).order_by("pk")


@prepared
def _tasks(solution_ids: list[int]) -> QuerySet[Any]:
    tasks = Task.objects.filter(solution__in=solution_ids)
    return tasks.annotate(rule=F("queue__review_rule"), target=F("queue__target_confidence"))


@prepared
def _slots(task_ids: list[int]) -> QuerySet[Slot]:
    return Slot.objects.filter(task__in=task_ids)


@prepared_update
def _set_state(task_id: int, *, state: TaskState) -> Change:
    return Task.objects.filter(pk=task_id), {"state": state}


def _is_abandoned(team: Sequence[Review]) -> bool:
    gave_up = [review for review in team if review.outcome == Outcome.GIVE_UP]
    return sum(not (review.member and review.member.suspended_at) for review in gave_up) >= MOST_GIVE_UPS


def _balance(task: Task, rule: str, team: Sequence[Review], verdict: Verdict | None) -> int:
    """Set the task's state, and return how many unfilled slots it should have."""
    counted = sum(map(counts, team))
    missing, slots_wanted = reviews_missing(task, counted, verdict), 0
    if task.state == TaskState.WITHDRAWN:
        state = TaskState.WITHDRAWN
    elif _awaits_the_lead(team):
        state = TaskState.REPORTED
    elif _is_abandoned(team) or (verdict and verdict.adjudicated):
        state = TaskState.DONE
    elif missing:
        state, slots_wanted = TaskState.OPEN, missing
    else:
        state, slots_wanted = TaskState.DONE, int(wants_a_second_review(task, rule, counted))
    if state != task.state:
        _set_state(task.pk, state=state)
    return slots_wanted


def _awaits_the_lead(reviews: Sequence[Review]) -> bool:
    reported = [review.pk for review in reviews if review.outcome in REPORTED_OUTCOMES]
    return bool(reported) and Report.objects.filter(review__in=reported, decision="").exists()


def _spare_slots(slots: Sequence[Slot], count: int) -> list[int]:
    unfilled = [slot for slot in slots if slot.state != SlotState.FILLED]
    if len(unfilled) > count and (leased := [slot.assignment_id for slot in unfilled if slot.assignment_id]):
        # Someone who has begun keeps their slot, so their time isn't wasted. Theirs count first, and open ones last.
        begun = set(Assignment.objects.filter(pk__in=leased, started_at__isnull=False).values_list("pk", flat=True))
        unfilled.sort(key=lambda slot: (slot.assignment_id not in begun, slot.state == SlotState.OPEN))
    return [slot.pk for slot in unfilled[count:]]


def _missing_slots(task: Task, slots: Sequence[Slot], count: int) -> list[NewSlot]:
    first = max((slot.number for slot in slots), default=-1) + 1
    numbers = range(first, first + count - sum(slot.state != SlotState.FILLED for slot in slots))
    return [(task.pk, number, task.queue_id, task.problem_id, task.position) for number in numbers]
