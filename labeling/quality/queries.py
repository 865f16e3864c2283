"""Reading gold, and reviewers' records on it."""

from django.db.models import Count, F, Q, QuerySet

from labeling.prepared import prepared
from labeling.projects.models import Member, Project
from labeling.quality.accuracy import Result
from labeling.quality.models import Attempt, Feedback, Gold, Policy, Stage, Standing

# Gold is probably wrong once this many good reviewers have missed it, and they are most of those who tried.
DOUBTING_MISSES = 3
# Wrong gold itself lowers an early estimate, so a good reviewer's reliability need only be this share of the mark.
GOOD_ENOUGH = 0.8


def policy_of(project: Project) -> Policy:
    """The defaults, unsaved, for a project that has no row."""
    return getattr(project, "policy", None) or Policy(project_id=project.pk)


@prepared
def unread_feedback(member_id: int) -> QuerySet[Feedback, int]:
    return Feedback.objects.filter(member=member_id, seen_at=None).values_list("pk", flat=True)[:1]


def counted(path: str = "") -> Q:
    """For attempts, reached by `path`: those that say something of a reviewer's accuracy."""
    conditions = {"stage__in": [Stage.SCREENING, Stage.WORKING], "gold__retired_at": None, "gold__for_practice": False}
    return Q(**{path + name: value for name, value in conditions.items()})


def attempts_in(standing: Standing, stage: Stage) -> QuerySet[Attempt]:
    attempts = Attempt.objects.filter(member=standing.member_id, stage=stage, period=standing.period)
    return attempts if stage == Stage.PRACTICE else attempts.filter(counted())


def results_at_work(standing: Standing) -> list[Result]:
    rows = attempts_in(standing, Stage.WORKING).order_by("pk").values_list("passed", "gold__first_errors")
    return [Result(passed, flawed=None not in fair) for passed, fair in rows]


def with_accuracy(members: QuerySet[Member]) -> QuerySet[Member]:
    """Adds `gold_tried` and `gold_passed`, over the screening and ordinary work."""
    attempts = counted("attempts__")
    return members.annotate(
        gold_tried=Count("attempts", filter=attempts),
        gold_passed=Count("attempts", filter=attempts & Q(attempts__passed=True)),
    )


def with_record(gold: QuerySet[Gold], policy: Policy) -> QuerySet[Gold]:
    """Adds `tried` and `passed`, and `good_tried` and `good_missed` for reviewers who are in good standing."""
    members = Member.objects.filter(project=policy.project_id, suspended_at=None)
    good = members.exclude(standing__stage=Stage.FAILED).exclude(
        reliability__lt=GOOD_ENOUGH * policy.pass_percent / 100
    )
    by_good = Q(attempts__member__in=good.values("pk"), attempts__answered=True)
    return gold.annotate(
        tried=Count("attempts"),
        passed=Count("attempts", filter=Q(attempts__passed=True)),
        good_tried=Count("attempts", filter=by_good),
        good_missed=Count("attempts", filter=by_good & Q(attempts__passed=False)),
    )


def doubted_gold(project: Project) -> QuerySet[Gold]:
    recorded = with_record(project.gold.filter(retired_at=None), policy_of(project))
    return recorded.filter(Q(good_missed__gte=DOUBTING_MISSES, good_tried__lt=F("good_missed") * 2))


def testing_gold(project: Project) -> QuerySet[Gold]:
    return project.gold.filter(retired_at=None, for_practice=False)
