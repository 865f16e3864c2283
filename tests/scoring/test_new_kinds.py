"""The command takes any kind of scorer that is listed."""

import pytest
from django.core.management import CommandError
from msgspec import Struct

from labeling.scoring.interface import Kind, Outcome
from labeling.scoring.kinds import KINDS
from tests.factories import make_solution
from tests.scoring.running import manage, scores_of


class Settings(Struct, forbid_unknown_fields=True):
    longest: int = 400


def score_by_length(scorer, candidates, client):
    yield [Outcome(it, [float(len(step) <= scorer.settings["longest"]) for step in it.steps]) for it in candidates]


def test_a_listed_kind_that_has_no_model_is_added_and_run(project, monkeypatch):
    monkeypatch.setitem(KINDS, "short", Kind("Short steps", Settings, score_by_length))
    solution = make_solution(project, steps=["Brief.", "A good deal longer."])
    manage("add_scorer", project, "terse", "--kind", "short", "--set", "longest=6")
    manage("score_solutions", project, "--scorer", "terse")
    assert scores_of(solution) == [[1, 0]]


@pytest.mark.parametrize("kind", ["vllm", "rollouts", "local"])
def test_a_kind_that_needs_a_model_asks_for_it(project, kind):
    with pytest.raises(CommandError, match="missing required field `model`"):
        manage("add_scorer", project, "prm", "--kind", kind)
