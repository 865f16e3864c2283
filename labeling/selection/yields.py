"""What a round found, against what its random share found."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, OuterRef, Q, Subquery, Sum
from django.db.models.functions import Coalesce

from labeling.figures.work import MS_AN_HOUR
from labeling.quality.accuracy import interval
from labeling.reviews.models import Review, ReviewKind, Source, VerdictStatus
from labeling.selection.models import Round
from labeling.wording import counted

# Settled verdicts on each side, before they are compared.
ENOUGH_TO_COMPARE = 10

# Conditions on picks. Only the team's own verdicts count, as only those took its time.
_SETTLED = Q(solution__verdict__status=VerdictStatus.SETTLED, solution__verdict__source=Source.HUMAN)
_FLAWED = _SETTLED & Q(solution__verdict__first_error__isnull=False)
FOUND = {"settled": _SETTLED, "flawed": _FLAWED, "missed": _FLAWED & Q(passed=True)}


@dataclass(frozen=True)
class Yield:
    reason: str
    is_control: bool
    picked: int
    settled: int
    flawed: int
    # Flawed, though the round's scorer had passed every step.
    missed: int
    hours: float

    @property
    def flawed_an_hour(self) -> tuple[float, float, float] | None:
        return self._an_hour(self.flawed)

    @property
    def missed_an_hour(self) -> tuple[float, float, float] | None:
        return self._an_hour(self.missed)

    def _an_hour(self, found: int) -> tuple[float, float, float] | None:
        """The rate and its 95% interval, which takes the pace as known."""
        if not self.hours or not self.settled:
            return None
        low, high = (share * self.settled / self.hours for share in interval(found, self.settled))
        return found / self.hours, low, high


def measure_yields(round_: Round) -> list[Yield]:
    """One for each reason, with the control last."""
    # The current revision carries a review's whole time. Work that still waits for a verdict has found nothing yet.
    reviews = Review.stored.filter(solution=OuterRef("solution"), is_current=True, member__isnull=False)
    reviews = reviews.filter(kind__in=[ReviewKind.WORK, ReviewKind.ADJUDICATION])
    spent = reviews.values("solution").annotate(ms=Sum(Coalesce("active_ms", "elapsed_ms"))).values("ms")
    not_waiting = Q(solution__verdict__isnull=True) | ~Q(solution__verdict__status=VerdictStatus.PENDING)
    counts = round_.picks.values("reason", is_control=F("drawn_at_random")).annotate(
        picked=Count("*"),
        ms=Sum(Subquery(spent), filter=not_waiting),
        **{name: Count("pk", filter=condition) for name, condition in FOUND.items()},
    )
    rows: Iterable[Any] = counts.order_by("is_control", "-picked", "reason")
    return [Yield(hours=int(row.pop("ms") or 0) / MS_AN_HOUR, **row) for row in rows]


def compare_with_control(yields: list[Yield], has_scorer: bool) -> list[str]:
    """In sentences. There are none for a round that is all control."""
    control = next((it for it in yields if it.is_control), None)
    others = [it for it in yields if not it.is_control]
    if not others:
        return []
    if control is None:
        return ["This round has no random share, so there is nothing to compare it with."]
    picked, settled, flawed, missed = (
        sum(getattr(it, name) for it in others) for name in ("picked", "settled", "flawed", "missed")
    )
    chosen = Yield("", False, picked, settled, flawed, missed, sum(it.hours for it in others))
    if min(chosen.settled, control.settled) < ENOUGH_TO_COMPARE:
        return [
            f"Too few verdicts to compare: {chosen.settled:,} on the selected picks and {control.settled:,} on the "
            f"random control. Each needs {ENOUGH_TO_COMPARE}."
        ]
    kinds = {"errors": (chosen.flawed, control.flawed)}
    if has_scorer:
        kinds["errors that the scorer had passed"] = (chosen.missed, control.missed)
    return [_compare(kind, chosen, control, *found) for kind, found in kinds.items()]


def _compare(kind: str, chosen: Yield, control: Yield, found: int, found_by_chance: int) -> str:
    if not found or not found_by_chance:
        return (
            f"Selection found {found:,} {kind.replace('errors', 'error') if found == 1 else kind} "
            f"in {counted(chosen.settled, 'solutions')}, "
            f"and the control {found_by_chance:,} in {control.settled:,}."
        )
    is_timed = chosen.hours and control.hours
    effort = chosen.hours / control.hours if is_timed else chosen.settled / control.settled
    ratio = found / found_by_chance / effort
    # Katz's interval for a ratio of proportions. The halves keep it open when every solution is flawed.
    variance = sum(
        1 / (k + 0.5) - 1 / (n + 1) for k, n in [(found, chosen.settled), (found_by_chance, control.settled)]
    )
    spread = math.exp(1.96 * math.sqrt(variance))
    return (
        f"For each {'expert hour' if is_timed else 'solution'}, selection found {ratio:.1f} times as many {kind} "
        f"as the control (95% interval {ratio / spread:.1f} to {ratio * spread:.1f})."
    )
