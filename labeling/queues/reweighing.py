"""Keeping reviewers' weights, and the verdicts that rest on them, up to date."""

import math
from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Count, F, Max, Q

from labeling.projects.locking import Lock, lasting_lock, project_transaction
from labeling.projects.models import Member, Project
from labeling.quality.models import Estimate
from labeling.quality.queries import with_accuracy
from labeling.quality.reliability import Overlap, estimate_reliability
from labeling.queues.models import ReviewRule
from labeling.queues.standings import apply_member_changes
from labeling.reviews.likelihood import position_of
from labeling.reviews.models import Outcome, Review, ReviewKind, Source

# An estimate is due once the team's reviews have grown by this share, within these bounds.
GROWTH, FEWEST_NEW_REVIEWS, MOST_NEW_REVIEWS = 0.1, 10, 1000
LATEST_OVERLAPS = 5000
# A new weight means deriving all of a person's verdicts again, which a smaller move in log-odds is not worth.
SMALLEST_MOVE = 0.1


def keep_weights_current() -> None:
    """What the schedule runs. It also finishes a change of suspension or weight that a crash cut short."""
    for project in Project.objects.select_related("estimate"):
        # In a large project one run outlasts the schedule's pause, and more would only keep reviewers waiting.
        with lasting_lock(Lock.REWEIGHING, project.pk) as acquire:
            if not acquire():
                continue
            if _is_due(project):
                reweigh(project)
            else:
                apply_member_changes(project.pk)


def _is_due(project: Project) -> bool:
    estimate = getattr(project, "estimate", None) or Estimate(project_id=project.pk)
    arrived = Review.stored.filter(project=project, pk__gt=estimate.last_review_id)
    new = arrived.aggregate(by_team=Count("member"), last=Max("pk"))
    if new["last"] is None:
        return False
    since, count = estimate.reviews_since + new["by_team"], estimate.review_count
    due = since >= min(max(count * GROWTH, FEWEST_NEW_REVIEWS), MOST_NEW_REVIEWS)
    counts = {"review_count": count + since, "reviews_since": 0} if due else {"reviews_since": since}
    Estimate.objects.update_or_create(project_id=project.pk, defaults=counts | {"last_review_id": new["last"]})
    return bool(due)


def reweigh(project: Project) -> None:
    """Estimate everyone's reliability, store the estimates that have moved, and bring verdicts into line."""
    members = list(with_accuracy(project.members.all()).values_list("pk", "reliability", "gold_passed", "gold_tried"))  # type: ignore[misc]
    known = {pk: (passed, tried) for pk, _, passed, tried in members if tried}
    undecided = []
    for overlap, decided in _read_overlaps(project):
        if decided is None:
            undecided.append(overlap)
            continue
        for member_id, position in overlap.scored():
            right, tried = known.get(member_id, (0, 0))
            known[member_id] = (right + (position == decided), tried + 1)
    estimates = estimate_reliability(known, undecided)
    moved = [pk for pk, stored, _, _ in members if _has_moved(stored, estimates.get(pk))]
    if moved:
        with project_transaction(project.pk):
            for pk in moved:
                reliability = round(estimates[pk], 3) if pk in estimates else None
                Member.objects.filter(pk=pk).update(
                    reliability=reliability, unapplied_changes=F("unapplied_changes") + 1
                )
    apply_member_changes(project.pk)


def _has_moved(stored: float | None, estimate: float | None) -> bool:
    if stored is None or estimate is None:
        return stored != estimate
    return abs(math.log(estimate / (1 - estimate) * (1 - stored) / stored)) >= SMALLEST_MOVE


def _read_overlaps(project: Project) -> Iterator[tuple[Overlap, int | None]]:
    """The solutions that several of the team reviewed blind, each with the position that a lead decided on, if any."""
    verdicts = project.verdicts.filter(Q(review_count__gt=1) | Q(adjudicated=True), source=Source.HUMAN)
    latest = verdicts.order_by("-reviewed_at")[:LATEST_OVERLAPS]
    rows = list(
        latest.values_list(
            "solution",
            "solution__step_count",
            "solution__answer_grade",
            "solution__task__queue__review_rule",
            "adjudicated",
            "first_error",
        )
    )
    blind = Review.stored.filter(
        solution__in=[row[0] for row in rows], kind=ReviewKind.WORK, outcome=Outcome.FINISHED, revision=1, blind=True
    )
    said = defaultdict(list)
    by_team = blind.filter(member__isnull=False, member__suspended_at=None).order_by("pk")
    for solution_id, member_id, error in by_team.values_list("solution", "member", "first_error"):
        said[solution_id].append((member_id, error))
    for solution_id, step_count, grade, rule, adjudicated, decision in rows:
        if len(said[solution_id]) > 1:
            members, errors = zip(*said[solution_id], strict=True)
            unexplained = rule == ReviewRule.STANDARD and grade == "wrong" and errors[0] is None
            named = [position_of(error, step_count) for error in errors]
            overlap = Overlap(members, named, step_count, grade, prompted=rule == ReviewRule.ADAPTIVE or unexplained)
            yield overlap, position_of(decision, step_count) if adjudicated else None
