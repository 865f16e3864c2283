"""How far each queue has come, and when it will be finished at the team's present pace."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta

from django.db.models import Count, Min
from django.utils import timezone

from labeling.corpus.models import ProblemStatus
from labeling.projects.models import Project
from labeling.projects.queries import active_team
from labeling.queues.models import Assignment, AssignmentState, Queue, Slot, SlotState, Task, TaskState

DAY = timedelta(days=1)
PACE_WINDOW = 7 * DAY
FURTHEST_DAYS = 3650


@dataclass(frozen=True)
class Outlook:
    queue: Queue
    done: int
    reported: int
    total: int
    # None if the backlog was counted before there was this queue.
    reviews_left: int | None
    held: int
    # Reviews of finished solutions, which only measure agreement. The queue is finished without them.
    seconds: int
    # None while it is paused, has nothing left, or has work that too few of those who have worked lately may take.
    finish: date | None


@dataclass
class Wanted:
    """A queue's unfilled slots."""

    by_domain: dict[str, int] = field(default_factory=dict)
    held: int = 0
    seconds: int = 0


@dataclass(frozen=True)
class Backlog:
    """What takes longer to count the more there is, by the id of a queue or of a member."""

    wanted: dict[int, Wanted]
    paces: dict[int, float]


def count_backlog(project: Project) -> Backlog:
    return Backlog(_count_wanted(project), daily_paces(project))


def outlooks(project: Project, backlog: Backlog) -> list[Outlook]:
    """In the order of hand-out. A queue waits for those before it, and moves only as fast as its own people do.

    The backlog may be an earlier one. All else is as it stands now.
    """
    tasks = _count_tasks(project)
    domains = {pk: {"", *map(str.lower, fields)} for pk, fields in active_team(project).values_list("pk", "fields")}
    paces = {pk: pace for pk, pace in backlog.paces.items() if pk in domains}
    busy_days = dict.fromkeys(paces, 0.0)
    found = []
    for queue in project.queues.prefetch_related("members").order_by("-priority", "pk"):
        states, slots = tasks[queue.pk], backlog.wanted.get(queue.pk, Wanted())
        listed = {member.pk for member in queue.members.all()}
        working = {pk: min(pace, queue.daily_cap or pace) for pk, pace in paces.items() if not listed or pk in listed}
        finish = None
        if slots.by_domain and states[TaskState.OPEN] and not queue.paused:
            days, through = _share_out(slots.by_domain, queue.reviews_wanted, working, domains, busy_days)
            for pk, pace in working.items():
                busy_days[pk] += (through[pk] - busy_days[pk]) * pace / paces[pk]
            if days < math.inf:
                finish = timezone.localdate() + min(int(days), FURTHEST_DAYS) * DAY
        total = states.total() - states[TaskState.WITHDRAWN]
        done, reported = states[TaskState.DONE], states[TaskState.REPORTED]
        left = sum(slots.by_domain.values()) if queue.pk in backlog.wanted else None
        if not states[TaskState.OPEN]:
            left = 0
        found.append(Outlook(queue, done, reported, total, left, slots.held, slots.seconds, finish))
    return found


def daily_paces(project: Project) -> dict[int, float]:
    """Reviews a day for each member, over the last week or since the first review in it."""
    now = timezone.now()
    recent = Assignment.objects.filter(
        member__in=active_team(project), state=AssignmentState.SUBMITTED, leased_at__gte=now - PACE_WINDOW
    )
    rows = list(recent.values_list("member").annotate(count=Count("slot"), first=Min("leased_at")))
    # An hour's sprint says little about a day, so the first day counts as a whole one.
    days = max((now - min((first for _, _, first in rows), default=now)) / DAY, 1)
    return {member_id: count / days for member_id, count, _ in rows if count}


def _share_out(
    reviews: dict[str, int],
    people_needed: int,
    paces: dict[int, float],
    domains: dict[int, set[str]],
    busy_days: dict[int, float],
) -> tuple[float, dict[int, float]]:
    """The days until a queue is finished, and until each person is through. The rarest expertise is spent first."""
    through = {pk: busy_days[pk] for pk in paces}
    able = {domain: {pk: pace for pk, pace in paces.items() if domain in domains[pk]} for domain in reviews}
    longest = 0.0
    for domain in sorted(reviews, key=lambda domain: (len(able[domain]), domain)):
        days = _days_to_finish(reviews[domain], able[domain], through)
        through |= {pk: max(through[pk], days) for pk in able[domain]}
        longest = max(longest, days if len(able[domain]) >= people_needed else math.inf)
    return longest, through


def _days_to_finish(reviews: int, paces: dict[int, float], busy_days: dict[int, float]) -> float:
    """Each person joins in once they are through with earlier queues."""
    days, pace, work = math.inf, 0.0, float(reviews)
    for member_id in sorted(paces, key=busy_days.__getitem__):
        if busy_days[member_id] >= days:
            break
        pace += paces[member_id]
        work += paces[member_id] * busy_days[member_id]
        days = work / pace
    return days


def _count_tasks(project: Project) -> dict[int, Counter[str]]:
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    rows = Task.objects.filter(queue__in=project.queues.all()).values_list("queue", "state").annotate(Count("pk"))
    for queue_id, state, count in rows:
        counts[queue_id][state] = count
    return counts


def _count_wanted(project: Project) -> dict[int, Wanted]:
    wanted = {pk: Wanted() for pk in project.queues.values_list("pk", flat=True)}
    slots = Slot.objects.filter(queue__in=list(wanted), state__in=[SlotState.OPEN, SlotState.LEASED])
    rows = slots.exclude(problem__status=ProblemStatus.BROKEN).values_list(
        "queue", "state", "task__state", "problem__domain"
    )
    for queue_id, state, task_state, domain, count in rows.annotate(Count("pk")):
        if task_state == TaskState.DONE:
            wanted[queue_id].seconds += count
        else:
            by_domain = wanted[queue_id].by_domain
            by_domain[domain.lower()] = by_domain.get(domain.lower(), 0) + count
            wanted[queue_id].held += count * (state == SlotState.LEASED)
    return wanted
