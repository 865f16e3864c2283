"""Making, correcting and retiring gold, and the settings that govern it."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, QuerySet
from django.forms import model_to_dict
from django.utils import timezone

from labeling.batches import batched
from labeling.corpus.models import Solution
from labeling.errors import Refused
from labeling.projects.actions import audit
from labeling.projects.configuring import apply_changes
from labeling.projects.locking import project_transaction
from labeling.projects.models import Project, Role, User
from labeling.quality.actions import mark_attempts_again
from labeling.quality.models import Estimate, Gold, Policy, Stage, Standing
from labeling.quality.queries import testing_gold
from labeling.quality.wording import name_errors
from labeling.queues.leases import release
from labeling.queues.models import Assignment, Task, TaskState
from labeling.queues.settling import SOLUTIONS_A_TRANSACTION, settle
from labeling.queues.standings import apply_member_changes, judge_again
from labeling.reviews.models import Review, ReviewKind, Source, Verdict, VerdictStatus

FairErrors = Collection[int | None]


class Answer(NamedTuple):
    solution: Solution
    first_errors: FairErrors
    explanation: str = ""


def add_gold(project: Project, answers: Sequence[Answer], actor: User | None, for_practice: bool = False) -> int:
    """Returns how many became gold. One that is gold already stays as it is. Their tasks are withdrawn."""
    rows = {answer.solution.pk: _new_gold(project, answer, for_practice) for answer in answers}
    added = 0
    for batch in batched(rows, SOLUTIONS_A_TRANSACTION):
        with project_transaction(project.pk):
            project.policy, _ = Policy.objects.get_or_create(project_id=project.pk)
            taken = set(Gold.objects.filter(solution__in=batch).values_list("solution", flat=True))
            if new := [pk for pk in batch if pk not in taken]:
                Gold.objects.bulk_create(rows[pk] for pk in new)
                Task.objects.filter(solution__in=new).update(state=TaskState.WITHDRAWN)
                settle(new)
                audit(project.pk, actor, "gold.added", solutions=new, for_practice=for_practice)
                added += len(new)
    return added


def _new_gold(project: Project, answer: Answer, for_practice: bool) -> Gold:
    solution = answer.solution
    if solution.project_id != project.pk:
        raise Refused(f"{solution} belongs to another project.")
    return Gold(
        project=project,
        solution=solution,
        problem_id=solution.problem_id,
        first_errors=check_fair_errors(answer.first_errors, solution.step_count),
        explanation=answer.explanation,
        for_practice=for_practice,
    )


def check_fair_errors(first_errors: FairErrors, step_count: int) -> list[int | None]:
    if not first_errors:
        raise Refused("Choose at least one fair answer: a step, or that no step is wrong.")
    steps = sorted({step for step in first_errors if step is not None})
    if outside := [step for step in steps if not 0 <= step < step_count]:
        raise Refused(f"There is no step {outside[0] + 1} in a solution of {step_count}.")
    return [*steps, *([None] if None in first_errors else [])]


def answers_from_verdicts(verdicts: QuerySet[Verdict]) -> list[Answer]:
    """The settled ones that people made, each explained by the critiques of its first error."""
    settled = list(
        verdicts.filter(status=VerdictStatus.SETTLED).exclude(source=Source.MODEL).select_related("solution")
    )
    answers = []
    for batch in batched(settled, SOLUTIONS_A_TRANSACTION):
        reviews = Review.stored.only("marks", "first_error").in_bulk([pk for row in batch for pk in row.review_ids])
        for verdict in batch:
            error = verdict.first_error
            # An imported label can stop short, and then says nothing of the steps that follow.
            if error is None and None in (verdict.ratings or []):
                continue
            agreeing = [reviews[pk] for pk in verdict.review_ids if reviews[pk].first_error == error]
            critiques = [] if error is None else [review.marks[error].get("critique", "") for review in agreeing]
            answers.append(Answer(verdict.solution, [error], "\n\n".join(filter(None, dict.fromkeys(critiques)))))
    return answers


def correct_gold(
    gold: Gold, first_errors: FairErrors, explanation: str, for_practice: bool, actor: User | None
) -> None:
    """Every earlier attempt is marked again."""
    new = {
        "first_errors": check_fair_errors(first_errors, gold.solution.step_count),
        "explanation": explanation,
        "for_practice": for_practice,
    }
    with project_transaction(gold.project_id):
        if changes := apply_changes(gold, new):
            mark_attempts_again(gold)
            if answers := changes.get("first_errors"):
                changes["first_errors"] = {when: name_errors(steps) for when, steps in answers.items()}
            audit(gold.project_id, actor, "gold.changed", solution=gold.solution_id, **changes)
            _recompute_standings(gold.project, [gold.pk])
    apply_member_changes(gold.project_id)


def set_retired(project: Project, gold: QuerySet[Gold], retired: bool, actor: User | None) -> int:
    """Retired gold is handed out no more, and counts for and against nobody."""
    with project_transaction(project.pk):
        rows = dict(gold.filter(project=project, retired_at__isnull=retired).values_list("pk", "solution"))
        if rows:
            Gold.objects.filter(pk__in=rows).update(retired_at=timezone.now() if retired else None)
            unstarted = Assignment.objects.filter(solution__in=rows.values(), started_at=None)
            release(unstarted.exclude(kind=ReviewKind.WORK))
            audit(project.pk, actor, "gold.retired" if retired else "gold.restored", solutions=list(rows.values()))
            _recompute_standings(project, rows)
    apply_member_changes(project.pk)
    return len(rows)


def remove_gold(project: Project, gold: QuerySet[Gold], actor: User | None) -> int:
    """Make ordinary solutions again of those that nobody has been given as gold."""
    with project_transaction(project.pk):
        given = Assignment.objects.filter(solution=OuterRef("solution")).exclude(kind=ReviewKind.WORK)
        rows = dict(gold.filter(~Exists(given), project=project).values_list("pk", "solution"))
        if rows:
            Gold.objects.filter(pk__in=rows).delete()
            audit(project.pk, actor, "gold.removed", solutions=list(rows.values()))
    return len(rows)


def _recompute_standings(project: Project, gold_ids: Collection[int]) -> None:
    judge_again(project.members.filter(attempts__gold__in=gold_ids).distinct())
    # With no record of the last estimate, reliability is estimated afresh.
    Estimate.objects.filter(project=project).delete()


def set_policy(project: Project, settings: dict[str, Any], actor: User | None) -> None:
    """`settings` has fields of Policy."""
    with project_transaction(project.pk):
        policy, _ = Policy.objects.get_or_create(project_id=project.pk)
        _check_policy(project, policy, settings)
        changes = apply_changes(policy, settings)
        project.policy = policy
        if changes:
            audit(project.pk, actor, "quality.settings_changed", **changes)
        if "screens" in changes and policy.screens:
            _send_newcomers_to_screening(project)
        if changes.keys() & {"screens", "screening_size", "pass_percent", "suspends"}:
            judge_again(project.members.filter(standing__isnull=False))
    apply_member_changes(project.pk)


def _check_policy(project: Project, stored: Policy, settings: dict[str, Any]) -> None:
    policy = Policy(project_id=project.pk, **model_to_dict(stored, exclude=["id", "project"]) | settings)
    try:
        policy.clean_fields()
    except ValidationError as error:
        name, messages = next(iter(error.message_dict.items()))
        raise Refused(f"{name}: {messages[0]}") from error
    if policy.screens and (not stored.screens or policy.screening_size > stored.screening_size):
        count = testing_gold(project).count()
        if count < policy.screening_size:
            raise Refused(
                f"A screening of {policy.screening_size} needs as many gold solutions, and there are {count}. "
                "Add gold first, or make the screening shorter."
            )


def _send_newcomers_to_screening(project: Project) -> None:
    worked = Exists(Review.stored.filter(member=OuterRef("pk"), kind=ReviewKind.WORK))
    newcomers = project.members.filter(~worked, role=Role.REVIEWER).exclude(attempts__stage=Stage.SCREENING)
    Standing.objects.filter(member__in=newcomers, stage=Stage.WORKING).update(stage=Stage.PRACTICE)
    release(Assignment.objects.filter(member__in=newcomers))
