"""Combining several reviews of one solution."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from labeling.reviews.likelihood import USUAL_RELIABILITY, position_of, weigh_positions
from labeling.reviews.marks import CORRECT, NEUTRAL, WRONG, first_error

Ratings = Sequence[int | None]


@dataclass(frozen=True)
class Consensus:
    # None when the reviews favour no answer. Equal reviews share one list, so never change it.
    ratings: list[int | None] | None
    # The share of reviews that put the first error where most do.
    agreement: float
    # The probability that the ratings have the errors in the right places.
    confidence: float | None


def combine(
    reviews: Sequence[Ratings],
    step_count: int,
    every_step: bool,
    reliabilities: Sequence[float] = (),
    grade: str = "",
    weighted: bool = False,
) -> Consensus:
    """A review ends at its first error, so a vote on each step would let one person decide the late ones.

    The vote is on the position of that error instead, unless reviewers rate every step. It takes a majority or,
    if `weighted`, the most probable answer. Either way, reliabilities and the answer's grade set the confidence.
    """
    given = tuple(reliabilities) or (USUAL_RELIABILITY,) * len(reviews)
    return _combine(tuple(map(tuple, reviews)), step_count, every_step, given, grade, weighted)


# Most solutions have one review, and few patterns of ratings make up most of those.
@lru_cache(maxsize=1024)
def _combine(
    reviews: tuple[Ratings, ...],
    step_count: int,
    every_step: bool,
    reliabilities: tuple[float, ...],
    grade: str,
    weighted: bool,
) -> Consensus:
    named = [position_of(first_error(ratings), step_count) for ratings in reviews]
    position, votes = Counter(named).most_common(1)[0]
    agreement = votes / len(reviews)
    columns = [[ratings[step] if step < len(ratings) else None for ratings in reviews] for step in range(step_count)]
    if every_step:
        return _vote_on_each_step(columns, reliabilities, weighted, agreement)
    chances = weigh_positions(named, reliabilities, step_count, grade)
    if weighted:
        position = max(chances, key=chances.__getitem__)
    elif votes * 2 <= len(reviews):
        return Consensus(None, agreement, None)
    ratings = [_correct_or_neutral(column) for column in columns[:position]]
    if position < step_count:
        ratings += [WRONG] + [None] * (step_count - position - 1)
    return Consensus(ratings, agreement, _rounded(chances[position]))


def _vote_on_each_step(
    columns: Sequence[Ratings], reliabilities: Sequence[float], weighted: bool, agreement: float
) -> Consensus:
    # Reliability is the chance of getting a whole solution right, so it is spread over the steps.
    on_a_step = [reliability ** (1 / len(columns)) for reliability in reliabilities]
    weights = [math.log(chance / (1 - chance)) for chance in on_a_step]
    ratings: list[int | None] = []
    confidence = 1.0
    for column in columns:
        votes = [0 if rating is None else 1 if rating == WRONG else -1 for rating in column]
        log_odds = math.fsum(vote * weight for vote, weight in zip(votes, weights, strict=True))
        margin = log_odds if weighted else sum(votes)
        if any(votes):
            if not margin:
                return Consensus(None, agreement, None)
            confidence *= (1 + math.tanh((log_odds if margin > 0 else -log_odds) / 2)) / 2
        ratings.append(WRONG if margin > 0 else _correct_or_neutral(column))
    return Consensus(ratings, agreement, _rounded(confidence))


def _correct_or_neutral(column: Ratings) -> int | None:
    correct, neutral = column.count(CORRECT), column.count(NEUTRAL)
    if not correct and not neutral:
        return None
    # Correct is neutral plus progress, so on a tie neutral is the part that everyone affirmed.
    return CORRECT if correct > neutral else NEUTRAL


def _rounded(confidence: float) -> float:
    return round(confidence, 4)
