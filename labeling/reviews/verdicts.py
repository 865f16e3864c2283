"""Deriving a solution's verdict from its reviews."""

from collections.abc import Sequence
from dataclasses import dataclass

from labeling.corpus.bulk import make_row
from labeling.corpus.models import AnswerGrade
from labeling.projects.models import RatingMode
from labeling.reviews.consensus import Consensus, combine
from labeling.reviews.likelihood import USUAL_RELIABILITY
from labeling.reviews.marks import first_error
from labeling.reviews.models import Doubt, Outcome, Review, ReviewKind, Source, Verdict, VerdictStatus

MOST_ADAPTIVE_REVIEWS = 5
MODEL_RELIABILITY = 0.6
SOURCES_BY_TRUST = Source.values


@dataclass(frozen=True)
class Demand:
    """What a solution's task asks of its verdict."""

    reviews: int = 1
    # Whether a doubt may be met with another review, or goes straight to the lead.
    may_ask_more: bool = False
    # Set for adaptive review, where votes are weighed by reliability.
    confidence: float | None = None


def counts(review: Review) -> bool:
    """Whether a review has a say in the verdict."""
    return (
        review.is_current
        and review.outcome == Outcome.FINISHED
        and review.kind in (ReviewKind.WORK, ReviewKind.ADJUDICATION)
        and not (review.member.suspended_at if review.member_id and review.member else review.details.get("suspended"))
    )


def derive_verdict(reviews: Sequence[Review], step_count: int, demand: Demand, grade: str = "") -> Verdict | None:
    """An unsaved verdict from one solution's reviews, oldest first, or None if none of them counts.

    A lead's decision outranks all reviews, the team's reviews outrank imported ones, and those outrank a model's.
    """
    counted = [review for review in reviews if counts(review)]
    if not counted:
        return None
    decisions = [review for review in counted if review.kind == ReviewKind.ADJUDICATION]
    source = min((review.source for review in counted), key=SOURCES_BY_TRUST.index)
    voters = decisions[-1:] or [review for review in counted if review.source == source]
    # Decisions, and labels that came in a file, stand as they are: only the team's own reviews are questioned.
    if decisions or not any(review.member_id for review in voters):
        grade, demand = "", Demand(demand.reviews)
    consensus = combine(
        [review.ratings for review in voters],
        step_count,
        every_step=all(review.rating_mode == RatingMode.EVERY_STEP for review in voters),
        reliabilities=[_reliability_of(review) for review in voters],
        grade=grade,
        weighted=demand.confidence is not None,
    )
    # A review that was exported while its task still wanted others keeps waiting for them.
    ordered = max(demand.reviews, *(review.details.get("reviews_wanted", 1) for review in voters))
    if not decisions and source == Source.HUMAN and len(voters) < ordered:
        status, doubt = VerdictStatus.PENDING, ""
    else:
        status, doubt = _judge(consensus, len(voters), demand, grade)
    ratings = consensus.ratings if status == VerdictStatus.SETTLED else None
    return make_row(
        Verdict,
        project_id=voters[0].project_id,
        solution_id=voters[0].solution_id,
        status=status,
        doubt=doubt,
        ratings=ratings,
        first_error=first_error(ratings or []),
        source=voters[0].source,
        review_ids=[review.pk for review in voters],
        review_count=len(voters),
        agreement=consensus.agreement,
        confidence=1.0 if decisions else consensus.confidence,
        answer_grade=grade,
        adjudicated=bool(decisions),
        reviewed_at=max(review.created_at for review in voters),
    )


def _judge(consensus: Consensus, review_count: int, demand: Demand, grade: str) -> tuple[VerdictStatus, str]:
    if demand.confidence is not None and (consensus.confidence or 0) < demand.confidence:
        doubt, enough = Doubt.UNCERTAIN, MOST_ADAPTIVE_REVIEWS
    elif consensus.ratings is None:
        doubt, enough = Doubt.DISAGREEMENT, 0
    elif grade == AnswerGrade.WRONG and first_error(consensus.ratings) is None:
        # A step, the reference or the grade must be at fault.
        doubt, enough = Doubt.UNEXPLAINED, 2
    else:
        return VerdictStatus.SETTLED, ""
    return VerdictStatus.PENDING if demand.may_ask_more and review_count < enough else VerdictStatus.UNSETTLED, doubt


def _reliability_of(review: Review) -> float:
    if review.source == Source.MODEL:
        return MODEL_RELIABILITY
    return (review.member_id and review.member and review.member.reliability) or USUAL_RELIABILITY
