"""Who may be given which task: by field of expertise, by queue, and by what they have taken today."""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import Case, Count, Exists, F, IntegerField, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from labeling.corpus.models import Problem, ProblemStatus
from labeling.projects.models import Member, Project, Role
from labeling.projects.queries import active_team
from labeling.quality.models import Stage
from labeling.queues.models import Assignment, AssignmentState, Queue, Slot, SlotState, Task, TaskState


def in_fields(fields: Iterable[str], domain: str = "problem__domain") -> Q:
    """By default, for slots and tasks."""
    return Q((domain, "")) | Q(*[(f"{domain}__iexact", name) for name in fields], _connector=Q.OR)


def start_of_today() -> datetime:
    return timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)


def slots_for(member_id: int, fields: Iterable[str]) -> QuerySet[Slot]:
    """Slots, in any state, of tasks that this member may be given if their queue is open to them."""
    had = Assignment.objects.filter(member=member_id, solution=OuterRef("task__solution"))
    return Slot.objects.filter(
        ~Exists(had.exclude(state=AssignmentState.LAPSED)), in_fields(fields), problem__status=ProblemStatus.OPEN
    )


def admitting(member_id: int, project_id: int) -> QuerySet[Queue]:
    """The running queues that this member may work on."""
    listed = Queue.members.through.objects.filter(queue=OuterRef("pk"))
    admitted = ~Exists(listed) | Exists(listed.filter(member=member_id))
    return Queue.objects.filter(admitted, project=project_id, paused=False)


def open_to(member_id: int, project_id: int, midnight: datetime) -> QuerySet[Queue]:
    """Those of them whose daily cap the member has not reached."""
    # Work that was skipped or taken back has no slot, and so doesn't count. Gold does, or a count would reveal it.
    gold = Q(mixed_into=OuterRef("pk"), state__in=[AssignmentState.HELD, AssignmentState.SUBMITTED])
    today = Assignment.objects.filter(Q(slot__queue=OuterRef("pk")) | gold, member=member_id, leased_at__gte=midnight)
    taken = Coalesce(Subquery(today.values("member").annotate(count=Count("pk")).values("count")), 0)
    return (
        admitting(member_id, project_id)
        .annotate(
            left_today=Case(
                When(daily_cap=None, then=None), default=F("daily_cap") - taken, output_field=IntegerField()
            )
        )
        .filter(Q(daily_cap=None) | Q(left_today__gt=0))
    )


def stranded_tasks(project: Project) -> QuerySet[Task]:
    """Tasks that want a review which nobody on the team may give: by field, by queue, or because all have had it."""
    team = active_team(project).exclude(role=Role.REVIEWER, standing__stage=Stage.FAILED)
    tasks = _doubtful_tasks(project, team).filter(state=TaskState.OPEN, problem__status=ProblemStatus.OPEN)
    listed = Queue.members.through.objects.filter(queue=OuterRef(OuterRef("queue")))
    had = Assignment.objects.filter(member=OuterRef("pk"), solution=OuterRef(OuterRef("solution")))
    free = team.filter(
        ~Exists(listed) | Exists(listed.filter(member=OuterRef("pk"))),
        ~Exists(had.exclude(state=AssignmentState.LAPSED)),
    )
    holders: dict[str, list[int]] = {}
    for member_id, fields in team.values_list("pk", "fields"):
        for name in fields:
            holders.setdefault(name, []).append(member_id)
    served = Q(problem__domain="") & Q(Exists(free))
    for name, member_ids in holders.items():
        served |= Q(problem__domain__iexact=name) & Q(Exists(free.filter(pk__in=member_ids)))
    # As EXISTS, PostgreSQL would gather every open slot before it looked at the first task.
    free_slot = Subquery(Slot.objects.filter(task=OuterRef("pk"), state=SlotState.OPEN).values("pk")[:1])
    return tasks.exclude(served).alias(free_slot=free_slot).filter(free_slot__isnull=False)


def _doubtful_tasks(project: Project, team: QuerySet[Member]) -> QuerySet[Task]:
    """Any other task is open to the most versatile member, so the whole team needn't be tried on it."""
    someone = max(team.order_by("-pk"), key=lambda member: len(member.fields), default=None)
    if someone is None:
        return Task.objects.filter(queue__project=project)
    foreign = Problem.stored.filter(project=project).exclude(in_fields(someone.fields, "domain"))
    reserved = project.queues.filter(members__isnull=False).exclude(members=someone)
    had = Assignment.objects.filter(member=someone).values("solution")
    return Task.objects.filter(Q(problem__in=foreign) | Q(queue__in=reserved) | Q(solution__in=had))
