"""Every piece of work that the team did, with its time and its pay."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import OuterRef, Subquery, TextChoices
from django.utils import timezone

from labeling.figures.free_time import FreeTime
from labeling.figures.models import PayBasis
from labeling.figures.pay import Rates
from labeling.projects.models import Member, Project
from labeling.quality.models import Attempt, Stage
from labeling.queues.models import Assignment
from labeling.reviews.marks import FINISHED, PASSES
from labeling.reviews.models import Review, ReviewKind

MS_AN_HOUR = 3_600_000


class Activity(TextChoices):
    WORK = "work", "Reviews"
    GOLD = "gold", "Gold"
    SCREENING = "screening", "Screening"
    PRACTICE = "practice", "Practice"
    ADJUDICATION = "adjudication", "Decisions"
    LEFT = "left", "Give-ups and reports"
    REVISION = "revision", "Revisions"
    SKIP = "skip", "Skips"


# Pay by the review is for each solution that a person submits, once.
NO_FEE = (Activity.REVISION.value, Activity.SKIP.value)


@dataclass(frozen=True)
class Period:
    """Whole days in the site's time zone, the last one included."""

    first: date
    last: date

    def __str__(self) -> str:
        return f"{self.first}/{self.last}"


class Work(NamedTuple):
    member_id: int
    solution_id: int
    day: date
    activity: str
    elapsed_ms: int
    active_ms: int
    # False when the client sent no active time, as a script may not.
    timed: bool
    # None when no rate held.
    pay: Decimal | None


class Reported(NamedTuple):
    """A piece of work with the times that its client gave, and the span in which it must have been done."""

    member_id: int
    solution_id: int
    dated: datetime
    activity: str
    elapsed_ms: int | None
    active_ms: int | None
    # None for work that isn't handed out, such as a lead's decision.
    handed_out_at: datetime | None
    ended_at: datetime


def read_work(project: Project, period: Period | None = None, member: Member | None = None) -> Iterator[Work]:
    """Work from before the period is read too, as it may have used up time that later work lays claim to."""
    rates, zone = Rates(project), timezone.get_current_timezone()
    people = [member] if member else project.members.values("pk")
    free_time: defaultdict[int, FreeTime] = defaultdict(FreeTime)
    for piece in heapq.merge(_submitted(people), _skipped(people), key=attrgetter("ended_at")):
        member_id, solution_id, dated, activity, elapsed, active, handed_out_at, ended_at = piece
        active_ms = min(active or 0, (active or 0) if elapsed is None else elapsed)
        if active_ms and handed_out_at:
            active_ms = free_time[member_id].take(active_ms, handed_out_at, ended_at)
        day = dated.astimezone(zone).date()
        if period and not period.first <= day <= period.last:
            continue
        pay = None
        if rate := rates.on(day, member_id):
            by_hour = rate.basis == PayBasis.HOUR
            pay = rate.amount * active_ms / MS_AN_HOUR if by_hour else rate.amount * (activity not in NO_FEE)
        yield Work(member_id, solution_id, day, activity, elapsed or active_ms, active_ms, active is not None, pay)


def _submitted(people: Any) -> Iterator[Reported]:
    """A revision carries the review's time so far, so only what it adds is new work."""
    screenings = Attempt.objects.filter(member__in=people, stage=Stage.SCREENING)
    screened = set(screenings.values_list("member", "gold__solution"))
    given = Assignment.objects.filter(member=OuterRef("member"), solution=OuterRef("solution"), kind=OuterRef("kind"))
    reviews = Review.stored.filter(member__in=people).annotate(since=Subquery(given.values("first_leased_at")))
    rows = reviews.order_by("created_at", "revision").values_list(
        *("member", "solution", "kind", "revision", "is_current", "outcome"),
        *("since", "created_at", "elapsed_ms", "active_ms"),
    )
    credited: dict[tuple[int, int, str], tuple[int, int]] = {}
    for member_id, solution_id, kind, revision, is_current, outcome, since, moment, elapsed, active in rows.iterator():
        had_elapsed, had_active = credited.get((member_id, solution_id, kind), (0, 0))
        if not is_current:
            credited[member_id, solution_id, kind] = max(had_elapsed, elapsed or 0), max(had_active, active or 0)
        if revision > 1:
            activity = Activity.REVISION.value
        elif outcome != FINISHED:
            activity = Activity.LEFT.value
        else:
            is_screening = kind == ReviewKind.GOLD and (member_id, solution_id) in screened
            activity = Activity.SCREENING.value if is_screening else kind
        times = _added(elapsed, had_elapsed), _added(active, had_active)
        yield Reported(member_id, solution_id, moment, activity, *times, since, moment)


def _added(total: int | None, before: int) -> int | None:
    return None if total is None else max(total - before, 0)


def _skipped(people: Any) -> list[Reported]:
    skips = Assignment.objects.filter(member__in=people, state__in=PASSES)
    rows = skips.values_list(
        "member", "solution", "first_leased_at", "leased_at", "started_at", "elapsed_ms", "active_ms"
    )
    found = []
    for member_id, solution_id, since, leased_at, started_at, elapsed, active in rows:
        ended_at = max(leased_at, (started_at or leased_at) + timedelta(milliseconds=elapsed or active or 0))
        found.append(Reported(member_id, solution_id, leased_at, Activity.SKIP.value, elapsed, active, since, ended_at))
    return sorted(found, key=attrgetter("ended_at"))
