"""What a lead or a round does to a queue."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from labeling.batches import batched
from labeling.corpus.bulk import insert_rows, refresh_statistics, update_rows
from labeling.corpus.models import ProblemStatus, Solution, is_published
from labeling.errors import Refused
from labeling.projects.actions import audit
from labeling.projects.configuring import apply_changes
from labeling.projects.locking import project_transaction
from labeling.projects.models import Member, Project, User
from labeling.queues.leases import release
from labeling.queues.models import MOST_REVIEWS, Assignment, Queue, ReviewRule, Slot, Task, TaskState
from labeling.queues.queries import still_asking
from labeling.queues.settling import SOLUTIONS_A_TRANSACTION, settle


def create_queue(project: Project, name: str, reviews_wanted: int | None = None, adaptive: bool = False) -> Queue:
    """With no `reviews_wanted`, the queue gets the standard rule, or else the adaptive one."""
    rule = choose_review_rule(reviews_wanted, adaptive)
    return Queue.objects.create(project=project, name=name, review_rule=rule, reviews_wanted=reviews_wanted or 1)


def choose_review_rule(reviews_wanted: int | None, adaptive: bool) -> ReviewRule:
    if reviews_wanted is None:
        return ReviewRule.ADAPTIVE if adaptive else ReviewRule.STANDARD
    if adaptive:
        raise Refused("Choose either an exact number of reviews or adaptive review, which finds its own number.")
    check_reviews_wanted(reviews_wanted)
    return ReviewRule.EXACT


def enqueue(queue: Queue, solution_ids: Sequence[int], drawn_at_random: Collection[int] = ()) -> int:
    """Add solutions, best first, and return how many were added. One that has a task keeps it, unless withdrawn."""
    position = queue.tasks.aggregate(last=Max("position"))["last"] or 0
    added = 0
    for batch in batched(solution_ids, SOLUTIONS_A_TRANSACTION):
        with project_transaction(queue.project_id):
            added += _add_tasks(queue, batch, position + added + 1, drawn_at_random)
    if added > SOLUTIONS_A_TRANSACTION:
        refresh_statistics(Task, Slot)
    return added


def set_paused(queue: Queue, paused: bool, actor: User | None) -> None:
    """Reviewers may finish what they have begun in a paused queue."""
    with project_transaction(queue.project_id):
        queue.paused = paused
        queue.save(update_fields=["paused"])
        if paused:
            release(_not_begun_in(queue))
        audit(queue.project_id, actor, "queue.paused" if paused else "queue.resumed", queue=queue.name)


def set_priority(queue: Queue, priority: int, actor: User | None) -> None:
    with project_transaction(queue.project_id):
        queue.priority = priority
        queue.save(update_fields=["priority"])
        audit(queue.project_id, actor, "queue.priority_set", queue=queue.name, priority=priority)


def put_first(queue: Queue, actor: User | None) -> None:
    with project_transaction(queue.project_id):
        highest = queue.project.queues.exclude(pk=queue.pk).aggregate(highest=Max("priority"))["highest"] or 0
        set_priority(queue, highest + 1, actor)


def configure_queue(queue: Queue, values: Mapping[str, Any], members: Collection[Member], actor: User | None) -> None:
    """Set plain fields, and who may work on it. Those now left out may finish what they have begun."""
    with project_transaction(queue.project_id):
        changes = apply_changes(queue, values)
        if set(members) != set(before := queue.members.select_related("user")):
            changes["members"] = {"old": sorted(map(str, before)), "new": sorted(map(str, members))}
            queue.members.set(members)
            if members:
                release(_not_begun_in(queue).exclude(member__in=members))
        if changes:
            audit(queue.project_id, actor, "queue.settings_changed", queue=queue.name, **changes)


def add_by_hand(queue: Queue, solution_ids: Sequence[int], actor: User | None) -> int:
    added = enqueue(queue, solution_ids)
    audit(queue.project_id, actor, "queue.added_to", queue=queue.name, solutions=added)
    return added


def set_reviews_wanted(
    queue: Queue,
    reviews_wanted: int | None,
    actor: User | None,
    adaptive: bool = False,
    confidence: float | None = None,
) -> None:
    """The rule is chosen as for a new queue. It applies to finished tasks too, which open again if they want more."""
    rule = choose_review_rule(reviews_wanted, adaptive)
    values = {
        "review_rule": rule,
        "reviews_wanted": reviews_wanted or 1,
        "target_confidence": confidence or queue.target_confidence,
    }
    with project_transaction(queue.project_id):
        if changes := apply_changes(queue, values):
            audit(queue.project_id, actor, "queue.reviews_set", queue=queue.name, **changes)
    _change_tasks(queue, ~Q(state=TaskState.WITHDRAWN), reviews_wanted=queue.reviews_wanted)


def empty_queue(queue: Queue, actor: User | None) -> int:
    """Withdraw the unfinished tasks. Their reviews are kept, and one that is under way is still accepted."""
    with project_transaction(queue.project_id):
        release(_not_begun_in(queue))
        audit(queue.project_id, actor, "queue.emptied", queue=queue.name)
    return _change_tasks(queue, still_asking() | Q(state=TaskState.REPORTED), state=TaskState.WITHDRAWN)


def check_reviews_wanted(reviews_wanted: int) -> int:
    if not 1 <= reviews_wanted <= MOST_REVIEWS:
        raise Refused(f"A solution takes from 1 to {MOST_REVIEWS} reviews, not {reviews_wanted}.")
    return reviews_wanted


def _not_begun_in(queue: Queue) -> QuerySet[Assignment]:
    """With its gold, which would stand out if it alone stayed in a hand."""
    waiting = Assignment.objects.filter(member__in=queue.project.members.all(), started_at=None)
    return waiting.filter(Q(slot__queue=queue) | Q(mixed_into=queue))


def _change_tasks(queue: Queue, which: Q, **fields: object) -> int:
    solution_ids = list(queue.tasks.filter(which).values_list("solution", flat=True))
    for batch in batched(solution_ids, SOLUTIONS_A_TRANSACTION):
        with project_transaction(queue.project_id):
            queue.tasks.filter(which, solution__in=batch).update(**fields)
            settle(batch)
    return len(solution_ids)


def _add_tasks(queue: Queue, solution_ids: list[int], first_position: int, drawn_at_random: Collection[int]) -> int:
    found = Solution.stored.filter(
        is_published() | Q(origin__holds_claims=True), pk__in=solution_ids, gold=None
    ).values_list("pk", "project", "problem", "problem__status", "task__state")
    problems, withdrawn = {}, set()
    for pk, project_id, problem_id, status, state in found:
        if project_id == queue.project_id and status != ProblemStatus.BROKEN and state in (None, TaskState.WITHDRAWN):
            problems[pk] = problem_id
            if state:
                withdrawn.add(pk)
    chosen = [pk for pk in dict.fromkeys(solution_ids) if pk in problems]
    positions = {pk: position for position, pk in enumerate(chosen, start=first_position)}
    if withdrawn:
        _bring_back(queue, {pk: positions[pk] for pk in withdrawn})
    new = [pk for pk in chosen if pk not in withdrawn]
    insert_rows(
        Task,
        ["queue", "solution", "problem", "position", "reviews_wanted", "drawn_at_random"],
        ((queue.pk, pk, problems[pk], positions[pk], queue.reviews_wanted, pk in drawn_at_random) for pk in new),
    )
    settle(chosen)
    # Or each hand-out would read all of these, as opened since.
    queue.bookmarks.all().delete()
    return len(chosen)


def _bring_back(queue: Queue, positions: Mapping[int, int]) -> None:
    """Move withdrawn tasks, with the slots that they kept. `positions` is by solution."""
    tasks = Task.objects.filter(solution__in=positions)
    tasks.update(queue=queue, state=TaskState.OPEN, reviews_wanted=queue.reviews_wanted)
    places = {pk: positions[solution_id] for pk, solution_id in tasks.values_list("pk", "solution")}
    update_rows(Task, ["position"], [(position, pk) for pk, position in places.items()])
    slots, now = Slot.objects.filter(task__in=places).values_list("pk", "task"), timezone.now()
    update_rows(Slot, ["queue", "position", "opened_at"], [(queue.pk, places[task], now, pk) for pk, task in slots])
