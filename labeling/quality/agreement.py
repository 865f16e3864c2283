"""How far reviewers agree: Krippendorff's alpha for nominal values, and plain agreement on the first error."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labeling.quality.accuracy import interval

RESAMPLES = 1000
# With fewer, a bootstrap's interval is far too narrow.
FEWEST_TO_RESAMPLE = 10

# The values that people gave to one thing. Those who gave none are absent.
Unit = Sequence[Hashable]


class Estimate(NamedTuple):
    """A figure with its 95% interval, where it has one."""

    value: float
    low: float | None = None
    high: float | None = None


def alpha(groups: Iterable[Sequence[Unit]]) -> Estimate | None:
    """None if everyone always gave the same value. The interval resamples whole groups, such as a solution's steps."""
    alike = Counter(tally for tally in map(_tally, groups) if tally[1])
    values = list(dict.fromkeys(value for _, counts in alike for value, _ in counts))
    if len(values) < 2:
        return None
    table = np.array([[clashes, *(dict(counts).get(value, 0) for value in values)] for clashes, counts in alike])
    weights, size = np.array(list(alike.values())), alike.total()
    value = float(_alphas(weights[np.newaxis] @ table)[0])
    if size < FEWEST_TO_RESAMPLE:
        return Estimate(value)
    resampled = _alphas(np.random.default_rng(0).multinomial(size, weights / size, RESAMPLES) @ table)
    return bootstrapped(value, resampled)


def bootstrapped(value: float, resampled: ArrayLike) -> Estimate:
    """With the 95% interval of its resamples, unless they are all alike."""
    low, high = np.nanpercentile(np.asarray(resampled), [2.5, 97.5]).tolist()
    return Estimate(value, low, high) if low < high else Estimate(value)


def _tally(units: Sequence[Unit]) -> tuple[float, tuple[tuple[Hashable, int], ...]]:
    """A group's part of the coincidence matrix: the sum off its diagonal, and its margins."""
    clashes = 0.0
    margins: Counter[Hashable] = Counter()
    for unit in units:
        if len(unit) > 1:
            clashes += sum(len(unit) - unit.count(value) for value in unit) / (len(unit) - 1)
            margins.update(unit)
    return clashes, tuple(margins.items())


def _alphas(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    clashes, margins = totals[:, 0], totals[:, 1:]
    pairable = margins.sum(axis=1)
    with np.errstate(invalid="ignore"):
        alphas: NDArray[np.float64] = 1 - (pairable - 1) * clashes / (pairable**2 - (margins**2).sum(axis=1))
    return alphas


def step_units(reviews: Sequence[Sequence[int | None]]) -> list[Unit]:
    """Each step's ratings. A step after someone's first error is missing for them, and is neither wrong nor agreed."""
    return [
        [ratings[step] for ratings in reviews if step < len(ratings) and ratings[step] is not None]
        for step in range(max(map(len, reviews)))
    ]


def are_within(first: int | None, second: int | None, steps: int) -> bool:
    """Finding no error is near to no step, not even the last."""
    return first == second if first is None or second is None else abs(first - second) <= steps


def share_agreeing(first_errors: Sequence[int | None], steps: int) -> float:
    pairs = list(combinations(first_errors, 2))
    return sum(are_within(first, second, steps) for first, second in pairs) / len(pairs)


def rate(shares: Sequence[float], weights: Sequence[int] = ()) -> Estimate | None:
    """The mean of values from 0 to 1. Uneven weights widen its interval, by Kish's effective sample size."""
    if not shares:
        return None
    weights = weights or [1] * len(shares)
    total = sum(weights)
    mean = sum(share * weight for share, weight in zip(shares, weights, strict=True)) / total
    size = total**2 / sum(weight**2 for weight in weights)
    return Estimate(mean, *interval(min(mean, 1) * size, size))
