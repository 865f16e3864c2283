"""How well step scores agree with first errors. Intervals are 95%, by resampling whole problems."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from labeling.quality.agreement import FEWEST_TO_RESAMPLE, RESAMPLES, Estimate, bootstrapped, rate

Numbers = NDArray[np.float64]
Flags = NDArray[np.bool_]

# A step passes if its score is above this.
PASS_MARK = 0.5
BINS = 10


class Case(NamedTuple):
    """A solution that has both a verdict and scores."""

    problem_id: int
    generator: str
    times_sampled: int
    first_error: int | None
    scores: list[float]


class Bin(NamedTuple):
    steps: int
    mean_score: float
    correct: Estimate


def f1_of(hits: Flags, flawed: Flags, weights: Numbers | None = None) -> float:
    """ProcessBench's: the harmonic mean of the accuracies on flawed solutions and on sound ones."""
    on_flawed, on_sound = _mean(hits, flawed, weights), _mean(hits, ~flawed, weights)
    return 2 * on_flawed * on_sound / (on_flawed + on_sound) if on_flawed + on_sound else 0


def first_failing_step(scores: Sequence[float]) -> int | None:
    return next((index for index, score in enumerate(scores) if score <= PASS_MARK), None)


def mean_of(values: Numbers) -> Estimate:
    """With Student's interval, for values that come one from each problem."""
    # Every command imports this module, and shouldn't wait for SciPy.
    from scipy.special import stdtrit

    mean = float(values.mean())
    if len(values) < FEWEST_TO_RESAMPLE or not np.ptp(values):
        return Estimate(mean)
    margin = float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1)) / len(values) ** 0.5
    return Estimate(mean, mean - margin, mean + margin)


class Comparison:
    """A solution weighs as often as it was sampled. Steps after its first error have no rating, and don't count."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._problems = np.unique([case.problem_id for case in cases], return_inverse=True)[1]
        self._weights = np.array([case.times_sampled for case in cases], float)
        self._flawed = np.array([case.first_error is not None for case in cases])
        self._hits = np.array([first_failing_step(case.scores) == case.first_error for case in cases])
        rated = [case.scores if case.first_error is None else case.scores[: case.first_error + 1] for case in cases]
        lengths = [len(scores) for scores in rated]
        self._owners = np.repeat(np.arange(len(cases)), lengths)
        self._scores = np.concatenate(rated).astype(float)
        self._correct = np.ones(len(self._scores), bool)
        self._correct[(np.cumsum(lengths) - 1)[self._flawed]] = False
        self._ranks = np.unique(self._scores, return_inverse=True)[1]
        self._bins = np.minimum((self._scores * BINS).astype(int), BINS - 1)

    def f1(self) -> Estimate:
        return self._estimate(lambda weights: f1_of(self._hits, self._flawed, weights))

    def accuracy(self, on_flawed: bool) -> Estimate:
        return self._estimate(lambda weights: _mean(self._hits, self._flawed == on_flawed, weights))

    def auc(self) -> Estimate:
        """How often a correct step outscores a wrong one, with a tie as half. Ranked once, for all resamples."""

        def measure(weights: Numbers) -> float:
            of_steps = weights[self._owners]
            correct, wrong = (np.bincount(self._ranks, of_steps * it) for it in (self._correct, ~self._correct))
            pairs = correct.sum() * wrong.sum()
            return float((correct * (wrong.cumsum() - wrong / 2)).sum() / pairs) if pairs else np.nan

        return self._estimate(measure)

    def calibration_error(self) -> float:
        """The mean gap between score and share correct, over the bins. Resampling would only ever enlarge it."""
        weights = self._weights[self._owners]
        return float(np.abs(np.bincount(self._bins, weights * (self._scores - self._correct))).sum() / weights.sum())

    def calibration(self) -> list[Bin]:
        bins = []
        for number in range(BINS):
            inside = self._bins == number
            weights = self._weights[self._owners[inside]]
            if correct := rate(self._correct[inside].tolist(), weights.tolist()):
                bins.append(Bin(len(weights), float(np.average(self._scores[inside], weights=weights)), correct))
        return bins

    def _estimate(self, measure: Callable[[Numbers], float]) -> Estimate:
        value, count, chance = measure(self._weights), self._problems.max() + 1, np.random.default_rng(0)
        if count < FEWEST_TO_RESAMPLE:
            return Estimate(value)
        draws = (np.bincount(chance.integers(count, size=count), minlength=count) for _ in range(RESAMPLES))
        resampled = [measure(self._weights * times[self._problems]) for times in draws]
        return bootstrapped(value, resampled)


def _mean(values: Flags, among: Flags, weights: Numbers | None) -> float:
    counted = among if weights is None else among * weights
    return float((counted * values).sum() / counted.sum()) if counted.any() else np.nan
