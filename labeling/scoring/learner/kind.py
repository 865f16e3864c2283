"""The learner as a kind of scorer."""

from collections.abc import Iterable, Iterator
from itertools import islice

import msgspec

from labeling.batches import batched
from labeling.corpus.models import Scorer
from labeling.endpoints.client import Client
from labeling.errors import Refused
from labeling.evidence.queries import findings_about_steps
from labeling.scoring.interface import Candidate, Kind, Outcome
from labeling.scoring.learner.models import Weights

NAME = "learner"
# Raise it when a sign changes its name or meaning, as older weights then no longer fit.
FEATURES = 1
# Of flawed solutions, and of sound ones, to train on.
FEWEST_OF_EACH = 3
SOLUTIONS_A_BATCH = 500


class Settings(msgspec.Struct):
    verdicts: int
    flawed: int
    # If so, its scores say nothing of how well it would choose among answers with no reference at hand.
    uses_grade: bool
    other_scorers: list[str]
    checks: list[str]
    features: int
    # Of the weights, so that training again on the same data makes no new version.
    digest: str


def score(scorer: Scorer, candidates: Iterable[Candidate], client: Client) -> Iterator[list[Outcome]]:
    # These load scikit-learn, which takes a second.
    from labeling.scoring.learner.fitting import Variant, predict
    from labeling.scoring.learner.table import tabulate

    settings = msgspec.convert(scorer.settings, Settings)
    weights = Weights.objects.filter(scorer=scorer).first()
    if weights is None or settings.features != FEATURES:
        raise Refused(f"The scorer {scorer} was not trained by this release. Train it again with train_scorer.")
    variants = msgspec.json.decode(weights.variants, type=list[Variant])
    for batch in batched(candidates, SOLUTIONS_A_BATCH):
        yield [Outcome(candidate, None, "The solution has no steps.") for candidate in batch if not candidate.steps]
        if batch := [candidate for candidate in batch if candidate.steps]:
            findings = findings_about_steps([it.solution_id for it in batch if it.solution_id and settings.checks])
            table = tabulate(batch, settings.other_scorers, settings.checks, findings)
            scores = iter(predict(variants, table).round(4).tolist())
            yield [Outcome(candidate, list(islice(scores, len(candidate.steps)))) for candidate in batch]


KIND = Kind("Built-in learner", Settings, score, needs_company=True)
