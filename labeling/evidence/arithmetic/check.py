"""The arithmetic check: tests the equalities between numbers that each step claims. It needs no model."""

from collections.abc import Iterable, Iterator, Sequence

from labeling.batches import batched
from labeling.corpus.models import Solution
from labeling.evidence.arithmetic.steps import check_arithmetic
from labeling.evidence.interface import Check, NoOptions, Report
from labeling.jobs.running import Progress

VERSION = "1"
_SOLUTIONS_A_BATCH = 250


def _run(solutions: Iterable[Solution], options: NoOptions, progress: Progress) -> Iterator[Sequence[Report]]:
    reports = (Report(it.pk, check_arithmetic(it.steps, it.problem.text)) for it in solutions)
    return batched(reports, _SOLUTIONS_A_BATCH)


CHECK = Check(
    "Arithmetic",
    "Tests the equalities between numbers that each step claims. It needs no model.",
    lambda project, options: VERSION,
    _run,
)
