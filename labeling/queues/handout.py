"""Choosing what a reviewer works on next."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from django.db.models import QuerySet, Subquery
from django.utils import timezone

from labeling.corpus.bulk import insert_row
from labeling.corpus.models import Solution
from labeling.errors import Conflict
from labeling.prepared import Change, prepared_update
from labeling.projects.locking import hand_out_transaction, project_transaction
from labeling.projects.models import Member
from labeling.quality.actions import standing_of
from labeling.quality.models import Stage, Standing
from labeling.queues.bookmarks import queues_with_work
from labeling.queues.claims import bar_from, solutions_above
from labeling.queues.eligibility import admitting, open_to, slots_for, start_of_today
from labeling.queues.leases import expired_in, release, renew
from labeling.queues.mixing import choose_gold, choose_trials, earn_gold, fresh_gold
from labeling.queues.models import Assignment, AssignmentState, Queue, Slot, SlotState
from labeling.queues.queries import assignment_of, held_by, next_slot
from labeling.reviews.models import ReviewKind

MOST_AHEAD = 8
TRIAL_LEASE_MINUTES = 30


def hand_out(member: Member, ahead: int = 0, on_screen: Collection[Assignment] = ()) -> list[Assignment]:
    """All that a member holds, oldest first, topped up to one assignment to work on and `ahead` to follow it.

    The first counts as started, as do those `on_screen`. The others only wait in the browser, and go to anyone who has
    nothing else to do.
    """
    if member.suspended_at:
        return []
    wanted = 1 + min(ahead, MOST_AHEAD)
    with hand_out_transaction(member):
        if held := _fill_hand(member, wanted, on_screen, may_free=False):
            return held
    with project_transaction(member.project_id, few_rows=True):
        return _fill_hand(member, wanted, on_screen, may_free=True)


def _fill_hand(member: Member, wanted: int, on_screen: Collection[Assignment], may_free: bool) -> list[Assignment]:
    held = held_by(member.pk)
    renew(held)
    _start(assignment for assignment in held if assignment in on_screen)
    standing = standing_of(member)
    if standing and standing.stage != Stage.WORKING:
        kind, trials = choose_trials(standing, held, wanted - len(held))
        held += [_hold(member, solution, kind, TRIAL_LEASE_MINUTES, start=False) for solution in trials]
    if standing is None or standing.stage == Stage.WORKING:
        held = _without_stray_gold(member, held)
        held += _lease_open_slots(member, standing, wanted - len(held), start=not held)
        while may_free and not held and _free_a_slot_for(member):
            held = _lease_open_slots(member, standing, 1, start=True)
    _start(held[:1])
    return held


def keep_working(assignment: Assignment) -> bool:
    """Note that its holder is at work on an assignment. False if it lapsed and the task has no slot left for them."""
    member = assignment.member
    with project_transaction(member.project_id, few_rows=True):
        assignment.refresh_from_db(fields=["state", "started_at"])
        if assignment.state == AssignmentState.LAPSED:
            if member.suspended_at or not _resume(assignment):
                return False
        else:
            _start([assignment])
        renew(list(member.assignments.filter(state=AssignmentState.HELD).defer("draft")))
    return True


def _start(assignments: Iterable[Assignment]) -> None:
    for assignment in assignments:
        if assignment.started_at is None:
            assignment.started_at = timezone.now()
            _set_start(assignment.pk, assignment.started_at)


@prepared_update
def _set_start(assignment_id: UUID, now: datetime) -> Change:
    return Assignment.objects.filter(pk=assignment_id), {"started_at": now}


def _resume(assignment: Assignment) -> bool:
    member = assignment.member
    standing = standing_of(member)
    at_work = standing is None or standing.stage == Stage.WORKING
    free = _admitted_slots(member).filter(state=SlotState.OPEN)
    if assignment.kind == ReviewKind.WORK:
        slot = free.filter(task__solution=assignment.solution_id).first() if at_work else None
        if slot:
            _lease(member, slot, slot.queue, start=True)
        return slot is not None
    # Gold that could be resumed when no ordinary work can would give itself away.
    if (at_work and not free.exists()) or not fresh_gold(member, assignment.kind).filter(
        solution=assignment.solution_id
    ):
        return False
    _hold(member, assignment.solution, assignment.kind, assignment.lease_minutes, start=True)
    return True


def _admitted_slots(member: Member) -> QuerySet[Slot]:
    queues = open_to(member.pk, member.project_id, start_of_today())
    return slots_for(member.pk, member.fields).filter(queue__in=queues)


def _without_stray_gold(member: Member, held: list[Assignment]) -> list[Assignment]:
    """Gold that waits in a hand goes when the ordinary work behind it has gone, as when a queue is paused."""
    kept = list(held)
    while kept and kept[-1].kind == ReviewKind.GOLD and kept[-1].started_at is None:
        kept.pop()
    if len(kept) == len(held):
        return held
    # Caps aside, since the gold itself may be what fills one.
    running = admitting(member.pk, member.project_id)
    if slots_for(member.pk, member.fields).filter(queue__in=running, state=SlotState.OPEN).exists():
        return held
    release(Assignment.objects.filter(pk__in=[assignment.pk for assignment in held[len(kept) :]]))
    return kept


def _lease_open_slots(member: Member, standing: Standing | None, count: int, start: bool) -> list[Assignment]:
    leased: list[Assignment] = []
    if count <= 0:
        return leased
    for queue, position in queues_with_work(member):
        most = min(count, len(leased) + (queue.left_today or count))  # type: ignore[attr-defined]
        while len(leased) < most and (slot := next_slot(member, queue, position)):
            first = start and not leased
            if above := solutions_above(slot.task.solution):
                if member.assignments.filter(solution__in=above, state=AssignmentState.HELD).exists():
                    break
                if source := _admitted_slots(member).filter(task__solution__in=above, state=SlotState.OPEN).first():
                    leased.append(_lease_work(member, standing, source, source.queue, first))
                    return leased + _lease_open_slots(member, standing, count - len(leased), start=False)
            problem = slot.task.solution.problem
            if standing and (gold := choose_gold(standing, problem, partial(_count_group, member, slot))):
                leased.append(_hold(member, gold, ReviewKind.GOLD, queue.lease_minutes, first, mixed_into=queue))
                continue
            leased.append(_lease_work(member, standing, slot, queue, first))
            if above:
                bar_from(member.pk, above, leased[-1].leased_at)
    return leased


def _lease_work(member: Member, standing: Standing | None, slot: Slot, queue: Queue, start: bool) -> Assignment:
    if standing:
        earn_gold(standing)
    return _lease(member, slot, queue, start)


def _count_group(member: Member, slot: Slot) -> int:
    group = slots_for(member.pk, member.fields).filter(
        problem=slot.problem_id, state=SlotState.OPEN, queue=slot.queue_id
    )
    return group.values("task").distinct().count()


def _lease(member: Member, slot: Slot, queue: Queue, start: bool) -> Assignment:
    assignment = _hold(member, slot.task.solution, ReviewKind.WORK, queue.lease_minutes, start)
    if not _claim(slot.pk, assignment.pk):
        raise Conflict("Someone else took this task at the same moment. Ask again.")
    return assignment


@prepared_update
def _claim(slot_id: int, assignment_id: UUID) -> Change:
    return Slot.objects.filter(pk=slot_id, state=SlotState.OPEN), {
        "state": SlotState.LEASED,
        "assignment": assignment_id,
    }


def _hold(
    member: Member, solution: Solution, kind: str, minutes: int, start: bool, mixed_into: Queue | None = None
) -> Assignment:
    now = timezone.now()
    assignment = assignment_of(member, solution) or Assignment(member=member, kind=kind)
    assignment.solution = solution
    assignment.state = AssignmentState.HELD
    if mixed_into:
        assignment.mixed_into = mixed_into
    assignment.leased_at = now
    assignment.lease_minutes = minutes
    assignment.expires_at = now + timedelta(minutes=minutes)
    assignment.started_at = assignment.started_at or (now if start else None)
    if assignment._state.adding:
        insert_row(assignment)
    else:
        assignment.save()
    return assignment


def _free_a_slot_for(member: Member) -> bool:
    """End leases that ran out or, failing that, take back the work that is furthest from being started."""
    if release(expired_in(member.project_id)):
        return True
    unstarted = _admitted_slots(member).filter(state=SlotState.LEASED, assignment__started_at=None)
    furthest = unstarted.order_by("-assignment__leased_at").values("assignment")[:1]
    return bool(release(Assignment.objects.filter(pk=Subquery(furthest))))
