"""The "check" job: one check over those of a project's solutions that it has not seen yet."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Annotated, Any

import msgspec
from django.db.models import Exists, OuterRef, Q, QuerySet
from msgspec import Meta, Struct

from labeling.corpus.models import Solution
from labeling.errors import Refused
from labeling.evidence.actions import store_evidence
from labeling.evidence.checks import CHECKS
from labeling.evidence.models import Evidence
from labeling.jobs.actions import start_job
from labeling.jobs.models import Job, TokenCount
from labeling.jobs.running import Progress
from labeling.projects.models import Project, User

_SOLUTIONS_A_QUERY = 500
_CAUSES_SHOWN = 3


# In a form or a command, it keeps a check's own options apart from the plan's fields.
OPTION_PREFIX = "option_"


class CheckPlan(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """What to run. The command, the admin and the API all fill in this one struct."""

    check: str
    options: dict[str, Any] = {}
    # Only solutions that are in a queue.
    queued: bool = False
    generator: str = ""
    limit: Annotated[int, Meta(ge=1, lt=2**31)] | None = None
    # Also solutions that this version of the check has seen.
    again: bool = False
    token_budget: TokenCount | None = None


def prepare_check(project: Project, plan: CheckPlan) -> tuple[Any, str]:
    """The check's options and its version, or a refusal that says why it can't run."""
    if plan.check not in CHECKS:
        raise Refused(f"There is no check {plan.check[:100]!r}. Choose from {', '.join(CHECKS)}.")
    check = CHECKS[plan.check]
    if strangers := sorted(plan.options.keys() - check.options.__struct_fields__):
        raise Refused(f"The {plan.check} check has no option {strangers[0][:100]!r}.")
    try:
        msgspec.convert(msgspec.to_builtins(plan), CheckPlan)
        options = msgspec.convert(plan.options, check.options, strict=False)
    except msgspec.ValidationError as error:
        raise Refused(f"The options of the {plan.check} check can't be used: {error}.") from None
    return options, check.prepare(project, options)


def start_check(project: Project, plan: CheckPlan, actor: User | None = None) -> Job:
    prepare_check(project, plan)
    return start_job(project, "check", msgspec.to_builtins(plan), actor)


def run_check_job(job: Job, progress: Progress) -> dict[str, Any]:
    return run_check(msgspec.convert(job.arguments, CheckPlan), Solution.objects.filter(project=job.project), progress)


def run_check(plan: CheckPlan, solutions: QuerySet[Solution], progress: Progress) -> dict[str, Any]:
    """Returns a job's result. Call it outside any transaction."""
    if plan.queued:
        # Gold too, or the lack of a second look would give it away.
        solutions = solutions.filter(Q(task__isnull=False) | Q(gold__isnull=False))
    if plan.generator:
        solutions = solutions.filter(generator=plan.generator)
    summary, outcomes = _run_one(plan, solutions, progress)
    for name in CHECKS[plan.check].companions:
        summary += _run_one(msgspec.structs.replace(plan, check=name, options={}), solutions, progress)[0]
    return {"summary": summary, "check": plan.check, "outcomes": dict(outcomes)}


def _run_one(plan: CheckPlan, solutions: QuerySet[Solution], progress: Progress) -> tuple[list[str], Counter[str]]:
    job = progress.job
    options, version = prepare_check(job.project, plan)
    check = CHECKS[plan.check]
    waiting = _unseen(solutions, plan, version, job.created_at)
    total = waiting.count()
    if plan.limit:
        # What an earlier attempt of this job did counts towards its limit.
        done = Evidence.stored.filter(project=job.project, check_name=plan.check, created_at__gte=job.created_at)
        total = max(0, min(total, plan.limit - (done.count() if job.attempt > 1 else 0)))
    progress.begin(f"Checking: {check.label.lower()}", total)
    outcomes, causes = Counter[str](), Counter[str]()
    if total:
        stream = _stream(waiting.select_related("problem") if check.needs_problem else waiting)
        for reports in check.run(islice(stream, total), options, progress):
            outcomes += store_evidence(job.project_id, plan.check, version, reports)
            causes.update(report.findings[0].explanation for report in reports if report.retry and report.findings)
            progress.advance(len(reports))
    return _describe(check.label, outcomes, causes), outcomes


def _unseen(solutions: QuerySet[Solution], plan: CheckPlan, version: str, began: datetime) -> QuerySet[Solution]:
    seen = Q(created_at__gte=began, origin=None)
    if not plan.again:
        seen |= Q(retry=False)
    rows = Evidence.stored.filter(seen, solution=OuterRef("pk"), check_name=plan.check, version=version)
    return solutions.filter(~Exists(rows))


def _stream(solutions: QuerySet[Solution]) -> Iterator[Solution]:
    last = 0
    while batch := list(solutions.filter(pk__gt=last).order_by("pk")[:_SOLUTIONS_A_QUERY]):
        yield from batch
        last = batch[-1].pk


def _describe(label: str, outcomes: Counter[str], causes: Counter[str]) -> list[str]:
    if not (total := outcomes.total()):
        return [f"{label}: no solution is waiting for this check."]
    counts = ", ".join(f"{outcomes[outcome]:,} {outcome}" for outcome in ("pass", "fail", "unknown"))
    lines = [f"{label}: checked {total:,} solution{'s' * (total != 1)}: {counts}."]
    return lines + [f"Could not check {count:,}: {cause}" for cause, count in causes.most_common(_CAUSES_SHOWN)]
