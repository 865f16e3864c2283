"""`add_scorer`: register a scorer, or its next version."""

import shlex
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from labeling.management.base import StepmarkCommand
from labeling.management.options import read_pairs
from labeling.projects.queries import project_named
from labeling.scoring.kinds import KINDS
from labeling.scoring.scorers import add_scorer

# By an import, and by `train_scorer`.
MADE_ELSEWHERE = {"imported", "learner"}


class Command(StepmarkCommand):
    help = "Register a scorer. The same name with other settings makes its next version."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--kind", required=True, choices=[kind for kind in KINDS if kind not in MADE_ELSEWHERE])
        parser.add_argument("--model", help="SERVER/MODEL; for local, a folder or a name on the hub")
        parser.add_argument(
            "--set", action="append", default=[], metavar="KEY=VALUE", help="one of the kind's settings"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        project, kind, model = project_named(options["project"]), options["kind"], options["model"]
        if kind == "local" and model and Path(model).is_dir():
            model = str(Path(model).resolve())
        settings = read_pairs(options["set"], "--set") | ({"model": model} if model else {})
        scorer = add_scorer(project, options["name"], kind, settings)
        self.say(
            f"{scorer} is ready. Next: score_solutions --project {project.slug} --scorer {shlex.quote(scorer.name)}"
        )
