"""Splitting a step into tasks for others, and bringing their verdicts back as evidence."""

import secrets
from collections.abc import Sequence
from typing import Annotated

from django.db.models import F
from django.db.models.functions import Coalesce
from msgspec import Meta, Struct

from labeling.corpus.answers import GRADER_VERSION
from labeling.corpus.drafts import Count
from labeling.corpus.models import Import, Problem, Solution
from labeling.corpus.transcript import BREAK, with_context, with_options
from labeling.errors import Refused
from labeling.evidence.actions import store_evidence
from labeling.evidence.assistance.queries import assistance_of
from labeling.evidence.breakdowns.models import Breakdown, Claim
from labeling.evidence.breakdowns.queries import ancestry, breakdowns_of
from labeling.evidence.breakdowns.records import findings_from
from labeling.evidence.interface import Report
from labeling.evidence.models import Evidence
from labeling.evidence.second_looks.actions import reconsider
from labeling.projects.locking import project_transaction
from labeling.projects.models import Project
from labeling.projects.queries import active_team
from labeling.queues.actions import create_queue, enqueue, put_first
from labeling.queues.claims import bar_from, is_claim
from labeling.queues.models import Assignment, Queue

NAME = "breakdown"
QUEUE = "Claims from breakdowns"
MOST_CLAIMS = 8
LONGEST_CLAIM = 5000
MOST_A_SOLUTION = 10
# In place of a domain. Naming the problem's own could tell gold from other work.
SAME_DOMAIN = "*"
_OPENING = (
    "**Judge only the claim below.** It is one part of a step. "
    "Take the problem and the earlier steps, which follow here, as given."
)


class NewClaim(Struct, forbid_unknown_fields=True):
    text: Annotated[str, Meta(max_length=LONGEST_CLAIM, pattern=r"^[^\x00]*$")]
    # Empty lets anyone judge it.
    domain: str = SAME_DOMAIN


class NewBreakdown(Struct, forbid_unknown_fields=True):
    step: Count
    claims: list[NewClaim]


def fields_of_team(project: Project) -> list[str]:
    team = active_team(project)
    return sorted({name.casefold(): name for names in team.values_list("fields", flat=True) for name in names}.values())


def check_splittable(assignment: Assignment, step: int) -> int:
    """Returns the depth that the breakdown would have. No refusal here depends on the kind of the assignment."""
    if not 0 <= step < assignment.solution.step_count:
        raise Refused(f"This solution has no step {step + 1}.")
    if assignment.member.suspended_at:
        raise Refused("Your reviewing is on hold, so you can't make tasks for others.")
    deepest, depth = (
        assistance_of(assignment.member.project_id).breakdown_depth,
        len(ancestry(assignment.solution_id)) + 1,
    )
    if depth > deepest:
        raise Refused(
            "This claim can't be split any further. Judge it, or give up on it."
            if deepest
            else "The lead has turned breakdowns off in this project."
        )
    if assignment.breakdowns.exclude(step=step).count() >= MOST_A_SOLUTION:
        raise Refused(f"You can break down at most {MOST_A_SOLUTION} steps of one solution.")
    return depth


def break_down(assignment: Assignment, step: int, claims: Sequence[NewClaim], proposed_by: str = "") -> Breakdown:
    """The same claims again are a repeat. Whoever made a claim, or any claim above it, is never handed it."""
    project = assignment.member.project
    wanted = {claim.text.strip(): claim.domain for claim in claims if claim.text.strip()}
    if not 2 <= len(wanted) <= MOST_CLAIMS:
        raise Refused(f"Split the step into from 2 to {MOST_CLAIMS} different claims.")
    if unknown := set(wanted.values()) - {"", SAME_DOMAIN, *fields_of_team(project)}:
        raise Refused(f"Nobody on the team has the field {min(unknown)[:100]!r}.")
    with project_transaction(project.pk):
        if earlier := assignment.breakdowns.filter(step=step).first():
            if [claim.solution.steps[0] for claim in earlier.claims.order_by("pk")] != list(wanted):
                raise Refused("You have broken this step down already.")
            return earlier
        depth = check_splittable(assignment, step)
        breakdown = assignment.breakdowns.create(
            solution=assignment.solution, step=step, depth=depth, proposed_by=proposed_by
        )
        above = [breakdown, *ancestry(assignment.solution_id)]
        made = [_make_claim(above, text, domain) for text, domain in wanted.items()]
        enqueue(_queue_of(project), [claim.pk for claim in made])
    _report(above)
    return breakdown


def report_claim(solution_id: int) -> None:
    """Bring the evidence on everything above a claim up to date."""
    if above := ancestry(solution_id):
        with project_transaction(above[0].solution.project_id):
            claim = Claim.objects.filter(solution=solution_id)
            claim.update(reported_verdict=claim.values_list("solution__verdict", flat=True).first() or 0)
            _report(above)


def report_changed_claims() -> None:
    """For verdicts that changed with no submit, as when a reviewer is suspended."""
    changed = Claim.objects.annotate(now=Coalesce("solution__verdict", 0)).exclude(reported_verdict=F("now"))
    for solution_id in list(changed.values_list("solution", flat=True)):
        report_claim(solution_id)


def _report(above: Sequence[Breakdown]) -> None:
    for breakdown in above:
        solution = breakdown.solution
        with project_transaction(solution.project_id):
            store_evidence(
                solution.project_id, NAME, "1", [Report(solution.pk, findings_from(breakdowns_of(solution)))]
            )
            evidence = Evidence.stored.filter(solution=solution, check_name=NAME)
            findings = evidence.get().findings
            if is_claim(solution):
                evidence.update(origin=solution.origin_id)
            reconsider(breakdown.assignment, findings)


def _make_claim(above: Sequence[Breakdown], text: str, domain: str) -> Solution:
    root, parent = above[-1].solution, above[0].solution
    problem, project_id = root.problem, root.project_id
    earlier = with_context(root.steps, root.context)[: above[-1].step]
    statement = [_OPENING, with_options(problem.text, problem.options)]
    statement += [f"**Step {number}**{BREAK}{step}" for number, step in enumerate(earlier, start=1)]
    origin, _ = Import.stored.get_or_create(project_id=project_id, holds_claims=True, defaults={"name": QUEUE})
    hidden = {"project_id": project_id, "origin": origin, "digest": secrets.token_hex(16)}
    posed = Problem.stored.create(
        **hidden,
        text=BREAK.join(statement),
        images=problem.images | root.images,
        domain=parent.problem.domain if domain == SAME_DOMAIN else domain,
        split=problem.split,
    )
    claim = Solution.stored.create(
        **hidden, problem=posed, steps=[text], step_count=1, extras={"claim": True}, grader_version=GRADER_VERSION
    )
    Claim.objects.create(breakdown=above[0], solution=claim)
    for one in above:
        bar_from(one.assignment.member_id, [claim.pk], one.assignment.leased_at)
    return claim


def _queue_of(project: Project) -> Queue:
    """The one that claims went to before, whatever the lead has called it since. A new one goes first."""
    last = Claim.objects.filter(solution__project=project, solution__task__isnull=False).last()
    if last:
        return last.solution.task.queue
    queue = create_queue(project, QUEUE, 1)
    put_first(queue, None)
    return queue
