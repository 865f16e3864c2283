"""Letting the critic label, a batch at a time, for as long as the audit holds."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec
from django.db.models import Exists, OuterRef
from django.utils import timezone

from labeling.corpus.intake import in_batches
from labeling.corpus.models import ProblemStatus, Score, Scorer
from labeling.errors import Refused
from labeling.evidence.critic.check import NAME as CRITIC
from labeling.evidence.model_labels.measuring import audit_of
from labeling.evidence.model_labels.models import Mandate, ModelLabel
from labeling.evidence.model_labels.signals import Opinion, critics_ratings, second_signal
from labeling.evidence.models import Evidence
from labeling.evidence.queries import about_steps
from labeling.projects.actions import audit
from labeling.projects.locking import project_transaction, turn
from labeling.projects.models import Project, User
from labeling.queues.actions import create_queue, enqueue, put_first
from labeling.queues.settling import settle
from labeling.reviews.actions import digest_submission
from labeling.reviews.marks import CORRECT, Mark, Submission, first_error
from labeling.reviews.models import Outcome, Review, Source

QUEUE = "Audit of model labels"
# Labelling waits for the auditors, or it would be over before the audit could stop it.
MOST_AUDITS_WAITING = 30
# The built-in learner reads the critic's evidence, so it is no second opinion.
DEPENDENT_SCORER = "learner"
_EVIDENCE_A_BATCH = 50
_BATCHES_A_TURN = 40


def start_labelling(
    project: Project, audit_percent: int, pass_percent: int, scorer: Scorer | None, actor: User | None
) -> Mandate:
    if scorer and scorer.kind == DEPENDENT_SCORER:
        raise Refused("The built-in learner reads the critic's evidence, so it can't be the second signal.")
    with project_transaction(project.pk):
        earlier = project.mandates.last()
        if earlier and not earlier.stopped_at:
            raise Refused("The critic is labelling already. Stop it first.")
        queue = earlier.queue if earlier else create_queue(project, QUEUE, 1)
        put_first(queue, actor)
        terms = {"audit_percent": audit_percent, "pass_percent": pass_percent}
        audit(project.pk, actor, "model_labels.started", **terms, scorer=scorer and str(scorer))
        return project.mandates.create(**terms, scorer=scorer, queue=queue)


def stop_labelling(project: Project, actor: User | None, failed_audit: bool = False) -> None:
    with project_transaction(project.pk):
        if project.mandates.filter(stopped_at=None).update(stopped_at=timezone.now(), failed_audit=failed_audit):
            audit(project.pk, actor, "model_labels.stopped", failed_audit=failed_audit)


def withdraw_labels(project: Project, actor: User | None) -> int:
    """Stop, and take back every label by a last revision, since reviews are never deleted."""
    stop_labelling(project, actor)
    standing = Review.stored.filter(
        project=project, source=Source.MODEL, origin=None, is_current=True, outcome=Outcome.FINISHED
    )
    count = 0
    for batch in in_batches(standing):
        with turn(project.pk):
            reviews = list(standing.filter(pk__in=batch))
            standing.filter(pk__in=batch).update(is_current=False)
            ending = Submission(outcome="give_up", reason="Withdrawn by a lead.")
            Review.stored.bulk_create(_review(project.pk, it.solution_id, ending, it.details, 2) for it in reviews)
            settle([review.solution_id for review in reviews])
        count += len(reviews)
    audit(project.pk, actor, "model_labels.withdrawn", labels=count)
    return count


def note_review(solution_id: int) -> None:
    """A person has reviewed this solution. If that was an audit, it may be the one that stops the labelling."""
    for mandate in Mandate.objects.filter(labels__solution=solution_id, labels__audited=True, stopped_at=None):
        _room_for_audits(mandate)


def keep_labelling() -> None:
    for mandate_id, project_id in list(Mandate.objects.filter(stopped_at=None).values_list("pk", "project")):
        for _ in range(_BATCHES_A_TURN):
            with turn(project_id):
                if not _label_a_batch(Mandate.objects.get(pk=mandate_id)):
                    break


def _room_for_audits(mandate: Mandate) -> int:
    """None is left once the audit is below its mark, which also stops the labelling."""
    result = audit_of(mandate, MOST_AUDITS_WAITING)
    if result.is_below(mandate.pass_percent):
        stop_labelling(mandate.project, None, failed_audit=True)
        return 0
    return MOST_AUDITS_WAITING - result.waiting


def _label_a_batch(mandate: Mandate) -> bool:
    """False when there is nothing to do for now."""
    room = 0 if mandate.stopped_at else _room_for_audits(mandate)
    newer = Evidence.objects.filter(project=mandate.project_id, pk__gt=mandate.last_evidence).order_by("pk")
    if room <= 0 or not (rows := list(newer.values_list("pk", "solution")[:_EVIDENCE_A_BATCH])):
        return False
    reviews, labels = [], []
    for review in _agreed(mandate, [solution_id for _, solution_id in rows]):
        if not room:
            break
        audited = random.random() * 100 < mandate.audit_percent
        room -= audited
        reviews.append(review)
        labels.append(
            ModelLabel(mandate=mandate, solution_id=review.solution_id, first_error=review.first_error, audited=audited)
        )
    else:
        Mandate.objects.filter(pk=mandate.pk).update(last_evidence=rows[-1][0])
    Review.stored.bulk_create(reviews)
    ModelLabel.objects.bulk_create(labels)
    settle([label.solution_id for label in labels])
    enqueue(mandate.queue, [label.solution_id for label in labels if label.audited])
    return True


def _agreed(mandate: Mandate, solution_ids: Sequence[int]) -> Iterator[Review]:
    """Of solutions that nobody has reviewed or been asked to. Evidence from a file is taken on nobody's word."""
    evidence = about_steps().filter(solution__in=solution_ids, origin=None)
    checks: defaultdict[int, dict[str, Opinion]] = defaultdict(dict)
    others = evidence.exclude(check_name=CRITIC).values_list("solution", "check_name", "outcome", "first_failure")
    for solution_id, name, outcome, first_failure in others:
        checks[solution_id][name] = Opinion(outcome, first_failure)
    scored = Score.objects.filter(solution__in=solution_ids, scorer=mandate.scorer_id or 0)
    scores = dict(scored.values_list("solution", "steps"))
    critiques = evidence.filter(
        ~Exists(Review.stored.filter(solution=OuterRef("solution"))),
        check_name=CRITIC,
        solution__task=None,
        solution__gold=None,
        solution__problem__status=ProblemStatus.OPEN,
    )
    for row in critiques.select_related("solution").order_by("pk"):
        solution = row.solution
        if (ratings := critics_ratings(row.findings, solution.step_count)) is None:
            continue
        error = first_error(ratings)
        if signal := second_signal(error, checks[solution.pk], solution.answer_grade, scores.get(solution.pk)):
            marks = [Mark(1) for rating in ratings if rating == CORRECT]
            for objection in (finding for finding in row.findings if error is not None and finding.step == error):
                correction = objection.details.get("correction", "")
                marks.append(Mark(-1, objection.explanation, span=objection.span, correction=correction))
            details = {"critic": row.version, "second_signal": str(mandate.scorer) if signal == "scorer" else signal}
            yield _review(mandate.project_id, solution.pk, Submission(marks), details)


def _review(project_id: int, solution_id: int, said: Submission, details: object, revision: int = 1) -> Review:
    return Review(
        project_id=project_id,
        solution_id=solution_id,
        reviewer=CRITIC,
        source=Source.MODEL,
        revision=revision,
        outcome=said.outcome,
        reason=said.reason,
        marks=msgspec.to_builtins(said.marks),
        first_error=first_error([mark.rating for mark in said.marks]),
        digest=digest_submission(said),
        details=details,
    )
